"""Plants each bug of mutants.toml in a copy of the source, and reports what catches it."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Mutant = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
PROPERTY_TESTS = "--gtest_filter=Stateful.*:Codecs.*:Scenarios.*:HostileInput.*"
TRANSPORTS = {"mercury": ["external", "internal"], "kcp": ["kcp"], "session": ["sessions"], "tcp": ["tcp"]}


def mutated(source: str, old: str, new: str) -> str:
    pattern = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", old)))
    result, count = re.subn(pattern, lambda _: new, source)
    if count != 1:
        sys.exit(f"{old!r} is in {count} places, not one")
    return result


def fails(copy: Path, program: str, *flags: str) -> bool:
    command = [str(copy / "build/bin" / program), "--gtest_fail_fast", *flags]
    return subprocess.run(command, capture_output=True, check=False).returncode != 0


def hunt(copy: Path, file: str) -> tuple[bool, str]:
    """Hunts the transports that the file belongs to, for a minute at most."""
    chosen = [f"--transport={name}" for name in TRANSPORTS[Path(file).parent.name]]
    command = [str(copy / "build/bin/squall"), "hunt", "properties/mutants.json", *chosen]
    start = time.monotonic()
    # A hunt goes on until every transport has failed, so short ones come first.
    for limit in ("2s", "10s", "45s"):
        story = subprocess.run(
            [*command, "--time", limit], cwd=copy, capture_output=True, text=True, check=False
        ).stdout
        if found := re.search(r"breaks (\w+) in case (\d+)\..* faults (\d+)", story):
            return True, f"{found[1]} in case {found[2]}; faults: {found[3]}; {time.monotonic() - start:.0f} s"
    return False, "MISSED"


def chosen_mutants(names: list[str]) -> dict[str, Mutant]:
    """All, if none is named. Each must still fit the source."""
    mutants = tomllib.loads((ROOT / "properties/mutants.toml").read_text())
    for mutant in mutants.values():
        mutated((ROOT / mutant["file"]).read_text(), mutant["old"], mutant["new"])
    if unknown := [name for name in names if name not in mutants]:
        sys.exit(f"no such bug: {', '.join(unknown)}")
    return {name: mutants[name] for name in names or mutants}


def build(copy: Path, targets: list[str]) -> None:
    subprocess.run(["cmake", "--build", "build", "--target", *targets], cwd=copy, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def copy_of_source(optimisation: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as directory:
        copy = Path(directory) / "squall"
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns("build*", ".git"))
        options = ["-DSQUALL_TESTS=ON", "-DCMAKE_BUILD_TYPE=Debug", f"-DCMAKE_CXX_FLAGS_DEBUG={optimisation} -DNDEBUG"]
        subprocess.run(
            ["cmake", "-S.", "-Bbuild", "-GNinja", *options], cwd=copy, check=True, stdout=subprocess.DEVNULL
        )
        yield copy


@contextmanager
def planted(copy: Path, mutant: Mutant, targets: list[str]) -> Iterator[None]:
    path = copy / mutant["file"]
    original = path.read_text()
    path.write_text(mutated(original, mutant["old"], mutant["new"]))
    build(copy, targets)
    yield
    path.write_text(original)


def main() -> int:
    if sys.argv[1:] == ["--check"]:
        chosen_mutants([])
        return 0
    mutants = chosen_mutants(sys.argv[1:])
    targets = ["squall", "core_test", "properties_test"]
    with copy_of_source("-O1") as copy:
        build(copy, targets)
        if fails(copy, "properties_test", PROPERTY_TESTS) or fails(copy, "core_test"):
            sys.exit("the tests fail with no bug planted")

        escaped = 0
        print("| Bug | Visible | Property tests | Unit tests | Hunt |\n|---|---|---|---|---|")
        for name, mutant in mutants.items():
            visible = mutant.get("visible", True)
            is_quarry = visible and not mutant.get("rare", False)
            with planted(copy, mutant, targets):
                by_properties, by_units = fails(copy, "properties_test", PROPERTY_TESTS), fails(copy, "core_test")
                hunted, how = hunt(copy, mutant["file"]) if is_quarry else (False, "")
            escaped += not (by_properties and hunted if is_quarry else by_properties or by_units)
            marks = " | ".join("yes" if mark else "no" for mark in (visible, by_properties, by_units))
            print(f"| {name} | {marks} | {how} |", flush=True)
    print(f"\nEscaped: {escaped}")
    return 1 if escaped else 0


if __name__ == "__main__":
    sys.exit(main())
