import json

import pytest

LOSSY = {"link": {"delay": {"min": "15ms", "max": "25ms"}, "loss": "10%"}, "duration": "10s", "runs": 8}
GOAL = [{"metric": "within.50ms.share", "min": "95%"}]


def tuned(squall, *flags, status=0):
    return json.loads(squall("tune", *flags, "--json", "-", status=status).stdout)["tune"]


def test_a_filter_meets_a_goal_that_no_resend_can_and_the_front_prices_each_point(squall):
    name = squall.scenario(transports=[{"type": "tcp"}, {"type": "kcp", "preset": "turbo"}], expect=GOAL, **LOSSY)
    result = tuned(squall, name)
    winner = result["best"]["transport"]
    assert result["met"] and winner["type"] == "kcp" and winner["filters"]
    for key in ("goal_value", "kbit_per_second"):
        figures = [each[key] for each in result["goal_front"]]
        assert len(figures) > 3 and figures == sorted(figures)
    assert "kbit/s a point" in squall("tune", name, "--transport", "tcp", "--details", status=1).stdout
    squall("run", squall.scenario(transports=[winner], expect=GOAL, **LOSSY))


def test_dropping_the_hopeless_finds_as_good_a_winner_on_any_number_of_cores(squall):
    space = {"nodelay.0": [0, 1], "nodelay.1": [10, 20, 40], "nodelay.3": [0, 1], "flush_on_input": [False, True]}
    flags = ["tuning", "--set", "duration=10s", "--set", "tune=" + json.dumps(space)]
    raced, whole = tuned(squall, *flags, "--jobs", 1), tuned(squall, *flags, "--exhaustive")
    assert raced["candidates"] == whole["candidates"] == 24
    assert raced["dropped"] >= 8 and whole["dropped"] == 0
    assert raced["best"] == whole["best"]
    assert tuned(squall, *flags, "--jobs", 3) == raced


def test_a_path_into_filters_passes_over_transports_that_have_none(squall):
    transports = [{"name": "bare", "type": "udp"}, {"name": "twice", "type": "udp", "filters": [{"type": "repeat"}]}]
    goal = [{"metric": "delivered.share", "min": "99.7%"}]
    traffic = [{"rate": 200, "size": 20, "reliability": "unreliable"}]
    space = {"filters.0.copies": [2, 3, 4]}
    name = squall.scenario(transports=transports, traffic=traffic, expect=goal, tune=space, **LOSSY)
    assert tuned(squall, name)["best"]["transport"]["filters"][0]["copies"] == 3


def test_with_a_rare_figure_the_filter_that_ends_freezes_is_found(squall):
    traffic = [{"name": "state", "rate": 30, "size": 300, "reliability": "unreliable"}]
    keys = LOSSY | {
        "link": {"delay": "25ms", "loss": "5%"},
        "duration": "60s",
        "rank_by": "flows.state.freezes.per_minute",
    }
    name = squall.scenario(transports=[{"type": "mercury"}], traffic=traffic, **keys)
    best = tuned(squall, name)["best"]
    assert best["value"] == 0 and best["transport"]["filters"]


# Only the chat is resent, so a slow timer saves bandwidth at its cost alone.
TWO_FLOWS = {
    "transports": [{"type": "kcp", "preset": "turbo", "unreliable": "udp"}],
    "traffic": [
        {"name": "moves", "rate": 60, "size": 20, "history": 4, "reliability": "unreliable"},
        {"name": "chat", "from": "server", "rate": 20, "size": 500},
    ],
    "link": {"delay": "15ms", "loss": "5%"},
}
QUICK, SLOW = [1, 10, 2, 1], [0, 100, 0, 1]
MOVES = {"metric": "flows.moves.within.100ms.share", "min": "95%"}


def about(metric, least):
    return {"metric": metric, "min": least}


@pytest.mark.parametrize(
    "aim, winner",
    [
        ({"rank_by": "flows.moves.freezes.per_minute"}, QUICK),
        ({"expect": [MOVES]}, QUICK),
        ({"expect": [MOVES, about("flows.chat.delivered.share", "99%")]}, QUICK),
        ({"expect": [MOVES, about("flows.chat.within.100ms.share", "20%")]}, SLOW),
        ({"expect": [about("within.100ms.share", "88%")]}, QUICK),
        ({"expect": [about("within.100ms.share", "20%")]}, SLOW),
    ],
)
def test_a_winner_harms_another_flow_only_as_far_as_an_expectation_allows(squall, aim, winner):
    result = tuned(squall, squall.scenario(tune={"nodelay": [QUICK, SLOW]}, runs=4, **TWO_FLOWS, **aim))
    assert result["best"]["transport"]["nodelay"] == winner and result["harmful"] == (winner == QUICK)


def test_a_winner_harms_no_other_group(squall):
    clients = [
        {"name": "near", "count": 1, "link": {"loss": "0%"}},
        {"name": "far", "count": 1, "link": {"loss": "9%"}},
    ]
    goal = [about("groups.near.within.100ms.share", "95%")]
    name = squall.scenario(clients=clients, link={"delay": "15ms"}, expect=goal, tune={"nodelay": [[0, 40, 0, 1]]})
    assert "takes group far from" in squall("tune", name, status=1).stdout


def test_the_winner_is_no_worse_than_the_transport_as_written(squall):
    name = squall.scenario(rank_by="flows.moves.freezes.per_minute", duration="2s", runs=2, **TWO_FLOWS)
    [written] = squall.cells(name)
    best = tuned(squall, name)["best"]
    assert best["value"] == 0 and best["kbit_per_second"] <= written["wire"]["kbit_per_second"] + 0.01
