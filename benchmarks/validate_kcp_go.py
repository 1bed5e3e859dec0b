"""Compares "version": "kcp-go" with Debian's kcp-go: datagram by datagram on a virtual clock, and by
its shares behind the proxy on the real one."""

import argparse
import base64
import itertools
import json
import os
import random
import re
import statistics
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
GOPATH = "/usr/share/gocode"
ALLOWED_POINTS = 3
DEADLINES_MS = (50, 100)
RATE, SIZE = 50, 100
HEAD_START_MS = 250
# Just before the drain ends. On the perfect link that follows, datagrams arrive at the very instant
# of a timer, and either may go first.
END_NS = (HEAD_START_MS + 20_000) * 10**6 - 500_000
SETTINGS = {"turbo": ([1, 10, 2, 1], False), "kcptun-fast, stream": ([0, 30, 2, 1], True)}

Json = dict[str, Any]


def build_go(program: Path, source: str, *flags: str) -> Path:
    debian = {"GO111MODULE": "off", "GOPATH": GOPATH, "GOFLAGS": "", "GOCACHE": str(program.parent / "cache")}
    debian["CGO_ENABLED"] = "0"  # With cgo, the virtual clock never moves.
    subprocess.run(["/usr/bin/go", "build", *flags, "-o", program, ROOT / source], env=os.environ | debian, check=True)
    return program


def written(path: Path, document: Any) -> Path:
    path.write_text(json.dumps(document))
    return path


def simulate(squall: str, scenario: Path, *flags: Any) -> Json:
    done = subprocess.run([squall, "run", scenario, "--jobs", "1", "--json", "-", *flags], stdout=subprocess.PIPE)
    return dict(json.loads(done.stdout)["cells"][0])


def draw_case(dice: random.Random) -> Json:
    transport: Json = {"type": "kcp", "version": "kcp-go"}
    options: dict[str, list[Any]] = {
        "nodelay": [[dice.randint(0, 2), dice.choice([10, 20, 40]), dice.randint(0, 3), dice.choice([0, 1, 1])]],
        "fec": [{"data": dice.choice([1, 2, 4, 10]), "parity": dice.randint(1, 3)}],
        "send_window": [2, 8, 128],
        "receive_window": [4, 128],
        "mtu": [100, 576],
        "stream": [True],
        "flush_on_send": [False],
        "flush_on_input": [True],
    }
    for key, values in options.items():
        if dice.random() < (0.8 if key == "nodelay" else 0.4):
            transport[key] = dice.choice(values)
    flow = {"rate": dice.choice([5, 50, 200]), "arrival": "poisson", "size": {"min": 1, "max": dice.choice([99, 3000])}}
    return {
        "duration": "4s",
        "drain": "16s",
        "runs": 1,
        "seed": dice.randrange(1, 10**6),
        "head_start": {"client": f"{HEAD_START_MS}ms", "server": f"{HEAD_START_MS}ms"},
        "transports": [transport],
        "link": {
            "delay": {"min": "10ms", "max": dice.choice(["20ms", "150ms"])},
            "keep_order": dice.random() < 0.5,
            "loss": dice.choice([0, 0.05, 0.25]),
            "duplicate": dice.choice([0, 0.1]),
        },
        "traffic": [flow | {"from": sender} for sender in dice.choice([["client"], ["client", "server"]])],
    }


def udp_payloads(capture: bytes) -> list[bytes]:
    payloads, at = [], 24
    while at < len(capture):
        (size,) = struct.unpack_from("<I", capture, at + 8)
        payloads.append(capture[at + 16 + 28 : at + 16 + size])
        at += 16 + size
    return payloads


def stream_in(sent: list[Json]) -> bytes:
    """What the application wrote, from the segments that carried it."""
    bodies = {}
    for datagram in sent:
        at = 0
        for header in datagram["headers"]:
            at += 24 + header["len"] if "sn" in header else 8
            if header["kind"] == "data":
                bodies[header["sn"]] = datagram["payload"][at - header["len"] : at]
    return b"".join(bodies[number] for number in sorted(bodies))


def script_for(transport: Json, trace: list[Json], direction: str) -> Json:
    """All that came to the end that sends in that direction."""
    sent = {(each["direction"], each["datagram"]): each for each in trace if each["event"] == "send"}
    stream = iter(stream_in([each for each in sent.values() if each["direction"] == direction]))
    events = []
    for each in trace:
        is_write = each["event"] == "message" and each["direction"] == direction
        if each["ns"] >= END_NS:
            break
        if is_write:
            content = bytes(itertools.islice(stream, each["bytes"])).ljust(each["bytes"])
        elif each["event"] == "receive" and each["direction"] != direction:
            content = sent[each["direction"], each["datagram"]]["payload"]
        else:
            continue
        events.append({"At": each["ns"], "IsWrite": is_write, "Bytes": base64.b64encode(content).decode()})
    return dict(transport.get("fec", {})) | {
        "Nodelay": transport.get("nodelay", [-1] * 4),
        "Mtu": transport.get("mtu", 0),
        "SendWindow": transport.get("send_window", 0),
        "ReceiveWindow": transport.get("receive_window", 0),
        "Stream": transport.get("stream", False),
        "WriteDelay": not transport.get("flush_on_send", True),
        "AckNodelay": transport.get("flush_on_input", False),
        "Events": events,
        "Until": END_NS,
    }


