"""Times the user's own protocols beside built-in KCP. The argument is the build directory."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

BUILD = Path(sys.argv[1]).resolve()
ROUNDS = 5
RUNS = 100
CASES = 4096


def squall(*arguments: str) -> tuple[float, str]:
    """Its CPU time, with that of its children, and its output."""
    before = os.times()
    output = subprocess.check_output([BUILD / "bin/squall", *arguments, "--allow-plugins", "--jobs=1"], text=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, output


def microseconds_a_message(language: str, loss: str, transport: str, runs: int) -> float:
    flags = [f"--set=link.loss={loss}", f"--transport={transport}", f"--runs={runs}", "--json=-"]
    cpu, output = squall("run", f"{language}/scenario.json", *flags)
    return 1e6 * cpu / int(json.loads(output)["cells"][0]["messages"]["sent"])


def cost_of(language: str, loss: str) -> str:
    pairs = [
        (
            microseconds_a_message(language, loss, "mine", RUNS),
            microseconds_a_message(language, loss, "turbo", 10 * RUNS),
        )
        for _ in range(ROUNDS)
    ]
    return f"{median(own for own, _ in pairs):.0f} µs, {median(own / kcp for own, kcp in pairs):.0f} × built-in KCP"


def starters() -> None:
    print("| Starter | A message, with no loss | At 5% loss |\n|---|---|---|")
    for language in ("c", "rust", "go", "csharp", "python"):
        init = [str(BUILD / "bin/squall"), "init", "--plugin", language, f"{language}/scenario.json"]
        subprocess.run(init, check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["sh", f"{language}/build.sh"], check=True)
        print(f"| `{language}` | {cost_of(language, '0%')} | {cost_of(language, '5%')} |", flush=True)


def hunts() -> None:
    transports = [
        {"name": "built-in", "type": "kcp", "preset": "turbo"},
        {"name": "plug-in", "type": "plugin", "path": str(BUILD / "lib/libkcp_plugin.so")},
    ]
    Path("kcp.json").write_text(json.dumps({"transports": transports, "traffic": [{"rate": 20, "size": 100}]}))
    pairs = [
        [squall("hunt", "kcp.json", f"--transport={each['name']}", f"--cases={CASES}")[0] for each in transports]
        for _ in range(ROUNDS)
    ]
    rate, ratio = median(CASES / own for _, own in pairs), median(own / built_in for built_in, own in pairs)
    print(f"\nKCP as a plug-in that asks for every tick: {rate:.0f} cases a second, {ratio:.1f} × fewer than built in.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        starters()
        hunts()
