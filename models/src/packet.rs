//! A whole packet, well formed or not.

use std::fmt;

use flitforge_spec::packet::header::{DESTINATION, SOURCE, STATUS, TAG};
use flitforge_spec::packet::{Flit, Header, Kind, Status};

/// All the flits up to and including a `tlast`, and the mark that came with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Packet {
    header: Header,
    body: Vec<Flit>,
    poisoned: bool,
}

impl Packet {
    /// A packet without the poison mark. `body` need not be what `header` announces.
    pub fn new(header: Header, body: Vec<Flit>) -> Self {
        Self { header, body, poisoned: false }
    }

    /// This packet with the poison mark set or cleared.
    #[must_use]
    pub fn with_poison(self, poisoned: bool) -> Self {
        Self { poisoned, ..self }
    }

    /// This packet with another first flit.
    #[must_use]
    pub fn with_header(self, header: Header) -> Self {
        Self { header, ..self }
    }

    /// The first flit.
    pub fn header(&self) -> Header {
        self.header
    }

    /// The flits after the header: the byte enables, if any, and then the data.
    pub fn body(&self) -> &[Flit] {
        &self.body
    }

    /// How many flits the packet has, the header included.
    pub fn flits(&self) -> usize {
        1 + self.body.len()
    }

    /// Whether the packet ends with the poison mark.
    pub fn is_poisoned(&self) -> bool {
        self.poisoned
    }
}

impl fmt::Display for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.body.is_empty() { "" } else { "s" };
        let mark = if self.poisoned { ", poisoned" } else { "" };
        write!(f, "{} ({} flit{plural}{mark})", self.header, self.flits())
    }
}

/// The header of a response to `request` that carries no data.
pub fn response_to(request: Header, status: Status) -> Header {
    Header::new(Kind::Response)
        .with(DESTINATION, request.get(SOURCE))
        .with(SOURCE, request.get(DESTINATION))
        .with(TAG, request.get(TAG))
        .with(STATUS, status.code())
}

/// Whether `header` is that of a request to a group, or of a copy of one.
pub fn is_group_request(header: Header) -> bool {
    matches!(header.kind(), Some(Kind::LoadReduce | Kind::MulticastWrite | Kind::MulticastAtomic))
}
