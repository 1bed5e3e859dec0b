import json
import re
import subprocess

import pytest
from conftest import ROOT, SQUALL

EXAMPLE = (ROOT / "tests/peers/go_back_n.c").read_text()
ON_SEND = "(void)reliability;"
GLOBAL_STATE = (" 0, description,", " SQUALL_GLOBAL_STATE, description,")


def plugin(squall, *edits, flags=(), **options):
    """Builds the example with each (old, new) edit made, and returns a scenario that uses it."""
    source = "#include <time.h>\n#include <stdio.h>\n" + re.sub(r",\s+", ", ", EXAMPLE)
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    command = [
        "cc",
        "-shared",
        "-fPIC",
        "-Wall",
        "-Wextra",
        "-Wconversion",
        "-Werror",
        f"-I{ROOT}/sim/plugin",
        *flags,
        "-xc",
        "-",
        "-o",
        "libmine.so",
    ]
    subprocess.run(command, input=source, text=True, cwd=squall.directory, check=True)
    transport = {"name": "mine", "type": "plugin", "path": "libmine.so", "options": options}
    return squall.scenario(transports=[transport], link={"loss": "5%"})


def test_the_example_runs_and_survives_a_hunt(squall):
    name = plugin(squall, (ON_SEND, ON_SEND + 'puts("chatter");'), timeout_ms=60)
    [cell] = squall.cells(name, "--allow-plugins", "--report", "r.html")
    assert cell["messages"]["delivered"] == cell["messages"]["sent"] and cell["wire"]["retransmits"] > 0
    assert "Nothing found" in squall("hunt", plugin(squall), "--allow-plugins", "--cases", 100).stdout


def test_nothing_is_loaded_without_the_flag(squall):
    name = plugin(
        squall,
        (
            "static void* create",
            '__attribute__((constructor)) static void mark(void) { fopen("ran", "w"); }\nstatic void* create',
        ),
    )
    for command in ("run", "hunt", "tune"):
        assert "--allow-plugins" in squall(command, name, status=2).stderr
    squall("validate", name)
    assert not (squall.directory / "ran").exists()


def test_a_wrong_library_version_or_option_is_bad_input(squall):
    assert "unknown option" in squall("run", plugin(squall, timeout=5), "--allow-plugins", status=2).stderr
    assert (
        "interface version 3"
        in squall("run", plugin(squall, ("SQUALL_PLUGIN_ABI_2", "3")), "--allow-plugins", status=2).stderr
    )
    first = plugin(squall, ("const squall_plugin2* squall_plugin2_entry", "const void* squall_plugin_entry"))
    assert "port it to squall_plugin2_entry" in squall("run", first, "--allow-plugins", status=2).stderr
    (squall.directory / "libmine.so").write_text("no library")
    assert "cannot be loaded" in squall("run", "s.json", "--allow-plugins", status=2).stderr


@pytest.mark.parametrize(
    "fault, named",
    [
        ("if (now > 2000000000) *(volatile int*)0 = 1;", "crash"),
        ("if (now > 2000000000) exit(0);", "crash"),
        ("while (now > 2000000000) continue;", "hang"),
        (
            "struct timespec t; timespec_get(&t, TIME_UTC); if (t.tv_nsec / 1000 % 2) return SQUALL_REFUSED;",
            "determinism",
        ),
    ],
)
def test_a_misbehaving_plugin_is_reported_with_its_seed(squall, fault, named):
    [cell] = squall.cells(plugin(squall, (ON_SEND, ON_SEND + fault)), "--allow-plugins", "--seed", 17, status=1)
    assert [(each["property"], each["seed"]) for each in cell["violations"]] == [(named, 17), (named, 18)]
    assert "plug-in mine" in cell["violations"][0]["detail"]


def test_global_state_works_once_declared(squall):
    shared = [
        ("calloc(1, sizeof *self)", "&only"),
        ("static void* create", "static endpoint only;\nstatic void keep(void* p) { (void)p; }\nstatic void* create"),
        ("free,", "keep,"),
    ]
    squall("run", plugin(squall, *shared), "--allow-plugins", "--set", "clients=3", status=1)
    squall("run", plugin(squall, *shared, GLOBAL_STATE), "--allow-plugins", "--set", "clients=3")


