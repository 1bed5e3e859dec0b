"""This machine's own TCP behind a simple link, for comparison with Squall's.

Two network namespaces of this process are joined by TUN devices and a forwarder. It needs root.
"""

import ctypes
import fcntl
import heapq
import itertools
import os
import random
import selectors
import socket
import struct
import subprocess
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

CLONE_NEWNET = 0x40000000
TCP_CONGESTION = 13
TUNSETIFF = 0x400454CA
IFF_TUN_WITHOUT_HEADER = 0x1001
CLIENT, SERVER = "10.0.0.1", "10.0.0.2"


@dataclass
class Way:
    """One direction: a drop-tail bottleneck if it has a rate, then loss, delay and reordering."""

    delay: float = 0.020
    loss: float = 0
    held_share: float = 0
    held_for: float = 0
    bits_per_second: float = 0
    queue: float = float("inf")
    waiting: deque[tuple[float, int]] = field(default_factory=deque)
    waiting_bytes: int = 0

    def arrival(self, now: float, size: int) -> float | None:
        if self.bits_per_second:
            while self.waiting and self.waiting[0][0] <= now:
                self.waiting_bytes -= self.waiting.popleft()[1]
            if self.waiting_bytes + size > self.queue:
                return None
            now = (self.waiting[-1][0] if self.waiting else now) + 8 * size / self.bits_per_second
            self.waiting.append((now, size))
            self.waiting_bytes += size
        if random.random() < self.loss:
            return None
        return now + self.delay + (self.held_for if random.random() < self.held_share else 0)


def enter_namespace(own: str, peer: str) -> int:
    """Moves this process to a new network namespace, and returns its only device."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), "cannot make a network namespace; this needs root")
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", b"link", IFF_TUN_WITHOUT_HEADER))
    subprocess.run(["ip", "address", "add", own, "peer", peer, "dev", "link"], check=True)
    subprocess.run(["ip", "link", "set", "dev", "link", "up", "txqueuelen", "10000"], check=True)
    return device


def cubic_socket() -> socket.socket:
    made = socket.socket()
    made.setsockopt(socket.IPPROTO_TCP, TCP_CONGESTION, b"cubic")
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made


class Rig:
    """Has `pairs` of connected TCP sockets and one `udp` pair, each as the client's and the server's."""

    def __init__(self, connections: int) -> None:
        self.up, self.down = Way(), Way()
        self.selector = selectors.SelectSelector()
        self.timers: list[tuple[float, int, Callable[[], object]]] = []
        self.order = itertools.count()

        client_device = enter_namespace(CLIENT, SERVER)
        clients = [cubic_socket() for _ in range(connections)]
        client_udp = socket.socket(type=socket.SOCK_DGRAM)
        client_udp.bind((CLIENT, 9))
        server_device = enter_namespace(SERVER, CLIENT)
        listener = cubic_socket()
        listener.bind((SERVER, 9))
        listener.listen(connections)
        self.udp = (client_udp, socket.socket(type=socket.SOCK_DGRAM))
        self.udp[1].connect((CLIENT, 9))

        self.on_readable(client_device, lambda: self.forward(client_device, self.up, server_device))
        self.on_readable(server_device, lambda: self.forward(server_device, self.down, client_device))
        for client in clients:
            client.setblocking(False)
            client.connect_ex((SERVER, 9))
        self.run(0.5)
        accepted = {address: end for end, address in (listener.accept() for _ in clients)}
        self.pairs = [(client, accepted[client.getsockname()]) for client in clients]

    def on_readable(self, source: int | socket.socket, act: Callable[[], object]) -> None:
        self.selector.register(source, selectors.EVENT_READ, act)

    def at(self, when: float, act: Callable[[], object]) -> None:
        heapq.heappush(self.timers, (when, next(self.order), act))

    def poisson(self, rate: float, until: float, act: Callable[[], object]) -> None:
        when = time.monotonic()
        while (when := when + random.expovariate(rate)) < until:
            self.at(when, act)

    def forward(self, source: int, way: Way, target: int) -> None:
        packet = os.read(source, 65536)
        arrival = way.arrival(time.monotonic(), len(packet))
        if arrival is not None:
            self.at(arrival, partial(os.write, target, packet))

    def run(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (now := time.monotonic()) < end:
            while self.timers and self.timers[0][0] <= now:
                heapq.heappop(self.timers)[2]()
            due = min(self.timers[0][0], end) if self.timers else end
            for key, _ in self.selector.select(max(due - time.monotonic(), 0)):
                key.data()
