"""Times Squall beside ns-3 and prints the ratios. The argument is the build directory."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Keys = dict[str, Any]

BIN = Path(sys.argv[1]) / "bin"
ROUNDS = 5
TURBO: Keys = {"type": "kcp", "preset": "turbo"}
INPUT: Keys = {"rate": 50, "arrival": "poisson", "size": 100}
WORKLOAD: Keys = {"transports": [TURBO], "link": {"delay": "20ms", "loss": "5%"}, "traffic": [INPUT]}


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float
    messages: int

    @property
    def microseconds(self) -> float:
        """CPU time for each message."""
        return 1e6 * self.cpu / self.messages


def timed(command: list[str]) -> tuple[Cost, str]:
    # A child of Python would start with Python's memory on its account.
    start = time.perf_counter()
    before = os.times()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(cpu, time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000, 0), done.stdout


def ns3() -> Cost:
    cost, output = timed([str(BIN / "ns3_tcp"), "20"])
    cost.messages = int(output.split()[0])
    return cost


def squall(jobs: int = 1, **keys: Any) -> Cost:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as scenario:
        json.dump(WORKLOAD | keys, scenario)
        scenario.flush()
        cost, output = timed([str(BIN / "squall"), "run", scenario.name, "--jobs", str(jobs), "--json", "-"])
    cost.messages = json.loads(output)["cells"][0]["messages"]["sent"]
    return cost


def row(what: str, measured: str, target: str, met: bool) -> None:
    print(f"| {what} | {measured} | {target} | {'yes' if met else 'NO'} |", flush=True)


def against_ns3() -> None:
    contenders = {
        "KCP turbo": (TURBO, 100),
        "Mercury external": ({"type": "mercury"}, 60),
        "TCP": ({"type": "tcp"}, 60),
    }
    peer: list[float] = []
    ours: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        peer.append(ns3().microseconds)
        for name, (transport, _) in contenders.items():
            ours[name].append(squall(transports=[transport], runs=1000).microseconds)
    print(f"| ns-3, TCP | {statistics.median(peer):.1f} µs a message | | |")
    for name, (_, target) in contenders.items():
        ratio = statistics.median(theirs / own for theirs, own in zip(peer, ours[name]))
        row(
            name,
            f"{statistics.median(ours[name]):.2f} µs a message, {ratio:.0f} × ns-3",
            f"{target} ×",
            ratio >= target,
        )


def threads() -> None:
    ratio = statistics.median(squall(runs=1500).wall / squall(jobs=2, runs=1500).wall for _ in range(ROUNDS))
    row("Two threads", f"{ratio:.2f} × one", "1.8 ×", ratio >= 1.8)


def many_clients() -> None:
    both_ways = [{"rate": 20, "size": 100}, {"rate": 20, "size": 100, "from": "server"}]
    keys: Keys = {"transports": [TURBO | {"session": True}], "traffic": both_ways}
    one, many = squall(runs=1000, **keys), squall(runs=1, clients=10_000, **keys)
    row(
        "10,000 sessions for 60 s",
        f"{many.wall:.0f} s, {many.megabytes:.0f} MB",
        "60 s, 300 MB",
        many.wall < 60 and many.megabytes < 300,
    )
    ratio = many.microseconds / one.microseconds
    row("A message among them", f"{ratio:.1f} × one client's", "4 ×", ratio <= 4)
    # An egress couples the clients, so they cannot be run a few at a time.
    joined = squall(runs=1, clients=10_000, duration="10s", server={"egress": {"rate": "10Gbit/s"}}, **keys)
    ratio = joined.microseconds / one.microseconds
    measured = f"{joined.wall:.0f} s, {joined.megabytes:.0f} MB, {ratio:.0f} ×"
    row(
        "The same behind one egress, for 10 s",
        measured,
        "10 s, 300 MB, 4 ×",
        joined.wall < 10 and joined.megabytes < 300 and ratio <= 4,
    )


def growth(what: str, seconds: int, check_memory: bool, **keys: Any) -> None:
    pairs = [(squall(duration=f"{seconds}s", **keys), squall(duration=f"{10 * seconds}s", **keys)) for _ in range(3)]
    ratio = statistics.median(long.cpu / short.cpu for short, long in pairs)
    short, long = pairs[0]
    memory = f", {short.megabytes:.1f} and {long.megabytes:.1f} MB" if check_memory else ""
    met = ratio <= 11 and (not check_memory or long.megabytes < 1.1 * short.megabytes)
    row(what, f"{ratio:.1f} × the time{memory}", "11 ×" + (", the same memory" if check_memory else ""), met)


def main() -> None:
    print("| Workload | Measured | Target | Met |\n|---|---|---|---|")
    against_ns3()
    threads()
    many_clients()
    growth("Ten times the duration", 600, True, runs=30)
    idle = squall(duration="1h", runs=5000, traffic=[{"rate": 1 / 60, "size": 100}]).cpu / 5000
    row("An hour at one message a minute", f"{1000 * idle:.2f} ms a run", "10 ms", idle < 0.01)
    growth(
        "Overloaded, ten times the messages",
        300,
        False,
        runs=60,
        transports=[{"type": "kcp"}],
        traffic=[INPUT | {"rate": 100}],
    )
    wide: Keys = {"runs": 2, "link": {"delay": "50ms", "loss": "5%"}, "traffic": [INPUT | {"rate": 10_000}]}
    growth(
        "KCP windows of 4096, likewise",
        10,
        False,
        transports=[TURBO | {"send_window": 4096, "receive_window": 4096}],
        **wide,
    )
    growth(
        "Mercury's window of 4096, likewise",
        10,
        False,
        transports=[{"type": "mercury", "preset": "internal", "regular": False}],
        **wide,
    )


if __name__ == "__main__":
    main()
