"""What `init --plugin` writes, built by its own build line."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT, Squall

LANGUAGES = ["c", "rust", "go", "csharp", "python"]
# Debian's compilers, which are the oldest that the starters must suit.
DEBIAN = os.environ | {"PATH": "/usr/bin:/bin", "GOFLAGS": ""}


def build(squall, folder):
    subprocess.run(["sh", f"{folder}/build.sh"], cwd=squall.directory, env=DEBIAN, check=True)


def start_all(squall, replacements=None):
    for language in LANGUAGES:
        written = squall("init", "--plugin", language, f"{language}/scenario.json").stdout.split()[1].rstrip(",")
        if replacements:
            shutil.copy(replacements / os.path.basename(written), squall.directory / written)
        build(squall, language)
    return squall


@pytest.fixture(scope="module")
def starters(tmp_path_factory):
    return start_all(Squall(tmp_path_factory.mktemp("starters")))


def in_each_language(squall, *arguments, status=0):
    return [
        squall.cells(f"{language}/scenario.json", "--allow-plugins", "--transport=mine", *arguments, status=status)[0]
        for language in LANGUAGES
    ]


@pytest.mark.parametrize(
    "settings",
    [
        [],
        ["clients=3", "link.loss=30%", "link.duplicate=10%", 'link.delay={"min": "1ms", "max": "90ms"}'],
        ["transports.mine.options.window=1", "transports.mine.clock_start=4294966000", "traffic.0.size=1195"],
    ],
)
def test_the_five_give_one_result(starters, settings):
    cells = in_each_language(starters, "--runs=2", "--set=duration=3s", *(f"--set={each}" for each in settings))
    assert cells[0]["counters"]["timeouts"] > 0 and cells[0]["messages"]["lost"] == 0
    for cell in cells:
        assert [cell[key] for key in ("digest", "counters", "wire")] == [
            cells[0][key] for key in ("digest", "counters", "wire")
        ]


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_survives_a_hunt(starters, language):
    text = starters("hunt", f"{language}/scenario.json", "--allow-plugins", "--transport=mine", "--cases=32").stdout
    assert "Nothing found in mine in 32 cases" in text


def test_every_part_of_the_interface_works_alike_in_the_five(squall):
    start_all(squall, ROOT / "tests/peers/exercise")
    traffic = [
        {"rate": 20, "size": 50, "reliability": "critical"},
        {"from": "server", "rate": 10, "size": 9, "channel": 2, "reliability": "unreliable"},
    ]
    events = [{"at": f"{at}s", "do": do} for at, do in enumerate(["switch_address", "reconnect", "disconnect"], 1)]
    keys = {"duration": "4s", "runs": 2, "clients": 2, "link.loss": 0, "traffic": traffic, "events": events}
    keys |= {"transports.mine.options": {}, "transports.mine.channels": 3, "transports.mine.clock_start": 70000}
    settings = [f"--set={key}={json.dumps(value)}" for key, value in keys.items()]
    cells = in_each_language(squall, *settings)
    assert cells[0]["sessions"]["opened"] == 8 and cells[0]["counters"]["total"] > 0
    assert all(flow["messages"]["delivered"] > 100 for flow in cells[0]["flows"])
    assert cells[0]["wire"]["retransmits"] == cells[0]["flows"][1]["messages"]["sent"] - sum(
        cells[0]["flows"][1]["messages"][each] for each in ("refused",)
    )
    for language, cell in zip(LANGUAGES, cells):
        assert (cell["digest"], cell["counters"]) == (cells[0]["digest"], cells[0]["counters"])
        sad = "--set=transports.mine.options.mood=sad"
        assert (
            "it is sad"
            in squall("run", f"{language}/scenario.json", "--allow-plugins", *settings, sad, status=2).stderr
        )


def test_init_overwrites_nothing_and_knows_its_languages(squall):
    (squall.directory / "Squall.cs").write_text("mine")
    assert "Squall.cs: already exists" in squall("init", "--plugin", "csharp", status=2).stderr
    assert os.listdir(squall.directory) == ["Squall.cs"] and squall.read("Squall.cs") == "mine"
    assert "csharp" in squall("init", "--plugin", "cobol", status=2).stderr
    squall("init", "--plugin", "Rust")


def test_the_csharp_page_goes_as_it_says(squall):
    page = (ROOT / "docs/csharp.md").read_text()
    squall("init", "--plugin", "csharp")
    source = squall.directory / "Protocol.cs"
    sound = source.read_text()
    [(old, new)] = re.findall(r"```diff\n-(.*)\n\+(.*)\n```", page)
    assert old in sound
    source.write_text(sound.replace(old, new))
    build(squall, ".")
    squall("run", "scenario.json", "--allow-plugins")
    story = squall("hunt", "scenario.json", "--allow-plugins", "--transport", "mine", status=1).stdout
    [shown] = re.findall(r"```\n(mine breaks .*?)```", page, re.S)
    assert all(line.removesuffix("...").strip() in story for line in shown.splitlines())

    [replay] = re.findall(r"Replay: squall (.*)", story)
    squall(*replay.split(), status=1)
    source.write_text(sound)
    build(squall, ".")
    squall(*replay.split())
