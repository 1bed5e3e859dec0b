"""The short answer in the terminal, and the cures that `explain` finds."""

import json
import os
import pty
import re
import subprocess

import pytest
from conftest import SQUALL, TURBO, assert_is_short

LOSSY = {"delay": "30ms", "loss": "5%"}
ENET = [{"type": "enet"}]


def words_of(done):
    return " ".join(done.stdout.split())


def best_remedy(squall, name):
    [cell] = json.loads(squall("explain", name, "--json", "-").stdout)["cells"]
    return cell.get("latency", cell)["remedies"][0]["set"]


def findings(squall, **keys):
    return [finding["id"] for finding in squall.cells(squall.scenario(**keys))[0]["findings"]]


def test_the_headline_says_what_the_sweep_changed_and_who_comes_last(squall):
    told = words_of(squall("run", "bufferbloat", "--runs", 2, "--set", "expect=[]"))
    assert re.match(r"Changing link.discipline from fifo to fq_codel takes .* from 50\.\d% to 100.0%", told)
    assert told.endswith("--set link.discipline=fifo")
    assert re.search(r"tcp comes last: .* s, as new state waits", words_of(squall("run", "tcp-vs-udp")))


def test_each_command_ends_with_one_that_runs(squall):
    name = squall.scenario(link=LOSSY, transports=[TURBO | {"preset": "normal"}], tune={"nodelay.1": [10, 40]})
    squall("run", name, "--json", "r.json")
    for command in (
        ["run", name],
        ["explain", name],
        ["tune", name, "--set", "rank_by=latency_ms.p99"],
        ["report", "r.json"],
    ):
        told = squall(*command).stdout
        assert_is_short(told)
        assert len(squall(*command, "--details").stdout) > len(told)
        command = told.split("table):\n")[1].replace("squall", str(SQUALL), 1)
        subprocess.run(command, shell=True, cwd=squall.directory, check=True)


def test_a_failure_comes_first_and_is_red_only_on_a_terminal(squall):
    name = squall.scenario(link=LOSSY, expect=[{"metric": "within.50ms.share", "min": "99%"}])

    def on_terminal(**variables):
        outer, inner = pty.openpty()
        environment = {"TERM": "xterm"} | variables
        subprocess.run([SQUALL, "run", name], cwd=squall.directory, stdout=inner, env=environment)
        told = os.read(outer, 4096)
        os.close(inner)
        os.close(outer)
        return told

    assert squall("run", name, status=1).stdout.startswith("FAILED. With turbo, ")
    assert on_terminal().startswith(b"\x1b[1;31mFAILED\x1b[0m")
    assert b"\x1b" not in on_terminal(NO_COLOR="1")


def test_an_unknown_flag_is_named_as_one(squall):
    assert "--detials: is an unknown flag for squall run" in squall("run", "--detials", "a", "b", status=2).stderr


def test_inputs_that_choke_on_resends_are_sent_unreliably_with_history(squall):
    name = squall.scenario(
        runs=6,
        duration="20s",
        tick="20ms",
        transports=ENET,
        link=LOSSY,
        rank_by="flows.keys.freezes.per_minute",
        traffic=[{"name": "keys", "rate": 50, "size": 12}],
    )
    unreliable, history = best_remedy(squall, name)
    assert unreliable == "traffic.keys.reliability=unreliable" and history.startswith("traffic.keys.history=")
    assert "the game itself must change" in words_of(squall("explain", name))


def test_frames_that_overflow_a_queue_are_paced(squall):
    frame = {"name": "frame", "rate": 20, "size": 60000, "split": 1200, "reliability": "unreliable"}
    link = {"delay": "1ms", "rate": "100Mbit/s", "queue": 30000}
    name = squall.scenario(duration="2s", transports=[{"type": "udp"}], link=link, traffic=[frame])
    assert best_remedy(squall, name)[0].startswith("traffic.frame.pace=")


