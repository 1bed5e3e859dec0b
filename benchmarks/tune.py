"""Times `tune` beside `tune --exhaustive`, and compares their winners. The argument is the build directory."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import mean

SEEDS = range(1, 1001, 100)
NODELAYS = [[nodelay, interval, 2, 1] for nodelay in (0, 1) for interval in (40, 20, 10)]
NODELAYS += [[1, 20, 1, 1], [1, 10, 1, 1], [1, 10, 0, 1], [2, 10, 1, 1], [1, 10, 2, 0], [0, 40, 0, 0]]
SPACE = {
    "nodelay": NODELAYS,
    "min_rto": ["30ms", "60ms", "100ms", "200ms"],
    "flush_on_send": [False, True],
    "flush_on_input": [False, True],
}


def tune(seed: int, *flags: str) -> tuple[float, float]:
    """The CPU time, and the winner's bandwidth."""
    command = [str(Path(sys.argv[1]) / "bin/squall"), "tune", "tuning", "--jobs=1", f"--seed={seed}", *flags]
    command.append(f"--set=tune={json.dumps(SPACE)}")
    before = os.times().children_user
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    cpu = os.times().children_user - before
    # A result file takes further runs, of the front on fresh seeds, so it is asked for apart.
    result = json.loads(subprocess.check_output([*command, "--json=-"]))
    return cpu, result["tune"]["best"]["kbit_per_second"]


if __name__ == "__main__":
    pairs = [(tune(seed), tune(seed, "--exhaustive")) for seed in SEEDS]
    dearer = [100 * (raced[1] / whole[1] - 1) for raced, whole in pairs]
    print(f"CPU time: {100 * mean(raced[0] / whole[0] for raced, whole in pairs):.0f}% of exhaustive tuning's.")
    print(f"The winner's bandwidth: {mean(dearer):+.1f}% on average, and {max(dearer):+.1f}% at worst.")
