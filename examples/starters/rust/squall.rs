//! Serves endpoints to Squall on standard input and output, by version 1 of its process protocol.
//! There is no need to change this file. Standard output carries the replies, so print with
//! `eprintln!`.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::io::FromRawFd;

pub const NEVER: i64 = i64::MAX;
/// The address that the other end had at the start.
pub const PEER: i64 = 0;

// The bits of a promise, and those of the traits.
pub const ARRIVES: i64 = 1;
pub const ONCE: i64 = 2;
pub const IN_ORDER: i64 = 4;
pub const INTACT: i64 = 8;
pub const BYTE_STREAM: i64 = 1;
pub const DETECTS_DAMAGE: i64 = 2;
pub const KEEPALIVE: i64 = 4;
pub const PACKET_TIMEOUT: i64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Reliability {
    Reliable,
    Unreliable,
    Passenger,
    Critical,
}

pub enum SendResult {
    Accepted,
    Refused,
    /// Squall holds messages back until the endpoint notifies `Opened`.
    NotReady,
}

pub enum Notice {
    Opened,
    Rejected,
    Closed,
    TimedOut,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    SwitchAddress,
    Disconnect,
    Reconnect,
}

/// What the monitors hold an endpoint to.
pub struct Promises {
    pub by_reliability: [i64; 4],
    pub traits: i64,
    /// Its largest datagram.
    pub mtu: i64,
    /// The shortest silence that may end a connection.
    pub timeout: i64,
    /// The longest it needs to recover on a sound link.
    pub patience: i64,
}

pub struct Setup {
    pub now: i64,
    pub is_server: bool,
    pub client: i64,
    pub channels: i64,
    pub tick: i64,
    /// For random numbers. Each endpoint of each run has its own.
    pub seed: i64,
    pub options: BTreeMap<String, String>,
    /// For the endpoint to change.
    pub promises: Promises,
}

pub struct Message<'a> {
    pub bytes: &'a [u8],
    pub client: i64,
    pub channel: i64,
    pub reliability: Reliability,
}

/// One end of one connection. Times are nanoseconds, and must come from `now` alone. Let nothing
/// depend on the order of a `HashMap`.
pub trait Endpoint {
    fn send(&mut self, now: i64, message: Message, out: &mut Outbox) -> SendResult;
    fn receive(&mut self, now: i64, from: i64, datagram: &[u8], out: &mut Outbox);
    fn tick(&mut self, now: i64, out: &mut Outbox);
    /// No tick before this time would do anything: 0 for every tick, or `NEVER`.
    fn next_wake(&self) -> i64 {
        0
    }
    fn obey(&mut self, _now: i64, _command: Command, _out: &mut Outbox) {}
}

/// Only a shared server needs `client`.
pub struct Outbox(Vec<u8>);

const HELLO: u16 = 1;
const CREATE: u16 = 2;
const DESTROY: u16 = 3;
const SEND: u16 = 4;
const RECEIVE: u16 = 5;
const TICK: u16 = 6;
const DONE: u16 = 128;
const POST: u16 = 129;
const DELIVER: u16 = 130;
const NOTIFY: u16 = 131;
const COUNT: u16 = 132;
const PROMISE: u16 = 133;

impl Outbox {
    /// `to` is `PEER`, or an address that `receive` has had.
    pub fn post(&mut self, to: i64, datagram: &[u8], is_resend: bool) {
        self.write(POST, &[to, is_resend as i64], datagram);
    }
    pub fn deliver(&mut self, client: i64, channel: i64, message: &[u8]) {
        self.write(DELIVER, &[client, channel], message);
    }
    pub fn notify(&mut self, client: i64, notice: Notice, session: u32) {
        self.write(NOTIFY, &[client, notice as i64, session.into()], &[]);
    }
    pub fn count(&mut self, name: &str, value: i64) {
        self.write(COUNT, &[value], name.as_bytes());
    }

    fn write(&mut self, kind: u16, numbers: &[i64], bytes: &[u8]) {
        self.0.extend(kind.to_le_bytes());
        self.0.extend((numbers.len() as u16).to_le_bytes());
        self.0.extend((bytes.len() as u32).to_le_bytes());
        self.0.extend(numbers.iter().flat_map(|n| n.to_le_bytes()));
        self.0.extend(bytes);
    }
}

