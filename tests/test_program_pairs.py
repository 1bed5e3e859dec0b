"""Programs that were written with no thought of Squall. The slow pairs run only with SQUALL_LONG."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from conftest import ROOT, SQUALL, reference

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
    assert (
        squall.cells(scenario, "--allow-plugins", "--set", "transports.run_twice=false")[0]["digest"] == cell["digest"]
    )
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


@pytest.mark.parametrize("name", ["enet", "godot"])
def test_a_round_trip_is_as_long_behind_the_proxy_in_real_time(squall, name):
    if not os.environ.get("SQUALL_LONG"):
        pytest.skip("slow, and needs an idle machine; set SQUALL_LONG")
    pair = PAIRS[name]
    scenario = scenario_for(squall, pair, seconds=5, runs=8, link={"delay": "20ms"})
    virtual = squall.cells(scenario, "--allow-plugins")[0]["figures"]["round_trip"]["mean"]
    # Both ends name one port, so the server is a copy with another.
    script = f"""ip link set lo up; cp -r . ../moved; mv ../moved .
    (cd moved; sed -i s/9000/9001/ enet.c godot/main.gd; {pair.build}; exec {pair.server} >/dev/null) &
    {SQUALL} proxy {scenario} --listen 9000 --to 9001 >/dev/null & sleep 3; {pair.client.format(5)}"""
    enclosed = ["unshare", "-Urnpf", "--kill-child", "--mount-proc", "sh", "-c", script]
    told = subprocess.run(enclosed, cwd=squall.directory, capture_output=True, text=True).stdout
    real = float(re.findall("RESULT .* mean ([0-9.]+)", told)[0])
    print(f"{name}: {real} ms in real time, {virtual} ms on the virtual clock")
    assert real == pytest.approx(virtual, rel=0.1)
