import csv
import io
import json
import os
import pty
import re
import shlex
import signal
import subprocess
import xml.etree.ElementTree as xml

import jsonschema
import pytest
from conftest import assert_is_short, BUILD, ROOT, SQUALL, TURBO

BUNDLED = sorted(path for path in (ROOT / "scenarios").rglob("*.json") if path.name != "scenario.schema.json")


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_a_bundled_scenario_fits_the_schema_and_meets_its_expectations(squall, path):
    jsonschema.validate(json.loads(re.sub(r"(?m)^ *//.*", "", path.read_text())), json.loads(squall("schema").stdout))
    assert_is_short(squall("run", path.relative_to(ROOT / "scenarios").with_suffix("")).stdout)


def test_the_schema_refuses_what_the_program_does(squall):
    schema = json.loads(squall("schema").stdout)
    for link in ({"loss": 5}, {"delay": 20}, {"los": 0}):
        squall("validate", squall.scenario(link=link), status=2)
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(json.loads(squall.read("s.json")), schema)


def test_the_generated_files_are_current(squall):
    assert squall("schema").stdout == (ROOT / "scenarios/scenario.schema.json").read_text()
    assert squall("schema", "--markdown").stdout == (ROOT / "docs/keys.md").read_text()


def test_init_writes_a_scenario_that_passes_and_never_overwrites(squall):
    squall("init")
    squall("run", "scenario.json")
    assert "already exists" in squall("init", status=2).stderr


