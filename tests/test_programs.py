"""The user's own programs: what is judged, what is kept in, and the commands that take them."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from conftest import ROOT, SQUALL, TURBO, Squall
from programs import log, play, programs

COINS = ROOT / "examples/coins"
PINGER = """
s = udp(); s.connect(SERVER); s.settimeout(0.1)
for _ in range(40):
    try: print("ping", took(lambda: (s.send(bytes(72)), s.recv(99))))
    except TimeoutError: print("ping 100")
    time.sleep(0.01)
"""
PING = {"figures": {"Ping": "ping ([0-9.]+)"}}


@pytest.fixture(autouse=True)
def quick_python(monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")


def findings(cell):
    return {each["id"]: each["detail"] for each in cell["findings"]}


@pytest.mark.parametrize(
    "client, keys, broken, words",
    [
        ("print('bye'); sys.exit(3)", {}, "crash", "client 0 ended with exit status 3; its last words: bye"),
        ("ctypes.string_at(8)", {}, "crash", "crashed, with signal SIGSEGV in the main thread of python3"),
        ("os.kill(os.getpid(), 9)", {}, "crash", "ended with signal SIGKILL"),
        (["sh", "-c", "sh -c 'kill -ABRT $$'; true"], {}, "crash", "signal SIGABRT"),
        ("print('a \\x1b[31mDESYNC\\x1b[0m!', end='')", {"forbid": r"\bDESYNC!$"}, "output", "words: a DESYNC!"),
        ("print('in')", {"require": ["in", "joined"]}, "output", 'never printed a line that matches "joined"'),
        ("while True: pass", {}, "hang", "the main thread of python3 spinning"),
        ("os.mkfifo('f'); open('f')", {}, "hang", "the main thread of python3 blocked in openat"),
    ],
)
def test_a_failure_is_named(squall, client, keys, broken, words):
    hang_after = "2s" if broken == "hang" else "10s"
    [violation] = play(squall, client, of_client=keys, options={"hang_after": hang_after}, status=1)["violations"]
    assert violation["property"] == broken and words in violation["detail"]
    assert violation["replay"] == "squall run s.json --allow-plugins --seed 1 --runs 1"


def test_a_crash_leaves_a_core_that_a_debugger_reads(squall):
    if not shutil.which("gdb"):
        pytest.skip("needs gdb")
    source = b"int score = 1; void tick(int* p) { score = 42; *p = 0; } int main() { tick(0); }"
    subprocess.run(["cc", "-g", "-xc", "-", "-o", squall.directory / "bot"], input=source, check=True)
    play(squall, ["./bot"], status=1)
    command = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "bt", "-ex", "p score"]
    told = subprocess.check_output([*command, "bot", "out/seed1/client0.core"], cwd=squall.directory, text=True)
    assert "tick (p=0x0)" in told and "in main" in told and "= 42" in told


def test_a_run_that_does_not_repeat_is_shown_where_it_parts(squall):
    leak = """
    time.sleep(1); open("f", "w").close()
    udp().sendto(b"ab" + struct.pack("q", os.stat("f").st_mtime_ns), SERVER)
    """
    [violation] = play(squall, leak, status=1)["violations"]
    assert violation["property"] == "determinism" and round(violation["time_ms"]) == 1000
    assert re.search("client 0 sends datagram 1, of 10 bytes, which differs from byte [2-5] on", violation["detail"])


def test_what_a_run_writes_is_its_own(squall):
    client = """
    for folder in (".", os.environ["HOME"], os.environ["TMPDIR"], "/tmp"):
        open(f"{folder}/squall-test-lock-{len(folder)}", "x")
    open("kept", "w").write("spoilt")
    """
    (squall.directory / "kept").write_text("mine")
    squall("run", programs(squall, client, runs=4), "--allow-plugins")
    assert squall.read("kept") == "mine" and not [
        *squall.directory.glob("squall-test-*"),
        *Path("/tmp").glob("squall-test-lock-*"),
    ]


def test_what_is_not_modelled_gets_an_error_and_one_warning(squall):
    client = """
    for _ in range(3): print(
        error_of(lambda: socket.socket().connect(SERVER)), error_of(lambda: socket.socket().listen()),
        error_of(lambda: udp().sendto(b"a", ("192.0.2.1", 9))), error_of(lambda: socket.socket(socket.AF_PACKET)),
        libc.syscall(425, 0, 0), udp().sendto(b"a", ("127.0.0.1", 9999)))
    """
    # Should a guard fail, there is no network here to reach.
    enclosed = Squall(squall.directory, ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else []), SQUALL])
    told = findings(play(enclosed, client, clients=2))
    assert set(log(squall)) == {"ECONNREFUSED ENOTSUP ENETUNREACH EPROTONOSUPPORT -1 1"}
    assert told["tcp-refused"].count("connect by TCP to 127.0.0.1:9000") == 1
    assert "192.0.2.1:9" in told["address-refused"] and "io_uring_setup" in told["call-refused"]
    assert "port 9999" in told["no-listener"]


def descendants(process):
    children = [
        int(child)
        for task in Path(f"/proc/{process}/task").glob("*")
        for child in (task / "children").read_text().split()
    ]
    return children + [each for child in children for each in descendants(child)]


def is_alive(process):
    try:
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False


@pytest.mark.parametrize("way, status", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_program_outlives_squall(squall, way, status):
    name = programs(squall, "os.fork() or os.setsid()\nwhile True: time.sleep(0.001)", duration="1h")
    running = squall.start("run", name, "--allow-plugins")
    while len(started := descendants(running.pid)) < 5:
        assert running.poll() is None
        time.sleep(0.05)
    running.send_signal(way)
    assert running.wait() == status
    for _ in range(200):
        time.sleep(0.05 if any(map(is_alive, started)) else 0)
    assert not any(map(is_alive, started))


def as_nobody(squall, script):
    """With a copy of the program that such a user can reach."""
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
    if subprocess.run([*nobody, "unshare", "--user", "true"], capture_output=True).returncode != 0:
        pytest.skip("no user namespaces here")
    folder = Path(subprocess.check_output([*nobody, "mktemp", "-d"], text=True).strip())
    try:
        for file in [SQUALL, *squall.directory.iterdir()]:
            shutil.copy(file, folder)
        return subprocess.run([*nobody, "sh", "-c", script], cwd=folder, capture_output=True, text=True)
    finally:
        shutil.rmtree(folder)


def test_an_ordinary_user_can_run_programs(squall):
    programs(squall, PINGER + "open('note', 'x')", of_client=PING)
    [cell] = json.loads(as_nobody(squall, "./squall run s.json --allow-plugins --json -").stdout)["cells"]
    assert cell["figures"]["Ping"]["mean"] == 40 and cell["violations"] == cell["findings"] == []


def test_a_system_that_forbids_namespaces_is_told_how_to_allow_them(squall):
    programs(squall, PINGER)
    forbidding = "echo 0 >/proc/sys/user/max_user_namespaces; echo 0 >/proc/sys/user/max_pid_namespaces"
    done = as_nobody(squall, f"unshare -Ur sh -c '{forbidding}; ./squall run s.json --allow-plugins'")
    assert done.returncode == 2 and "needs user namespaces" in done.stderr and "--security-opt" in done.stderr


def test_figures_and_the_wire_are_measured_while_a_client_runs(squall):
    client = (
        PINGER + "time.sleep(1); s.send(bytes(72)); s.recv(99); print('drift -3.'); print('drift x'); print('drift 1')"
    )
    figures = {"figures": {"Ping": "ping (.+)", "drift": "drift (.+)", "none": "none (.)"}}
    cell = play(squall, client, of_client=figures, duration="60s")
    assert cell["figures"]["Ping"] == {"count": 40, "mean": 40, "p50": 40, "p99": 40, "max": 40, "min": 40}
    assert cell["figures"]["drift"] == {"count": 2, "mean": -1, "p50": -3, "p99": 1, "max": 1, "min": -3}
    assert cell["figures"]["none"]["mean"] is None and '"x" for drift' in findings(cell)["figure-not-read"]
    assert cell["wire"]["up"]["kbit_per_second"] == pytest.approx(41 * 100 * 8 / 3040, rel=0.001)
    assert cell["wire"]["down"]["datagram_bytes"]["max"] == 72
    assert cell["wire"]["down"]["silences"]["longest_ms"] == pytest.approx(1050, abs=0.1)
    assert cell["within"]["100ms"]["share"] is None and cell["flows"] == [] and cell["wire"]["retransmits"] is None
    assert "within" not in squall("run", "s.json", "--allow-plugins").stdout


def test_marks_make_flows_though_each_client_counts_its_own(squall):
    server = """
    s = udp(); s.bind(SERVER); players = set()
    def tell():
        for tick in range(999):
            time.sleep(0.05); print("squall: sent state", tick)
            for each in players: s.sendto(b"%d" % tick, each)
    threading.Thread(target=tell).start()
    while True: data, sender = s.recvfrom(9); players.add(sender); print("[log] squall: got input", int(data))
    """
    client = """
    s = udp(); s.connect(SERVER)
    def hear():
        while True: print("squall: got state", int(s.recv(9)))
    threading.Thread(target=hear).start()
    for number in range(999): print("squall: sent input", number); s.send(b"%d" % number); time.sleep(0.05)
    """
    outage = {"delay": "70ms", "timeline": [{"at": "2s", "for": "1s", "loss": "100%"}]}
    clients = [{"name": "near", "count": 2}, {"name": "far", "count": 1, "link": outage}]
    near, far = play(squall, client, server, clients=clients, duration="10s")["groups"]
    for flow in near["flows"]:
        assert flow["within"]["50ms"]["share"] == 1 and flow["latency_ms"]["max"] == pytest.approx(20, abs=0.1)
        assert flow["freezes"]["per_minute"] == 0
    for flow in far["flows"]:
        assert flow["messages"]["lost"] == 20 and flow["latency_ms"]["min"] == pytest.approx(70, abs=0.1)
        assert flow["freezes"]["per_minute"] == 6 and flow["freezes"]["longest_ms"] == pytest.approx(1050, abs=1)


def test_a_steady_flow_freezes_when_its_sender_stalls(squall):
    server = """
    s = udp(); s.bind(SERVER); _, to = s.recvfrom(9)
    for tick in range(999): print("squall: sent state", tick); s.sendto(b"%d" % tick, to); time.sleep(0.05)
    """
    client = "s = udp(); s.sendto(b'', SERVER)\nwhile True: print('squall: got state', int(s.recv(9)))"
    name = programs(squall, client, server, duration="10s")
    [flow] = squall.cells(name, "--allow-plugins", "--set", 'server.stalls={"at": "5s", "for": "1s"}')[0]["flows"]
    assert flow["freezes"]["per_minute"] == 6 and flow["freezes"]["longest_ms"] == pytest.approx(1030, abs=1)


def test_a_client_that_is_never_answered_has_a_silence_and_has_tested_nothing(squall):
    cell = play(squall, "udp().sendto(b'', ('127.0.0.1', 9)); time.sleep(99)")
    assert cell["wire"]["down"]["silences"]["longest_ms"] == 5000
    assert "the network was not tested" in squall("run", "s.json", "--allow-plugins").stdout


def test_a_hunt_waits_for_a_line_that_is_only_late(squall):
    client = """
    s = udp(); s.connect(SERVER); s.settimeout(3)
    while error_of(lambda: (s.send(b"a"), select.select([s], [], [], 3), s.setblocking(False), s.recv(9))): pass
    print("joined")
    """
    name = programs(squall, client, of_client={"require": "joined"}, duration="1s", drain="0s")
    assert "Nothing found" in squall("hunt", name, "--allow-plugins", "--cases", 16).stdout


def test_runs_that_mark_different_flows_merge_as_one(squall):
    client = """
    s = udp(); s.connect(SERVER)
    for flow in "abc":
        if os.urandom(1)[0] < 100: print("squall: sent", flow, 1); s.send(b""); s.recv(9); print("squall: got", flow, 1)
    """
    expect = [{"metric": "flows.b.latency_ms.max", "min": "39ms", "max": "41ms"}]
    name = programs(squall, client, runs=6, clients=[{"count": 1}] * 2, expect=expect, options={"run_twice": False})
    squall("run", name, "--allow-plugins", "--json", "whole.json")
    for shard in (1, 2):
        squall("run", name, "--allow-plugins", "--shard", f"{shard}/2", "--json", f"{shard}.json")
    squall("report", "2.json", "1.json", "--json", "merged.json", "--report", "r.html", "--report", "r.csv")
    assert squall.read("merged.json") == squall.read("whole.json")
    assert [flow["name"] for flow in json.loads(squall.read("whole.json"))["cells"][0]["flows"]] == list("abc")


def test_sweeps_expectations_captures_and_the_gate(squall):
    expect = [{"metric": "figures.ping.mean", "max": 50}]
    name = programs(squall, PINGER, of_client=PING, runs=2, expect=expect, sweep={"link.delay": ["20ms", "30ms"]})
    cells = squall.cells(name, "--allow-plugins", "--output", "out", status=1)
    assert [cell["expectations"][0]["value"] for cell in cells] == [40, 60]
    assert len(list(squall.directory.glob("out/*/client0.log"))) == 4

    name = programs(squall, PINGER, of_client=PING, runs=2)
    for file, delay in [("old.json", "20ms"), ("new.json", "30ms")]:
        squall("run", name, "--allow-plugins", "--set", f"link.delay={delay}", "--json", file)
    assert "figures.Ping.mean" in squall("report", "new.json", "--baseline", "old.json", status=1).stdout
    squall("report", "old.json", "--baseline", "old.json")

    squall("run", name, "--allow-plugins", "--runs", 1, "--pcap", "run.pcap", "--trace", "run.jsonl")
    fields = ["-Tfields", "-eip.src", "-eudp.dstport", "-eudp.length"]
    rows = subprocess.check_output(["tshark", "-r", squall.directory / "run.pcap", *fields], text=True).splitlines()
    assert len(rows) == 80 and rows[0] == "10.0.0.1\t9000\t80"
    assert squall.read("run.jsonl").count('"event":"print"') == 40


def test_an_egress_and_a_download_delay_programs_too(squall):
    name = programs(squall, PINGER, of_client=PING)
    egress = squall.cells(name, "--allow-plugins", "--set", "server.egress.rate=80kbit/s")[0]
    assert egress["figures"]["Ping"]["mean"] == 50
    link = {"delay": "20ms", "rate": "2Mbit/s", "down": {"competing": [{"type": "tcp"}]}}
    assert play(squall, PINGER, of_client=PING, link=link)["link"]["down"]["delay_ms"]["mean"] > 40


def test_explain_finds_the_cause_and_tries_the_programs_own_settings(squall):
    client = PINGER.replace("0.1", "float(os.environ['WAIT'])").replace(
        'print("ping 100")', "print('ping', 40 + 1000 * s.gettimeout())"
    )
    link = {"delay": "20ms", "loss": "20%", "duplicate": "0.01%"}
    own = PING | {"env": {"WAIT": "0.5"}}
    name = programs(
        squall, client, of_client=own, link=link, runs=3, duration="20s", tune={"client.env.WAIT": ["0.05"]}
    )
    told = " ".join(squall("explain", name, "--allow-plugins").stdout.split())
    assert re.search(r"the average ping is \S+ mostly from lost packets", told)
    assert "client.env.WAIT=" in told


@pytest.mark.parametrize(
    "bug, fault, words", [("reorder", "is held back by", "DESYNC"), ("join", "an outage loses", "KeyError")]
)
def test_a_hunt_finds_a_planted_bug_and_shrinks_it_to_one_fault(squall, bug, fault, words):
    shutil.copytree(COINS, squall.directory / "game")
    squall("run", f"game/{bug}.json", "--allow-plugins", "--runs", 1)
    told = squall("hunt", f"game/{bug}.json", "--allow-plugins", status=1).stdout
    assert "Shrunk to 1 fault" in told and fault in told and words in told
    replay = told.split("Replay: squall ")[1].split()
    assert words in squall(*replay, status=1).stdout
    mended = squall.read("game/coins.py").replace(f'bug == "{bug}"', "False")
    (squall.directory / "game/coins.py").write_text(mended)
    squall(*replay)


def test_a_godot_project_goes_from_init_to_a_failure_that_replays(squall):
    if not shutil.which("godot3-server"):
        pytest.skip("needs godot3-server")
    shutil.copytree(ROOT / "examples/godot", squall.directory / "game")
    squall("init", "--server", "godot3-server --path game", "--client", "godot3-server --path game --bot")
    calm = ["link.loss=0", "clients=6", "runs=1", "transports.client.require=joined"]
    short = ["--allow-plugins", "--set=duration=2s", "--set=drain=0s"]
    squall("run", "scenario.json", *short, *[f"--set={each}" for each in calm])
    told = squall("hunt", "scenario.json", *short, status=1).stdout
    assert "Shrunk to 1 fault" in told
    assert "moved before the welcome" in squall(*told.split("Replay: squall ")[1].split(), status=1).stdout


def test_a_hunt_blames_no_sound_game(squall):
    assert "Nothing found" in squall("hunt", COINS / "sound.json", "--allow-plugins", "--cases", 20).stdout


def test_init_writes_a_scenario_that_runs_from_anywhere(squall):
    programs(squall, PINGER)
    (squall.directory / "sub").mkdir()
    squall("init", "sub/mine.json", "--server", "python3 server.py", "--client", "A=1 python3 'client.py'")
    assert squall.cells("sub/mine.json", "--allow-plugins", "--runs", 1)[0]["wire"]["datagrams"] > 100
    squall("init", "deaf.json", "--server", "sleep 99", "--client", "python3 client.py; sleep 99")
    squall("run", "deaf.json", "--allow-plugins", "--runs", 1, status=1)
    assert "--client" in squall("init", "--server", "a", status=2).stderr


@pytest.mark.parametrize(
    "setting, words",
    [
        ('transports.client.forbid=["a("]', 'transports.0.client.forbid.0: "a(" is not a regular expression'),
        ('transports.client.figures={"a": "b"}', "has no brackets around its number"),
        ('transports.client.command=["client.py"]', 'write "./client.py"'),
        ('transports.client.command=["./client.py"]', "is not executable"),
        ("transports.server.directory=none", "no such directory"),
        ("transports.0.filters=[]", "filters"),
        ("transports.date=2027-02-30", "is not a date"),
        ('traffic=[{"rate": 1, "size": 1}]', "traffic: programs send their own"),
        ("client.reads=each_tick", "their own loops"),
        ("clients=1001", "limit of 1000"),
        ("rank_by=figures.pnig.mean", 'did you mean "figures.Ping.mean"'),
    ],
)
def test_a_mistake_is_refused_with_its_place(squall, setting, words):
    name = programs(squall, PINGER, of_client=PING)
    assert words in squall("run", name, "--allow-plugins", "--set", setting, status=2).stderr


def test_programs_run_only_when_allowed_and_only_on_the_virtual_clock(squall):
    name = programs(squall, PINGER)
    assert "--allow-plugins" in squall("run", name, status=2).stderr
    assert "squall proxy" in squall("live", name, "--allow-plugins", status=2).stderr
    squall("proxy", name, "--listen", 0, "--to", 9, "--time", "1ms")
    assert "--output" in squall("run", squall.scenario(transports=[TURBO]), "--output", "out", status=2).stderr


@pytest.mark.parametrize(
    "code, finding",
    [
        ("lock = threading.Lock(); lock.acquire(); lock.acquire()", "deadlock"),
        ("print('squall: got state 7')", "mark-not-read"),
    ],
)
def test_what_a_program_gets_wrong_by_itself_is_a_finding(squall, code, finding):
    assert [each["id"] for each in play(squall, code)["findings"]] == [finding]


def test_a_directory_with_a_mount_in_it_is_said_to_be_shared(squall):
    if subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode != 0:
        pytest.skip("no user namespaces here")
    (squall.directory / "inner").mkdir()
    mounted = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs none inner && exec "$@"', "-", SQUALL]
    [cell] = Squall(squall.directory, mounted).cells(programs(squall, "pass"), "--allow-plugins")
    assert "files-shared" in [each["id"] for each in cell["findings"]]
