"""How rough a fit of totals is: sums up stretches of published logs as mtr and WinMTR would, and fits those."""

import argparse
import json
import lzma
import math
import re
import statistics
import subprocess
from pathlib import Path

from fit_profiles import LOGS, table

PROBES = 300
STRETCHES = 15
LEVELS = {"p50": 0.5, "p90": 0.9, "p99": 0.99}


def round_trips(file: Path) -> list[float]:
    text = lzma.decompress(file.read_bytes()).decode()
    if ".ping" in file.suffixes:
        return [float(ms) for ms in re.findall(r"time=([\d.]+) ms", text)]
    column = {".rtt": 0, ".csv": 1}.get(file.suffixes[0], 2)
    cells = (re.split(r"[,\s]", line)[column] for line in text.splitlines())
    return [float(cell) for cell in cells if cell[:1].isdigit()]


def reports(ms: list[float]) -> dict[str, str]:
    best, mean, worst = min(ms), statistics.mean(ms), max(ms)
    return {
        "mtr": "HOST: a Loss% Snt Last Avg Best Wrst StDev\n"
        f"1.|-- b 0.0% {len(ms)} 0 {mean:.1f} {best:.1f} {worst:.1f} {statistics.stdev(ms):.1f}\n",
        "WinMTR": "| Host - % | Sent | Recv | Best | Avrg | Wrst | Last |\n"
        f"| b - 0 | {len(ms)} | {len(ms)} | {int(best)} | {int(mean)} | {int(worst)} | 0 |\n",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squall", type=Path)
    parser.add_argument("logs", type=Path, help="the directory that holds each log as NAME.xz")
    arguments = parser.parse_args()
    errors: dict[str, dict[str, list[float]]] = {}
    for log in LOGS:
        whole = round_trips(arguments.logs / f"{log.file}.xz")
        for start in range(0, len(whole) - PROBES, max(PROBES, len(whole) // STRETCHES))[:STRETCHES]:
            stretch = sorted(whole[start:][:PROBES])
            for tool, report in reports(stretch).items():
                command = [arguments.squall, "fit", "/dev/stdin", "--out", "/dev/null", "--json", "-"]
                done = subprocess.run(command, input=report, capture_output=True, text=True, check=False)
                fitted = json.loads(done.stdout)["logs"][0]["fit"]["rtt_ms"]
                for key, level in LEVELS.items():
                    true = stretch[math.ceil(level * PROBES) - 1]
                    errors.setdefault(tool, {}).setdefault(key, []).append(abs(fitted[key] / true - 1))
    rows = [
        [f"{tool}, {len(keys['p50'])} stretches"]
        + [f"{statistics.median(each):.0%} / {statistics.quantiles(each, n=10)[-1]:.0%}" for each in keys.values()]
        for tool, keys in errors.items()
    ]
    print(table(["Error in half / nine tenths", *LEVELS], rows), end="")


if __name__ == "__main__":
    main()
