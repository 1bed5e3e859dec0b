"""What a message costs in a match of 100, against plain traffic of the same sizes: match.py PROGRAM"""

import json
import resource
import subprocess
import sys
from typing import Any

SHARED: dict[str, Any] = {"duration": "60s", "runs": 2, "clients": 100, "link": {"delay": "20ms", "loss": "1%"}}
TRANSPORTS: list[dict[str, Any]] = [{"type": "kcp", "preset": "turbo"}, {"type": "enet"}, {"type": "tcp"}]


def flows(rate: int, up: int, down: int, **keys: Any) -> list[dict[str, Any]]:
    return [{"rate": rate, "size": up} | keys, {"from": "server", "rate": rate, "size": down} | keys]


GAMES: list[tuple[dict[str, Any], list[dict[str, Any]]]] = [
    ({"type": "lockstep", "input": 8, "input_delay": 10}, flows(20, 8, 800)),
    ({"type": "rollback"}, flows(60, 50, 50, reliability="unreliable")),
    ({"type": "snapshots"}, flows(30, 16, 500, reliability="unreliable")),
]


def seconds_for_a_message(keys: dict[str, Any]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = [sys.argv[1], "run", "/dev/stdin", "--jobs=1", "--json=-"]
    printed = subprocess.run(command, input=json.dumps(SHARED | keys), text=True, stdout=subprocess.PIPE, check=True)
    spent = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    return spent / int(json.loads(printed.stdout)["cells"][0]["messages"]["sent"])


for game, traffic in GAMES:
    for transport in TRANSPORTS:
        costs = [
            min(seconds_for_a_message({"transports": [transport], key: value}) for _ in range(3))
            for key, value in (("game", game), ("traffic", traffic))
        ]
        print(f"{game['type']:10} {transport['type']:5} {costs[0] / costs[1]:.2f} times plain traffic")
