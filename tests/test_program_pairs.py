"""Programs that were written with no thought of Squall. The slow pairs run only with SQUALL_LONG."""

import json
import os
import re
import shutil
import sys

import pytest

from conftest import ROOT, reference

sys.path.append(str(ROOT / "benchmarks"))
from program_pairs import PAIRS, Pair  # noqa: E402

ECHOES = ["rust", "python", "mono", "dotnet"]


def scenario_for(squall, pair, seconds=3, **keys):
    if not pair.is_installed():
        pytest.skip(f"needs {pair.needs}")
    pair.set_up(reference("programs/samples"), squall.directory)
    usual = {"duration": f"{seconds + 5}s", "drain": "0s", "runs": 1, "link": {"delay": "20ms", "loss": "5%"}}
    return squall.scenario(transports=[pair.transport(seconds)], traffic=[], **usual | keys)


@pytest.mark.parametrize("name", PAIRS)
def test_a_pair_repeats_under_loss(squall, name):
    if name in ("dotnet", "openarena") and not os.environ.get("SQUALL_LONG"):
        pytest.skip("slow; set SQUALL_LONG")
    scenario = scenario_for(squall, PAIRS[name])
    [cell] = squall.cells(scenario, "--allow-plugins", "--output", "out")
    assert cell["violations"] == [] and min(cell["link"][way]["datagrams"] for way in ("up", "down")) > 100
    assert 0.02 < cell["wire"]["dropped"] / cell["wire"]["datagrams"] < 0.09
    assert squall.cells(scenario, "--allow-plugins", "--set", "transports.run_twice=false")[0]["digest"] == cell["digest"]
    if name in ECHOES:
        assert cell["figures"]["round_trip"]["mean"] == pytest.approx(40, abs=0.2)
    if name == "go":
        assert re.search(r"RTT +40(\.0\d)?ms +40(\.0\d)?ms", squall.read("out/seed1/client0.log"))
    if name == "openarena":
        assert "entered the game" in squall.read("out/seed1/client0.log")


def test_a_program_that_needs_tcp_is_told_so(squall):
    if not shutil.which("iperf3"):
        pytest.skip("needs iperf3")
    pair = Pair("iperf3", "iperf3 -s -B 127.0.0.1 -p 9000", "iperf3 -u -c 127.0.0.1 -p 9000")
    name = squall.scenario(transports=[pair.transport(1)], traffic=[])
    [cell] = json.loads(squall("run", name, "--allow-plugins", "--json", "-", status=1).stdout)["cells"]
    assert [each["id"] for each in cell["findings"]] == ["tcp-refused"] and cell["failed_runs"] == {"crash": 2}
