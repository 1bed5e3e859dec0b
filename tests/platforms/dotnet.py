"""What needs Microsoft's tools, which Debian lacks. scripts/platforms runs this."""

import json
import os
import shutil
import subprocess

import pytest

from conftest import SQUALL, TURBO


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def test_the_starter_runs_on_current_dotnet(squall):
    need("dotnet")
    squall("init", "--plugin", "dotnet", "my protocol/s.json")
    quiet = os.environ | {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1"}
    subprocess.run(["sh", "my protocol/build.sh"], cwd=squall.directory, env=quiet, check=True)
    [cell] = squall.cells("my protocol/s.json", "--allow-plugins", "--transport", "mine", "--runs", 2)
    assert cell["violations"] == [] and cell["delivered"]["share"] == 1


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
@pytest.mark.parametrize("name", ["plain", "a b,c", "@home", "it's $5 `x` ’é’", "é's", "-x.y", "1e3", "a;b&(c)#"])
def test_a_printed_replay_pastes_into(squall, shell, name):
    need(shell)
    broken = {"type": "mercury", "name": name, "checksum": "none"}
    file = squall.scenario(f"{name}.json", transports=[TURBO, broken], runs=1, duration="1s")
    link = 'link={"corrupt":"50%","delay":{"min":"1ms","max":"2ms"}}'
    failing = squall.cells(f"./{file}", "--set", link, status=1)
    replay = failing[1]["violations"][0]["replay"]
    path = os.environ | {"PATH": f"{SQUALL.parent}:{os.environ['PATH']}"}
    again = subprocess.run([shell, "-c", replay + " --json -"], cwd=squall.directory, env=path, capture_output=True)
    assert json.loads(again.stdout)["cells"][0]["digest"] == failing[1]["digest"], again.stderr
