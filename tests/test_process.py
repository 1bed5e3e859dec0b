"""A transport in a child process: the Python starter, with faults put in."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest
from conftest import ROOT

STARTER = ROOT / "examples/starters/python"
ON_SEND = '        """Every class of message is carried as reliable."""\n'
ON_START = 'if __name__ == "__main__":\n'
IMPORTS = "import os, random, struct, subprocess, sys, time\n"
MINE = {"name": "mine", "type": "process", "command": ["/usr/bin/python3", "protocol.py"]}


def program(squall, on_send="pass", on_start="pass", harness=("", ""), scenario=None, **keys):
    """Returns a scenario whose child does these things too. `raw` writes on its standard output."""
    source = (
        (STARTER / "protocol.py").read_text().replace("import struct\n", IMPORTS + "raw = lambda b: os.write(1, b)\n")
    )
    source = source.replace(ON_SEND, f"        {on_send}\n").replace(ON_START, f"{ON_START}    {on_start}\n")
    (squall.directory / "protocol.py").write_text(source)
    assert harness[0] in (STARTER / "squall.py").read_text()
    (squall.directory / "squall.py").write_text((STARTER / "squall.py").read_text().replace(*harness))
    usual = {"transports": [MINE | keys], "link": {"delay": "20ms", "loss": "5%"}, "duration": "2s"}
    return squall.scenario(**usual | (scenario or {}))


def header(kind, count, size):
    return f'raw(struct.pack("<HHI", {kind}, {count}, {size}))'


@pytest.mark.parametrize(
    "fault, named, detail",
    [
        ("raise KeyError('no such peer')", "crash", "exit status 1; its last words: Traceback.*no such peer"),
        ("os.kill(os.getpid(), 11)", "crash", "signal SIGSEGV"),
        ("os._exit(0)", "crash", "exit status 0"),
        ("os.close(1); time.sleep(60)", "crash", "closed its standard output"),
        ("time.sleep(60)", "hang", "did not answer send within 1s"),
        (header(128, 2, 5) + "; time.sleep(60)", "hang", "left a reply unfinished"),
        ("raw('héllo, world\\n'.encode())", "crash", 'printed "héllo, world" on its standard output'),
        (header(129, 2, 2**31), "crash", "oversized reply: post with 2147483648 bytes"),
        (header(200, 0, 0), "crash", "malformed reply: 200 is no kind"),
        (header(129, 5, 0), "crash", "malformed reply: post takes 2 numbers, but had 5"),
        ("out.write(128, b'', 0, 0)", "crash", "malformed reply: more followed its done"),
        ("out.deliver(b'x', channel=1)", "crash", "delivered on channel 1"),
        ("out.post(b'x', to=77)", "crash", "address 77"),
        ("out.count('Not This', 1)", "crash", "named a counter"),
        ("out.write(131, b'', 0, 9, 0)", "crash", "notice 9"),
    ],
)
def test_a_fault_is_reported_with_its_seed_and_last_words(squall, fault, named, detail):
    words = "print('about to', file=sys.stderr, flush=True); " * ("raise" not in fault)
    name = program(squall, f"if now > 10**9: {words}{fault}", answer_within="1s")
    [cell] = squall.cells(name, "--allow-plugins", "--seed=17", status=1)
    assert [(each["property"], each["seed"]) for each in cell["violations"]] == [(named, 17), (named, 18)]
    violation = cell["violations"][0]
    assert re.search("process mine .*" + detail, violation["detail"]) and 0 < violation["time_ms"] < 1200
    assert not words or "its last words: about to" in violation["detail"]
    assert str(squall.directory) not in violation["detail"]


@pytest.mark.parametrize(
    "fault",
    [
        "if random.random() < 0.5: out.post(b'')",
        "Protocol.sends = getattr(Protocol, 'sends', 0) + 1; out.count('n', Protocol.sends)",
    ],
    ids=["unseeded", "state that outlives a run"],
)
def test_a_child_that_does_not_repeat_is_caught(squall, fault):
    [cell] = squall.cells(program(squall, fault), "--allow-plugins", status=1)
    assert cell["failed_runs"] == {"determinism": 2} and "that send differently" in cell["violations"][0]["detail"]
    story = squall("hunt", "s.json", "--allow-plugins", status=1).stdout
    assert "may pass by chance" in story and "It needs" not in story


def test_a_reply_to_destroy_is_named(squall):
    name = program(squall, harness=("del endpoints[key]", "out.write(_DONE, b'', 0, 0)"))
    [cell] = squall.cells(name, "--allow-plugins", status=1)
    assert cell["failed_runs"] == {"crash": 2} and "destroy takes none" in cell["violations"][0]["detail"]


UNRELIABLE = {"traffic": [{"rate": 20, "size": 50, "reliability": "unreliable"}]}
SECOND_CHANNEL = {"traffic": [{"rate": 20, "size": 50, "channel": 2}]}


@pytest.mark.parametrize(
    "keys, hint",
    [
        ({"on_send": "if now > 1.5e9: return 2"}, "the message of input from .* was not ready for it"),
        ({"on_send": "return 0", "scenario": UNRELIABLE}, "hold unreliable messages to that too"),
        ({"on_start": "DESCRIPTION['channels'] = 2", "channels": 2, "scenario": SECOND_CHANNEL}, "channel that it was"),
        ({"on_send": "out.notify(0, 1 + now // 10**9)"}, "had not notified that its last one closed"),
    ],
)
def test_a_usual_mistake_is_named_beside_the_property_that_it_breaks(squall, keys, hint):
    [cell] = squall.cells(program(squall, **keys), "--allow-plugins", status=1)
    assert re.search(hint, cell["violations"][0]["detail"])


def test_a_child_that_never_starts_is_waited_for_once(squall):
    name = program(squall, on_start="open('starts', 'a').write('x'); time.sleep(60)", start_within="1s")
    [cell] = squall.cells(name, "--allow-plugins", "--runs=20", status=1)
    assert cell["failed_runs"] == {"hang": 20} and len(squall.read("starts")) <= 1


def test_one_child_serves_every_endpoint_and_run_of_a_job(squall):
    name = program(squall, on_start="open('starts', 'a').write('x')", scenario={"sweep": {"clients": [1, 3]}})
    alone = squall.cells(name, "--allow-plugins", "--runs=5", "--jobs=1")
    assert squall.read("starts") == "x"
    assert squall.cells(name, "--allow-plugins", "--runs=5", "--jobs=3") == alone
    assert len(squall.read("starts")) <= 4


def test_what_it_prints_on_standard_error_is_passed_on_once(squall):
    done = squall("run", program(squall, "print('sending')"), "--allow-plugins", "--json=-")
    assert done.stderr.count("sending\n") == json.loads(done.stdout)["cells"][0]["messages"]["sent"]


def test_nothing_is_started_without_the_flag(squall):
    name = program(squall, on_start="open('ran', 'w')")
    for command in ("run", "hunt", "tune", "explain", "live"):
        assert "--allow-plugins" in squall(command, name, status=2).stderr
    squall("validate", name)
    assert not (squall.directory / "ran").exists()


def test_no_shell_reads_the_command(squall):
    words = ["$(touch ran)", "; touch ran", "*", "two words"]
    name = program(squall, on_start=f"assert sys.argv[1:] == {words}", command=MINE["command"] + words)
    squall("run", name, "--allow-plugins")
    assert not (squall.directory / "ran").exists()
    name = program(squall, command="python3 protocol.py")
    assert "no shell reads it" in squall("run", name, "--allow-plugins", status=2).stderr


@pytest.mark.parametrize(
    "keys, cause",
    [
        ({"command": ["./absent"]}, "./absent cannot be started: No such file"),
        ({"directory": "absent"}, "no such directory"),
        ({"options": {"windoe": 3}}, 'options.windoe: unknown option.*"window"'),
        ({"options": {"window": 0}}, "options.window"),
        ({"options": {"window": "wide"}}, "options.window"),
        ({"channels": 2}, "offers 1 channel"),
        ({"scenario": {"events": [{"at": "1s", "do": "reconnect"}]}}, 'no transport here can "reconnect"'),
        ({"harness": (".encode(), 1, 0)", ".encode(), 2, 0)")}, "speaks version 2"),
        ({"on_start": "DESCRIPTION['chanels'] = 2"}, "its description: chanels"),
    ],
)
def test_what_cannot_run_is_bad_input(squall, keys, cause):
    assert re.search(cause, squall("run", program(squall, **keys), "--allow-plugins", status=2).stderr)


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_or_grandchild_outlives_squall(squall, ending):
    start = "helper = subprocess.Popen(['sleep', '100']); open('ids', 'a').write(f'{os.getpid()} {helper.pid}\\n')"
    stick = "open('stuck', 'w'); time.sleep(100)" if ending else "pass"
    process = squall.start("run", program(squall, stick, start, answer_within="100s"), "--allow-plugins", "--jobs=1")
    if ending:
        assert wait_until((squall.directory / "stuck").exists)
        os.kill(process.pid, ending)
    process.communicate(timeout=60)
    children = squall.read("ids").split()
    assert len(children) == 2 and wait_until(lambda: not any(map(is_running, children)))


def test_tune_and_explain_vary_the_options_that_it_declares(squall):
    goal = [{"metric": "within.200ms.share", "min": "97%"}]
    keys = {"expect": goal, "deadlines": ["100ms", "200ms"], "traffic": [{"rate": 20, "size": 50}]}
    name = program(squall, options={"timeout_ms": 900}, scenario=keys)
    tuned = json.loads(squall("tune", name, "--allow-plugins", "--json=-").stdout)["tune"]
    assert tuned["met"] and tuned["best"]["transport"]["options"]["timeout_ms"] in (50, 100)
    assert "options.timeout_ms=50" in squall("explain", name, "--allow-plugins", "--details", status=1).stdout


def test_a_hunt_tries_the_edges_and_its_case_replays_from_anywhere(squall):
    name = program(squall, "assert self.window != 2 or len(self.queue) < 2, 'too narrow'")
    story = squall("hunt", name, "--allow-plugins", "--out=found/here", "--jobs=1", status=1).stdout
    assert "breaks crash" in story and "messages 3," in story and "It needs options.window=2." in story
    assert story == squall("hunt", name, "--allow-plugins", "--out=found/here", "--jobs=3", status=1).stdout
    [path] = re.findall(r"Replay: squall run (\S+)", story)
    [cell] = squall.cells(path, "--allow-plugins", status=1)
    assert "too narrow" in cell["violations"][0]["detail"]
