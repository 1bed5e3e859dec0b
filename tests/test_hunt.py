import re

from conftest import ROOT


def test_a_hunt_stays_within_the_promises_unless_asked(squall):
    name = squall.scenario()
    assert "Nothing found in turbo in 300 cases" in squall("hunt", name, "--cases", 300).stdout
    assert not (squall.directory / "hunt").exists()
    assert "FLIPPED" in squall("hunt", name, "--cases", 300, "--beyond-promises", status=1).stdout


def test_shards_split_the_cases_and_one_finds_the_same_failure(squall):
    assert "in 100 cases" in squall("hunt", squall.scenario(), "--cases", 300, "--shard", "2/3").stdout
    name = squall.scenario(transports=[{"type": "mercury", "tail_probe": False}])
    whole = squall("hunt", name, status=1).stdout
    [case] = re.findall(r"in case (\d+)", whole)
    assert squall("hunt", name, "--shard", f"{int(case) % 3 + 1}/3", status=1).stdout == whole


def test_filters_keep_every_transports_promises(squall):
    filters = [{"type": "fec"}, {"type": "repeat"}]
    transports = [
        {"type": "kcp", "preset": "turbo", "session": True, "checksum": "crc32c", "filters": filters},
        {"type": "mercury", "filters": filters},
        {"type": "tcp", "filters": filters},
    ]
    assert squall("hunt", squall.scenario(transports=transports), "--cases", 100).stdout.count("Nothing found") > 0


def test_quic_delivers_when_flow_control_holds_its_probe_back(squall):
    [cell] = squall.cells(ROOT / "tests/data/quic-blocked-probe.json")
    assert cell["counters"]["flow_control_waits"] > 0 and not cell["violations"]


def test_a_steered_hunt_gives_one_answer_on_any_number_of_threads(squall):
    rare = ["hunt", "mercury/bigworld", "--transport=trap-7", "--seed=4"]
    story = squall(*rare, "--jobs=1", status=1).stdout
    assert int(re.findall(r"in case (\d+)", story)[0]) > 1024
    assert squall(*rare, "--jobs=7", status=1).stdout == story
    assert squall(*rare, "--unsteered", status=1).stdout != story
