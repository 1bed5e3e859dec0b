"""The headline, tune and the CI gate, on cases where the wrong answer looks best."""

import csv
import json
import xml.etree.ElementTree as xml

from conftest import ROOT, TURBO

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
    assert "mtu=1200, refused 2 of 2 messages of level" in " ".join(
        squall("tune", name, "--json", "t.json").stdout.split()
    )
    tuned = json.loads(squall.read("t.json"))["tune"]
    assert [each["transport"]["mtu"] for each in (tuned["best"], *tuned["front"])] == [1400, 1400]

    done = squall("tune", name, "--set", "tune.mtu=[1100,1200]", "--junit", "j.xml", "--report", "r.html", status=1)
    assert "None of 2 candidates" in done.stdout and failures(squall, "j.xml") == ["disqualified", "goal"]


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
    [cell] = squall.cells(name, "--set", "transports.mtu=1200", status=1)
    assert cell["disqualified"] == [{"reason": "refused", "subject": "level", "count": 2, "of": 2}]
    squall("run", name, "--set", "transports.mtu=1200", "--json", "new.json", status=1)
    outputs = ["--junit", "j.xml", "--report", "r.md", "--report", "r.html"]
    text = squall("report", "new.json", "--baseline", "old.json", *outputs, status=1).stdout
    for shown in (text, squall.read("r.md"), squall.read("r.html").split("<script")[0]):
        assert "WORSE" in shown and "better" not in shown
    assert failures(squall, "j.xml") == ["disqualified", "baseline"]
    squall("report", "old.json", "--baseline", "new.json")


def test_the_gate_sees_a_longer_tail_on_a_bad_network(squall):
    name = squall.scenario(runs=20, duration="60s", link={"profile": "poor-wifi"}, traffic=[{"rate": 30, "size": 100}])
    squall("run", name, "--json", "old.json")
    squall("run", name, "--set", "transports.nodelay=[0,20,0,1]", "--json", "new.json")
    rows = squall("report", "new.json", "--baseline", "old.json", status=1).stdout.splitlines()
    assert any(" p99 " in row and row.startswith("WORSE") for row in rows)


def test_the_gate_watches_the_figure_that_ranks(squall):
    name = squall.scenario(runs=10, rank_by="flows.input.freezes.per_minute", link={"loss": "10%"})
    squall("run", name, "--json", "old.json")
    squall("run", name, "--set", "transports.preset=kcptun-normal", "--json", "new.json")
    rows = squall("report", "new.json", "--baseline", "old.json", status=1).stdout.splitlines()
    assert any("freezes.per_minute" in row and row.startswith("WORSE") for row in rows)


def test_a_result_of_the_first_release_serves_as_a_baseline(squall):
    kept = ROOT / "tests/data/format-1.result.json"
    run = ["run", ROOT / "tests/data/format-1.json", "--set", "expect=[]", "--json", "new.json"]
    assert "Nothing changed beyond noise in 4 cells" in squall("report", kept, "--baseline", kept).stdout
    squall(*run, "--set", "clients.link={}", "--set", "link={}", "--set", "drain=30s")
    told = squall("report", "new.json", "--baseline", kept, status=1).stdout
    assert "in 4 cells compared" in told and "better" in told and "NOT COMPARED" not in told
    squall(*run, "--set", 'link.reorder={"share":1,"by":"1s"}')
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


def every_report(squall, *arguments, status):
    """The terminal's, Markdown's and the page's words. The rest are left in r.json, r.xml and r.csv."""
    outputs = ["--json", "r.json", "--junit", "r.xml", "--report", "r.md", "--report", "r.html", "--report", "r.csv"]
    text = " ".join(squall(*arguments, *outputs, "--details", status=status).stdout.split())
    return text, squall.read("r.md"), squall.read("r.html").split("<script")[0]


def merged(squall, name):
    for shard in (1, 2):
        squall("run", name, "--shard", f"{shard}/2", "--json", f"{shard}.json")
    return "report", "1.json", "2.json"


