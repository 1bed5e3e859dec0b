"""How often a share's 95% interval holds the truth, on every profile. Arguments: the program, and flags for it."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TRIALS = 100
LEAST_HELD = 92
RARE_OUTAGE = {"outages": [{"for": "20s", "about_every": "20min"}]}
TRANSPORTS = [{"type": "kcp", "preset": "turbo", "session": True}, {"type": "tcp"}, {"type": "udp"}]


def squall(*arguments: str) -> Any:
    return json.loads(subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True).stdout)


def shares(file: Path, *flags: str) -> tuple[int, dict[str, Any]]:
    cells = squall("run", str(file), "--json", "-", *flags)["cells"]
    figures = {}
    for cell in cells:
        figures[f"{cell['transport']}'s survival"] = cell["sessions"] | {"share": cell["sessions"]["survival"]}
        figures |= {f"{cell['transport']} within {deadline}": share for deadline, share in cell["within"].items()}
    return cells[0]["runs"], figures


def worst_coverage(name: str, link: dict[str, Any], folder: Path) -> int:
    file = folder / "scenario.json"
    flow = {"rate": 10, "size": 40, "reliability": "unreliable"}
    file.write_text(json.dumps({"transports": TRANSPORTS, "link": link, "traffic": [flow]}))
    # No two trials share a seed.
    trials = [shares(file, "--seed", str(100_003 * (trial + 1)), *sys.argv[2:]) for trial in range(TRIALS)]
    # An error in the truth counts against the intervals, so it rests on every run that was made.
    every = [*trials, shares(file, "--runs", "8192")]
    truth = {
        figure: sum(runs * own[figure]["share"] for runs, own in every) / sum(runs for runs, _ in every)
        for figure in trials[0][1]
    }
    held = {
        figure: sum(1 for _, own in trials if own[figure]["low"] <= true <= own[figure]["high"])
        for figure, true in truth.items()
    }
    worst = min(held, key=held.__getitem__)
    print(f"{name:20} {trials[0][0]:5} runs: {held[worst]:3} of {TRIALS} at worst, for {worst}", flush=True)
    return held[worst]


def main() -> None:
    profiles = squall("schema")["$defs"]["link"]["properties"]["profile"]["enum"]
    links: dict[str, dict[str, Any]] = {"a rare outage": RARE_OUTAGE}
    links |= {profile: {"profile": profile} for profile in profiles}
    with tempfile.TemporaryDirectory() as folder:
        worst = min(worst_coverage(name, link, Path(folder)) for name, link in links.items())
    sys.exit(worst < LEAST_HELD)


if __name__ == "__main__":
    main()
