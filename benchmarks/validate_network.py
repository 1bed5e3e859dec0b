"""Sets Squall's TCP beside this machine's own, and its fq_codel beside ns-3's. The argument is the build's bin."""

import json
import selectors
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from functools import partial
from multiprocessing import Pool
from typing import Any

from linux_rig import Rig, Way

MESSAGE = struct.Struct("d92x")
DATAGRAM = struct.Struct("d192x")
TOTAL_RETRANS = struct.Struct("100xI")  # Of struct tcp_info.
SECONDS = 60
# Loss, the share held back, and for how many milliseconds.
REORDERINGS = [(0.0, 0.1, 30), (0.01, 0.1, 30), (0.01, 0.05, 45)]
# Mbit/s, the queue's bytes, and for how many seconds the download runs.
DOWNLOADS: list[tuple[int, int | None, int]] = [(5, 62500, 60), (5, 500000, 10), (5, None, 10), (5, None, 60)]
# Mbit/s, the game's datagrams a second, downloads, constant flows, and the Mbit/s of each of those.
SHARINGS = [(5, 60, 1, 0, 0), (6, 60, 4, 0, 0), (20, 60, 1, 0, 0), (5, 60, 0, 8, 1), (2, 600, 0, 1, 1.5)]


def simulate(squall: str, scenario: dict[str, Any]) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(scenario, file)
        file.flush()
        done = subprocess.run([squall, "run", file.name, "--json", "-"], capture_output=True, check=True)
    cell: dict[str, Any] = json.loads(done.stdout)["cells"][0]
    return cell


def linux_reordering(loss: float, share: float, held_ms: int) -> list[float]:
    rig = Rig(connections=10)
    rig.up, rig.down = (Way(loss=loss, held_share=share, held_for=held_ms / 1000) for _ in range(2))
    delays: list[float] = []

    def write(end: socket.socket) -> None:
        end.send(MESSAGE.pack(time.monotonic()))

    def read(end: socket.socket, unread: bytearray) -> None:
        unread += end.recv(65536)
        while len(unread) >= MESSAGE.size:
            delays.append(time.monotonic() - MESSAGE.unpack_from(unread)[0])
            del unread[: MESSAGE.size]

    for client, server in rig.pairs:
        rig.poisson(50, time.monotonic() + SECONDS, partial(write, client))
        rig.on_readable(server, partial(read, server, bytearray()))
    rig.run(SECONDS + 3)
    infos = [client.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, TOTAL_RETRANS.size) for client, _ in rig.pairs]
    resends = sum(TOTAL_RETRANS.unpack(info)[0] for info in infos)
    return [100 * resends / len(delays), 100 * sum(delay <= 0.1 for delay in delays) / len(delays)]


def squall_reordering(squall: str, loss: float, share: float, held_ms: int) -> list[float]:
    link = {"loss": loss, "reorder": {"share": share, "by": f"{held_ms}ms"}}
    traffic = [{"rate": 50, "size": MESSAGE.size, "arrival": "poisson"}]
    cell = simulate(squall, {"runs": 100, "transports": [{"type": "tcp"}], "link": link, "traffic": traffic})
    return [100 * cell["wire"]["retransmits"] / cell["messages"]["sent"], 100 * cell["within"]["100ms"]["share"]]


def linux_download(mbit: int, queue: int | None, seconds: int) -> list[float]:
    rig = Rig(connections=1)
    rig.down = Way(bits_per_second=mbit * 1e6, queue=queue or float("inf"))
    (client, server), (listener, sender) = rig.pairs[0], rig.udp
    delays: list[float] = []
    server.setblocking(False)
    rig.selector.register(server, selectors.EVENT_WRITE, partial(server.send, bytes(1 << 18)))
    rig.on_readable(client, partial(client.recv, 1 << 20))
    rig.on_readable(listener, lambda: delays.append(time.monotonic() - DATAGRAM.unpack(listener.recv(2048))[0]))
    rig.poisson(60, time.monotonic() + seconds, lambda: sender.send(DATAGRAM.pack(time.monotonic())))
    rig.run(seconds + 15)
    return [1000 * statistics.mean(delays), 1000 * statistics.median(delays)]


