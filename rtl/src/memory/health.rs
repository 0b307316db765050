//! What every block that holds a memory passes on: its port's [`Upset`] down, and the memory's
//! [`Health`] up. In a chip without ECC both are constant zero.

use flitforge_spec::registers::fields::{FIRST_BIT, MEMORY, PART, SKIP};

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

/// How many partitions can hold memories of one port.
pub const PARTITIONS: usize = 8;

/// What a port tells each partition that holds its memories. It is a cycle behind with counting their
/// writes, so each partition makes up for that.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Injection {
    /// As it stands if the last cycle had no write.
    pub waiting: Upset,
    /// It is due after one more.
    pub is_next: Bit,
    /// Software has just asked for it, so that the last cycle does not count.
    pub is_new: Bit,
    /// The partitions that report [`WRITTEN`].
    pub writers: Bits<PARTITIONS>,
    /// The writes that are still to pass unharmed.
    pub skips: Bits<{ SKIP.width }>,
    /// The partitions that are to act as if a flip-flop had flipped. Each is given its own in bit 0.
    pub alarms: Bits<PARTITIONS>,
    /// One has, and the port has stopped for good.
    pub stops: Bit,
}

#[exportable]
impl Injection {
    pub fn has_write(self) -> Bit {
        self.writers.any() & !self.is_new
    }

    /// As the partition needs it that is so many places further on.
    pub fn for_partition(self, places: Bits<3>) -> Self {
        Self { alarms: self.alarms >> places, ..self }
    }

    pub fn upset(self) -> Upset {
        Upset {
            memory: self.waiting.memory.only_if(!(self.has_write() & self.waiting.is_due)),
            is_due: if self.has_write() { self.is_next } else { self.waiting.is_due },
            ..self.waiting
        }
    }
}

/// What some memories have to report in this cycle. Reports merge by OR.
pub type Health = Bits<HEALTH_BITS>;
pub const HEALTH_BITS: usize = 6;

pub const CORRECTED: u64 = 1;
pub const FAILED: u64 = 2;
/// The memory that the [`Upset`] names is being written.
pub const WRITTEN: u64 = 1 << WRITTEN_BIT;
pub const WRITTEN_BIT: usize = 2;
/// A block has stopped for good, since it cannot trust its own state.
pub const HALTED: u64 = 8;
/// A flip-flop of the partition has flipped.
pub const UPSET_BIT: usize = 4;
/// A RAM has failed the last self-test.
pub const DEFECT: u64 = 1 << DEFECT_BIT;
pub const DEFECT_BIT: usize = 5;
