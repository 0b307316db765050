//! What the link's blocks pass to each other.

use flitforge_spec::link::{COUNT_BITS, State, Topic, control, sequence};
use flitforge_spec::packet::header::LINK;
use flitforge_spec::registers::fields::{CYCLES, TRIES};

use crate::prelude::*;

/// A position or a limit. One is ahead of another if their difference lacks the bit [`BEHIND`].
pub type Count = Bits<COUNT_BITS>;
pub const BEHIND: usize = COUNT_BITS - 1;
pub type StateCode = Bits<{ control::STATE.width }>;
pub type Requests = Bits<{ control::REQUESTS.width }>;
pub type TopicCode = Bits<{ sequence::TOPIC.width }>;
pub type LinkBits = Bits<{ LINK.width }>;
pub type Cycles = Bits<{ CYCLES.width }>;
pub type Tries = Bits<{ TRIES.width }>;

pub const DOWN: u64 = State::Down.code();
pub const READY: u64 = State::Ready.code();
pub const UP: u64 = State::Up.code();
pub const ACKNOWLEDGED: u64 = Topic::Acknowledged.code();
pub const REQUEST_LIMIT: u64 = Topic::RequestLimit.code();
pub const RESPONSE_LIMIT: u64 = Topic::ResponseLimit.code();

/// The wires to and from the PHY.
#[bundle]
pub struct LinkPins {
    pub tx_valid: Signal<Out, Bit>,
    pub tx_data: Signal<Out, Flit>,
    pub rx_valid: Signal<In, Bit>,
    pub rx_data: Signal<In, Flit>,
}

/// The wires to and from a clock crossing. A skip is a cycle without a word, in which none is lost.
#[bundle]
pub struct SkipPins {
    /// The second cycle from this one is to be a skip.
    pub wanted: Signal<In, Bit>,
    /// This cycle is one, on the way out and on the way in.
    pub tx: Signal<Out, Bit>,
    pub rx: Signal<In, Bit>,
}

/// What one end tells the other about its receiving side.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Report {
    pub state: StateCode,
    pub requests: Requests,
    pub acknowledged: Count,
    pub request_limit: Count,
    pub response_limit: Count,
}

/// Which parts of the neighbour's [`Report`] have just come.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Heard {
    /// Its `state` and `requests`.
    pub control: Bit,
    pub acknowledged: Bit,
    pub request_limit: Bit,
    pub response_limit: Bit,
}

/// How far a link has come with what it was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct LinkProgress {
    pub sent: Count,
    pub acknowledged: Count,
    pub is_up: Bit,
    /// It is down, and the cable holds none of its packets.
    pub is_quiet: Bit,
    /// It has just found that it must go down, though its port is not cut off.
    pub fails: Bit,
    /// Its errors have just reached their limit, if it has registers.
    pub is_noisy: Bit,
    /// The neighbour has just made room that was lacking.
    pub takes_requests: Bit,
    pub takes_responses: Bit,
}

/// What a link counts, each for one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Events {
    pub crc_error: Bit,
    pub replay: Bit,
    pub fec_correction: Bit,
}
