"""What the standing reports share. Their arguments are the program, and where to write."""

import json
import subprocess
import sys
from pathlib import Path
from string import Template
from typing import Any

import matplotlib  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

Cell = dict[str, Any]

OUT = Path(sys.argv[2])
SCENARIOS = Path(__file__).parents[2] / "scenarios"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
MARKERS = "o^sDvPX"


def squall(command: str, scenario: str, settings: dict[str, Any], *transports: str) -> Any:
    flags = [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
    flags += [f"--transport={name}" for name in transports]
    line = [sys.argv[1], command, scenario, "--set=expect=[]", "--json=-", *flags]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)


def run(scenario: str, settings: dict[str, Any], *transports: str) -> list[Cell]:
    return list(squall("run", scenario, settings, *transports)["cells"])


def as_table(lines: list[list[str]], text_columns: int = 1) -> str:
    """The first line holds the headings."""
    rule = ["---"] * text_columns + ["--:"] * (len(lines[0]) - text_columns)
    return "\n".join("| " + " | ".join(line) + " |" for line in [lines[0], rule, *lines[1:]])


def save_plot(figure: Figure, name: str, description: str) -> str:
    """Returns the Markdown that shows it."""
    matplotlib.rcParams.update({"svg.hashsalt": "squall", "svg.fonttype": "none"})
    figure.savefig(OUT / "plots" / f"{name}.svg", metadata={"Date": None, "Creator": None})
    return f"![{description}](plots/{name}.svg)"


def write_page(name: str, parts: dict[str, str]) -> None:
    template = Template((Path(__file__).parent / f"{name}.md.in").read_text())
    (OUT / f"{name}.md").write_text(template.substitute(parts))
