"""How fast unmodified programs run, against real time and a plain tracer: programs.py PROGRAM REFERENCE_DATA [PAIR]...

A pair may be written with its number of clients, as enet:16."""

import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from program_pairs import PAIRS, Pair

SECONDS = 20
ROUNDS = 5
SQUALL = Path(sys.argv[1]).resolve()
REFERENCE = Path(sys.argv[2]).resolve() / "programs"


def timed(command: list[str], folder: str, env: dict[str, str]) -> tuple[float, subprocess.CompletedProcess[str]]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True, errors="replace")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done


def speed_of_squall(pair: Pair, clients: int, folder: str) -> float:
    scenario = {
        "duration": f"{SECONDS}s",
        "drain": "0s",
        "runs": 1,
        "clients": clients,
        "head_start": {"server": "500ms"},
        "link": {"delay": "20ms", "loss": "5%"},
        "transports": [pair.transport(SECONDS) | {"run_twice": False}],
    }
    Path(folder, "s.json").write_text(json.dumps(scenario))
    spent, done = timed([str(SQUALL), "run", "s.json", "--allow-plugins", "--json=-"], folder, {})
    [group] = json.loads(done.stdout)["cells"][0]["tally"]["groups"]
    return (0.5 + int(group["programs"]["client_us"]) / 1e6 / clients) / spent


def speed_of_peer(pair: Pair, clients: int, folder: str) -> float:
    enclosed = ["unshare", "-Urnpf", "--kill-child", "--mount-proc", "sh", "-c", 'ip link set lo up; exec "$@"', "sh"]
    programs = [pair.server] + [pair.client.format(SECONDS)] * clients
    spent, done = timed([*enclosed, "./vx", str(SECONDS + 0.5), *programs], folder, pair.env | {"LOSS": "5"})
    return float(re.findall(r"vx: virtual ([0-9.]+)", done.stderr)[-1]) / spent


for case in sys.argv[3:] or [*PAIRS, "enet:16"]:
    name, _, count = case.partition(":")
    if not PAIRS[name].is_installed():
        print(f"{case:10} needs {PAIRS[name].needs}")
        continue
    with tempfile.TemporaryDirectory() as scratch:
        PAIRS[name].set_up(REFERENCE / "samples", Path(scratch))
        subprocess.run(["sh", REFERENCE / "sketch/build.sh"], cwd=scratch, check=True)
        job = (PAIRS[name], int(count or 1), scratch)
        rounds = [(speed_of_squall(*job), speed_of_peer(*job)) for _ in range(ROUNDS)]
    speed = statistics.median(ours for ours, _ in rounds)
    ratio = statistics.median(ours / theirs for ours, theirs in rounds)
    print(f"{case:10} {speed:6.1f} times real time, {ratio:.2f} times the plain tracer")
