"""`squall fit`, judged by pinging what it writes with `squall run`."""

import json
import lzma
import math
import random

import pytest
from conftest import reference

PROBES = 3000


def write_ping(squall, round_trips, interval_ms=200, file="player.ping"):
    """A log as iputils writes it. None is a lost probe."""
    lines = ["PING 192.0.2.1 (192.0.2.1) 56(84) bytes of data."]
    for index, ms in enumerate(round_trips):
        if ms is not None:
            stamp = 1.7e9 + (index * interval_ms + ms) / 1000
            lines.append(f"[{stamp:.6f}] 64 bytes from 192.0.2.1: icmp_seq={index + 1} ttl=57 time={ms:.2f} ms")
    (squall.directory / file).write_text("\n".join(lines) + "\n")
    return file


def made_up(shape, count=PROBES):
    dice = random.Random(1)
    return [shape(index, dice) for index in range(count)]


def usual(_, dice):
    return 30 + dice.expovariate(1 / 6)


def fit(squall, *arguments):
    return json.loads(squall("fit", *arguments, "--out", "fitted.json", "--json", "-").stdout)


def link_of(squall):
    return json.loads(squall.read("fitted.json"))["link"]


def assert_gives_back(squall, link, round_trips, interval_ms, faster=1):
    flow = {"name": "ping", "rate": faster * 1000 / interval_ms, "size": 56, "reply": 56, "reliability": "unreliable"}
    duration = f"{round(20 * len(round_trips) * interval_ms)}ms"
    file = squall.scenario(duration=duration, runs=2, link=link, transports=[{"type": "udp"}], traffic=[flow])
    (cell,) = squall.cells(file)
    answered = sorted(ms for ms in round_trips if ms is not None)
    loss = 1 - len(answered) / len(round_trips)
    assert cell["wire"]["dropped"] / cell["messages"]["sent"] == pytest.approx(loss, rel=0.2, abs=0.001)
    for key, level, tolerance in [("p50", 0.5, 0.1), ("p90", 0.9, 0.1), ("p99", 0.99, 0.25)]:
        logged = answered[math.ceil(level * len(answered)) - 1]
        assert cell["round_trip_ms"][key] == pytest.approx(logged, rel=tolerance), key


