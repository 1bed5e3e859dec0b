"""Games that wait, from `init` to a decision."""

import csv
import json
import math

import pytest

from conftest import TURBO, reference

UDP = {"type": "udp"}
LOCKSTEP = {"type": "lockstep", "rate": 20, "input_delay": 1}
GROUPS = [{"name": "near", "count": 2}, {"name": "far", "count": 1, "link": {"delay": "110ms"}}]


def answer(squall, *arguments, status=0):
    return json.loads(squall(*arguments, "--json", "-", status=status).stdout)


@pytest.mark.parametrize("kind, words", [("lockstep", "stalls"), ("rollback", "rolls back"), ("snapshots", "full")])
def test_each_starter_runs_and_its_result_opens_whole(squall, kind, words):
    squall("init", "--game", kind.upper())
    told = squall("run", "scenario.json", "--json", "r.json").stdout
    assert words in " ".join(told.split()) and "The game" in squall("report", "r.json", "--details").stdout
    assert squall("report", "r.json", "--json", "-").stdout == squall.read("r.json")


def test_rollback_agrees_with_ggpo(squall):
    runs = 200
    with open(reference("rollback/reference.csv")) as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        link = {"delay": row["delay_ms"] + "ms", "loss": float(row["loss"])}
        game = {"type": "rollback", "input_delay": int(row["input_delay"])}
        name = squall.scenario(duration="60s", runs=runs, transports=[UDP], traffic=[], link=link, game=game)
        figures = squall.cells(name)[0]["game"]
        ours = {
            "rollbacks_per_minute": figures["rollbacks"]["per_minute"],
            "mean_depth": figures["rollbacks"]["mean_depth"],
            "deeper_than_3": figures["rollbacks"]["deeper_than"]["3"],
            "deeper_than_5": figures["rollbacks"]["deeper_than"]["5"],
            "stalled_frames": figures["stalled_frames"]["per_minute"],
            "skipped_frames": figures["skipped_frames"]["per_minute"],
        }
        for column, value in ours.items():
            # A depth is only of the runs that had a rollback, and each has two peers.
            count = min(runs, 2 * runs * float(row["rollbacks_per_minute"])) if column == "mean_depth" else runs
            error = float(row[column + "_sd"]) * math.sqrt(2 / max(count, 1))
            # What the recording never met may yet happen in a few runs.
            assert value == pytest.approx(float(row[column]), abs=max(4 * error, 4 / runs)), (row, column)


def test_tune_gives_the_least_input_delay_that_meets_the_goal(squall):
    def least(*expect):
        name = squall.scenario(transports=[UDP], traffic=[], clients=GROUPS, game=LOCKSTEP, expect=list(expect))
        return answer(squall, "tune", name)["tune"]["game"]

    # Each round trip of 220 ms has a wait of that, less the input delay.
    assert least({"metric": "game.stalls.per_minute", "max": 1}) == {"input_delay": 3}
    assert least({"metric": "groups.near.game.speed", "min": "99%"}) == {"input_delay": 5}


def test_tune_takes_the_users_own_values_for_the_game(squall):
    expect = [{"metric": "game.starved.share", "max": "1%"}]
    space = {"game.buffer": ["200ms", "20ms", "60ms"]}
    name = squall.scenario(transports=[UDP], traffic=[], game={"type": "snapshots"}, expect=expect, tune=space)
    assert '{"buffer":"60ms"}' in squall("tune", name).stdout
    assert "tune.game.bufer" in squall("tune", name, "--set", 'tune={"game.bufer": ["1s"]}', status=2).stderr


def test_explain_names_the_group_and_says_what_a_longer_delay_costs(squall):
    clients = [GROUPS[0], {"name": "far", "count": 1, "link": {"loss": "10%"}}]
    game = LOCKSTEP | {"input_delay": 2}
    name = squall.scenario(duration="20s", transports=[{"type": "tcp"}], traffic=[], clients=clients, game=game)
    [cell] = answer(squall, "explain", name)["cells"]
    assert cell["metric"] == "game.stalls.per_minute" and "clients.far" in [each["cause"] for each in cell["causes"]]
    assert "clients.near" in [each["cause"] for each in cell["not_causes"]]
    longer = [each for each in cell["remedies"] if "game.input_delay" in " ".join(each["set"])]
    assert longer and all("ms later" in each["side_effect"] for each in longer)