def test_list_shows_presets_profiles_and_scenarios(squall):
    text = squall("list").stdout
    assert all(word in text for word in ("kcptun-fast2", "poor-mobile", "illustrative, not measured", "wifi-switch"))


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["run", "absent.json"], "absent.json: cannot be read"),
        (["run", "."], "is a directory"),
        (["run", "/dev/zero"], "larger than the limit"),
        (["run", "s.json", "--set", "link.loss=5"], "s.json: link.loss: 5 is more than 1"),
        (["run", "s.json", "--set", "link.loss"], "is not KEY=VALUE"),
        (["run", "s.json", "--runs", "0"], "runs: 0 is outside"),
        (["run", "s.json", "--jobs", "0"], "--jobs"),
        (["run", "s.json", "--shard", "3/2"], "is not I/N"),
        (["run", "s.json", "--transport", "trubo"], 'did you mean "turbo"'),
        (["run", "s.json", "--json", "no/such/dir.json"], "cannot be written"),
        (["run", "s.json", "--json", "s.json"], "is also an input"),
        (["run", "s.json", "--report", "r.pdf"], "must end in"),
        (["run", "s.json", "--trace", "t.jsonl"], "--seed 1 --runs 1"),
        (["report", "s.json"], "is not a result"),
        (["tune", "s.json"], "needs a goal"),
        (["hunt", "s.json", "--time", "5"], "is not a duration"),
        (["frobnicate"], "--help"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(squall, arguments, message):
    squall.scenario()
    done = squall(*arguments, status=2)
    assert message in done.stderr and done.stderr.count("\n") == 1 and done.stdout == ""
    assert os.listdir(squall.directory) == ["s.json"]


def test_a_violation_is_written_and_its_command_replays_it(squall):
    name = squall.scenario(
        "it's.json", transports=[{"type": "tcp"}, TURBO | {"name": "my $kcp"}], sweep={"link.corrupt": ["0%", "5%"]}
    )
    cell = squall.cells(name, "--set", "link.delay=7ms", status=1)[3]
    violation = cell["violations"][-1]
    assert "checksum" in violation["detail"]
    [replayed] = squall.cells(*shlex.split(violation["replay"])[2:], status=1)
    assert violation in replayed["violations"]


def test_a_failed_expectation_reaches_every_report(squall):
    name = squall.scenario(transports=[TURBO | {"name": "=cmd|x"}], expect=[{"metric": "latency_ms.p50", "max": "1ms"}])
    assert "FAILED" in squall("run", name, "--junit", "j.xml", "--report", "r.csv", "--report", "r.md", status=1).stdout
    assert len(xml.fromstring(squall.read("j.xml")).findall(".//failure")) == 1
    [row] = csv.DictReader(io.StringIO(squall.read("r.csv")))
    assert (row["transport"], row["failed_expectations"], row["within.50ms.share"]) == ("'=cmd|x", "1", "1.0")
    assert "=cmd\\|x" in squall.read("r.md")


def test_shards_merge_into_the_same_bytes_and_wrong_ones_are_named(squall):
    name = squall.scenario(runs=5, sweep={"link.loss": [0, 0.2]})
    squall("run", name, "--json", "whole.json", "--report", "whole.html", "--jobs", "1")
    for index in (1, 2, 3):
        squall("run", name, "--shard", f"{index}/3", "--json", f"{index}.json")
    squall("run", name, "--shard", "3/3", "--seed", "9", "--json", "other.json")
    squall("report", "3.json", "1.json", "2.json", "--json", "merged.json", "--report", "merged.html")
    assert squall.read("merged.json") == squall.read("whole.json")
    assert squall.read("merged.html") == squall.read("whole.html")
    assert "shard 2/3 of this run is missing" in squall("report", "1.json", "3.json", status=2).stderr
    assert "1.json: repeats shard 1/3" in squall("report", "1.json", "2.json", "1.json", status=2).stderr
    assert "other.json: is foreign" in squall("report", "1.json", "2.json", "other.json", status=2).stderr


def test_a_baseline_tells_a_regression_from_other_seeds(squall):
    name = squall.scenario(runs=10, link={"loss": "5%"})
    squall("run", name, "--json", "old.json")
    squall("run", name, "--json", "same.json", "--seed", "100")
    squall("run", name, "--json", "worse.json", "--set", "link.loss=15%")
    assert "Nothing changed" in squall("report", "same.json", "--baseline", "old.json").stdout
    assert "WORSE" in squall("report", "worse.json", "--baseline", "old.json", status=1).stdout


def test_files_of_format_1_still_open_whole_and_give_the_same_traffic(squall):
    kept = ROOT / "tests/data/format-1.result.json"
    assert json.loads(squall("report", kept, "--json", "-").stdout) == json.loads(kept.read_text())
    scenario = ROOT / "tests/data/format-1.json"
    # It has an expectation of TCP, which cannot do its events.
    cells = squall.cells(scenario, status=1)
    # The model of the network has been corrected since, but the traffic is the same.
    old_cells = json.loads(kept.read_text())["cells"]
    assert [cell["messages"]["sent"] for cell in cells] == [cell["messages"]["sent"] for cell in old_cells]


def test_an_interrupt_keeps_finished_cells_and_spares_existing_files(squall):
    name = squall.scenario(runs=1, clients=200, sweep={"duration": ["10ms", "24h"]})
    (squall.directory / "old.md").write_text("precious")
    main, terminal = pty.openpty()
    process = subprocess.Popen(
        [SQUALL, "run", name, "--jobs", "1", "--json", "new.json", "--report", "old.md"],
        cwd=squall.directory,
        stdout=subprocess.DEVNULL,
        stderr=terminal,
    )
    shown = b""
    while b" 50%" not in shown:
        shown += os.read(main, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    result = json.loads(squall.read("new.json"))
    assert result["partial"] and [cell["sweep"] for cell in result["cells"]] == [{"duration": "10ms"}]
    assert squall.read("old.md") == "precious" and "Partial" in squall.read("old.partial.md")


def test_tune_finds_a_cheaper_transport_that_holds_when_pasted_back(squall):
    goal = {"runs": 4, "link": {"loss": "5%"}, "expect": [{"metric": "within.100ms.share", "min": "90%"}]}
    [before] = squall.cells(squall.scenario(**goal))
    assert "ikcp_nodelay(kcp, " in squall("tune", "s.json", "--details", "--json", "t.json").stdout
    winner = json.loads(squall.read("t.json"))["tune"]["best"]["transport"]
    [after] = squall.cells(squall.scenario(transports=[winner], **goal))
    assert after["wire"]["kbit_per_second"] < before["wire"]["kbit_per_second"]


def test_tune_shows_the_nearest_when_nothing_meets_the_goal(squall):
    name = squall.scenario(
        tune={"nodelay.1": [10, 50], "flush_on_send": [False, True]},
        expect=[{"metric": "latency_ms.p99", "max": "5ms"}],
    )
    text = squall("tune", name, status=1).stdout
    assert "None of 4 candidates" in text and '"flush_on_send":true' in text


def test_kcp_replay_names_the_first_difference(tmp_path):
    calls = [
        {"op": "create", "conv": 1, "version": "1.7"},
        {"op": "send", "data": "00", "ok": True},
        {"op": "recv", "data": "00"},
    ]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, calls)))
    done = subprocess.run([BUILD / "bin/kcp-replay", tmp_path / "t.jsonl"], capture_output=True, text=True)
    assert done.returncode == 1 and "line 3: recv" in done.stdout


def test_a_page_carries_the_licence_of_its_charts(squall):
    squall("run", squall.scenario(), "--report", "r.html")
    assert "Jukka Kurkela\n\nPermission is hereby granted" in squall.read("r.html")
