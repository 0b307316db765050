//! What the engine's blocks pass to each other.

use flitforge_spec::packet::{GROUP_SLOTS, stamp};
use flitforge_spec::registers::fields::BOOT_NUMBER;

use crate::alu::{DataTypeCode, OperationCode, Position};
use crate::prelude::*;
use crate::routing::HASH_BITS;

pub const SLOT_BITS: usize = clog2(GROUP_SLOTS);
/// Enough for the largest pool of answers.
pub const LINE_BITS: usize = 8;
/// Enough for the members of the largest group.
pub const MEMBER_COUNT_BITS: usize = 8;

pub type Slot = Bits<SLOT_BITS>;
pub type Line = Bits<LINE_BITS>;
pub type MemberCount = Bits<MEMBER_COUNT_BITS>;
/// One bit wider than a time-out, so that even the longest stays expired for a long time.
pub type Cycle = Bits<33>;
pub type Era = Bits<{ stamp::ERA.width }>;
pub type Boot = Bits<{ BOOT_NUMBER.width }>;

/// How soon an engine's stamps come round. Only a proof has use for a narrow one.
#[derive(Clone, Copy, Debug, Default)]
pub struct StampSize {
    pub(super) slots: usize,
    pub(super) last_sequence: u64,
    pub(super) last_era: u64,
}

impl StampSize {
    /// The chip's.
    pub const FULL: Self =
        Self { slots: GROUP_SLOTS, last_sequence: header::TAG.max(), last_era: stamp::ERA.max() };

    /// A stamp that names one of `slots`, a power of two, and says nothing else.
    pub fn narrowest(slots: usize) -> Self {
        Self { slots, last_sequence: slots as u64 - 1, last_era: 0 }
    }
}

/// The member that a port leads to.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Neighbour {
    pub member: PortNumber,
    pub valid: Bit,
    pub is_switch: Bit,
}

/// A stray answer, which may be one that its member owes.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Payment {
    pub valid: Bit,
    pub member: PortNumber,
    pub tenant: Tenant,
}

/// What a response must know of its request.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Request {
    pub source: EndpointId,
    pub tag: Tag,
    pub stamp: StampField,
    pub is_reduction: Bit,
    /// The data flits of a good answer.
    pub length: Length,
    pub operation: OperationCode,
    pub data_type: DataTypeCode,
}

/// What finding a request's copies must know of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Addressing {
    pub group: Bits<{ header::GROUP.width }>,
    pub hash: Bits<HASH_BITS>,
    pub tenant: Tenant,
}

/// What a request is given with its slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Booking {
    pub first_line: Line,
    pub lines: MemberCount,
    pub era: Era,
    pub cycle: Cycle,
    pub tenant: Tenant,
    pub unsupported: Bit,
    pub for_switch: Bit,
}

/// One flit for the ALU: of an answer, or else a response's header, which passes unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct FoldStep {
    pub valid: Bit,
    pub is_header: Bit,
    /// Its line was written. That of an answer with an error was not, and is junk.
    pub is_stored: Bit,
    pub first: Bit,
    pub last: Bit,
    pub position: Position,
    pub operation: OperationCode,
    pub data_type: DataTypeCode,
}

/// How a request has ended, unless it is well.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Outcome {
    pub refused: Bit,
    /// It was refused for a suspect, which does not count as `refused`.
    pub shunned: Bit,
    pub timed_out: Bit,
}

/// A member, and the link that was picked for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Pick {
    pub member: PortNumber,
    pub port: PortNumber,
}

/// The members of one slot that have no line yet: those from `first` on.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Unbooked {
    pub valid: Bit,
    pub slot: Slot,
    pub first: MemberCount,
}

/// What an engine and its port tell each other, each signal from a register.
#[bundle(FromPort)]
pub struct ToEngine {
    /// The port's requests, on their way into its buffer.
    pub is_header: Signal<Out, Bit>,
    pub flit: Signal<Out, Flit>,
    /// With a last flit: the packet is a group request, and is kept.
    pub queued: Signal<Out, Bit>,
    /// With `queued`: that request's header.
    pub header: Signal<Out, Summary>,
    pub neighbour: Signal<In, Neighbour>,
    /// High once for each request that is refused.
    pub refused: Signal<In, Bit>,
    /// High once at the end of each load-reduce.
    pub reduced: Signal<In, Bit>,
    // These count only in a chip with supervision:
    pub fault: Signal<In, Fault>,
    /// Every request that was queued two cycles ago has had its response taken.
    pub idle: Signal<In, Bit>,
    /// No flit from the response plane had to wait in the last cycle.
    pub responses_move: Signal<In, Bit>,
}

/// What an engine and its folder tell each other, each signal from a register.
#[bundle(FromEngine)]
pub struct ToFolder {
    pub store: Signal<Out, Bit>,
    pub store_line: Signal<Out, Line>,
    pub store_position: Signal<Out, Position>,
    pub data: Signal<Out, Flit>,
    pub step: Signal<Out, FoldStep>,
    pub line: Signal<Out, Line>,
    /// It stays for two cycles after its step.
    pub header: Signal<Out, Flit>,
    pub result_valid: Signal<In, Bit>,
    pub result: Signal<In, Flit>,
    /// An operand or a total since the last result could not be corrected, and counted as zero.
    pub poison: Signal<In, Bit>,
}

/// A request that takes a slot, in one cycle.
#[bundle(Opening)]
pub struct OpeningOut {
    pub valid: Signal<Out, Bit>,
    /// There are too few lines for it yet, so its members get theirs one by one.
    pub is_rationed: Signal<Out, Bit>,
    /// It has all its lines: with `valid`, or else later. Only then does all of `booking` count.
    pub is_booked: Signal<Out, Bit>,
    pub request: Signal<Out, Request>,
    pub booking: Signal<Out, Booking>,
    pub stamp: Signal<Out, Stamp>,
    pub addressing: Signal<Out, Addressing>,
    pub members: Signal<Out, Word>,
}

impl OpeningOut {
    pub fn new(ports: usize) -> Self {
        Self { members: word(ports), ..Self::default() }
    }
}
