"""A small game with netcode of its own, which knows nothing of Squall but its two optional marks.

    coins.py server [BUG]
    coins.py bot NAME [BUG]

Players join in two steps, and load the map in between. Then they grab coins, and the server tells everyone the total.
BUG plants one: "reorder" or "join".
"""

import json
import random
import select
import socket
import sys
import time
from typing import Any

SERVER = ("127.0.0.1", 9000)
TICK = 0.05
Address = tuple[str, int]


def send(link: socket.socket, to: Address, **message: Any) -> None:
    link.sendto(json.dumps(message).encode(), to)


def receive(link: socket.socket, until: float) -> tuple[dict[str, Any], Address] | None:
    wait = until - time.monotonic()
    if wait <= 0 or not select.select([link], [], [], wait)[0]:
        return None
    data, sender = link.recvfrom(1500)
    return json.loads(data), sender


def serve(link: socket.socket, bug: str) -> None:
    link.bind(SERVER)
    seats: dict[str, float] = {}  # When each is given up, if its player is not ready by then.
    coins: dict[str, int] = {}
    players: dict[str, Address] = {}
    start = time.monotonic()
    for tick in range(1, sys.maxsize):
        while got := receive(link, start + tick * TICK):
            message, sender = got
            name = message["name"]
            if message["kind"] == "join":
                seats[name] = time.monotonic() + 1.5
                send(link, sender, kind="seat")
            elif name in players:
                coins[name] = max(coins[name], message["coins"])
            elif name in seats or bug == "join":  # The bug: the seat may have been given up.
                del seats[name]
                players[name], coins[name] = sender, 0
                print(name, "is in")
            else:
                send(link, sender, kind="no seat")
        seats = {name: until for name, until in seats.items() if until > time.monotonic()}
        if players:
            print("squall: sent state", tick)
        for address in players.values():
            send(link, address, kind="state", tick=tick, total=sum(coins.values()), time=time.monotonic())


def play(link: socket.socket, name: str, bug: str) -> None:
    has_seat, grabbed, newest, total = False, 0, 0, 0
    while True:
        grabbed += random.randint(0, 1) if newest else 0
        send(link, SERVER, kind="input" if has_seat else "join", name=name, coins=grabbed)
        next_tick = time.monotonic() + TICK
        while got := receive(link, next_tick):
            message = got[0]
            if message["kind"] == "seat" and not has_seat:
                time.sleep(0.3)  # Loads the map.
            if message["kind"] != "state":
                has_seat = message["kind"] == "seat"
            elif message["tick"] > newest or bug == "reorder":  # The bug: an old state may come late.
                print("squall: got state", message["tick"])
                if not newest:
                    print("joined")
                if message["total"] < total:
                    print("DESYNC: the total fell from", total, "to", message["total"])
                if message["tick"] % 20 == 0:
                    print(f"lag {1000 * (time.monotonic() - message['time']):.1f} ms")
                newest, total = message["tick"], message["total"]


with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
    if sys.argv[1] == "server":
        serve(udp, "".join(sys.argv[2:]))
    else:
        play(udp, sys.argv[2], "".join(sys.argv[3:]))
