//! What the engine's blocks pass to each other.

use flitforge_spec::packet::{GROUP_SLOTS, stamp};
use flitforge_spec::registers::fields::BOOT_NUMBER;

use crate::alu::{DataTypeCode, OperationCode, Position};
use crate::prelude::*;
use crate::routing::HASH_BITS;

pub const SLOT_BITS: usize = clog2(GROUP_SLOTS);
/// Enough for the largest pool of answers.
pub const LINE_BITS: usize = 10;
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

/// A request that takes a slot, in one cycle.
#[bundle(Opening)]
pub struct OpeningOut {
    pub valid: Signal<Out, Bit>,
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
