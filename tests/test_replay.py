"""A property: whatever command Squall prints for a violation, a shell runs it and meets that violation."""

import json
import os
import random
import re
import shutil
import subprocess

import pytest
from conftest import SQUALL, TURBO, Squall
from test_plugins import plugin


def shell(command, directory):
    environment = os.environ | {"PATH": f"{SQUALL.parent}:{os.environ['PATH']}"}
    return subprocess.run(["sh", "-c", command], cwd=directory, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    builder = Squall(tmp_path_factory.mktemp("plugin"))
    plugin(builder)
    return builder.directory / "libmine.so"


def generate(dice, root, library):
    """Writes a scenario whose every run breaks `integrity`, and returns arguments that run it from root/here."""
    folder = root / dice.choice(["here", "here/it's sub", "elsewhere"])
    for each in (folder, root / "here", root / "files"):
        each.mkdir(parents=True, exist_ok=True)
    shutil.copy(library, root / "files/mine.so")
    for name, gap in (("a", 1), ("b", 2)):
        (root / f"files/{name}.trace").write_text(f"{gap}\n")

    def file(name):
        return dice.choice([str(root / "files" / name), os.path.relpath(root / "files" / name, folder)])

    transports = [
        dict(TURBO),
        {"type": "kcp", "preset": "kcptun-fast"},
        {"name": "-my $kcp", "type": "kcp", "nodelay": [1, 20, 2, 1]},
    ]
    transports = dice.sample(transports, dice.randint(1, 3))
    sweeps = {
        "link": [{"corrupt": 0.3}, {"corrupt": "40%", "delay": "5ms"}],
        "link.loss": [0, "10%"],
        "link.trace": [file("a.trace"), file("b.trace")],
        "transports.version": ["1.7", "2.1.1"],
        "traffic.0.size": [300, {"min": 200, "max": 400}],
    }
    sweep = {key: values for key, values in sweeps.items() if dice.random() < 0.35}
    settings = [
        f"{key}={value}"
        for key, value in (("tick", "5 ms"), ("traffic.rate", 60), ("seed", 9), ("transports.send_window", 16))
        if dice.random() < 0.4
    ]
    if dice.random() < 0.4:
        transports.append({"name": "mine", "type": "plugin", "path": "absent.so"})
        if dice.random() < 0.5:
            transports[-1]["path"] = file("mine.so")
        else:
            settings.append("transports.mine.path=" + file("mine.so"))
    if "link" not in sweep and "link.trace" not in sweep and dice.random() < 0.5:
        settings.append(
            dice.choice(["link.trace=" + file("a.trace"), "link.up=" + json.dumps({"trace": file("b.trace")})])
        )
    if "link.loss" in sweep and dice.random() < 0.5:
        settings.append("link.loss=3%")
    scenario = {
        "runs": 2,
        "duration": "1s",
        "drain": "1s",
        "transports": transports,
        "traffic": [{"rate": 50, "size": 300}],
        "link": {"corrupt": 0.3},
        "sweep": sweep,
        "expect": [{"metric": "messages.sent", "min": 1}],
        "tune": dice.choice([{"nodelay.1": [20, 40], "mtu": [900]}, {"preset": ["turbo-cc", "kcptun-fast2"]}]),
    }
    (folder / "s.json").write_text(json.dumps(scenario))
    typed = dice.choice([str(folder / "s.json"), os.path.relpath(folder / "s.json", root / "here")])
    return [dice.choice(["run", "run", "tune"]), typed, "--allow-plugins", *(f"--set={each}" for each in settings)]


@pytest.mark.parametrize("seed", range(40))
def test_every_printed_command_replays(tmp_path, library, seed):
    dice = random.Random(seed)
    arguments = generate(dice, tmp_path, library)
    here = tmp_path / "here"
    done = subprocess.run([SQUALL, *arguments, "--json", "r.json"], cwd=here, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    written = (here / "r.json").read_text()
    cells = json.loads(written)["cells"]
    assert str(tmp_path) not in json.dumps(cells)

    violations = [violation for cell in cells for violation in cell["violations"]]
    for violation in dice.sample(violations, min(3, len(violations))):
        again = shell(violation["replay"] + " --json -", here)
        assert again.returncode == 1, violation["replay"] + again.stderr
        [cell] = json.loads(again.stdout)["cells"]
        assert violation | {"replay": ""} in [each | {"replay": ""} for each in cell["violations"]]

    told = re.findall(r"runs\.\n(.*?)\n +replay: ([^\n]*)", done.stdout, re.S)
    for story, command in dice.sample(told, min(2, len(told))):
        assert story in shell(command, here).stdout, command
    assert violations and told


def test_the_flags_offered_for_a_trace_pick_one_run(squall):
    name = squall.scenario(
        transports=[TURBO | {"name": "-a"}, {"type": "tcp"}],
        sweep={"link": [{}, {"delay": "5ms"}], "link.loss": [0, 0.1]},
    )
    flags = squall("run", name, "--trace", "t.jsonl", status=2).stderr.split("say,")[1].strip()
    assert shell(f"squall run {name} --trace t.jsonl {flags}", squall.directory).returncode == 0


def test_a_bundled_scenario_replays_by_its_name(squall):
    [cell] = squall.cells(
        "faults/loss",
        "--set",
        "link.corrupt=5%",
        "--set",
        'transports=[{"type":"kcp"}]',
        "--set",
        "expect=[]",
        status=1,
    )
    assert shell(cell["violations"][0]["replay"], squall.directory).returncode == 1


def test_a_hunts_case_replays_with_a_plugin_from_another_folder(squall, library):
    transport = {"name": "mine", "type": "plugin", "path": "absent.so"}
    (squall.directory / "sub").mkdir()
    name = squall.scenario("sub/s.json", transports=[transport], sweep={"transports.path": [str(library)]})
    story = squall("hunt", name, "--allow-plugins", "--beyond-promises", "--out=-found", status=1).stdout
    assert shell(re.search("Replay: (.*)", story)[1], squall.directory).returncode == 1
