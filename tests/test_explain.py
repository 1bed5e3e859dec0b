"""What the player feels, `squall explain`, and the findings on public complaints."""

import contextlib
import json
import os
import pty
import re
import signal
import subprocess
import time

import pytest
from conftest import SQUALL, TURBO, assert_is_short, reference
from test_plugins import plugin


def explained(squall, *arguments):
    return json.loads(squall("explain", *arguments, "--json", "-").stdout)["cells"]


def set_flags(settings):
    return [word for setting in settings for word in ("--set", setting)]


def test_one_command_gives_freezes_the_cause_and_a_remedy_that_works(squall):
    game = ("action-game", "--transport", "kcp", "--runs", 3, "--set", "clients=2")
    text = squall("explain", *game).stdout
    assert re.match(r"With kcp, players freeze \d+ times a minute, mostly from lost packets. Not resending old", text)
    assert_is_short(text)
    assert "buffer 99% ms" in squall("run", *game, "--details").stdout
    [cell] = explained(squall, *game)
    remedy = set_flags(cell["remedies"][0]["set"])

    def freezes(*more):
        return squall.cells(*game, *more)[0]["flows"][1]["freezes"]["per_minute"]

    assert freezes(*remedy) == pytest.approx(cell["remedies"][0]["value"])
    assert freezes(*remedy, "--seed", 500) < 0.7 * freezes("--seed", 500)


def test_each_sweep_point_is_explained_alike_on_any_number_of_cores(squall):
    name = squall.scenario(transports=[TURBO | {"preset": "normal"}], sweep={"link.loss": ["0%", "10%"]})
    cells = explained(squall, name, "--jobs", 1)
    assert cells == explained(squall, name, "--jobs", 3)
    assert [cell["sweep"] for cell in cells] == [{"link.loss": "0%"}, {"link.loss": "10%"}]
    assert ["link.loss" in [each["cause"] for each in cell["causes"]] for cell in cells] == [False, True]


def test_a_plug_ins_options_are_tried(squall):
    [cell] = explained(
        squall, plugin(squall, timeout_ms=240), "--allow-plugins", "--set", "traffic.rate=10", "--runs", 8
    )
    assert ["transports.mine.options.timeout_ms=60"] in [remedy["set"] for remedy in cell["remedies"]]


def test_an_interrupt_leaves_an_older_file_alone(squall):
    (squall.directory / "e.json").write_text("kept")
    process = squall.start("explain", "action-game", "--runs", 200, "--json", "e.json")
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 130 and squall.read("e.json") == "kept"


@pytest.mark.parametrize(
    "command, known",
    [
        (
            ["explain", "action-game", "--transport", "kcp", "--runs", 60],
            "from lost packets. It was interrupted before",
        ),
        (["tune", "tuning", "--exhaustive"], "interrupted; the best so far is "),
    ],
    ids=["explain", "tune"],
)
def test_a_search_shows_the_time_left_and_when_interrupted_what_it_knows(squall, command, known):
    main, terminal = pty.openpty()
    arguments = [SQUALL, *map(str, command), "--jobs", "1"]
    process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, text=True)
    os.close(terminal)
    shown = b""
    while not re.search(rb" (4[5-9]|[5-9]\d)%  about \d+ s left", shown):
        shown += os.read(main, 1000)
    process.send_signal(signal.SIGINT)
    told = process.communicate(timeout=60)[0]
    with contextlib.suppress(OSError):
        while more := os.read(main, 1000):
            told += more.decode()
    assert process.returncode == 130 and known in " ".join(told.split())


def test_where_only_some_runs_go_wrong_the_cure_is_still_found(squall):
    [cell] = explained(squall, reference("cases/field/lan-images.json"))
    assert cell["value"] == 0 and cell["remedies"][0]["value"] == 1


def test_rank_by_decides_the_headline_and_tunes_winner(squall):
    transports = [TURBO, {"name": "lazy", "type": "kcp", "nodelay": [1, 60, 2, 1]}]
    name = squall.scenario(transports=transports, runs=5, tune={"nodelay.1": [10, 60]})
    assert (
        "turbo leads lazy: the average age of what players see"
        in squall("run", name, "--set", "rank_by=flows.input.staleness_ms.mean").stdout
    )
    assert "lazy leads turbo: " in squall("run", name, "--set", "rank_by=wire.datagrams").stdout
    tuned = squall("tune", name, "--transport", "lazy", "--set", "rank_by=latency_ms.p50", "--json", "-")
    assert json.loads(tuned.stdout)["tune"]["best"]["transport"]["nodelay"][1] == 10


def test_memory_is_flat_in_the_runs_length(squall):
    flows = [
        {"rate": 100, "size": 9, "history": 4, "reliability": "unreliable"},
        {"rate": 9, "size": 5000, "split": 1000},
    ]
    name = squall.scenario(runs=1, transports=[{"type": "mercury"}], traffic=flows, link={"loss": "5%"})

    def peak_kib(duration):
        command = ["/usr/bin/python3", "-c", MEASURE, SQUALL, "run", name, "--set", f"duration={duration}"]
        return int(subprocess.check_output(command, cwd=squall.directory).split()[-1])

    assert peak_kib("3000s") < peak_kib("100s") + 2000


MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def test_shards_merge_into_the_same_findings_without_the_trace_file(squall):
    whole = squall("run", "faults/trace", "--runs", 2, "--json", "-").stdout
    assert "bottleneck-queue" in whole
    for shard in (1, 2):
        squall("run", "faults/trace", "--runs", 2, "--shard", f"{shard}/2", "--json", f"{shard}.json")
    assert squall("report", "1.json", "2.json", "--json", "-").stdout == whole


@pytest.mark.parametrize(
    "case, cause",
    [
        ("heavy-loss", "lost-acks"),
        ("server-freeze", "long-stall"),
        ("bursts", "window-limited"),
        ("long-path", "window-limited"),
        ("map-download", "bottleneck-queue"),
        ("vanishing-positions", "throttle-discards"),
        ("large-unreliable", "sequencing-discards"),
        ("slow-echo", "tick-wait"),
    ],
)
def test_a_public_complaint_gets_its_true_cause_and_no_harmful_advice(squall, case, cause):
    path = reference(f"cases/field/{case}.json")
    cells = squall.cells(path)
    for index, cell in enumerate(cells):
        if cell["sweep"] != {"tick": "6.667ms"}:
            assert cause in [finding["id"] for finding in cell["findings"]]
        for finding in cell["findings"]:
            assert "jitter" not in finding["detail"]
            if "set" in finding:
                after = squall.cells(path, *set_flags(finding["set"]))[index]
                assert after["messages"]["delivered"] >= cell["messages"]["delivered"]
