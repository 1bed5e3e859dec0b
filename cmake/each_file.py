"""Runs the commands of the target `each_file` in half the time: cmake/each_file.py BUILD_DIRECTORY

Most of that time goes into a few library headers. A file gets them precompiled only if it includes
them anyway, itself or through the project's headers, so a missing include still fails.
"""

import collections
import functools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COSTLY = {"algorithm", "chrono", "filesystem", "fstream", "functional", "memory", "string", "vector"}
COSTLY |= {"fmt/format.h", "gmock/gmock.h", "gtest/gtest.h", "nlohmann/json.hpp"}
FEWEST_USERS = 8

Headers = frozenset[str]


@functools.cache
def costly_headers_of(file: Path) -> Headers:
    text = file.read_text()
    headers = COSTLY.intersection(re.findall(r"^#include <(.+)>", text, re.M))
    for own in re.findall(r'^#include "squall/(.+)"', text, re.M):
        headers |= costly_headers_of(ROOT / own)
    return frozenset(headers)


def precompile(headers: Headers, path: Path, user: list[str]) -> None:
    path.write_text("".join(f"#include <{name}>\n" for name in sorted(headers)))
    flags = [word for word in user if word.startswith(("-D", "-O", "-std", "-ffp"))]
    subprocess.run([user[0], *flags, "-x", "c++-header", path, "-o", f"{path}.gch"], check=True)


def main(build: Path) -> int:
    listed = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "each_file"], text=True)
    # Nothing is written, so the folders that Ninja would make are not needed.
    lines = re.sub(r" -MD -MT .* -c ", " -c ", listed).splitlines()
    commands = [shlex.split(line) for line in lines if " -fsyntax-only " in line]
    users = collections.defaultdict(list)
    for command in commands:
        users[costly_headers_of(build / command[-1])].append(command)

    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        common = [headers for headers in users if len(users[headers]) >= FEWEST_USERS]
        paths = {headers: Path(directory) / f"{number}.hpp" for number, headers in enumerate(common)}
        list(pool.map(lambda headers: precompile(headers, paths[headers], users[headers][0]), common))

        def fails(command: list[str]) -> bool:
            usable = [headers for headers in common if headers <= costly_headers_of(build / command[-1])]
            include = ["-include", str(paths[max(usable, key=len)])] if usable else []
            return subprocess.run([*command, *include], cwd=build, check=False).returncode != 0

        failed = sum(pool.map(fails, commands))
    print(f"{len(commands) - failed} of {len(commands)} files compile alone.")
    return 1 if failed or not commands else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
