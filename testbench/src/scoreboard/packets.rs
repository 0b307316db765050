//! A packet as it is owed, as it is seen, and once it has left.

use std::fmt;

use flitforge_models::{Packet, Stamp, is_group_request};
use flitforge_spec::packet::header::ADDRESS;
use flitforge_spec::packet::{FLIT_BYTES, Flit, Header};
use flitforge_spec::pages::PageSize;

use crate::failure::Subject;
use crate::stream::Stream;
use crate::translation::Lookup;

/// `header` without the bits that translation may change.
pub(super) fn without_page(header: Header) -> Header {
    let page_flits = (1 << PageSize::Small.offset_bits()) / FLIT_BYTES as u64;
    header.with(ADDRESS, header.get(ADDRESS) % page_flits)
}

/// A packet that the chip owes.
#[derive(Clone, Debug)]
pub(crate) struct Expected {
    pub packet: Packet,
    /// Where it came in. For a refusal, that is where the request did.
    pub input: Stream,
    /// The cycles in which its first and its last flit were taken.
    pub began: u64,
    pub entered: u64,
    /// Whose it is, once it has been admitted or refused.
    pub tenant: Option<u8>,
    /// For a report: its header as it is due at an output that translates.
    pub translated: Option<Header>,
}

impl From<&Expected> for Subject {
    fn from(expected: &Expected) -> Self {
        Self::Entered(expected.input, expected.began)
    }
}

impl Expected {
    pub fn new(packet: Packet, input: Stream, began: u64, entered: u64) -> Self {
        Self { packet, input, began, entered, tenant: None, translated: None }
    }

    pub(super) fn lookup(&self) -> Lookup {
        Lookup::of(self.packet.header(), self.tenant.unwrap_or_default(), self.began)
    }

    /// Its header, with the stamp of `other` if it is a group request.
    pub(super) fn header_as(&self, other: Header) -> Header {
        let header = self.packet.header();
        if is_group_request(header) { Stamp::of(other).on(header) } else { header }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { packet, input: Stream { class, port }, entered, translated, .. } = self;
        let due = packet.clone().with_header(translated.unwrap_or(packet.header()));
        write!(f, "{due}, due to the {class} that came in on port {port} at cycle {entered}")?;
        let address = packet.header().get(ADDRESS) * FLIT_BYTES as u64;
        translated.map_or(Ok(()), |_| write!(f, " for address {address:#x}"))
    }
}

/// A packet as an output gave it.
#[derive(Clone, Copy)]
pub(crate) struct Seen<'a> {
    pub header: Header,
    /// The header at the pins, once `header` has been given its network address again.
    pub translated: Option<Header>,
    pub body: &'a [Flit],
    pub poisoned: bool,
    /// The cycles in which its first flit was first offered, and was taken.
    pub offered: u64,
    pub taken: u64,
}

impl Seen<'_> {
    pub(super) fn has_bits_of(&self, packet: &Packet) -> bool {
        self.header == packet.header()
            && self.poisoned == packet.is_poisoned()
            && self.body.iter().eq(packet.body())
    }

    pub(super) fn can_be(&self, expected: &Expected) -> bool {
        expected.entered < self.offered && self.has_bits_of(&expected.packet)
    }

    /// As it was at the pins.
    pub(super) fn to_packet(self) -> Packet {
        Packet::new(self.translated.unwrap_or(self.header), self.body.to_vec())
            .with_poison(self.poisoned)
    }
}

/// A packet that has left as it should. What the chip makes of a request has that one's `input`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Delivery {
    /// As it left.
    pub packet: Packet,
    /// Its header before translation.
    pub sent: Header,
    /// Where it came in.
    pub input: Stream,
    /// Where it left.
    pub output: Stream,
    /// Cycles from the edge that took its header to the first on which that could be taken again.
    pub latency: u64,
    /// No other packet had the same bits, so this is the very one that has just left.
    pub is_certain: bool,
}

impl Delivery {
    pub(super) fn of(seen: &Seen, origin: &Expected, output: Stream) -> Self {
        let (input, latency) = (origin.input, seen.offered - origin.began);
        Self {
            packet: seen.to_packet(),
            sent: seen.header,
            input,
            output,
            latency,
            is_certain: true,
        }
    }
}

/// Where the bodies differ. The decoded headers speak for themselves.
pub(super) fn first_difference(expected: &Packet, actual: &Packet) -> String {
    let mut flits = (1..).zip(expected.body().iter().zip(actual.body()));
    match flits.find(|(_, (expected, actual))| expected != actual) {
        Some((index, (due, is))) => format!("; flit {index} is {is:#034x}, not {due:#034x}"),
        None => String::new(),
    }
}

/// A packet that seemed to leave while its port's home was about to send the same bits.
pub(super) struct Twin {
    pub expected: Expected,
    pub offered: u64,
}

/// A request that is known to have been returned, and whose answer has not been seen.
pub(super) struct Return {
    pub port: usize,
    pub request: Expected,
}

/// What a chip that stands still should give out.
pub(crate) struct Overdue {
    pub output: Stream,
    pub expected: String,
    pub subject: Subject,
}

impl Overdue {
    pub fn new(output: Stream, expected: impl ToString, cause: &Expected) -> Self {
        Self { output, expected: expected.to_string(), subject: cause.into() }
    }
}

/// When the oldest packets began that may wait in one link.
#[derive(Clone, Copy, Default)]
pub(crate) struct Backlog {
    pub buffered: Option<u64>,
    /// By class: those whose headers, and whose ends, may wait beyond the buffer.
    pub headers: [Option<u64>; 2],
    pub ends: [Option<u64>; 2],
}
