"""Serves endpoints to Squall on standard input and output, by version 1 of its process protocol.

There is no need to change this file.
"""

import json
import struct
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, field
from enum import IntEnum, IntFlag

NEVER = 2**63 - 1

Reliability = IntEnum("Reliability", ["RELIABLE", "UNRELIABLE", "PASSENGER", "CRITICAL"], start=0)
# After NOT_READY, Squall holds messages back until the endpoint notifies OPENED.
SendResult = IntEnum("SendResult", ["ACCEPTED", "REFUSED", "NOT_READY"], start=0)
Notice = IntEnum("Notice", ["OPENED", "REJECTED", "CLOSED", "TIMED_OUT"], start=0)
Command = IntEnum("Command", ["SWITCH_ADDRESS", "DISCONNECT", "RECONNECT"], start=0)
Promise = IntFlag("Promise", ["ARRIVES", "ONCE", "IN_ORDER", "INTACT"])
Trait = IntFlag("Trait", ["BYTE_STREAM", "DETECTS_DAMAGE", "KEEPALIVE", "PACKET_TIMEOUT"])
EVERY_PROMISE = Promise(15)

_HELLO, _CREATE, _DESTROY, _SEND, _RECEIVE, _TICK, _COMMAND = range(1, 8)
_DONE, _POST, _DELIVER, _NOTIFY, _COUNT, _PROMISE = range(128, 134)


@dataclass
class Promises:
    """What the monitors hold an endpoint to."""

    reliable: Promise = EVERY_PROMISE
    unreliable: Promise = EVERY_PROMISE
    passenger: Promise = EVERY_PROMISE
    critical: Promise = EVERY_PROMISE
    traits: Trait = Trait(0)
    mtu: int = 1472  # Its largest datagram.
    timeout: int = NEVER  # The shortest silence that may end a connection.
    patience: int = 240 * 10**9  # The longest it needs to recover on a sound link.


@dataclass
class Setup:
    now: int
    is_server: bool
    client: int
    channels: int
    tick: int
    seed: int  # For random numbers. Each endpoint of each run has its own.
    options: dict[str, str]
    promises: Promises = field(default_factory=Promises)  # For the endpoint to change.


@dataclass
class Message:
    data: bytes
    client: int
    channel: int
    reliability: int


class BadOptions(Exception):
    """Raise this from an endpoint's constructor."""


class Outbox:
    """Only a shared server needs `client`."""

    def __init__(self) -> None:
        self.replies = bytearray()

    def post(self, datagram: bytes, is_resend: bool = False, to: int = 0) -> None:
        """`to` is an address that `receive` has had; 0 is the one that the other end had at the start."""
        self.write(_POST, datagram, to, is_resend)

    def deliver(self, message: bytes, channel: int = 0, client: int = 0) -> None:
        self.write(_DELIVER, message, client, channel)

    def notify(self, notice: Notice, session: int = 0, client: int = 0) -> None:
        self.write(_NOTIFY, b"", client, notice, session)

    def count(self, name: str, value: int) -> None:
        self.write(_COUNT, name.encode(), value)

    def write(self, kind: int, data: bytes, *numbers: int) -> None:
        self.replies += struct.pack(f"<HHI{len(numbers)}q", kind, len(numbers), len(data), *numbers) + data


class Endpoint(ABC):
    """One end of one connection. Times are nanoseconds, and must come from `now` alone.

    One program serves many endpoints and runs, so keep no state in globals.
    """

    @abstractmethod
    def send(self, now: int, message: Message, out: Outbox) -> SendResult:
        """Takes a message from the game."""

    @abstractmethod
    def receive(self, now: int, sender: int, datagram: bytes, out: Outbox) -> None:
        """Takes a datagram from the network."""

    @abstractmethod
    def tick(self, now: int, out: Outbox) -> None:
        """Runs its timers."""

    def next_wake(self) -> int:
        """No tick before this time would do anything: 0 for every tick, or NEVER."""
        return 0

    def obey(self, now: int, command: Command, out: Outbox) -> None:
        """Takes a command that the description lists."""


def _create(create: Callable[[Setup], Endpoint], numbers: list[int], data: bytes, out: Outbox) -> Endpoint:
    now, is_server, client, channels, tick, seed = numbers
    words = data.decode().split("\0")
    setup = Setup(now, bool(is_server), client, channels, tick, seed, dict(zip(words[::2], words[1::2])))
    endpoint = create(setup)
    out.write(_PROMISE, b"", *astuple(setup.promises))
    out.write(_DONE, b"", 0, endpoint.next_wake())
    return endpoint


def _call(endpoint: Endpoint, request: int, numbers: list[int], data: bytes, out: Outbox) -> None:
    now, *rest = numbers
    result = SendResult.ACCEPTED
    if request == _SEND:
        result = endpoint.send(now, Message(data, *rest), out)
    elif request == _RECEIVE:
        endpoint.receive(now, rest[0], data, out)
    elif request == _TICK:
        endpoint.tick(now, out)
    elif request == _COMMAND:
        endpoint.obey(now, Command(rest[0]), out)
    out.write(_DONE, b"", result, endpoint.next_wake())


def serve(description: Mapping[str, object], create: Callable[[Setup], Endpoint]) -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # Standard output carries the replies.
    endpoints: dict[int, Endpoint] = {}
    while header := requests.read(8):
        request, count, size = struct.unpack("<HHI", header)
        key, *numbers = struct.unpack(f"<{count}q", requests.read(8 * count))
        data = requests.read(size)
        out = Outbox()
        if request == _HELLO:
            out.write(_DONE, json.dumps(description).encode(), 1, 0)
        elif request == _CREATE:
            try:
                endpoints[key] = _create(create, numbers, data, out)
            except BadOptions as refusal:
                out.write(_DONE, str(refusal).encode(), 1, 0)
        elif request == _DESTROY:
            del endpoints[key]
        else:
            _call(endpoints[key], request, numbers, data, out)
        replies.write(out.replies)
        replies.flush()