def test_expectations_fail_a_disqualified_cell_unless_one_allows_the_reason(squall):
    keys = {"transports": [{"type": "enet"}], "link": {"timeline": [{"at": "4500ms", "for": "60s", "loss": "100%"}]}}
    goal = [{"metric": "within.100ms.share", "min": "80%"}]
    name = squall.scenario(expect=goal, **keys)
    for command in (("run", name), merged(squall, name)):
        for shown in every_report(squall, *command, status=1):
            assert "dropped 2 of 2 sessions (100.0%), which no expectation allows" in shown
        assert failures(squall, "r.xml") == ["disqualified"]
        assert json.loads(squall.read("r.json"))["cells"][0]["not_allowed"][0]["reason"] == "dropped"
        assert next(csv.DictReader(squall.read("r.csv").splitlines()))["failed_expectations"] == "1"
    squall("report", "r.json", status=1)
    squall("explain", name, status=1)
    squall("run", squall.scenario(**keys))
    squall("run", squall.scenario(expect=goal + [{"metric": "sessions.survival", "max": "50%"}], **keys))


# The session pays for the event, and bare KCP goes on as if there were none.
AWAY = {
    "transports": [TURBO | {"name": "bare"}, TURBO | {"name": "session", "session": True}],
    "events": [{"at": "2s", "do": "disconnect"}, {"at": "3s", "do": "reconnect"}],
}


def test_a_transport_that_skips_an_event_neither_leads_nor_passes(squall):
    goal = [{"metric": "within.100ms.share", "min": "50%"}]
    name = squall.scenario(expect=goal, **AWAY)
    for command in (("run", name), merged(squall, name)):
        for shown in every_report(squall, *command, status=1):
            assert "Only session qualifies" in shown and "bare is untested" in shown and "UNTESTED" in shown
        bare, session = json.loads(squall.read("r.json"))["cells"]
        assert bare["untested"] == ["disconnect", "reconnect"] and "untested" not in session
        assert not bare["expectations"][0]["passed"] and failures(squall, "r.xml") == ["within.100ms.share"]
        assert next(csv.DictReader(squall.read("r.csv").splitlines()))["untested"] == "disconnect, reconnect"
    squall("report", "r.json", status=1)
    assert "It is untested" in squall("explain", name, "--transport", "bare", "--details", status=1).stdout
    tuned = squall("tune", name, "--set", 'tune={"mtu":[1200]}', "--json", "-").stdout
    assert json.loads(tuned)["tune"]["best"]["transport"]["name"] == "session"

    name = squall.scenario(expect=[goal[0] | {"where": {"transport": "session"}}], **AWAY)
    squall("run", name, "--junit", "r.xml")
    cases = xml.fromstring(squall.read("r.xml")).iter("testcase")
    assert [case.get("classname") for case in cases if case.find("skipped") is not None] == ["bare"]


def test_the_gate_fails_a_gain_that_comes_from_skipping_an_event(squall):
    name = squall.scenario(**AWAY)
    squall("run", name, "--set", "transports.bare.session=true", "--json", "old.json")
    squall("run", name, "--json", "new.json")
    text = squall("report", "new.json", "--baseline", "old.json", status=1).stdout
    assert "NOT COMPARED" in text and "better" not in text
    assert "Untested now: 1" in squall("report", "new.json", "--baseline", "new.json").stdout


def test_latency_decides_where_no_deadline_can_be_met(squall):
    transports = [{"name": "cheap", "type": "kcp", "preset": "kcptun-normal"}, TURBO]
    keys = {"link": {"delay": "110ms", "loss": "3%"}, "runs": 6, "rank_by": "within.100ms.share"}
    name = squall.scenario(transports=transports, tune={"mtu": [1200]}, **keys)
    for shown in every_report(squall, "run", name, status=0):
        assert "No transport meets the deadline" in shown and "turbo leads cheap" in shown
    tuned = json.loads(squall("tune", name, "--json", "-").stdout)["tune"]
    assert tuned["metric"] == "latency_ms.p99" and tuned["best"]["transport"]["name"] == "turbo"
    [explained] = json.loads(squall("explain", name, "--transport", "cheap", "--json", "-").stdout)["cells"]
    assert explained["floor"] == 0 and explained["latency"]["remedies"]
