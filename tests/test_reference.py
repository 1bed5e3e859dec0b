"""Agreement with upstream KCP, BigWorld's Mercury and a Linux kernel. Run with -s to see the figures."""

import csv
import functools
import json
import math
import subprocess

import pytest
from conftest import BUILD, INPUT, reference

RUNS = 100
FOR_EACH_DATAGRAM = {"varies_over": "datagram"}


def rows(path):
    with reference(path).open() as file:
        return list(csv.DictReader(file))


def tolerance(sd, rounding=0.0):
    return 4 * sd * math.sqrt(1 / RUNS + 1 / 400) + rounding


def test_every_kcp_transcript_replays():
    transcripts = sorted(reference("kcp/transcripts").glob("*.jsonl"))
    done = subprocess.run([BUILD / "bin" / "kcp-replay", *transcripts], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("calls agree")) == (0, len(transcripts))


def kcp_scenario(row):
    flow = {"rate": float(row["rate"]), "arrival": row["arrival"], "size": int(row["size"])}
    transport = {key: int(row[key]) for key in ("send_window", "receive_window", "mtu")}
    nodelay = [int(row[key]) for key in ("nodelay", "interval", "resend", "nc")]
    return {
        "duration": row["duration_s"] + "s",
        "drain": row["drain_s"] + "s",
        "tick": row["tick_ms"] + "ms",
        "runs": RUNS,
        "transports": [transport | {"type": "kcp", "version": row["version"], "nodelay": nodelay}],
        "link": {
            "loss": float(row["loss"]),
            "duplicate": float(row["duplicate"]),
            "keep_order": row["keep_order"] == "true",
            "delay": {"min": row["delay_min_ms"] + "ms", "max": row["delay_max_ms"] + "ms"} | FOR_EACH_DATAGRAM,
        },
        "traffic": [flow] + ([flow | {"from": "server"}] if row["both_ways"] == "true" else []),
    }


def test_every_row_of_upstream_kcp_agrees(squall):
    used = {}
    for number, row in enumerate(rows("kcp/reference.csv"), 2):
        [cell] = squall.cells(squall.scenario(**kcp_scenario(row)))
        for column, ours, rounding in [
            ("within_50", cell["within"]["50ms"]["share"], 1e-4),
            ("within_100", cell["within"]["100ms"]["share"], 1e-4),
            ("delivered", cell["messages"]["delivered"] / cell["messages"]["sent"], 1e-4),
            ("bytes_per_message", cell["wire"]["bytes_per_message"], 0.01),
            ("mean_ms", cell["latency_ms"]["mean"], 0.01),
        ]:
            allowed = tolerance(float(row[column + "_sd"]), rounding)
            used[f"line {number}: {column} is {ours}, not {row[column]}"] = abs(ours - float(row[column])) / allowed
    print(f"{len(used)} figures; the worst uses {max(used.values()):.0%} of its tolerance")
    assert [what for what, share in used.items() if share > 1] == []


@pytest.mark.parametrize(
    "version, nodelay, client, mean, sd",
    [
        ("1.7", [0, 10, 0, 0], {}, 3331, 1404),
        ("2.1.1", [0, 10, 0, 0], {}, 3331, 1404),
        ("1.7", [0, 10, 0, 1], {}, 165.3, 17.4),
        ("2.1.1", [0, 10, 0, 1], {}, 165.3, 17.4),
        ("1.7", [2, 10, 2, 1], {"min_rto": "10ms", "nodelay": [2, 10, 1, 1]}, 138.2, 4.8),
        ("2.1.1", [2, 10, 2, 1], {"min_rto": "10ms", "nodelay": [2, 10, 1, 1]}, 140.8, 5.3),
    ],
)
def test_kcps_own_echo_test_gives_upstreams_round_trip(squall, version, nodelay, client, mean, sd):
    scenario = squall.scenario(
        duration="20s",
        tick="1ms",
        runs=RUNS,
        transports=[{"type": "kcp", "version": version, "nodelay": nodelay, "client": client}],
        link={"delay": {"min": "30ms", "max": "61ms"} | FOR_EACH_DATAGRAM, "loss": "5%"},
        traffic=[{"rate": 50, "size": 8, "reply": 8}],
    )
    ours = squall.cells(scenario)[0]["flows"][0]["round_trip_ms"]["mean"]
    print(version, nodelay, ours, mean)
    assert ours == pytest.approx(mean, abs=tolerance(sd, 0.05))