LINK_ENET = ["-include", "enet/enet.h", "-Wl,--no-as-needed", "-lenet"]
OWN_SOCKET = "ENetSocket enet_socket_create(ENetSocketType type) { (void)type; return 7777; }"


def checking(definitions, condition):
    """Edits that add definitions, and make the example refuse to start unless the condition holds."""
    return [
        ("static void* create", definitions + "\nstatic void* create"),
        ("promises->mtu = MTU;", f"promises->mtu = MTU; if (!({condition})) return NULL;"),
    ]


@pytest.mark.parametrize(
    "edits, flags",
    [
        (checking("unsigned enet_time_get(void) { return 42; }", "enet_time_get() == 42"), []),
        (checking("int enet_host_create(void) { return 42; }", "enet_host_create() == 42") + [GLOBAL_STATE], []),
        (checking("", "enet_time_set(9000000), enet_time_get() - 9000000 < 1000"), LINK_ENET),
        (checking(OWN_SOCKET, "enet_host_create(NULL, 1, 1, 0, 0)->socket == 7777"), LINK_ENET),
        (checking("int gf_mul(int a, int b) { return 1000 + a + b; }", "gf_mul(1, 2) == 1003"), []),
    ],
    ids=["own clock", "own library", "system's library", "system's library on own socket", "a name of ISA-L's"],
)
def test_a_plugin_gets_its_own_functions_beside_the_built_in_enet(squall, edits, flags):
    [mine] = json.loads(squall.read(plugin(squall, *edits, flags=flags)))["transports"]
    [alone] = squall.cells(squall.scenario(transports=[{"type": "enet"}]))
    cells = squall.cells(squall.scenario(transports=[{"type": "enet"}, mine]), "--allow-plugins")
    assert cells[0]["digest"] == alone["digest"]
    assert all(cell["messages"]["delivered"] == cell["messages"]["sent"] > 0 for cell in cells)


def test_the_program_exports_no_name_of_its_own_or_of_enets():
    exported = subprocess.run(["nm", "-DC", "--defined-only", SQUALL], capture_output=True, text=True, check=True)
    assert not re.findall(r"^\w+ \w (?:enet_|squall|CLI::|asio::|nlohmann::|XXH).*", exported.stdout, re.M)


def test_copies_that_would_share_a_linked_librarys_calls_are_refused(squall):
    name = plugin(squall, *checking(OWN_SOCKET, "1"), GLOBAL_STATE, flags=LINK_ENET)
    refusal = squall("run", name, "--allow-plugins", status=2).stderr
    assert "enet_socket_create for libenet.so.7" in refusal and "build that library into the plug-in" in refusal
    name = plugin(squall, *checking(OWN_SOCKET + "int gf_mul(void) { return 1; }", "1"), flags=LINK_ENET)
    assert "shares the name gf_mul" in squall("run", name, "--allow-plugins", status=2).stderr


def test_global_state_covers_the_statics_of_inline_functions_and_templates(squall):
    source = """
        #include <string>
        inline std::string& in_function() { static std::string marks; return marks; }
        template <class T> struct Holder { static inline T count; };
        inline thread_local int in_thread;
        extern "C" int is_first_use() {
          return (in_function() += "x") == "x" && ++Holder<int>::count == 1 && ++in_thread == 1;
        }"""
    subprocess.run("g++ -std=c++17 -fPIC -c -xc++ - -o state.o".split(), input=source.encode(), cwd=squall.directory)
    edits = checking("int is_first_use(void);", "is_first_use()")
    flags = ["state.o", "-lstdc++"]
    squall("run", plugin(squall, *edits, flags=flags), "--allow-plugins", status=2)
    assert b"UNIQUE" in subprocess.check_output(["readelf", "--dyn-syms", squall.directory / "libmine.so"])
    squall("run", plugin(squall, *edits, GLOBAL_STATE, flags=flags), "--allow-plugins", "--set", "clients=200")


