//! A packet as it is owed, as it is seen, and once it has left.

use std::fmt;

use flitforge_models::Packet;
use flitforge_spec::packet::{Flit, Header};

use crate::stream::Stream;

/// A packet that the chip owes.
#[derive(Clone, Debug)]
pub(crate) struct Expected {
    pub packet: Packet,
    /// Where it came in. For a refusal, that is where the request did.
    pub input: Stream,
    /// The cycles in which its first and its last flit were taken.
    pub began: u64,
    pub entered: u64,
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { packet, input: Stream { class, port }, entered, .. } = self;
        write!(f, "{packet}, due to the {class} that came in on port {port} at cycle {entered}")
    }
}

/// A packet as an output gave it.
pub(crate) struct Seen<'a> {
    pub header: Header,
    pub body: &'a [Flit],
    pub poisoned: bool,
    /// The cycle in which its first flit was first offered.
    pub offered: u64,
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

    pub(super) fn to_packet(&self) -> Packet {
        Packet::new(self.header, self.body.to_vec()).with_poison(self.poisoned)
    }
}

/// A packet that has left as it should. A copy or a group response has its request's `input`.
pub(crate) struct Delivery {
    pub packet: Packet,
    pub input: Stream,
    pub output: Stream,
    /// Cycles from the edge that took its header to the first on which that could be taken again.
    pub latency: u64,
}
