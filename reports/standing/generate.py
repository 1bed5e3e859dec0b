"""Fills this folder's templates with tables and plots. Arguments: the program, and where to write."""

import json
from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure  # type: ignore[import]
from standing import COLOURS, MARKERS, Cell, as_table, run, save_plot, write_page

Measure = tuple[str, Callable[[Cell], Any]]

WITHIN_50: Measure = ("% within 50 ms", lambda cell: 100 * cell["within"]["50ms"]["share"])
WITHIN_100: Measure = ("% within 100 ms", lambda cell: 100 * cell["within"]["100ms"]["share"])
BANDWIDTH: Measure = ("kbit/s", lambda cell: cell["wire"]["kbit_per_second"])
P99: Measure = ("p99 ms", lambda cell: cell["latency_ms"]["p99"])
DELIVERED: Measure = ("% delivered", lambda cell: 100 * cell["messages"]["delivered"] / cell["messages"]["sent"])
EVENTS_P99: Measure = ("events' p99 ms", lambda cell: cell["flows"][1]["latency_ms"]["p99"])


def table(cells: list[Cell], keys: dict[str, str], measures: list[Measure]) -> str:
    """`keys` maps swept keys to their headings."""
    lines = [["transport", *keys.values(), *(name for name, _ in measures)]]
    for cell in cells:
        values = [json.dumps(cell["sweep"][key]).strip('"') for key in keys]
        lines.append([cell["transport"], *values, *(f"{measure(cell):.1f}" for _, measure in measures)])
    return as_table(lines)


def plot(name: str, cells: list[Cell], key: str, label: str, measures: list[Measure]) -> str:
    figure = Figure(figsize=(10, 3.7))
    transports = list(dict.fromkeys(cell["transport"] for cell in cells))
    for axes, (heading, measure) in zip(figure.subplots(1, len(measures)), measures):
        for transport, colour, marker in zip(transports, COLOURS, MARKERS):
            own = [cell for cell in cells if cell["transport"] == transport]
            along = [float(cell["sweep"][key].rstrip("%ms")) for cell in own]
            axes.plot(
                along,
                list(map(measure, own)),
                label=transport,
                color=colour,
                marker=marker,
                markersize=4,
                clip_on=False,
            )
        axes.set(title=heading, xlabel=label, xticks=along, ylim=(0, 100 if heading.startswith("%") else None))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.subplots_adjust(left=0.05, right=0.98, top=0.9, bottom=0.25, wspace=0.2)
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncol=len(transports), frameon=False)
    return save_plot(figure, name, f"{', '.join(heading for heading, _ in measures)}, by {label}")


def mercury() -> dict[str, str]:
    scenario = "internal-vs-external"
    measures = [WITHIN_50, WITHIN_100, DELIVERED, EVENTS_P99, BANDWIDTH]
    by_loss = run(scenario, {})
    by_mix = []
    for share in (10, 30, 50, 70, 90):
        rates = {"traffic.positions.rate": 0.8 * share, "traffic.events.rate": 0.8 * (100 - share)}
        for cell in run(scenario, {"link.loss": "10%", "traffic.size": 150} | rates):
            by_mix.append(cell | {"sweep": {"mix": f"{share}%"}})
    regular = run(scenario, {"link.loss": "10%", "sweep.transports.regular": [True, False]})
    piggybacks = run(
        scenario, {"sweep.link.loss": ["5%", "15%"], "sweep.transports.piggyback": [True, False]}, "external"
    )
    return {
        "loss_plot": plot("mercury-loss", by_loss, "link.loss", "loss, %", [WITHIN_50, EVENTS_P99, BANDWIDTH]),
        "loss_table": table(by_loss, {"link.loss": "loss"}, measures),
        "mix_plot": plot("mercury-mix", by_mix, "mix", "unreliable messages, %", [WITHIN_50, EVENTS_P99, BANDWIDTH]),
        "regular_table": table(regular, {"transports.regular": "regular"}, measures),
        "piggyback_table": table(piggybacks, {"link.loss": "loss", "transports.piggyback": "piggyback"}, measures),
    }


def kcp() -> dict[str, str]:
    scenario = "kcp-presets"
    plotted, listed = [WITHIN_50, WITHIN_100, BANDWIDTH], [WITHIN_50, WITHIN_100, P99, BANDWIDTH]
    by_loss = run(scenario, {})
    by_delay = run(scenario, {"link.loss": "5%", "sweep.link.delay": ["5ms", "10ms", "20ms", "40ms", "80ms"]})
    numbers = [[1, 10, 2, 1], [0, 10, 2, 1], [2, 10, 2, 1], [1, 40, 2, 1], [1, 10, 0, 1], [1, 10, 1, 1], [1, 10, 2, 0]]
    changed = run(scenario, {"link.loss": "10%", "sweep.transports.nodelay": numbers}, "turbo")
    versions = run(
        scenario, {"link.loss": "10%", "sweep.transports.version": ["1.7", "1.7.1", "2.1.1"]}, "turbo", "kcptun-fast"
    )
    return {
        "loss_plot": plot("kcp-loss", by_loss, "link.loss", "loss, %", plotted),
        "loss_table": table(
            [cell for cell in by_loss if cell["sweep"]["link.loss"] in ("5%", "15%")], {"link.loss": "loss"}, listed
        ),
        "delay_plot": plot("kcp-delay", by_delay, "link.delay", "one-way delay, ms", plotted),
        "numbers_table": table(changed, {"transports.nodelay": "nodelay, interval, resend, nc"}, listed),
        "versions_table": table(
            sorted(versions, key=lambda cell: str(cell["transport"])), {"transports.version": "version"}, listed
        ),
    }


if __name__ == "__main__":
    write_page("internal-vs-external", mercury())
    write_page("kcp-presets", kcp())
