"""Fits each published log with `squall fit`, and writes the measured profiles and their tables."""

import argparse
import json
import lzma
import re
import subprocess
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Fit = dict[str, Any]

LEOVIZ = "Jinwei Zhao, github.com/clarkzjw/LEOViz, GPL-3.0"
MMSYS = (
    "Jinwei Zhao and Jianping Pan, MMSys 2024, github.com/clarkzjw/mmsys24-starlink-livestreaming-data, CC-BY-SA-4.0"
)
CICV5G = "X. Zhang, L. Xiong, P. Zhang, H. Feng, J. Huang, X. Wang and M. Tian, doi:10.5281/zenodo.17475688, CC-BY-4.0"
NUWINS = "NUWiNS group, Northeastern University, PAM 2025, github.com/NUWiNS/pam2025-multi-carrier-dataset, CC0-1.0"
ACCI = "Alex Lewis, github.com/Lexer747/acci-ping, GPL-2.0"
ROBOT = (
    "J.-A. Fernández-Madrigal, V. Arévalo-Espejo, C. Galindo, A. Cruz-Martín, A. Gago-Benítez and J. M. Gandarias, "
    "doi:10.5281/zenodo.14967644, GPL-3.0"
)
THREE_COLUMNS = ("--time-column", "1", "--rtt-column", "3", "--rtt-unit", "ms")


@dataclass(frozen=True)
class Log:
    file: str
    profile: str | None
    network: str
    credit: str
    flags: tuple[str, ...] = ()


LOGS = [
    Log("starlink-2025-05-100ms.ping", "starlink", "Starlink, with long outages", LEOVIZ),
    Log("starlink-2025-04-ipv6-13ms.ping", "starlink-calm", "Starlink, in a good minute", LEOVIZ),
    Log("starlink-2023-seattle.tsv", None, "Starlink to Seattle", MMSYS, THREE_COLUMNS),
    Log("starlink-2023-laser-links-lagos.tsv", "long-path", "Starlink by laser links to Lagos", MMSYS, THREE_COLUMNS),
    Log("lte-5g-us-drive-30s-runs.ping", "cellular-car", "T-Mobile LTE and 5G, from a car", NUWINS),
    Log("5g-public-urban-drive.txt", "city-5g", "Public 5G, from a car in town; loss not recorded", CICV5G),
    Log("5g-private-rural-weak.txt", "weak-5g", "Private 5G with a weak signal; loss not recorded", CICV5G),
    Log("broadband-presumed-1s.csv", "broadband-measured", "Broadband; the access type is presumed", ACCI),
    Log(
        "wifi-moving-robot.rtt",
        None,
        "Wi-Fi to a moving robot; no times or loss recorded",
        ROBOT,
        ("--rtt-unit", "ms", "--interval", "13ms"),
    ),
]


def date_of(text: bytes) -> str:
    """The day, in UTC, of the log's first Unix time."""
    found = re.search(rb"(?<![\d.])(1\d{9})(\d{3})?(?!\d)", text)
    return datetime.fromtimestamp(int(found[1]), timezone.utc).date().isoformat() if found else "not recorded"


def fit_of(squall: Path, directory: Path, log: Log) -> Fit:
    text = lzma.decompress((directory / f"{log.file}.xz").read_bytes())
    with TemporaryDirectory() as scratch:
        Path(scratch, log.file).write_bytes(text)
        command = [str(squall.resolve()), "fit", log.file, *log.flags, "--out", "scenario.json", "--json", "-"]
        fit: Fit = json.loads(subprocess.check_output(command, cwd=scratch))["logs"][0]
    return fit | {"date": date_of(text)}


def literal(text: str) -> str:
    """As adjacent C++ raw strings, broken at commas and full stops."""
    lines = [""]
    for piece in re.split(r"(?<=[,.] )", text):
        if len(lines[-1] + piece) > 88:
            lines.append("")
        lines[-1] += piece
    return "\n".join(f'       R"({line})"' for line in lines)


def profiles_source(fits: dict[Log, Fit]) -> str:
    entries = [
        f'      {{"{log.profile}",\n{literal(json.dumps(fit["fit"]["link"]))},\n'
        + literal(f"{log.network}. Measured {fit['date']} by {log.credit}")
        + "},\n"
        for log, fit in fits.items()
        if log.profile
    ]
    return f"""// Written by scripts/fit-profiles. Each link is what `squall fit` makes of a published log.
#include <array>

#include "squall/sim/scenario/profiles.hpp"

namespace squall::sim {{

std::span<const Profile> measured_profiles() {{
  static constexpr std::array<Profile, {len(entries)}> all{{{{
{"".join(entries)}  }}}};
  return all;
}}

}}  // namespace squall::sim
"""


def table(headings: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])


def sources_table(fits: dict[Log, Fit]) -> str:
    rows = []
    for log, fit in fits.items():
        length = f"{fit['sent']} over {fit['sent'] * fit['interval_ms'] / 60_000:.0f} min"
        rows.append([f"`{log.profile}`" if log.profile else "none", log.network, fit["date"], length, log.credit])
    return table(["Profile", "Network", "Date (UTC)", "Probes", "Credit and licence of the log"], rows)


def figures(seen: Fit, knows_loss: bool) -> list[str]:
    def outages(kind: Fit) -> str:
        return f"{kind['count']:.0f}, to {kind['longest_ms'] / 1000:.1f} s" if kind["longest_ms"] else "0"

    times = [f"{ms:.0f}" if ms >= 100 else f"{ms:.1f}" for ms in map(seen["rtt_ms"].get, ("p50", "p90", "p99"))]
    loss, dropped = (f"{seen['loss']:.2%}", outages(seen["outages"])) if knows_loss else ("?", "?")
    return [loss, *times, dropped, outages(seen["holds"])]


def figures_table(fits: dict[Log, Fit]) -> str:
    rows = []
    for log, fit in fits.items():
        for name, what, measured, fitted in [
            (log.network.split(";")[0], "whole", fit, fit["fit"]),
            ("", "second half", fit["second_half"], fit["fit_of_first_half"]),
        ]:
            pairs = zip(figures(measured, fit["records_loss"]), figures(fitted, True))
            rows.append([name, what, *(" / ".join(pair) for pair in pairs)])
    return table(["Log", "Part", "Loss", "Median ms", "p90 ms", "p99 ms", "Outages", "Holds"], rows)


def with_table(page: str, new: str) -> str:
    """Replaces the table that has the same headings."""
    headings = new[: new.index("\n") + 1]
    page, count = re.subn(re.escape(headings) + r"(\|.*\n)*", lambda _: new, page)
    if count != 1:
        raise SystemExit(f"the page must have one table headed {headings}")
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squall", type=Path)
    parser.add_argument("logs", type=Path, help="the directory that holds each log as NAME.xz")
    arguments = parser.parse_args()
    fits = {log: fit_of(arguments.squall, arguments.logs, log) for log in LOGS}
    for name, table in {"docs/fitting.md": sources_table(fits), "reports/fidelity.md": figures_table(fits)}.items():
        page = ROOT / name
        page.write_text(with_table(page.read_text("utf-8"), table), "utf-8")
    (ROOT / "sim/scenario/measured_profiles.cpp").write_text(profiles_source(fits), "utf-8")


if __name__ == "__main__":
    main()