def test_streams_that_datagrams_starve_are_sent_first(squall):
    traffic = [{"rate": 200, "size": 1000, "reliability": "unreliable"}, {"name": "chat", "rate": 5, "size": 200}]
    name = squall.scenario(
        transports=[{"type": "quic"}],
        deadlines=["500ms"],
        link={"delay": "5ms", "rate": "1Mbit/s"},
        rank_by="flows.chat.within.500ms.share",
        traffic=traffic,
    )
    assert best_remedy(squall, name) == ["transports.quic.priority=streams"]


def test_a_game_that_reads_one_packet_a_frame_is_told_to_read_all(squall):
    keys = {"tick": "20ms", "client": {"reads": 1}, "traffic": [{"from": "server", "rate": 70, "size": 16}]}
    assert best_remedy(squall, squall.scenario(transports=[{"type": "udp"}], **keys)) == ["client.reads=each_tick"]


def test_where_the_share_is_full_the_round_trip_is_explained(squall):
    echo = {"rate": 100, "arrival": "poisson", "size": 40, "reply": 40}
    name = squall.scenario(
        transports=[{"type": "kcp", "nodelay": [1, 10, 2, 1]}], link={"delay": "10ms"}, traffic=[echo]
    )
    assert words_of(squall("explain", name)).startswith(
        "Already 100.0% of messages arrive within 100ms. With kcp, the average round trip"
    )
    assert best_remedy(squall, name) == ["transports.kcp.flush_on_send=true"]


@pytest.mark.parametrize("size, fires", [(4000, True), (400, False)])
def test_a_large_unreliable_message_is_lost_with_any_fragment(squall, size, fires):
    traffic = [{"rate": 60, "size": size, "reliability": "unreliable"}]
    found = findings(squall, duration="30s", transports=ENET, link={"loss": "1%"}, traffic=traffic)
    assert ("fragments-lost" in found) == fires


@pytest.mark.parametrize("transport, fires", [({"type": "tcp"}, True), ({"type": "enet", "channels": 2}, False)])
def test_a_channel_that_is_ignored_leaves_a_flow_behind_a_download(squall, transport, fires):
    traffic = [{"rate": 30, "size": 50}, {"name": "map", "rate": 0.5, "size": 200000, "channel": 2}]
    transports = [transport, {"name": "other", "type": "quic", "channels": 2}]
    found = findings(squall, transports=transports, link={"delay": "20ms", "rate": "5Mbit/s"}, traffic=traffic)
    assert ("channel-ignored" in found, "behind-download" in found) == (fires, fires)


def test_explain_turns_to_the_expectation_that_fails_and_its_next_command_meets_it(squall):
    name = squall.scenario(
        "a-scenario-with-a-name-that-is-so-long-that-its-command-takes-two-lines.json",
        runs=5,
        transports=[{"type": "kcp", "preset": "normal"}, {"type": "tcp"}],
        link={"delay": "10ms", "loss": "5%"},
        expect=[{"metric": "flows.input.within.50ms.share", "min": "80%"}],
    )
    told = squall("explain", name, "--transport", "normal", status=1).stdout
    assert "of input messages arrive within 50ms" in told.splitlines()[0]
    assert_is_short(told)
    command = told.split("table):\n")[1].replace("squall", str(SQUALL), 1)
    again = subprocess.check_output(command, shell=True, cwd=squall.directory, text=True)
    assert " \\\n" in command and "The expectation is met" in again


def test_the_gate_begins_with_the_largest_change(squall):
    name = squall.scenario(runs=5, link=LOSSY)
    squall("run", name, "--json", "new.json")
    squall("run", name, "--set", "transports.preset=normal", "--json", "old.json")
    told = words_of(squall("report", "new.json", "--baseline", "old.json", status=(0, 1)))
    assert re.search(r"With turbo, the share of messages within \d+ms has gone from \S+% to \S+%. Regressions", told)