SHAPES = {
    "constant": lambda index, dice: 40,
    "uniform": lambda index, dice: dice.uniform(20, 80),
    "long tail": lambda index, dice: 10 + dice.lognormvariate(2.5, 0.9),
    "two modes": lambda index, dice: usual(index, dice) + (300 if index % 200 >= 150 else 0),
    "drift": lambda index, dice: usual(index, dice) + index / 30,
    "one huge outage": lambda index, dice: None if 500 < index < 2000 else usual(index, dice),
    "short outages": lambda index, dice: None if index % 75 in range(9, 13) else usual(index, dice),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_fit_gives_back_the_log(squall, shape):
    round_trips = made_up(SHAPES[shape])
    fit(squall, write_ping(squall, round_trips))
    assert_gives_back(squall, link_of(squall), round_trips, 200)


def test_chance_streaks_are_not_outages_at_any_rate_of_probing(squall):
    round_trips = made_up(lambda index, dice: None if dice.random() < 0.2 else usual(index, dice), 1500)
    fit(squall, write_ping(squall, round_trips, 1000))
    assert "outages" not in link_of(squall)
    for faster in (1, 10):
        assert_gives_back(squall, link_of(squall), round_trips, 1000, faster)


def test_outages_and_holds_keep_their_length_and_number(squall):
    def shape(index, dice):
        held = 4000 - (index % 1000 - 500) * 200 if index % 1000 in range(500, 520) else 0
        return None if index in range(100, 150) else usual(index, dice) + held

    (log,) = fit(squall, write_ping(squall, made_up(shape)))["logs"]
    assert link_of(squall)["outages"] == [
        {"for": "9.98s", "about_every": "600s"},
        {"for": "4.1s", "about_every": "200s", "datagrams": "held"},
    ]
    assert (log["file"], log["sent"], log["lost"], log["interval_ms"]) == ("player.ping", PROBES, 50, 200)
    assert log["fit"]["misses"] == []
    assert log["fit_of_first_half"]["outages"]["count"] > 0.9 and log["second_half"]["outages"]["count"] == 0


def test_a_miss_is_admitted(squall):
    too_long_to_hold = made_up(lambda index, dice: 30 + (200 - index) * 1000 * (index in range(50, 200)), 280)
    assert "MISSES" in squall("fit", write_ping(squall, too_long_to_hold, 1000), "--out", "s.json", status=1).stdout
    squall("validate", "s.json")


def test_from_a_log_to_a_report_in_two_commands(squall):
    log = squall.directory / write_ping(squall, [28.0, 34.8, 41.2])
    said = squall("fit", log, "--out", "my net.json", "--json", "fit.json").stdout
    assert "With only 3 answered" in said and "cannot know" in said and "made-up" in said
    assert said.endswith("squall run 'my net.json' --report report.html\n")
    assert str(squall.directory) not in squall.read("my net.json") + squall.read("fit.json")
    squall("run", "my net.json", "--report", "report.html")


def test_several_files_get_names_of_their_own(squall):
    (squall.directory / "b").mkdir()
    logs = [write_ping(squall, [ms] * 5, file=file) for ms, file in [(20, "a.b.ping"), (90, "b/A.b.ping")]]
    squall("run", squall.scenario(runs=1), "--pcap", "game.pcap")
    summary = fit(squall, *logs, "game.pcap", "game.pcap")
    assert summary["captures"][0]["up"]["datagrams"] > 100
    (cell, *_) = squall.cells("fitted.json", "--runs", 1, "--set", "duration=5s")
    assert [(group["name"], round(group["latency_ms"]["min"])) for group in cell["groups"]] == [
        ("a-b", 10),
        ("A-b-2", 45),
    ]
    assert "illustrative" in squall("fit", "game.pcap", "--out", "s.json").stdout


def test_the_wrong_file_is_named_for_what_it_is(squall):
    log = write_ping(squall, [20, 21])
    squall("run", squall.scenario(runs=1), "--pcap", "game.pcap")
    for command in ("run", "validate", "hunt", "tune", "report"):
        for file, kind in [(log, "ping log"), ("game.pcap", "capture")]:
            said = squall(command, file, status=2).stderr
            assert kind in said and f"squall fit {file}" in said
    assert "squall run s.json" in squall("fit", "s.json", "--out", "o.json", status=2).stderr
    (squall.directory / "log.xz").write_bytes(lzma.compress(b"20\n"))
    assert "looks like" in squall("fit", "log.xz", "--out", "o.json", status=2).stderr


def test_a_refusal_damages_no_file(squall):
    log = write_ping(squall, [20, 21])
    before = squall.read(log)
    assert "also an input" in squall("fit", log, "--out", f"./{log}", status=2).stderr
    (squall.directory / "dead.ping").write_text(
        "PING 192.0.2.1 (192.0.2.1) 56(84) bytes of data.\nno answer yet for icmp_seq=1\nno answer yet for icmp_seq=2\n"
    )
    assert "was answered" in squall("fit", "dead.ping", "--out", log, status=2).stderr
    assert squall.read(log) == before


@pytest.mark.parametrize(
    "file, profile",
    [
        ("starlink-2025-05-100ms.ping", "starlink"),
        ("lte-5g-us-drive-30s-runs.ping", "cellular-car"),
        ("5g-private-rural-weak.txt", "weak-5g"),
        ("broadband-presumed-1s.csv", "broadband-measured"),
    ],
)
def test_a_measured_profile_is_the_fit_of_its_log(squall, file, profile):
    (squall.directory / file).write_bytes(lzma.decompress(reference(f"networks/logs/{file}.xz").read_bytes()))
    (log,) = fit(squall, file)["logs"]
    assert log["fit"]["misses"] == []
    flow = {"name": "ping", "rate": 1000 / log["interval_ms"], "size": 56, "reply": 56, "reliability": "unreliable"}
    keys = {"duration": "5h", "runs": 1, "transports": [{"type": "udp"}], "traffic": [flow]}
    (fitted,) = squall.cells(squall.scenario(link=link_of(squall), **keys))
    (shipped,) = squall.cells(squall.scenario(link={"profile": profile}, **keys))
    assert shipped["digest"] == fitted["digest"], "stale: run scripts/fit-profiles"
    for key, tolerance in [("p50", 0.1), ("p90", 0.1), ("p99", 0.25)]:
        assert shipped["round_trip_ms"][key] == pytest.approx(log["rtt_ms"][key], rel=tolerance)
    assert shipped["wire"]["dropped"] / shipped["messages"]["sent"] == pytest.approx(log["loss"], rel=0.2, abs=0.001)
