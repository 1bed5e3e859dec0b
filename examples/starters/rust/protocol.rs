//! Go-back-N, one message to a datagram. A datagram is a kind, a 32-bit number and, for data, the
//! message. An ACK holds the number that the receiver expects next.

mod squall;

use squall::{Endpoint, Message, Outbox, SendResult, Setup, NEVER, PEER};
use std::collections::VecDeque;

const DATA: u8 = 0;
const ACK: u8 = 1;
const HEADER: usize = 5;
const MTU: usize = 1200;
const QUEUE_LIMIT: usize = 1024;
const MILLISECOND: i64 = 1_000_000;

/// A hunt tries the edges, and tuning the other values.
const DESCRIPTION: &str = r#"{"options": {
  "window": {"default": 32, "min": 1, "max": 1024, "edges": [1, 2, 128], "tune": [8, 32, 128]},
  "timeout_ms": {"default": 100, "min": 1, "max": 60000, "edges": [30, 2000], "tune": [50, 100, 200]}
}}"#;

#[derive(Default)]
struct Protocol {
    window: usize,
    timeout: i64,
    /// Datagrams not yet acknowledged.
    queue: VecDeque<Vec<u8>>,
    /// The number of the first of them.
    oldest: u32,
    /// How many of them are on the wire.
    sent: usize,
    expected: u32,
    due: i64,
    timeouts: i64,
}

fn main() -> std::io::Result<()> {
    squall::serve(DESCRIPTION, create)
}

fn create(setup: &mut Setup) -> Result<Box<dyn Endpoint>, Box<dyn std::error::Error>> {
    setup.promises.mtu = MTU as i64;
    Ok(Box::new(Protocol {
        window: setup.options["window"].parse()?,
        timeout: setup.options["timeout_ms"].parse::<i64>()? * MILLISECOND,
        ..Protocol::default()
    }))
}

impl Endpoint for Protocol {
    /// Every class of message is carried as reliable.
    fn send(&mut self, now: i64, message: Message, out: &mut Outbox) -> SendResult {
        if message.bytes.len() > MTU - HEADER || self.queue.len() == QUEUE_LIMIT {
            return SendResult::Refused;
        }
        let number = self.oldest.wrapping_add(self.queue.len() as u32);
        self.queue.push_back(datagram(DATA, number, message.bytes));
        self.fill_window(now, out);
        SendResult::Accepted
    }

    fn receive(&mut self, now: i64, _from: i64, bytes: &[u8], out: &mut Outbox) {
        if bytes.len() < HEADER {
            return;
        }
        let number = u32::from_le_bytes([bytes[1], bytes[2], bytes[3], bytes[4]]);
        if bytes[0] == DATA {
            if number == self.expected {
                out.deliver(0, 0, &bytes[HEADER..]);
                self.expected = self.expected.wrapping_add(1);
            }
            out.post(PEER, &datagram(ACK, self.expected, &[]), false);
            return;
        }
        let acked = number.wrapping_sub(self.oldest) as usize;
        if acked == 0 || acked > self.sent {
            return;
        }
        self.queue.drain(..acked);
        self.oldest = number;
        self.sent -= acked;
        self.due = now + self.timeout;
        self.fill_window(now, out);
    }

    fn next_wake(&self) -> i64 {
        if self.sent == 0 {
            NEVER
        } else {
            self.due
        }
    }

    fn tick(&mut self, now: i64, out: &mut Outbox) {
        if now < self.next_wake() {
            return;
        }
        for datagram in self.queue.range(..self.sent) {
            out.post(PEER, datagram, true);
        }
        self.due = now + self.timeout;
        self.timeouts += 1;
        out.count("timeouts", self.timeouts);
    }
}

impl Protocol {
    fn fill_window(&mut self, now: i64, out: &mut Outbox) {
        if self.sent == 0 {
            self.due = now + self.timeout;
        }
        while self.sent < self.queue.len().min(self.window) {
            out.post(PEER, &self.queue[self.sent], false);
            self.sent += 1;
        }
    }
}

fn datagram(kind: u8, number: u32, body: &[u8]) -> Vec<u8> {
    [&[kind], &number.to_le_bytes()[..], body].concat()
}
