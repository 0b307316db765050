//! The events, and their text.

use std::fmt::Write;

use flitforge_models::{Outcome, Packet};
use flitforge_spec::Config;
use flitforge_spec::packet::header::ADDRESS;
use flitforge_spec::packet::{FLIT_BYTES, Header};
use flitforge_spec::pages::FRAME_BYTES;
use flitforge_spec::pages::entry::{ATOMIC, FRAME, LEAF, READ, VALID, WRITE};
use flitforge_spec::registers::{
    FIRST_PORT_WINDOW, GROUP, PARTITION, Register, WINDOW, WORDS_PER_SET,
};

use crate::stream::{Stream, input_name, output_name};
use crate::target::Target;
use crate::translation::Reply;

pub(crate) struct Event {
    pub cycle: u64,
    pub what: Happening,
}

pub(crate) enum Happening {
    Reset,
    Arrival(Arrival),
    Departure(Departure),
    Access(Access),
    Walk(Reply),
    /// A port is connected, or its link is up; or it no longer is.
    Connection {
        port: usize,
        is_up: bool,
    },
}

/// A packet without its data.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    pub header: Header,
    pub flits: usize,
    pub is_poisoned: bool,
}

/// The chip has all of a packet.
pub(crate) struct Arrival {
    pub input: Stream,
    /// As it was at the pins.
    pub packet: Outline,
    /// The cycle of its header.
    pub began: u64,
    /// What the model makes of it, unless the test has stopped the scoreboard.
    pub outcome: Option<Outcome>,
    /// The address and the value of each table entry that bears on that.
    pub entries: Vec<(u32, u32)>,
}

/// All of a packet has left.
pub(crate) struct Departure {
    pub output: Stream,
    /// As it was at the pins.
    pub packet: Outline,
    /// The input and the `began` of its cause, and its header before translation, if the scoreboard
    /// could tell.
    pub origin: Option<(Stream, u64, Header)>,
}

pub(crate) struct Access {
    pub address: u32,
    /// The data, of a write or of a read.
    pub value: u32,
    pub is_write: bool,
    pub is_secure: bool,
    pub is_refused: bool,
}

impl Outline {
    pub fn of(packet: &Packet) -> Self {
        Self { header: packet.header(), flits: packet.flits(), is_poisoned: packet.is_poisoned() }
    }

    fn text(&self) -> String {
        let body = vec![0; self.flits - 1];
        Packet::new(self.header, body).with_poison(self.is_poisoned).to_string()
    }
}

impl Access {
    /// The port whose window it is in.
    pub fn port(&self) -> Option<usize> {
        WINDOW.get(self.address.into()).checked_sub(FIRST_PORT_WINDOW).map(|port| port as usize)
    }
}

impl Departure {
    /// The byte address that it was sent to, if translation has changed that.
    pub fn network_address(&self) -> Option<u64> {
        let (.., sent) = self.origin.filter(|&(.., sent)| sent != self.packet.header)?;
        Some(sent.get(ADDRESS) * FLIT_BYTES as u64)
    }
}

impl Event {
    /// The pins, and their port.
    pub fn place(&self) -> (&'static str, Option<usize>) {
        match &self.what {
            Happening::Reset => ("rst", None),
            Happening::Arrival(Arrival { input, .. }) => {
                (input_name(input.class), Some(input.port))
            }
            Happening::Departure(Departure { output, .. }) => {
                (output_name(output.class), Some(output.port))
            }
            Happening::Access(access) => ("apb", access.port()),
            Happening::Walk(reply) => ("axi", Some(reply.port)),
            Happening::Connection { port, .. } => ("port", Some(*port)),
        }
    }

    /// One line.
    pub fn text(&self, config: &Config) -> String {
        let (interface, port) = self.place();
        let place = port.map_or(interface.to_owned(), |port| format!("{interface} {port}"));
        format!("{:>8}  {place:<11} {}", self.cycle, self.what.text(config))
    }
}

impl Happening {
    fn text(&self, config: &Config) -> String {
        match self {
            Self::Reset => "reset".into(),
            Self::Arrival(Arrival { packet, began, outcome, .. }) => {
                let fate = outcome.map(|outcome| format!(", to be {outcome}")).unwrap_or_default();
                format!("{}, begun at {began}{fate}", packet.text())
            }
            Self::Departure(departure) => {
                let mut text = departure.packet.text();
                if let Some((input, began, _)) = departure.origin {
                    let (name, port) = (input_name(input.class), input.port);
                    let _ = write!(text, ", from {name} {port}, begun there at {began}");
                }
                if let Some(address) = departure.network_address() {
                    let _ = write!(text, ", translated from {address:#x}");
                }
                text
            }
            Self::Access(Access { address, value, is_write, is_secure, is_refused }) => format!(
                "{} {}{}{}",
                if *is_write { "write" } else { "read" },
                entry_text(config, *address, *value),
                if *is_secure { "" } else { ", not secure" },
                if *is_refused { ", refused" } else { "" },
            ),
            Self::Walk(Reply { address, entry, is_second, .. }) => {
                let table = if *is_second { "page table" } else { "directory" };
                let entry = entry.map_or("an error".into(), page_entry_text);
                format!("read the {table} at {address:#x}: {entry}")
            }
            Self::Connection { is_up: true, .. } => "up".into(),
            Self::Connection { is_up: false, .. } => "down".into(),
        }
    }
}

fn page_entry_text(entry: u64) -> String {
    let flags =
        [VALID, LEAF, READ, WRITE, ATOMIC].into_iter().filter(|flag| flag.get(entry.into()) == 1);
    let flags = String::from_iter(flags.map(|flag| format!("{} ", flag.name)));
    format!("{entry:#x} ({flags}to {:#x})", FRAME.get(entry.into()) * FRAME_BYTES as u64)
}

/// Such as `ROUTE[19] = 0x412 (first=18 count=1)`.
pub(super) fn entry_text(config: &Config, address: u32, value: u32) -> String {
    let Some(target) = Target::at(config, address) else {
        return format!("{address:#09x} = {value:#x}");
    };
    let fields =
        Vec::from_iter(fields_of(target.register, value).map(|(name, it)| format!("{name}={it}")));
    let (set, word) = (target.index / WORDS_PER_SET, target.index % WORDS_PER_SET);
    match fields.len() {
        _ if *target.register == GROUP => {
            format!("{target} = {value:#x} (word {word} of group {set})")
        }
        _ if *target.register == PARTITION => {
            format!("{target} = {value:#x} (word {word} of tenant {set})")
        }
        0 | 1 => format!("{target} = {value:#x}"),
        _ => format!("{target} = {value:#x} ({})", fields.join(" ")),
    }
}

pub(super) fn fields_of(
    register: &Register,
    value: u32,
) -> impl Iterator<Item = (&'static str, u64)> {
    register.fields.iter().map(move |field| (field.name, field.get(value.into())))
}
