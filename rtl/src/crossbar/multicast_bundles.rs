//! The multicast queue's connections to a port, and to the scheduler.

use super::records::Span;
use crate::prelude::*;

/// A port takes no request while it knows of so many multicast packets in its input.
pub const MULTICAST_LIMIT: usize = 13;
/// Of a count of those, and of all that can be on their way there.
pub const MULTICAST_LEVEL_BITS: usize = 5;

/// An input's multicast packets. Each gets a ticket after it is queued, in the same order, which
/// says where it goes and with which stamp. A ticket with no output drops the packet.
#[bundle(MulticastIn)]
pub struct MulticastOut {
    pub ticket: Signal<Out, Bit>,
    pub outputs: Signal<Out, Word>,
    pub stamp: Signal<Out, Stamp>,
    /// Those of the latest ticket's outputs that must not have their copy yet. None when the next comes.
    pub held_back: Signal<Out, Word>,
    /// The packets that have copies still to send. It must not pass `PlaneSize::multicast_packets`.
    pub level: Signal<In, Word>,
    /// The first of them began its last copy in the last cycle, or to be dropped.
    pub leaves: Signal<In, Bit>,
    /// No ticket will come again, so the input halts too.
    pub halted: Signal<Out, Bit>,
}

impl MulticastOut {
    pub fn new(ports: usize) -> Self {
        Self {
            level: word(MULTICAST_LEVEL_BITS),
            outputs: word(ports),
            held_back: word(ports),
            ..Self::default()
        }
    }
}

/// What the multicast queue and the accepter tell each other.
#[bundle(MulticastGrants)]
pub struct MulticastRequests {
    /// The outputs that will be owed a copy in the next cycle, and that packet's span.
    pub owed: Signal<Out, Word>,
    pub span: Signal<Out, Span>,
    /// The input may not be matched. If it is not busy, it reads the packet for no output.
    pub withdrawn: Signal<Out, Bit>,
    pub served: Signal<In, Word>,
    /// The packet is taken, for those.
    pub takes: Signal<In, Bit>,
}

impl MulticastRequests {
    pub fn new(ports: usize) -> Self {
        Self { owed: word(ports), served: word(ports), ..Self::default() }
    }
}
