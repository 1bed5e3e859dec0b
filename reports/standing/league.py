"""Tunes and plays the league, and writes its page. With --check, only says whether the page is stale."""

import json
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

from league_page import GAMES, Standing, write_league
from standing import OUT, SCENARIOS, Cell, run, squall

# Tuning starts from timeouts that outlast any outage here, as no figure of a short run would ask for them.
PATIENT: dict[str, dict[str, Any]] = {
    "enet": {"timeout": {"minimum": "120s", "maximum": "120s"}},
    "quic": {"idle_timeout": "120s", "handshake_timeout": "120s"},
}
PLAYING_RUNS = {"runs": 10, "duration": "120s"}
TUNING_RUNS = {"seed": 1001, "runs": 8, "duration": "60s", "drain": "30s"}
TUNING_PLAYERS = ["city-5g", "starlink-calm", "long-path", "cellular-car"]

Transport = dict[str, Any]


class Game:
    def __init__(self, name: str) -> None:
        self.name = name
        self.path = str(SCENARIOS / "league" / f"{self.name}.json")
        written = json.loads(Path(self.path).read_text())
        self.transports: list[Transport] = written["transports"]
        self.clients: int = written.get("clients", 1)
        self.links = {network_of(link): link for link in written["sweep"]["link"]}

    def held(self, transport: Transport) -> dict[str, list[Any]]:
        """As a sweep of one value. With its state beside KCP, tuning would let the reliable flows crawl."""
        is_kept_fast = transport["type"] == "kcp" and self.name in ("shooter", "mmo")
        return {"transports.nodelay": [[1, 10, 2, 1]]} if is_kept_fast else {}

    def tuned_for(self, networks: list[str]) -> list[Transport]:
        """One setting of each transport for all these players together, found on seeds of its own."""
        players = [
            {"name": name, "count": max(self.clients // len(networks), 1), "link": self.links[name]}
            for name in networks
        ]
        winners = []
        for transport in self.transports:
            start = transport | PATIENT.get(transport["type"], {})
            settings = TUNING_RUNS | {"sweep": self.held(transport), "clients": players, "transports": [start]}
            winner = squall("tune", self.path, settings)["tune"]["best"]["transport"]
            winners.append(winner | {"name": f"{transport['name']}, tuned"})
        return winners

    def play(self, tuned: list[Transport], networks: list[str], **settings: Any) -> list[Cell]:
        links = [self.links[name] for name in networks]
        return run(self.path, PLAYING_RUNS | {"transports": self.transports + tuned, "sweep.link": links} | settings)

    def digest(self, tuned: dict[str, list[Transport]]) -> str:
        """Of the scenario and of brief runs, so that it changes when a transport's behaviour does."""
        brief: dict[str, Any] = {"runs": 1, "duration": "40s", "drain": "1s"}
        cells = self.play(tuned["measured"], ["cellular-car"], **brief) + self.play(tuned["lossy"], ["lossy"], **brief)
        return sha256(Path(self.path).read_bytes() + "".join(cell["digest"] for cell in cells).encode()).hexdigest()


def network_of(link: dict[str, Any]) -> str:
    return str(link.get("profile", "lossy" if "loss" in link else "bufferbloat"))


def figure_of(cell: Cell, path: str) -> float:
    place: Any = cell | {"flows": {flow["name"]: flow for flow in cell["flows"]}}
    for step in path.split("."):
        place = place[step]
    return float(place)


def standing_of(cell: Cell, game: str) -> Standing:
    layout = GAMES[game]
    share = figure_of(cell, layout.time_lost)
    return Standing(
        transport=cell["transport"],
        network=network_of(cell["sweep"]["link"]),
        main=layout.main.scale * figure_of(cell, layout.main.path),
        time_lost=100 * (1 - share if layout.time_lost == "game.speed" else share),
        lag=figure_of(cell, layout.lag.path),
        kbit=cell["wire"]["kbit_per_second"],
        download=figure_of(cell, "flows.download.latency_ms.mean") / 1000 if game == "mmo" else None,
        flaws=sorted({flaw["reason"] for flaw in cell["disqualified"]}),
    )


def regenerate() -> None:
    record: dict[str, dict[str, Any]] = {}
    standings = {}
    for game in map(Game, GAMES):
        print(f"Tuning and playing the {game.name}", file=sys.stderr)
        tuned = {"measured": game.tuned_for(TUNING_PLAYERS), "lossy": game.tuned_for(["lossy"])}
        cells = game.play(tuned["measured"], [name for name in game.links if name != "lossy"])
        standings[game.name] = [standing_of(cell, game.name) for cell in cells + game.play(tuned["lossy"], ["lossy"])]
        record[game.name] = {"tuned": tuned, "digest": game.digest(tuned)}
    (OUT / "league.json").write_text(json.dumps(record, indent=1) + "\n")
    write_league(standings, {name: each["tuned"] for name, each in record.items()})


def check() -> None:
    record = json.loads((OUT / "league.json").read_text())
    for game in map(Game, GAMES):
        if game.digest(record[game.name]["tuned"]) != record[game.name]["digest"]:
            sys.exit("Stale: run scripts/league.")


if __name__ == "__main__":
    if "--check" in sys.argv:
        check()
    else:
        regenerate()
