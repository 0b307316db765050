//! What every block that holds a memory passes on: its port's [`Upset`] down, and the memory's
//! [`Health`] up. In a chip without ECC both are constant zero.

use flitforge_spec::registers::fields::{FIRST_BIT, MEMORY, PART};

use crate::prelude::*;

/// An error that software wants in a word that is about to be stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Upset {
    pub first_bit: Bits<{ FIRST_BIT.width }>,
    pub second_bit: Bits<{ FIRST_BIT.width }>,
    /// Zero for none.
    pub memory: Bits<{ MEMORY.width }>,
    /// A write in this cycle is the one.
    pub is_due: Bit,
    /// Zero for any.
    pub part: Bits<{ PART.width }>,
}

/// What some memories have to report in this cycle. Reports merge by OR.
pub type Health = Bits<4>;

pub const CORRECTED: u64 = 1;
pub const FAILED: u64 = 2;
/// The memory that the [`Upset`] names is being written.
pub const WRITTEN: u64 = 4;
/// A block has stopped for good, since it cannot trust its own state.
pub const HALTED: u64 = 8;
