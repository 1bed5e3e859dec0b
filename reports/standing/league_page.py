"""The league's tables and pictures."""

from dataclasses import dataclass
from statistics import mean
from typing import Any

from matplotlib.figure import Figure  # type: ignore[import]
from matplotlib.patches import Patch  # type: ignore[import]
from standing import COLOURS, MARKERS, SCENARIOS, as_table, run, save_plot, write_page

FILTERS = str(SCENARIOS / "filters.json")
EVERYDAY = {
    "broadband-measured": "broadband",
    "city-5g": "city 5G",
    "starlink-calm": "calm Starlink",
    "long-path": "long path",
    "cellular-car": "car",
    "bufferbloat": "bufferbloat",
}
MEASURED = [name for name in EVERYDAY if name != "bufferbloat"]
WITH_OUTAGES = {"weak-5g": "weak 5G", "starlink": "Starlink"}


@dataclass
class Column:
    heading: str
    path: str
    digits: int
    scale: float = 1

    def text(self, value: float) -> str:
        return f"{value:.{self.digits}f}"


@dataclass
class Layout:
    """The figures that one game is judged by."""

    title: str
    main: Column
    lag: Column
    time_lost: str


GAMES = {
    "shooter": Layout(
        "Shooter",
        Column("% starved", "game.starved.share", 2, 100),
        Column("to screen p99 ms", "game.input_to_screen_ms.p99", 0),
        "game.starved.share",
    ),
    "lockstep": Layout(
        "Lockstep",
        Column("stalls/min", "game.stalls.per_minute", 1),
        Column("turn p99 ms", "flows.turn.latency_ms.p99", 0),
        "game.speed",
    ),
    "fighter": Layout(
        "Fighting game",
        Column("stalled frames/min", "game.stalled_frames.per_minute", 0),
        Column("replayed frames/min", "game.rollbacks.frames_per_minute", 0),
        "game.speed",
    ),
    "mmo": Layout(
        "MMO with a download",
        Column("freezes/min", "flows.state.freezes.per_minute", 1),
        Column("stale p99 ms", "flows.state.staleness_ms.p99", 0),
        "flows.state.freezes.share",
    ),
}


@dataclass
class Standing:
    """One transport on one network, or the mean of several."""

    transport: str
    network: str
    main: float
    time_lost: float
    lag: float
    kbit: float
    download: float | None
    flaws: list[str]

    @property
    def label(self) -> str:
        return self.transport + (f" ({', '.join(self.flaws)})" if self.flaws else "")


def means(standings: list[Standing], networks: list[str]) -> list[Standing]:
    def mean_of(transport: str) -> Standing:
        own = [each for each in standings if each.transport == transport and each.network in networks]
        downloads = [each.download for each in own if each.download is not None]
        return Standing(
            transport,
            "",
            mean(each.main for each in own),
            mean(each.time_lost for each in own),
            mean(each.lag for each in own),
            mean(each.kbit for each in own),
            mean(downloads) if downloads else None,
            sorted({flaw for each in own for flaw in each.flaws}),
        )

    return list(map(mean_of, dict.fromkeys(each.transport for each in standings)))


def ranked(standings: list[Standing], layout: Layout) -> list[Standing]:
    return sorted(standings, key=lambda each: (bool(each.flaws), round(each.main, layout.main.digits), each.lag))


def ranking(standings: list[Standing], networks: list[str], layout: Layout) -> str:
    rows = ranked(means(standings, networks), layout)
    lines = [["transport", layout.main.heading, "% of time lost", layout.lag.heading, "kbit/s"]]
    lines += [
        [
            each.label,
            layout.main.text(each.main),
            f"{each.time_lost:.1f}",
            layout.lag.text(each.lag),
            f"{each.kbit:.0f}",
        ]
        for each in rows
    ]
    if layout.main.path == layout.time_lost:
        lines = [line[:2] + line[3:] for line in lines]
    if rows[0].download is not None:
        for line, text in zip(lines, ["download s", *(f"{each.download:.1f}" for each in rows)]):
            line.append(text)
    return as_table(lines)


def by_network(standings: list[Standing], layout: Layout) -> str:
    at = {(each.transport, each.network): each for each in standings}
    lines = [[f"{layout.main.heading}, {layout.lag.heading}", *EVERYDAY.values()]]
    for row in ranked(means(standings, MEASURED), layout):
        own = [at[row.transport, network] for network in EVERYDAY]
        lines.append([row.transport, *(f"{layout.main.text(each.main)}, {layout.lag.text(each.lag)}" for each in own)])
    return as_table(lines)


def outage_table(games: dict[str, list[Standing]]) -> str:
    columns = [(game, network) for game in games for network in WITH_OUTAGES]
    at = {(game, each.network, each.transport): each for game in games for each in games[game]}
    lines = [["% of time lost", *(f"{game}, {WITH_OUTAGES[network]}" for game, network in columns)]]
    for transport in sorted({transport for _, _, transport in at}):
        own = [at[game, network, transport] for game, network in columns]
        lines.append([transport, *(" ".join([*each.flaws, f"{each.time_lost:.0f}"]) for each in own)])
    return as_table(lines)


