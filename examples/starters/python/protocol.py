"""Go-back-N, one message to a datagram.

A datagram is a kind, a 32-bit number and, for data, the message. An ACK holds the number that the receiver
expects next.
"""

import struct

import squall

DATA, ACK = 0, 1
HEADER = struct.Struct("<BI")
MTU, QUEUE_LIMIT, MILLISECOND, NUMBERS = 1200, 1024, 1_000_000, 2**32

# A hunt tries the edges, and tuning the other values.
DESCRIPTION = {
    "options": {
        "window": {"default": 32, "min": 1, "max": 1024, "edges": [1, 2, 128], "tune": [8, 32, 128]},
        "timeout_ms": {"default": 100, "min": 1, "max": 60000, "edges": [30, 2000], "tune": [50, 100, 200]},
    }
}


class Protocol(squall.Endpoint):
    def __init__(self, setup: squall.Setup) -> None:
        self.window = int(setup.options["window"])
        self.timeout = int(setup.options["timeout_ms"]) * MILLISECOND
        self.queue: list[bytes] = []  # Datagrams not yet acknowledged.
        self.oldest = 0  # The number of the first of them.
        self.sent = 0  # How many of them are on the wire.
        self.expected = 0
        self.due = 0
        self.timeouts = 0
        setup.promises.mtu = MTU

    def send(self, now: int, message: squall.Message, out: squall.Outbox) -> squall.SendResult:
        """Every class of message is carried as reliable."""
        if len(message.data) > MTU - HEADER.size or len(self.queue) == QUEUE_LIMIT:
            return squall.SendResult.REFUSED
        self.queue.append(HEADER.pack(DATA, (self.oldest + len(self.queue)) % NUMBERS) + message.data)
        self.fill_window(now, out)
        return squall.SendResult.ACCEPTED

    def receive(self, now: int, sender: int, datagram: bytes, out: squall.Outbox) -> None:
        if len(datagram) < HEADER.size:
            return
        kind, number = HEADER.unpack_from(datagram)
        if kind == DATA:
            if number == self.expected:
                out.deliver(datagram[5:])
                self.expected = (self.expected + 1) % NUMBERS
            out.post(HEADER.pack(ACK, self.expected))
            return
        acked = (number - self.oldest) % NUMBERS
        if acked == 0 or acked > self.sent:
            return
        del self.queue[:acked]
        self.oldest = number
        self.sent -= acked
        self.due = now + self.timeout
        self.fill_window(now, out)

    def next_wake(self) -> int:
        return squall.NEVER if self.sent == 0 else self.due

    def tick(self, now: int, out: squall.Outbox) -> None:
        if now < self.next_wake():
            return
        for datagram in self.queue[: self.sent]:
            out.post(datagram, is_resend=True)
        self.due = now + self.timeout
        self.timeouts += 1
        out.count("timeouts", self.timeouts)

    def fill_window(self, now: int, out: squall.Outbox) -> None:
        if self.sent == 0:
            self.due = now + self.timeout
        while self.sent < min(len(self.queue), self.window):
            out.post(self.queue[self.sent])
            self.sent += 1


if __name__ == "__main__":
    squall.serve(DESCRIPTION, Protocol)
