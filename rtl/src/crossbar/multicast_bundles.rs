//! The multicast queue's connections to a port, and to the scheduler.

use crate::prelude::*;

/// The most multicast packets in one input's buffer.
pub const MULTICAST_PACKETS: usize = 16;

/// An input's multicast packets. Each gets a ticket after it is queued, in the same order, which
/// says where it goes and with which stamp. A ticket with no output drops the packet.
#[bundle(MulticastIn)]
pub struct MulticastOut {
    /// With the last flit of an enqueued packet: it is for this queue, and not for an output.
    pub divert: Signal<Out, Bit>,
    /// The packets that have copies still to send. It must not pass [`MULTICAST_PACKETS`].
    pub level: Signal<In, Word>,
    /// The first of them has begun its last copy, or to be dropped.
    pub leaves: Signal<In, Bit>,
    pub ticket: Signal<Out, Bit>,
    pub outputs: Signal<Out, Word>,
    pub stamp: Signal<Out, Stamp>,
    /// No ticket will come again, so the input halts too.
    pub halted: Signal<Out, Bit>,
}

impl MulticastOut {
    pub fn new(ports: usize) -> Self {
        Self {
            level: word(count_width(MULTICAST_PACKETS)),
            outputs: word(ports),
            ..Self::default()
        }
    }
}

/// What the multicast queue and the scheduler tell each other.
#[bundle(MulticastGrants)]
pub struct MulticastRequests {
    pub owed: Signal<Out, Word>,
    /// The input may not be matched, since it has a packet to drop.
    pub withdrawn: Signal<Out, Bit>,
    pub served: Signal<In, Word>,
}

impl MulticastRequests {
    pub fn new(ports: usize) -> Self {
        Self { owed: word(ports), served: word(ports), ..Self::default() }
    }
}