def test_every_datagram_of_bigworlds_is_read_and_sent_alike(tmp_path):
    def replay(path):
        return subprocess.run([BUILD / "bin" / "mercury-replay", path], capture_output=True, text=True)

    recording = reference("mercury/packets.jsonl")
    done = replay(recording)
    print(done.stdout)
    count = len(recording.read_text().splitlines())
    assert done.returncode == 0 and f"14.4.1 sends {count} byte for byte" in done.stdout

    records = [json.loads(line) for line in recording.read_text().splitlines()]
    records[0]["seq"] += 1
    (tmp_path / "wrong.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert replay(tmp_path / "wrong.jsonl").returncode == 1


MERCURY_RUNS = 200
MERCURY_WORKLOADS = {
    "A": [INPUT],
    "B": [
        {"name": "unreliable", "from": "server", "rate": 60, "size": 200, "reliability": "unreliable"},
        {"name": "reliable", "from": "server", "rate": 20, "size": 40},
    ],
}


@pytest.mark.parametrize("version", ["mended", "14.4.1"])
def test_every_row_of_bigworlds_mercury_agrees(squall, version):
    @functools.cache
    def run(workload, channel, ends, loss):
        transport = {"type": "mercury", "version": version, "preset": channel, "regular": ends == "regular"}
        link = {"loss": float(loss), "delay": {"min": "15ms", "max": "25ms"} | FOR_EACH_DATAGRAM}
        keys = {"transports": [transport], "link": link, "traffic": MERCURY_WORKLOADS[workload]}
        name = squall.scenario(duration="60s", drain="30s", runs=MERCURY_RUNS, **keys)
        loses_its_tail = version == "14.4.1" and ends == "regular" and float(loss) > 0
        [cell] = squall.cells(name, status=int(loses_its_tail))
        assert set(cell["failed_runs"]) <= {"delivery"}
        return cell

    errors = {}
    for number, row in enumerate(rows("mercury/reference.csv"), 2):
        cell = run(*(row[key] for key in ("workload", "channel", "ends", "loss")))
        flow = next((each for each in cell["flows"] if each["name"] == row["flow"]), cell)
        figures = {
            "within_50ms": flow["within"]["50ms"]["share"],
            "within_100ms": flow["within"]["100ms"]["share"],
            "delivered": flow["messages"]["delivered"] / flow["messages"]["sent"],
            "mean_latency_ms": flow["latency_ms"]["mean"],
            "datagrams": cell["wire"]["datagrams"] / MERCURY_RUNS,
            "bytes": cell["wire"]["bytes"] / MERCURY_RUNS,
        }
        if version == "mended" and row["flow"] != "unreliable" and (row["workload"], row["flow"]) != ("B", "all"):
            assert figures.pop("delivered") == 1
        for column, ours in figures.items():
            error = float(row[column + "_sd"]) * math.sqrt(1 / MERCURY_RUNS + 1 / int(row["runs"])) + 1e-6
            errors[f"line {number}: {column} is {ours}, not {row[column]}"] = abs(ours - float(row[column])) / error
    worst = max(errors, key=errors.get)
    print(f"{version}: {len(errors)} figures; the worst is {errors[worst]:.1f} standard errors away ({worst})")
    assert [what for what, away in errors.items() if away > 4] == []


def test_tcp_agrees_with_linux(squall):
    for row in rows("tcp/reference.csv"):
        loss = float(row["loss"])
        scenario = squall.scenario(
            duration="60s", runs=200, transports=[{"type": "tcp"}], link={"loss": loss}, traffic=[INPUT]
        )
        [cell] = squall.cells(scenario)
        ours = [cell["within"][deadline]["share"] for deadline in ("50ms", "100ms")]
        linux = [float(row["within_50"]), float(row["within_100"])]
        print(loss, ours, linux, cell["latency_ms"], row["mean_ms"], row["p50_ms"], row["p99_ms"])
        assert ours == pytest.approx(linux, abs=0.01 if loss <= 0.05 else 0.04)


def test_a_game_beside_downloads_fares_as_under_linux(squall):
    for row in rows("tcp/bloat.csv"):
        downloads = [{"type": "tcp", "count": int(row["downloads"])}]
        scenario = squall.scenario(
            duration="60s",
            runs=5,
            transports=[{"type": "udp"}],
            link={"down": {"rate": row["mbit"] + "Mbit/s", "queue": int(row["queue_bytes"]), "competing": downloads}},
            traffic=[{"from": "server", "rate": 60, "size": 200, "arrival": "poisson", "reliability": "unreliable"}],
        )
        [cell] = squall.cells(scenario)
        delays = [cell["latency_ms"]["mean"], cell["latency_ms"]["p50"]]
        goodput = cell["competing"]["kbit_per_second"] / 1000
        print(row, delays, goodput, cell["link"]["down"]["loss"])
        assert delays == pytest.approx([float(row["mean_ms"]), float(row["p50_ms"])], rel=0.06)
        assert goodput == pytest.approx(float(row["goodput_mbit"]), rel=0.002)