/// An error refuses the options.
pub type Create = fn(&mut Setup) -> Result<Box<dyn Endpoint>, Box<dyn Error>>;

/// Answers until its input ends.
pub fn serve(description: &str, create: Create) -> io::Result<()> {
    let mut requests = BufReader::with_capacity(1 << 16, io::stdin().lock());
    // `stdout()` would make a system call at each byte that looks like the end of a line.
    let mut replies = unsafe { File::from_raw_fd(1) };
    let mut endpoints = BTreeMap::new();
    let mut out = Outbox(Vec::new());
    let mut head = [0; 8];
    while requests.read_exact(&mut head).is_ok() {
        let count = u16::from_le_bytes([head[2], head[3]]) as usize;
        let size = u32::from_le_bytes([head[4], head[5], head[6], head[7]]) as usize;
        let mut body = vec![0; 8 * count + size];
        requests.read_exact(&mut body)?;
        let (numbers, bytes) = body.split_at(8 * count);
        let number = |eight: &[u8]| i64::from_le_bytes(eight.try_into().unwrap());
        let numbers: Vec<i64> = numbers.chunks(8).map(number).collect();

        match u16::from_le_bytes([head[0], head[1]]) {
            HELLO => out.write(DONE, &[1, 0], description.as_bytes()),
            CREATE => {
                let made = make(create, &numbers, bytes, &mut out);
                endpoints.extend(made.map(|endpoint| (numbers[0], endpoint)));
            }
            DESTROY => drop(endpoints.remove(&numbers[0])),
            request => {
                let endpoint = endpoints.get_mut(&numbers[0]).unwrap();
                call(endpoint.as_mut(), request, &numbers, bytes, &mut out);
            }
        }
        // Requests that came together are answered together.
        if requests.buffer().is_empty() || out.0.len() > 4096 {
            replies.write_all(&out.0)?;
            out.0.clear();
        }
    }
    Ok(())
}

fn make(create: Create, n: &[i64], bytes: &[u8], out: &mut Outbox) -> Option<Box<dyn Endpoint>> {
    let text = String::from_utf8_lossy(bytes);
    let words: Vec<String> = text.split('\0').map(String::from).collect();
    let pair = |words: &[String]| (words[0].clone(), words[1].clone());
    let mut setup = Setup {
        now: n[1],
        is_server: n[2] != 0,
        client: n[3],
        channels: n[4],
        tick: n[5],
        seed: n[6],
        options: words.chunks_exact(2).map(pair).collect(),
        promises: Promises {
            by_reliability: [ARRIVES | ONCE | IN_ORDER | INTACT; 4],
            traits: 0,
            mtu: 1472,
            timeout: NEVER,
            patience: 240_000_000_000,
        },
    };
    match create(&mut setup) {
        Ok(endpoint) => {
            let made = setup.promises;
            let limits = [made.traits, made.mtu, made.timeout, made.patience];
            out.write(PROMISE, &[made.by_reliability, limits].concat(), &[]);
            out.write(DONE, &[0, endpoint.next_wake()], &[]);
            Some(endpoint)
        }
        Err(refusal) => {
            out.write(DONE, &[1, 0], refusal.to_string().as_bytes());
            None
        }
    }
}

fn call(endpoint: &mut dyn Endpoint, request: u16, n: &[i64], bytes: &[u8], out: &mut Outbox) {
    use {Command::*, Reliability::*};
    let now = n[1];
    let mut result = SendResult::Accepted;
    match request {
        SEND => {
            let message = Message {
                bytes,
                client: n[2],
                channel: n[3],
                reliability: [Reliable, Unreliable, Passenger, Critical][n[4] as usize],
            };
            result = endpoint.send(now, message, out);
        }
        RECEIVE => endpoint.receive(now, n[2], bytes, out),
        TICK => endpoint.tick(now, out),
        _ => {
            let command = [SwitchAddress, Disconnect, Reconnect][n[2] as usize];
            endpoint.obey(now, command, out);
        }
    }
    out.write(DONE, &[result as i64, endpoint.next_wake()], &[]);
}
