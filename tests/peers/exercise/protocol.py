"""Uses every part of the interface once. Its copies in the other languages must give the same results."""

import squall

HELLO = 255
DESCRIPTION = {
    "shared_server": True,
    "channels": 3,
    "commands": ["switch_address", "disconnect", "reconnect"],
    "options": {"mood": {"default": "glad"}},
}


class Exercise(squall.Endpoint):
    def __init__(self, setup):
        if setup.options["mood"] != "glad":
            raise squall.BadOptions("it is " + setup.options["mood"])
        self.setup, self.session, self.addresses, self.total = setup, 0, {}, 0
        promises = setup.promises
        promises.reliable = promises.unreliable = promises.passenger = promises.critical = squall.Promise.INTACT
        promises.mtu = 300

    def note(self, value, out):
        self.total = (self.total * 31 + value) % 1000003
        out.count("total", self.total)

    def greet(self, out):
        out.post(bytes([self.setup.client, HELLO, self.session]))

    def open(self, out):
        self.session += 1
        out.notify(squall.Notice.OPENED, self.session)
        self.greet(out)

    def send(self, now, message, out):
        if self.setup.is_server and message.client not in self.addresses:
            return squall.SendResult.NOT_READY
        self.note(now + message.reliability, out)
        datagram = bytes([message.client, message.channel]) + message.data
        out.post(datagram, message.channel == 1, self.addresses.get(message.client, 0))
        return squall.SendResult.ACCEPTED

    def receive(self, now, sender, datagram, out):
        if datagram[1] != HELLO:
            out.deliver(datagram[2:], datagram[1], datagram[0])
            return
        self.addresses[datagram[0]] = sender
        out.notify(squall.Notice.OPENED, datagram[2], datagram[0])

    def next_wake(self):
        return squall.NEVER if self.setup.is_server or self.session > 0 else 0

    def tick(self, now, out):
        for value in (self.setup.seed % 1000, self.setup.now, self.setup.tick, self.setup.channels):
            self.note(value, out)
        self.open(out)

    def obey(self, now, command, out):
        self.note(command, out)
        if command == squall.Command.SWITCH_ADDRESS:
            self.greet(out)
            return
        out.notify(squall.Notice.CLOSED, self.session)
        if command == squall.Command.RECONNECT:
            self.open(out)


squall.serve(DESCRIPTION, Exercise)
