"""Runs the commands of the target `each_file`, with library headers precompiled: cmake/each_file.py CLANG_BUILD

Tests are left out, to save time. A file gets only those that it includes anyway, itself or through the
project's headers. They come first, so a header that leans on a later include of its own source passes
here and fails the target.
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
COSTLY |= {"fmt/format.h", "nlohmann/json.hpp"}
FEWEST_USERS = 8

Headers = frozenset[str]


@functools.cache
def costly_headers_of(file: Path) -> Headers:
    text = file.read_text()
    headers = COSTLY.intersection(re.findall(r"^#include <(.+)>", text, re.M))
    for own in re.findall(r'^#include "squall/(.+)"', text, re.M):
        headers |= costly_headers_of(ROOT / ("core/squall" if own.startswith("core/") else "") / own)
    return frozenset(headers)


def precompile(headers: Headers, path: Path, user: list[str]) -> None:
    path.write_text("".join(f"#include <{name}>\n" for name in sorted(headers)))
    # The project's own macros differ between targets, and no library reads them.
    flags = [word for word in user if re.match(r"-(D(?!SQUALL)|U|O|std|ffp|fsanitize)", word)]
    subprocess.run([user[0], *flags, "-fpch-instantiate-templates", path, "-o", f"{path}.pch"], check=True)


def main(build: Path) -> int:
    listed = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "each_file"], text=True)
    # Nothing is written, so the folders that Ninja would make are not needed.
    lines = re.sub(r" -MD -MT .* -c ", " -c ", listed).splitlines()
    commands = [shlex.split(line) for line in lines if " -fsyntax-only " in line and "_test." not in line]

    def costly_headers(command: list[str]) -> Headers:
        # Clang refuses a header that was precompiled for another standard.
        return costly_headers_of(build / command[-1]) if "-std=c++20" in command else frozenset()

    users = collections.defaultdict(list)
    for command in commands:
        users[costly_headers(command)].append(command)

    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        common = [headers for headers in users if headers and len(users[headers]) >= FEWEST_USERS]
        paths = {headers: Path(directory) / f"{number}.hpp" for number, headers in enumerate(common)}
        list(pool.map(lambda headers: precompile(headers, paths[headers], users[headers][0]), common))

        def fails(command: list[str]) -> bool:
            usable = [headers for headers in common if headers <= costly_headers(command)]
            include = ["-include", str(paths[max(usable, key=len)])] if usable else []
            return subprocess.run([*command, *include], cwd=build, check=False).returncode != 0

        failed = sum(pool.map(fails, commands))
    print(f"{len(commands) - failed} of {len(commands)} files compile alone.")
    return 1 if failed or not commands else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
