"""Counts the cases that a hunt needs for each planted bug, with and without steering."""

import re
import subprocess
import sys
from pathlib import Path

from mutants import TRANSPORTS, Mutant, chosen_mutants, copy_of_source, planted

SEEDS = range(1, 6)
MODES: list[list[str]] = [[], ["--unsteered"]]
# Each transport gets a short hunt before any gets a long one.
LIMITS = (1_000, 10_000, 300_000)


def first_failure(copy: Path, *flags: str) -> int | None:
    command = [str(copy / "build/bin/squall"), "hunt", "properties/mutants.json", *flags]
    with subprocess.Popen(command, cwd=copy, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as hunt:
        for line in hunt.stderr or ():
            if found := re.search(r"fails case (\d+)", line):
                hunt.kill()  # It would go on to shrink the case.
                return int(found[1]) + 1
    if hunt.returncode != 0:
        sys.exit(f"{' '.join(command)} failed")
    return None


def cases_to_find(copy: Path, mutant: Mutant, *flags: str) -> str:
    """In the transport that shows it soonest."""
    transports = mutant.get("transports", TRANSPORTS[Path(mutant["file"]).parent.name])
    for limit in LIMITS:
        counts = [first_failure(copy, f"--transport={each}", f"--cases={limit}", *flags) for each in transports]
        if any(counts):
            return f"{min(filter(None, counts)):,}"
    return f"over {LIMITS[-1]:,}"


def main() -> None:
    mutants = {name: each for name, each in chosen_mutants(sys.argv[1:]).items() if each.get("visible", True)}
    print("| Bug | Steered, by seed | Unsteered |\n|---|---|---|")
    with copy_of_source("-O1") as copy:
        for name, mutant in mutants.items():
            with planted(copy, mutant, ["squall"]):
                columns = [
                    "; ".join(cases_to_find(copy, mutant, f"--seed={seed}", *mode) for seed in SEEDS) for mode in MODES
                ]
            print(f"| {name} | {' | '.join(columns)} |", flush=True)


if __name__ == "__main__":
    main()