def draw_bars(axes: Any, standings: list[Standing], layout: Layout) -> None:
    names = [each.transport for each in standings if "," not in each.transport]
    at = {each.transport: each for each in standings}
    names.sort(key=lambda name: [each.transport for each in ranked(standings, layout)].index(f"{name}, tuned"))
    for suffix, shift, colour in (("", -0.2, COLOURS[5]), (", tuned", 0.2, COLOURS[0])):
        own = [at[name + suffix] for name in names]
        places = [place + shift for place in range(len(names))]
        bars = axes.barh(places, [each.main for each in own], height=0.38, color=colour)
        labels = [f"{layout.main.text(each.main)}  ({each.kbit:.0f})" for each in own]
        axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5), xticks=[])
    axes.set_xlim(0, 1.7 * max(each.main for each in standings))
    axes.spines[["top", "right", "bottom"]].set_visible(False)


def main_picture(games: dict[str, list[Standing]]) -> str:
    figure = Figure(figsize=(10, 5.2))
    rows = {"Measured networks": MEASURED, "5% loss": ["lossy"]}
    grid = figure.subplots(len(rows), len(games))
    for row, (heading, networks) in zip(grid, rows.items()):
        row[0].set_ylabel(heading, labelpad=10)
        for axes, (game, standings) in zip(row, games.items()):
            draw_bars(axes, means(standings, networks), GAMES[game])
    for axes, game in zip(grid[0], games):
        axes.set_title(f"{GAMES[game].title}\n{GAMES[game].main.heading}", loc="left", fontsize=10)
    figure.suptitle("What players suffer (and kbit/s): less is better. Each panel has its own scale", x=0.02, ha="left")
    keys = [Patch(color=COLOURS[5], label="as it comes"), Patch(color=COLOURS[0], label="tuned")]
    figure.legend(handles=keys, loc="upper right", ncol=2, frameon=False)
    figure.subplots_adjust(left=0.13, right=0.99, top=0.84, bottom=0.02, wspace=0.45, hspace=0.12)
    return save_plot(figure, "league", "Five transports, as they come and tuned, in four games")


def limits_picture() -> str:
    lengths = [2, 5, 10, 20, 50, 100, 200]
    rates = [125, 150, 200, 250, 300, 400, 600, 1000]
    bursts = run(
        FILTERS, {"runs": 100, "sweep.link.loss": [{"share": "5%", "lasting": f"{each}ms"} for each in lengths]}
    )
    queues = run(FILTERS, {"runs": 30, "link.loss": "5%", "sweep.link.rate": [f"{each}kbit/s" for each in rates]})
    figure = Figure(figsize=(10, 3.7))
    panels = [(bursts, lengths, "5% lost, in blackouts of so many ms"), (queues, rates, "5% lost, at so many kbit/s")]
    for axes, (cells, along, label) in zip(figure.subplots(1, 2), panels):
        for transport, colour, marker in zip(("bare", "repeat", "fec"), COLOURS, MARKERS):
            shares = [100 * cell["within"]["50ms"]["share"] for cell in cells if cell["transport"] == transport]
            axes.plot(along, shares, label=transport, color=colour, marker=marker, markersize=4, clip_on=False)
        axes.set(title="% within 50 ms", xlabel=label, xscale="log")
        axes.set(xticks=along, xticklabels=along)
        axes.minorticks_off()
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.subplots_adjust(left=0.05, right=0.98, top=0.9, bottom=0.25, wspace=0.15)
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncol=3, frameon=False)
    return save_plot(figure, "league-filters", "The share within 50 ms, by the length of losses and by the link's rate")


def filter_of(transport: dict[str, Any]) -> str:
    told = [
        f"{each['copies']} copies, {each['spacing']} apart"
        if each["type"] == "repeat"
        else f"FEC {each['data']}+{each['parity']}"
        for each in transport.get("filters", [])
    ]
    return " and ".join(told) or "none"


def filter_table(tuned: dict[str, dict[str, list[dict[str, Any]]]]) -> str:
    lines = [["filter chosen", *(each["name"].split(",")[0] for each in tuned["shooter"]["lossy"][1:])]]
    for network, heading in (("measured", "measured networks"), ("lossy", "5% loss")):
        lines += [[f"{game}, {heading}", *map(filter_of, own[network][1:])] for game, own in tuned.items()]
    return as_table(lines, text_columns=len(lines[0]))


def write_league(games: dict[str, list[Standing]], tuned: dict[str, dict[str, list[dict[str, Any]]]]) -> None:
    parts = {
        "main_picture": main_picture(games),
        "outage_table": outage_table(games),
        "filter_table": filter_table(tuned),
        "limits_picture": limits_picture(),
    }
    for game, standings in games.items():
        parts[f"{game}_ranking"] = ranking(standings, MEASURED, GAMES[game])
        parts[f"{game}_by_network"] = by_network(standings, GAMES[game])
        parts[f"{game}_lossy"] = ranking(standings, ["lossy"], GAMES[game])
    write_page("league", parts)
