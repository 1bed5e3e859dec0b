"""Mercury as BigWorld 14.4.1: what a hunt finds, what each trap costs, and the mended end beside it."""

import json
import re

import pytest
from conftest import ROOT

ORIGINAL = {"type": "mercury", "version": "14.4.1"}


def test_a_hunt_finds_the_lost_tail_and_each_trap_which_alone_is_to_blame(squall):
    story = squall("hunt", "mercury/bigworld", status=1).stdout
    paths = re.findall(r"Replay: squall run (\S+)", story)
    assert re.findall(r"^(\S+) breaks", story, re.M) == ["tail"] + [f"trap-{number}" for number in range(1, 8)]
    for path in paths:
        squall("run", path, status=1)
        squall("run", path, "--set=transports.tail_probe=true" if "tail" in path else "--set=transports.traps=[]")


@pytest.mark.parametrize(
    "example, runs, traps, broken",
    [
        ("tail", 30, [], ["delivery"]),
        ("outage", 1, [1], ["delivery"]),
        ("criticals", 2, [2, 3], ["delivery"]),
        ("wrap", 30, [4], ["delivery"]),
        ("snapshots", 100, [5], ["delivery"]),
        ("duplicates", 2, [6], ["once"]),
        ("damage", 30, [7], []),
    ],
)
def test_each_example_meets_its_trap_and_the_mended_version_does_not(squall, example, runs, traps, broken):
    original, mended = squall.cells(ROOT / f"examples/bigworld/{example}.json", "--runs", runs, status=len(broken))
    assert [number for number in range(1, 8) if original["counters"][f"trap_{number}"]] == traps
    assert list(original["failed_runs"]) == broken and not mended["failed_runs"]
    named = "".join(each["detail"] for each in original["findings"] if each["id"] == "bigworld-traps")
    assert re.findall(r"Trap (\d)", named) == list(map(str, traps))


def test_an_outage_of_380_seconds_is_too_short_for_trap_1(squall):
    squall("run", ROOT / "examples/bigworld/outage.json", "--set=link.up.timeline.0.for=380s")


def test_the_original_cannot_stall_the_mended_receiver(squall):
    transports = [{"type": "mercury", "server": {"version": "14.4.1", "tail_probe": True}}]
    arguments = [ROOT / "examples/bigworld/snapshots.json", f"--set=transports={json.dumps(transports)}"]
    [cell] = squall.cells(*arguments, "--runs=100")
    assert cell["counters"]["trap_5"] > 100 and cell["flows"][1]["delivered"]["share"] == 1


def test_explain_finds_the_one_patch_that_keeps_a_channel_from_blocking(squall):
    arguments = [ROOT / "examples/bigworld/wrap.json", "--transport=14.4.1", "--runs=20"]
    assert "is mended by mending" in (
        text := " ".join(squall("explain", *arguments, "--details", status=1).stdout.split())
    )
    assert re.search(r"traps=\[(1,2,3,5,6,7)?\]", text)


def test_traps_need_the_version_and_have_numbers_from_1_to_7(squall):
    for keys, cause in [({"version": "mended", "traps": [1]}, 'needs "version"'), ({"traps": [8]}, "traps.0")]:
        assert cause in squall("run", squall.scenario(transports=[ORIGINAL | keys]), status=2).stderr
    assert "14.4.1" in squall("run", squall.scenario(transports=[{"type": "bigworld"}]), status=2).stderr
