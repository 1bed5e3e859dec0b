"""Times Squall beside ns-3 and prints the ratios. The argument is the build directory."""

import json
import resource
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
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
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


def row(what: str, measured: str) -> None:
    print(f"| {what} | {measured} |", flush=True)


def median_ratio(above: list[float], below: list[float]) -> float:
    return statistics.median(one / other for one, other in zip(above, below))


def against_ns3() -> None:
    contenders: dict[str, tuple[Keys, int]] = {
        "KCP turbo": (TURBO, 1000),
        "TCP": ({"type": "tcp"}, 1000),
        "Mercury external": ({"type": "mercury"}, 1000),
        "KCP turbo with FEC 4+2": (TURBO | {"filters": [{"type": "fec", "data": 4, "parity": 2}]}, 300),
        "QUIC": ({"type": "quic"}, 150),
    }
    peer: list[float] = []
    ours: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        peer.append(ns3().microseconds)
        for name, (transport, runs) in contenders.items():
            ours[name].append(squall(transports=[transport], runs=runs).microseconds)
    row("ns-3, TCP", f"{statistics.median(peer):.1f} µs a message")
    for name, own in ours.items():
        bare = f", {median_ratio(own, ours['KCP turbo']):.1f} × bare KCP's cost" if "FEC" in name else ""
        row(name, f"{statistics.median(own):.2f} µs a message, {median_ratio(peer, own):.0f} × ns-3's speed{bare}")


def threads() -> None:
    ratio = statistics.median(squall(runs=1500).wall / squall(jobs=2, runs=1500).wall for _ in range(ROUNDS))
    row("Two threads, by the wall clock", f"{ratio:.2f} × the speed of one")


def many_clients() -> None:
    both_ways = [{"rate": 20, "size": 100}, {"rate": 20, "size": 100, "from": "server"}]
    keys: Keys = {"transports": [TURBO | {"session": True}], "traffic": both_ways, "runs": 1, "clients": 10_000}
    egress: Keys = {"server": {"egress": {"rate": "10Gbit/s"}}}
    crowds: dict[str, Keys] = {
        "10,000 sessions": {},
        "The same behind one egress": egress,
        "That on Mercury": egress | {"transports": [{"type": "mercury"}]},
        "That on ENet": egress | {"transports": [{"type": "enet"}]},
    }
    for what, more in crowds.items():
        cost = squall(jobs=2, duration="15s", drain="2s", **keys | more)
        row(what, f"{cost.wall:.1f} s, {cost.cpu:.0f} s of CPU, {cost.megabytes:.0f} MB")


def explaining() -> None:
    def cpu(command: str) -> float:
        return timed([str(BIN / "squall"), command, "action-game", "--transport", "kcp", "--jobs", "1"])[0].cpu

    ratio = statistics.median(cpu("explain") / cpu("run") for _ in range(ROUNDS))
    row("`explain action-game --transport kcp`", f"{ratio:.0f} × the time of `run`")


def growth(what: str, keys: Keys, tenfold: Keys) -> None:
    pairs = [(squall(**keys), squall(**keys | tenfold)) for _ in range(3)]
    ratio = statistics.median(large.cpu / small.cpu for small, large in pairs)
    small, large = pairs[0]
    print(f"| {what} | {ratio:.1f} × | {small.megabytes:.0f} and {large.megabytes:.0f} MB |", flush=True)


def longer(what: str, seconds: int, **keys: Any) -> None:
    growth(what + ", ten times as long", keys | {"duration": f"{seconds}s"}, {"duration": f"{10 * seconds}s"})


def ten_times_the_work() -> None:
    print("\n| Workload | CPU time | Memory |\n|---|---|---|")
    longer("KCP turbo", 600, runs=15)
    longer("KCP, overloaded", 300, runs=20, transports=[{"type": "kcp"}], traffic=[INPUT | {"rate": 100}])
    longer(
        "KCP with windows of 4096",
        10,
        runs=2,
        transports=[TURBO | {"send_window": 4096, "receive_window": 4096}],
        link={"delay": "50ms", "loss": "5%"},
        traffic=[INPUT | {"rate": 10_000}],
    )
    internal: Keys = {"type": "mercury", "preset": "internal"}
    wide: Keys = {
        "runs": 5,
        "transports": [internal | {"regular": False, "window": 65_000}],
        "link": {"delay": "100ms", "loss": "5%"},
        "traffic": [{"rate": 20_000, "size": 100}],
    }
    longer("Mercury with a window of 65,000", 2, **wide)
    slow: Keys = {"runs": 15, "duration": "2s", "traffic": [{"rate": 2000, "size": 100}]}
    growth("The same, at ten times the rate", wide | slow, {"traffic": wide["traffic"]})
    longer(
        "Mercury offloaded every 10 ms",
        40,
        runs=5,
        transports=[internal | {"channels": 1}],
        link={"delay": "20ms"},
        traffic=[{"rate": 50, "size": 100}],
        events=[{"at": "0s", "every": "10ms", "do": "offload"}],
    )
    backlog: Keys = {"runs": 3, "clients": 10, "tick": "1ms", "duration": "5s", "link": {"rate": "100kbit/s"}}
    growth(
        "ENet on an overloaded link, with ten times the backlog",
        backlog | {"transports": [{"type": "enet"}], "traffic": [{"rate": 6, "size": 5000}]},
        {"traffic": [{"rate": 60, "size": 5000}]},
    )


def main() -> None:
    print("| Workload | Measured |\n|---|---|")
    against_ns3()
    threads()
    many_clients()
    explaining()
    idle = squall(duration="1h", runs=5000, traffic=[{"rate": 1 / 60, "size": 100}]).cpu / 5000
    row("An hour at one message a minute", f"{1000 * idle:.2f} ms a run")
    ten_times_the_work()


if __name__ == "__main__":
    main()
