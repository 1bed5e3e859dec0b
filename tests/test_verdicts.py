"""The headline, tune and the CI gate, on cases where the wrong answer looks best."""

import json
import xml.etree.ElementTree as xml

from conftest import FIRST_POOR_MOBILE, ROOT, TURBO

# KCP takes 127 fragments, so the level fits an MTU of 1400 and is refused at 1200.
WITH_LEVEL = {
    "traffic": [
        {"rate": 30, "size": 100},
        {"name": "level", "from": "server", "messages": [{"at": "0s", "size": 160000}]},
    ],
    "expect": [{"metric": "within.100ms.share", "min": "95%"}],
}


def failures(squall, file):
    cases = xml.fromstring(squall.read(file)).iter("testcase")
    return [case.get("name") for case in cases if case.find("failure") is not None]


def test_tune_passes_over_what_is_cheap_because_it_refuses(squall):
    name = squall.scenario(tune={"mtu": [1200, 1400]}, **WITH_LEVEL)
    assert "mtu=1200, refused 2 of 2 messages of level" in squall("tune", name, "--json", "t.json").stdout
    tuned = json.loads(squall.read("t.json"))["tune"]
    assert [each["transport"]["mtu"] for each in (tuned["best"], *tuned["front"])] == [1400, 1400]

    done = squall("tune", name, "--set", "tune.mtu=[1100,1200]", "--junit", "j.xml", "--report", "r.html", status=1)
    assert "None of 2 candidates" in done.stdout and failures(squall, "j.xml") == ["goal"]


def test_the_front_holds_the_winner_though_a_cheaper_one_has_its_p99(squall):
    name = squall.scenario(
        duration="500s",
        link={"delay": "20ms", "loss": "0.3%"},
        traffic=[{"rate": 2, "size": 100}],
        tune={"min_rto": ["500ms", "30ms"]},
        expect=[{"metric": "latency_ms.max", "max": 200}],
    )
    squall("tune", name, "--json", "t.json")
    tuned = json.loads(squall.read("t.json"))["tune"]
    cheaper, winner = tuned["front"]
    assert winner == tuned["best"] and not cheaper["meets_goal"] and cheaper["p99_ms"] == winner["p99_ms"]


def test_the_gate_fails_a_saving_that_comes_from_refusing(squall):
    name = squall.scenario(**WITH_LEVEL)
    squall("run", name, "--json", "old.json")
    [cell] = squall.cells(name, "--set", "transports.mtu=1200")
    assert cell["disqualified"] == [{"reason": "refused", "subject": "level", "count": 2, "of": 2}]
    squall("run", name, "--set", "transports.mtu=1200", "--json", "new.json")
    outputs = ["--junit", "j.xml", "--report", "r.md", "--report", "r.html"]
    text = squall("report", "new.json", "--baseline", "old.json", *outputs, status=1).stdout
    for shown in (text, squall.read("r.md"), squall.read("r.html").split("<script")[0]):
        assert "WORSE" in shown and "better" not in shown
    assert failures(squall, "j.xml") == ["baseline"]
    squall("report", "old.json", "--baseline", "new.json")


def test_the_gate_sees_a_longer_tail_on_a_bad_network(squall):
    name = squall.scenario(runs=20, duration="60s", link={"profile": "poor-wifi"}, traffic=[{"rate": 30, "size": 100}])
    squall("run", name, "--json", "old.json")
    squall("run", name, "--set", "transports.nodelay=[0,20,0,1]", "--json", "new.json")
    rows = squall("report", "new.json", "--baseline", "old.json", status=1).stdout.splitlines()
    assert any(" p99 " in row and row.endswith("WORSE") for row in rows)


def test_the_gate_watches_the_figure_that_ranks(squall):
    name = squall.scenario(runs=10, rank_by="flows.input.freezes.per_minute", link={"loss": "10%"})
    squall("run", name, "--json", "old.json")
    squall("run", name, "--set", "transports.preset=kcptun-normal", "--json", "new.json")
    rows = squall("report", "new.json", "--baseline", "old.json", status=1).stdout.splitlines()
    assert any("freezes.per_minute" in row and row.endswith("WORSE") for row in rows)


def test_a_result_of_the_first_release_serves_as_a_baseline(squall):
    kept = ROOT / "tests/data/format-1.result.json"
    squall("run", ROOT / "tests/data/format-1.json", *FIRST_POOR_MOBILE, "--json", "new.json")
    assert "Regressions: 0, in 4 cells" in squall("report", "new.json", "--baseline", kept).stdout
    squall(
        "run", ROOT / "tests/data/format-1.json", "--set", 'link.reorder={"share":1,"by":"1s"}', "--json", "new.json"
    )
    assert "WORSE" in squall("report", "new.json", "--baseline", kept, status=1).stdout


def test_an_interrupted_or_edited_result_does_not_pass(squall):
    squall("run", squall.scenario(), "--json", "r.json")
    result = json.loads(squall.read("r.json"))
    (squall.directory / "partial.json").write_text(json.dumps(result | {"partial": True}))
    assert "interrupted" in squall("report", "partial.json", status=1).stdout
    squall("report", "r.json", "--baseline", "partial.json", status=1)
    result["cells"][0]["within"]["50ms"]["share"] = 4.45
    (squall.directory / "edited.json").write_text(json.dumps(result))
    assert (
        "edited.json: is damaged or edited: cells.0: within.50ms.share"
        in squall("report", "edited.json", status=2).stderr
    )


def test_the_headline_names_who_is_out_and_who_suffers(squall):
    clients = [{"name": "home", "count": 4}, {"name": "train", "count": 1, "link": {"delay": "150ms"}}]
    transports = [TURBO | {"mtu": 1200}, {"type": "mercury"}]
    text = squall("run", squall.scenario(clients=clients, transports=transports, traffic=WITH_LEVEL["traffic"])).stdout
    text = " ".join(text.split())
    assert "Only mercury qualifies" in text and "group train (0.0% within" in text
    assert "turbo is disqualified: it refused 10 of 10 messages of level." in text