def test_a_hunt_finds_the_stall_and_shrinks_it_to_what_matters(squall):
    name = plugin(squall, flags=["-DSTALLS"])
    story = squall("hunt", name, "--allow-plugins", "--jobs", 1, status=1).stdout
    assert story == squall("hunt", name, "--allow-plugins", "--jobs", 4, status=1).stdout
    assert "** LOST" in story
    [path] = re.findall(r"Replay: squall run (\S+)", story)
    for seed in (1, 99):
        [cell] = squall.cells(path, "--allow-plugins", "--seed", seed, status=1)
        assert cell["violations"][0]["detail"] in story

    found = json.loads(squall.read(path))
    lists = [found["link"]["script"]] + [flow["messages"] for flow in found["traffic"] if len(flow["messages"]) > 1]
    assert 1 <= len(lists[0]) <= 10
    for items in lists:
        for index in range(len(items)):
            taken = items.pop(index)
            (squall.directory / "hunt/less.json").write_text(json.dumps(found))
            squall("run", "hunt/less.json", "--allow-plugins")
            items.insert(index, taken)


ON_RESEND = "if (now < next_wake(self)) return;"


@pytest.mark.parametrize("notice", ["CLOSED", "REJECTED", "TIMED_OUT"])
def test_a_plugin_cannot_excuse_itself_in_place_of_resending(squall, notice):
    gives_up = (ON_RESEND, ON_RESEND + f"out->notify(out, 0, SQUALL_{notice}, 0); self->oldest = self->unsent;")
    name = plugin(squall, gives_up, ("promises->mtu = MTU;", "promises->mtu = MTU; promises->timeout = 5000000000;"))
    [cell] = squall.cells(name, "--allow-plugins", status=1)
    assert cell["failed_runs"] == {"liveness": 2} and cell["sessions"]["survived"] == 0
    assert "breaks liveness" in squall("hunt", name, "--allow-plugins", status=1).stdout


def test_a_plugin_that_times_out_as_it_promised_holds(squall):
    gives_up = (ON_RESEND, ON_RESEND + "if (self->retries == 20) out->notify(out, 0, SQUALL_TIMED_OUT, 0);")
    name = plugin(squall, gives_up, ("promises->mtu = MTU;", "promises->mtu = MTU; promises->timeout = 2000000000;"))
    [cell] = squall.cells(name, "--allow-plugins", "--set", 'link.timeline=[{"at": "1s", "for": "3s", "loss": 1}]')
    assert cell["sessions"]["survival"] == 0 and cell["disqualified"][0]["reason"] == "dropped"
    assert "Nothing found" in squall("hunt", name, "--allow-plugins", "--cases", 300).stdout


def test_criticals_that_may_come_in_any_order_must_still_come(squall):
    promises = "promises->by_reliability[SQUALL_UNRELIABLE] = SQUALL_ONCE | SQUALL_INTACT;"
    promises += "promises->by_reliability[SQUALL_CRITICAL] = SQUALL_ARRIVES | SQUALL_ONCE | SQUALL_INTACT;"
    states = ("promises->mtu = MTU;", "promises->mtu = MTU;" + promises)
    traffic = "traffic=" + json.dumps(
        [{"rate": 9, "size": 9, "reliability": each} for each in ("reliable", "unreliable", "critical")]
    )
    squall("run", plugin(squall, states), "--allow-plugins", "--set", traffic)
    loses = (ON_SEND, "if (reliability == SQUALL_CRITICAL) return SQUALL_ACCEPTED;")
    [cell] = squall.cells(plugin(squall, states, loses), "--allow-plugins", "--set", traffic, status=1)
    assert cell["failed_runs"] == {"delivery": 2} and cell["flows"][2]["messages"]["lost"] == 90


def test_repeats_that_break_no_promise_are_a_finding(squall):
    states = ("promises->mtu = MTU;", "promises->mtu = MTU; promises->by_reliability[0] = SQUALL_ARRIVES;")
    repeats = (
        "uint8_t ack[",
        "if (number + 1 == self->expected) out->deliver(out, 0, 0, bytes + HEADER, size - HEADER); uint8_t ack[",
    )
    for edits, findings in (([states], []), ([states, repeats], ["delivered-again"])):
        [cell] = squall.cells(plugin(squall, *edits), "--allow-plugins")
        assert [finding["id"] for finding in cell["findings"]] == findings


def test_a_hunt_gives_no_all_clear_to_what_delivers_nothing(squall):
    name = plugin(squall, (ON_SEND, ON_SEND + "if (now >= 0) return SQUALL_REFUSED;"))
    text = squall("hunt", name, "--allow-plugins", "--cases", 20, status=1).stdout
    assert "mine delivered no message" in text and "Nothing found" not in text