def squall_download(squall: str, mbit: int, queue: int | None, seconds: int) -> list[float]:
    link = {"down": {"rate": f"{mbit}Mbit/s", "queue": queue or "unlimited", "competing": [{"type": "tcp"}]}}
    scenario = {"duration": f"{seconds}s", "transports": [{"type": "udp"}], "link": link, "traffic": game_flow(60)}
    latency = simulate(squall, scenario)["latency_ms"]
    return [latency["mean"], latency["p50"]]


def game_flow(rate: int) -> list[dict[str, Any]]:
    return [{"from": "server", "rate": rate, "size": DATAGRAM.size, "arrival": "poisson", "reliability": "unreliable"}]


def print_fq_codel(squall: str, peer: str) -> None:
    print("\n| Mbit/s | Game | Beside | Mean ms: ns-3 | Squall | p99 ms | Squall | Lost | Squall | Goodput | Squall |")
    print("|--:|--:|---|" + 8 * "--:|")
    for sharing in SHARINGS:
        mbit, rate, downloads, constant, each = sharing
        theirs = map(float, subprocess.check_output([peer, *map(str, sharing)]).split())
        rival = {"type": "tcp", "count": downloads}
        if constant:
            rival = {"type": "constant", "count": constant, "rate": f"{each}Mbit/s"}
        link = {"rate": f"{mbit}Mbit/s", "queue": "unlimited", "discipline": "fq_codel", "down": {"competing": [rival]}}
        cell = simulate(squall, {"runs": 5, "transports": [{"type": "udp"}], "link": link, "traffic": game_flow(rate)})
        latency, goodput = cell["latency_ms"], cell["competing"]["kbit_per_second"] / 1000
        ours = [latency["mean"], latency["p99"], cell["link"]["down"]["loss"], goodput]
        figures = [f"{a:{form}} | {b:{form}}" for a, b, form in zip(theirs, ours, (".1f", ".1f", ".1%", ".2f"))]
        beside = f"{constant} × {each} Mbit/s" if constant else f"{downloads} × TCP"
        print(f"| {mbit} | {rate}/s | {beside} | {' | '.join(figures)} |")


def print_tcp(squall: str) -> None:
    with Pool(len(REORDERINGS) + len(DOWNLOADS)) as pool:
        reorderings = pool.starmap_async(linux_reordering, REORDERINGS, chunksize=1)
        downloads = pool.starmap(linux_download, DOWNLOADS, chunksize=1)
        reordered = reorderings.get()

    print("| Loss | Held back | Resends per 100 messages: Linux | Squall | Within 100 ms: Linux | Squall |")
    print("|--:|--:|--:|--:|--:|--:|")
    for (loss, share, held_ms), real in zip(REORDERINGS, reordered):
        ours = squall_reordering(squall, loss, share, held_ms)
        figures = f"{real[0]:.2f} | {ours[0]:.2f} | {real[1]:.1f}% | {ours[1]:.1f}%"
        print(f"| {loss:.0%} | {share:.0%} by {held_ms} ms | {figures} |")
    print("\n| Mbit/s | Queue | First | Mean ms: Linux | Squall | Median ms: Linux | Squall |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for (mbit, queue, seconds), real in zip(DOWNLOADS, downloads):
        ours = squall_download(squall, mbit, queue, seconds)
        figures = f"{real[0]:.0f} | {ours[0]:.0f} | {real[1]:.0f} | {ours[1]:.0f}"
        print(f"| {mbit} | {queue or 'unlimited'} | {seconds} s | {figures} |")


if __name__ == "__main__":
    print_tcp(f"{sys.argv[1]}/squall")
    print_fq_codel(f"{sys.argv[1]}/squall", f"{sys.argv[1]}/ns3_fq_codel")