def test_a_group_that_is_shut_out_is_named_and_not_averaged(squall):
    game = LOCKSTEP | {"input_delay": 2, "wait": "20ms"}
    name = squall.scenario(transports=[UDP], traffic=[], clients=GROUPS, game=game)
    assert "leaves out 100.0% of group far's inputs" in " ".join(squall("run", name).stdout.split())


def test_the_gate_sees_a_games_figures_and_each_way(squall):
    def gate(*settings):
        squall("run", name, *[f"--set={each}" for each in settings], "--json", "now.json")
        return squall("report", "now.json", "--baseline", "before.json", status=1).stdout

    traffic = [{"name": "voice", "rate": 10, "size": 10}, {"name": "map", "from": "server", "rate": 500, "size": 1000}]
    name = squall.scenario(transports=[UDP], traffic=traffic, clients=GROUPS, game=LOCKSTEP | {"input_delay": 5})
    squall("run", name, "--json", "before.json")
    assert "group near: game.speed" in gate("game.input_delay=4")
    assert "up kbit/s" in gate("traffic.voice.size=60")


def test_a_flow_of_a_group_is_ranked_by_expected_and_in_the_table(squall):
    figure = "groups.far.flows.join.latency_ms.p90"
    join = {"name": "join", "from": "server", "at": "1s", "size": 5000, "split": 1000, "pace": "80kbit/s"}
    name = squall.scenario(
        transports=[UDP],
        clients=GROUPS,
        traffic=[{"name": "input", "rate": 10, "size": 72}, join],
        rank_by=figure,
        expect=[{"metric": figure, "min": "510ms", "max": "510ms"}],
    )
    squall("run", name, "--report", "r.csv")
    rows = {(row["row"], row["group"], row["flow"]): row for row in csv.DictReader(squall.read("r.csv").splitlines())}
    assert [kind for kind, _, _ in rows] == ["cell", "flow", "flow"] + ["group", "group_flow", "group_flow"] * 2
    assert float(rows["group_flow", "far", "join"]["latency_ms.p90"]) == float(rows["cell", "", ""][figure]) == 510
    assert float(rows["group", "near", ""]["wire.up.kbit_per_second"]) == 8


def test_snapshots_collapse_and_parity_cures_it(squall):
    bare, parity = squall.cells("games/snapshot-collapse", "--set", "link.loss=15%")
    assert bare["game"]["starved"]["share"] > 0.5 and parity["game"]["starved"]["share"] < 0.01
    assert parity["wire"]["kbit_per_second"] < bare["wire"]["kbit_per_second"]


@pytest.mark.parametrize("kind", ["lockstep", "rollback", "snapshots"])
def test_threads_and_shards_do_not_show_and_a_hunt_takes_the_game(squall, kind):
    name = squall.scenario(runs=4, traffic=[], clients=10, link={"loss": "5%"}, game={"type": kind})
    for part in (1, 2):
        squall("run", name, "--shard", f"{part}/2", "--json", f"{part}.json")
    assert answer(squall, "report", "1.json", "2.json") == answer(squall, "run", name, "--jobs", 1)
    squall("hunt", name, "--cases", 100)


def test_a_bad_game_is_refused_with_its_place(squall):
    for game, why in [
        ({"type": "lockstp"}, "game.type: "),
        ({"type": "lockstep", "buffer": "1s"}, "game.buffer"),
        ({"type": "lockstep", "wait": "none"}, "game.wait: "),
        ({"type": "snapshots", "full": 100, "change": 200}, "game.change: "),
        ({"type": "rollback"}, 'a flow called "input"'),
    ]:
        assert why in squall("run", squall.scenario(transports=[TURBO], game=game), status=2).stderr
    name = squall.scenario(traffic=[], game=LOCKSTEP)
    assert "game: needs both ends" in squall("live", name, "--listen", 0, status=2).stderr