@pytest.mark.parametrize(
    "clock, unit, wrap_ms",
    [
        ("uint16_t", 1000000, 2**16),
        ("int32_t", 1000000, 2**31),
        ("uint32_t", 1000000, 2**32),
        ("int32_t", 1000, 2**31 / 1000),
        ("uint32_t", 1000, 2**32 / 1000),
    ],
)
def test_a_hunt_finds_a_clock_that_wraps(squall, clock, unit, wrap_ms):
    narrow = f"endpoint* it = state; const {clock} time = ({clock})(now / {unit});"
    narrow += "if (it->began && time < it->last) { abort(); } it->began = 1; it->last = time;"
    edits = [("} endpoint;", f"int began; {clock} last; }} endpoint;"), (ON_SEND, ON_SEND + narrow)]
    story = squall("hunt", plugin(squall, *edits), "--allow-plugins", status=1).stdout
    [start] = re.findall(r"It needs \w+\.clock_start=(\d+)\.", story)
    assert -int(start) % wrap_ms < 10_000


def sessions(squall, *flags):
    folder = ROOT / "examples/plugin"
    command = ["cc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Wconversion", "-Werror", f"-I{ROOT}/sim/plugin"]
    subprocess.run([*command, *flags, folder / "sessions.c", "-o", "libsessions.so"], cwd=squall.directory, check=True)
    (squall.directory / "s.json").write_text((folder / "sessions.json").read_text())
    return "s.json"


def test_a_plugin_has_channels_counters_and_commands(squall):
    expect = '--set=expect=[{"metric": "counters.moves_followed", "min": 30}]'
    [cell] = squall.cells(sessions(squall), "--allow-plugins", expect)
    assert cell["counters"]["moves_followed"] == 30 and cell["sessions"]["opened"] == 60
    assert all(flow["messages"]["delivered"] > 0.98 * flow["messages"]["sent"] for flow in cell["flows"])
    assert "Nothing found" in squall("hunt", "s.json", "--allow-plugins", "--cases=500").stdout


def test_a_hunt_finds_a_bug_that_crosses_two_clients_sessions(squall):
    story = squall("hunt", sessions(squall, "-DCROSSES"), "--allow-plugins", status=1).stdout
    [path] = re.findall(r"Replay: squall run (\S+)", story)
    found = json.loads(squall.read(path))
    assert len(found["clients"]) == 2 and [event["do"] for event in found["events"]] == ["reconnect"]
    squall("run", path, "--allow-plugins", status=1)
    sessions(squall)
    squall("run", path, "--allow-plugins")


def test_a_story_says_when_a_datagram_went_to_a_dead_address(squall):
    [mine] = json.loads(squall.read(sessions(squall)))["transports"]
    source = (ROOT / "examples/plugin/sessions.c").read_text()
    deaf = source.replace("it->address = from;", "if (it->address == 0) it->address = from;")
    command = ["cc", "-shared", "-fPIC", f"-I{ROOT}/sim/plugin", "-xc", "-", "-o", mine["path"]]
    subprocess.run(command, input=deaf, text=True, cwd=squall.directory, check=True)
    assert "went to a dead address" in squall("hunt", "s.json", "--allow-plugins", status=1).stdout


def test_a_transport_that_cannot_obey_an_event_says_so_beside_one_that_can(squall):
    [mine] = json.loads(squall.read(plugin(squall)))["transports"]
    transports = [mine, {"type": "kcp", "session": True}]
    name = squall.scenario(transports=transports, events=[{"at": "1s", "do": "reconnect"}])
    assert [cell.get("untested") for cell in squall.cells(name, "--allow-plugins")] == [["reconnect"], None]


ALWAYS_TICKS = [
    (
        "static int64_t next_wake",
        "static int64_t always(const void* s) { (void)s; return 0; }\nstatic int64_t next_wake",
    ),
    (" next_wake, NULL};", " always, NULL};"),
]