def compare_datagrams(squall: str, directory: Path, cases: int) -> bool:
    replaced = {f"{GOPATH}/src/github.com/xtaci/kcp-go/timedsched.go": str(ROOT / "benchmarks/kcp_go/scheduler.go")}
    overlay = written(directory / "overlay.json", {"Replace": replaced})
    replay = build_go(directory / "replay", "benchmarks/kcp_go/replay.go", "-tags=faketime", f"-overlay={overlay}")
    lines, capture, answer = directory / "trace.jsonl", directory / "capture.pcap", directory / "answer.json"
    datagrams = differing = 0
    for number in range(cases):
        case = draw_case(random.Random(number))
        simulate(squall, written(directory / "case.json", case), "--trace", lines, "--pcap", capture)
        trace = [
            each | {"ns": round((HEAD_START_MS + each["time_ms"]) * 1e6)} for each in map(json.loads, lines.open())
        ]
        sent = [each for each in trace if each["event"] == "send"]
        for each, payload in zip(sent, udp_payloads(capture.read_bytes()), strict=True):
            each["payload"] = payload
        for direction in ("up", "down"):
            script = written(directory / "script.json", script_for(case["transports"][0], trace, direction))
            subprocess.run([replay, script, answer], env={"GOMAXPROCS": "1", "GOGC": "off"}, check=True, timeout=20)
            real = [(each["At"], base64.b64decode(each["Bytes"])) for each in json.loads(answer.read_text()) or []]
            ours = [(each["ns"], each["payload"]) for each in sent if each["direction"] == direction]
            ours = [each for each in ours if each[0] < END_NS]
            datagrams += len(ours)
            pairs = itertools.zip_longest(ours, real, fillvalue=(0, b""))
            unlike = [(a, b) for a, b in pairs if a[1] != b[1] or abs(a[0] - b[0]) > 1000]
            if unlike:
                differing += 1
                print(f"Case {number} differs going {direction}: {json.dumps(case)}")
                for name, (ns, payload) in zip(("ours", "real"), unlike[0]):
                    print(f"  {name} at {ns} ns: {payload[:64].hex()}")
    print(f"{cases} scenarios, {datagrams} datagrams: {differing} of {2 * cases} ends differ.\n")
    return differing == 0


def measure_behind_proxy(squall: str, scenario: Path, peer: list[Any]) -> Json:
    with subprocess.Popen(peer, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ends:
        assert ends.stdout
        command = [squall, "proxy", str(scenario), "--listen", "0", "--to", ends.stdout.readline().strip()]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as proxy:
            try:
                assert proxy.stderr
                front = next(found[0] for line in proxy.stderr if (found := re.search(r"127\.0\.0\.1:\d+", line)))
                return dict(json.loads(ends.communicate(front + "\n", timeout=3600)[0]))
            finally:
                proxy.kill()
                ends.kill()


def compare_shares(squall: str, directory: Path, clients: int, seconds: int) -> bool:
    peer = build_go(directory / "peer", "tests/peers/kcp_go_peer.go")
    worst = 0.0
    shown = "".join(f" Within {deadline} ms: simulated | kcp-go |" for deadline in DEADLINES_MS)
    print(f"| Settings | FEC | Loss |{shown} Timer late | Load |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for place, (name, has_fec, loss) in enumerate(itertools.product(SETTINGS, (False, True), ("5%", "15%"))):
        seed = 1 + 1000 * place  # Each row has luck of its own.
        nodelay, stream = SETTINGS[name]
        transport = {"type": "kcp", "version": "kcp-go", "nodelay": nodelay, "stream": stream, "fec": has_fec}
        document = {
            "duration": f"{seconds}s",
            "runs": 200,
            "seed": seed,
            "transports": [transport | {"send_window": 128, "receive_window": 128}],
            "link": {"delay": {"min": "15ms", "max": "25ms", "varies_over": "datagram"}, "loss": loss},
            "traffic": [{"rate": RATE, "arrival": "poisson", "size": SIZE}],
        }
        scenario = written(directory / "shares.json", document)
        flags = {"nodelay": ",".join(map(str, nodelay)), "stream": stream, "data": 10 * has_fec, "parity": 3 * has_fec}
        flags |= {"clients": clients, "messages": RATE * seconds, "rate": RATE, "size": SIZE, "seed": seed}
        real = measure_behind_proxy(squall, scenario, [peer, *(f"-{k}={v}" for k, v in flags.items()), "measure"])
        load = os.getloadavg()[0]
        simulated = simulate(squall, scenario)
        row = [name, "10+3" if has_fec else "none", loss]
        for deadline in DEADLINES_MS:
            ours = 100 * simulated["within"][f"{deadline}ms"]["share"]
            shares = [100 * statistics.fmean(ms <= deadline for ms in client) for client in real["latencies"]]
            share, error = statistics.fmean(shares), statistics.stdev(shares) / len(shares) ** 0.5
            worst = max(worst, abs(ours - share))
            row += [f"{ours:.1f}%", f"{share:.1f}% ±{error:.1f}"]
        print("| " + " | ".join(row) + f" | {real['timer_late']:.1f} ms | {load:.1f} |", flush=True)
    print(f"\n± is one standard error, over the clients. The largest difference is {worst:.1f} points.")
    return worst <= ALLOWED_POINTS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squall")
    parser.add_argument("--cases", type=int, default=200, help="scenarios on the virtual clock; 0 for none")
    parser.add_argument("--clients", type=int, default=20, help="behind the proxy at once; at least 2")
    parser.add_argument("--seconds", type=int, default=60, help="for each row behind the proxy; 0 for none")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        same = asked.cases == 0 or compare_datagrams(asked.squall, Path(name), asked.cases)
        near = asked.seconds == 0 or compare_shares(asked.squall, Path(name), asked.clients, asked.seconds)
    return 0 if same and near else 1


if __name__ == "__main__":
    sys.exit(main())
