"""Compares simulated and live runs of one scenario. The arguments are the program and its flags."""

import json
import subprocess
import sys
from typing import Any

ALLOWED_POINTS = 2


def cells(command: str) -> list[dict[str, Any]]:
    done = subprocess.run(
        [sys.argv[1], command, "live", "--json", "-", *sys.argv[2:]], stdout=subprocess.PIPE, check=True
    )
    return list(json.loads(done.stdout)["cells"])


def main() -> int:
    worst = 0.0
    print("| Transport | Loss | Within 50 ms: simulated | live | Within 100 ms: simulated | live |")
    print("|---|--:|--:|--:|--:|--:|")
    for simulated, live in zip(cells("run"), cells("live"), strict=True):
        row = [simulated["transport"], simulated["sweep"]["link.loss"]]
        for deadline in ("50ms", "100ms"):
            shares = [100 * cell["within"][deadline]["share"] for cell in (simulated, live)]
            worst = max(worst, abs(shares[0] - shares[1]))
            row += [f"{share:.1f}%" for share in shares]
        print("| " + " | ".join(map(str, row)) + " |")
    print(f"\nThe largest difference is {worst:.1f} points.")
    return 1 if worst > ALLOWED_POINTS else 0


if __name__ == "__main__":
    sys.exit(main())
