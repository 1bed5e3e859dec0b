//! As protocol.py.

mod squall;

use squall::*;

const HELLO: u8 = 255;
const DESCRIPTION: &str = r#"{"shared_server": true, "channels": 3, "options": {"mood": {"default": "glad"}},
  "commands": ["switch_address", "disconnect", "reconnect"]}"#;

#[derive(Default)]
struct Exercise {
    is_server: bool,
    client: u8,
    given: [i64; 4],
    addresses: [i64; 8],
    session: u8,
    total: i64,
}

fn main() -> std::io::Result<()> {
    serve(DESCRIPTION, |setup| {
        if setup.options["mood"] != "glad" {
            return Err(format!("it is {}", setup.options["mood"]).into());
        }
        setup.promises.by_reliability = [INTACT; 4];
        setup.promises.mtu = 300;
        Ok(Box::new(Exercise {
            is_server: setup.is_server,
            client: setup.client as u8,
            given: [setup.seed % 1000, setup.now, setup.tick, setup.channels],
            ..Exercise::default()
        }))
    })
}

impl Exercise {
    fn note(&mut self, value: i64, out: &mut Outbox) {
        self.total = (self.total * 31 + value) % 1000003;
        out.count("total", self.total);
    }

    fn greet(&self, out: &mut Outbox) {
        out.post(PEER, &[self.client, HELLO, self.session], false);
    }

    fn open(&mut self, out: &mut Outbox) {
        self.session += 1;
        out.notify(0, Notice::Opened, self.session.into());
        self.greet(out);
    }
}

impl Endpoint for Exercise {
    fn send(&mut self, now: i64, message: Message, out: &mut Outbox) -> SendResult {
        let to = self.addresses[message.client as usize];
        if self.is_server && to == PEER {
            return SendResult::NotReady;
        }
        self.note(now + message.reliability as i64, out);
        let head = [message.client as u8, message.channel as u8];
        out.post(to, &[&head, message.bytes].concat(), message.channel == 1);
        SendResult::Accepted
    }

    fn receive(&mut self, _now: i64, from: i64, datagram: &[u8], out: &mut Outbox) {
        if datagram[1] != HELLO {
            return out.deliver(datagram[0].into(), datagram[1].into(), &datagram[2..]);
        }
        self.addresses[datagram[0] as usize] = from;
        out.notify(datagram[0].into(), Notice::Opened, datagram[2].into());
    }

    fn next_wake(&self) -> i64 {
        NEVER * (self.is_server || self.session > 0) as i64
    }

    fn tick(&mut self, _now: i64, out: &mut Outbox) {
        for value in self.given {
            self.note(value, out);
        }
        self.open(out);
    }

    fn obey(&mut self, _now: i64, command: Command, out: &mut Outbox) {
        self.note(command as i64, out);
        if command == Command::SwitchAddress {
            return self.greet(out);
        }
        out.notify(0, Notice::Closed, self.session.into());
        if command == Command::Reconnect {
            self.open(out);
        }
    }
}
