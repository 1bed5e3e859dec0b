import json
import re
import subprocess

import pytest
from conftest import ROOT

EXAMPLE = (ROOT / "examples/plugin/go_back_n.c").read_text()
ON_SEND = "(void)reliability;"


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
    assert "only option is timeout_ms" in squall("run", plugin(squall, timeout=5), "--allow-plugins", status=2).stderr
    assert (
        "interface version 2"
        in squall("run", plugin(squall, ("SQUALL_PLUGIN_ABI", "2")), "--allow-plugins", status=2).stderr
    )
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
    squall(
        "run",
        plugin(squall, *shared, (" 0, create,", " SQUALL_GLOBAL_STATE, create,")),
        "--allow-plugins",
        "--set",
        "clients=3",
    )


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