def test_what_sends_again_long_after_its_last_message_is_caught_though_it_ticks_always(squall):
    ticks = list(ALWAYS_TICKS)
    squall("run", plugin(squall, *ticks), "--allow-plugins")
    ping = 'if (now - self->pinged > 20000000000) { self->pinged = now; out->post(out, 0, (uint8_t*)"", 1, 0); }'
    ticks += [("} endpoint;", "int64_t pinged; } endpoint;"), (ON_RESEND, ping + ON_RESEND)]
    [cell] = squall.cells(plugin(squall, *ticks), "--allow-plugins", status=1)
    assert cell["failed_runs"] == {"quiescence": 2}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_crash_on_the_first_tick_needs_no_edge_value(squall, seed):
    name = plugin(squall, *ALWAYS_TICKS, (ON_RESEND, "abort();" + ON_RESEND))
    story = squall("hunt", name, "--allow-plugins", "--seed", seed, status=1).stdout
    assert "Shrunk to: messages 1, faults 0" in story and "It needs" not in story
    assert "its backtrace:\n  tick (libmine.so+0x" in story
    [path] = re.findall(r"Replay: squall run (\S+)", story)
    assert "clock_start" not in squall.read(path)


@pytest.mark.parametrize(
    "body, edits, calls",
    [
        ("*(volatile int*)0 = n; return n;", [], ["culprit", "send_message"]),
        ("abort(); return n;", [GLOBAL_STATE], ["culprit", "send_message"]),
        ("return n < 0 ? 0 : culprit(n) + 1;", [], ["culprit"]),
    ],
    ids=["null pointer", "in a copy", "endless recursion"],
)
def test_a_crash_has_the_same_backtrace_every_time(squall, body, edits, calls):
    culprit = ("static void* create", f"static int culprit(int n) {{ {body} }}\nstatic void* create")
    name = plugin(squall, culprit, (ON_SEND, "culprit(reliability);"), *edits)
    [cell] = squall.cells(name, "--allow-plugins", "--runs=4", status=1)
    [detail] = {each["detail"] for each in cell["violations"]}
    assert re.findall(r"(\w+) \(libmine\.so\+0x[0-9a-f]{1,5}\)", detail) == calls and "/" not in detail
    assert [cell] == squall.cells(name, "--allow-plugins", "--runs=4", status=1)


def test_answered_pings_do_not_keep_a_run_going(squall):
    ping = "if (now > 20000000000) { abort(); } uint8_t ping[90] = {2};"
    ping += "if (now - self->pinged > 1000000000) { self->pinged = now; out->post(out, 0, ping, 90, 0); }"
    pong = "if (bytes[0] == 2) { uint8_t pong[90] = {3}; out->post(out, 0, pong, 90, 0); } if (bytes[0] > 1) return;"
    name = plugin(
        squall,
        *ALWAYS_TICKS,
        ("} endpoint;", "int64_t pinged; } endpoint;"),
        (ON_RESEND, ping + ON_RESEND),
        ("if (size < HEADER) return;", pong),
        ("promises->mtu = MTU;", "promises->mtu = MTU; promises->traits = SQUALL_KEEPALIVE;"),
    )
    squall("run", name, "--allow-plugins", "--set=drain=0s", "--set=traffic.size=1100", "--set=link.delay=40ms")


def test_a_hunts_time_ends_a_case_and_those_before_it_count(squall):
    # Only the first few cases are quick. The next takes 50 ms over each of its ticks.
    slow = "static int ends;\nstatic void* create"
    nap = "if (ends > 24) { struct timespec t = {0, 50000000}; nanosleep(&t, NULL); }"
    edits = [*ALWAYS_TICKS, ("static void* create", slow), (ON_RESEND, nap + ON_RESEND)]
    name = plugin(squall, *edits, ("promises->mtu = MTU;", "promises->mtu = MTU; ++ends;"))
    told = squall("hunt", name, "--allow-plugins", "--time=1s", "--jobs=1").stdout
    assert re.search(r"Nothing found in mine in [1-9] cases", told)
    name = plugin(squall, *edits, ("promises->mtu = MTU;", "promises->mtu = MTU; ends = 99;"))
    told = squall("hunt", name, "--allow-plugins", "--time=100ms", status=1).stdout
    assert "mine finished no case" in told and "Nothing found" not in told


def test_a_hunt_finds_a_sequence_number_that_wraps(squall):
    name = plugin(squall, flags=["-DWRAPS", "-O2"], timeout_ms=1000)
    story = squall("hunt", name, "--allow-plugins", status=1).stdout
    assert "It takes a long run" in story and "message 65536 of" in story
    [path] = re.findall(r"Replay: squall run (\S+)", story)
    assert len(squall.read(path)) < 1000
    [cell] = squall.cells(path, "--allow-plugins", status=1)
    assert 65536 < cell["messages"]["sent"] < 67000
