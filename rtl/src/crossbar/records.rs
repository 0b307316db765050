//! What the blocks of an input pass to each other.

use crate::prelude::*;

/// A packet is a word with its number of flits in these low bits, and above them its first slot.
pub const FLITS_BITS: usize = count_width(MAX_PACKET_FLITS);
pub type Flits = Bits<FLITS_BITS>;

/// All that the scheduler must know of a packet in time: its flits, up to [`SEVERAL`], or 0 for none.
pub type Span = Bits<2>;
pub const LONE: u64 = 1;
pub const SEVERAL: u64 = 3;

/// A queue is dealt in turn onto so many lists, since a list takes as many cycles to show its next packet.
pub const LISTS: usize = 4;
/// A list's number has its turn in these low bits, and above them its queue.
pub const TURN_BITS: usize = clog2(LISTS);

/// What an input's unicast queues and its accepter tell each other. Each word has a bit for each queue.
#[bundle(Queues)]
pub struct QueuesOut {
    /// The two bits of the [`Span`] of each queue's first packet, as they will be in the next cycle.
    pub span_low: Signal<Out, Word>,
    pub span_high: Signal<Out, Word>,
    /// The queue whose first packet is taken, if any.
    pub taken: Signal<In, Word>,
    /// That queue and its number. They come earlier, and may be there though none is taken.
    pub chosen: Signal<In, Word>,
    pub chosen_number: Signal<In, Word>,
    pub takes: Signal<In, Bit>,
}

impl QueuesOut {
    pub fn new(ports: usize) -> Self {
        Self {
            span_low: word(ports),
            span_high: word(ports),
            taken: word(ports),
            chosen: word(ports),
            chosen_number: word(Word::index_width(ports)),
            ..Self::default()
        }
    }
}
