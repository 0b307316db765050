use flitforge_spec::config::MAX_PORTS;
use flitforge_spec::registers::{self, WORDS_PER_SET};

use crate::prelude::*;

pub const NUMBER_BITS: usize = clog2(registers::ALL.len());
/// Enough for the longest table.
pub const ENTRY_BITS: usize = 12;
/// The bits of an entry's number that choose a word in a set of ports.
pub const WORD_BITS: usize = clog2(WORDS_PER_SET);

/// The routing hash's seed.
pub type Seed = Bits<64>;

/// A legal access to the ports' registers. Every port sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Access {
    pub data: Bits<32>,
    pub entry: Bits<ENTRY_BITS>,
    /// One of [`number`].
    pub register: Bits<NUMBER_BITS>,
    pub port: PortNumber,
    pub all_ports: Bit,
    /// Stays high until the reply has come.
    pub read: Bit,
    /// High for one cycle.
    pub write: Bit,
    /// Writes to every table of every port that is long enough to have `entry`.
    pub clear: Bit,
}

#[exportable]
impl Access {
    /// `register` is one of [`number`].
    pub fn names(self, register: usize) -> Bit {
        self.register.index() == register
    }

    pub fn reads(self, register: usize) -> Bit {
        self.read & self.names(register)
    }

    pub fn writes(self, register: usize) -> Bit {
        self.write & self.names(register)
    }

    /// The same, with `read` and `write` low unless the condition holds.
    pub fn enabled_if(self, condition: Bit) -> Self {
        Self { read: self.read & condition, write: self.write & condition, ..self }
    }

    /// The low 32 bits of `value`, if `register` is being read.
    pub fn reply(self, register: usize, value: Word) -> Reply {
        (value.get_bits::<33>(0) | DONE).only_if(self.reads(register))
    }

    /// In a set of ports, the first bit of the word that is accessed.
    pub fn offset_in_set(self) -> Word {
        bit_cast_to(self.entry.get_bits::<WORD_BITS>(0), clog2(MAX_PORTS)) << 5
    }
}

/// The answer to a read: the data, and [`DONE`]. It is zero otherwise, so replies merge by OR.
pub type Reply = Bits<33>;
pub const DONE: u64 = 1 << 32;

/// The place in [`registers::ALL`] of each register that is more than a constant.
pub mod number {
    use super::registers::{self, Register};

    const fn of(register: Register) -> usize {
        let mut place = 0;
        while registers::ALL[place].offset != register.offset
            || registers::ALL[place].scope as u8 != register.scope as u8
        {
            place += 1;
        }
        place
    }

    macro_rules! numbers {
        ($($name:ident)*) => { $(pub const $name: usize = of(registers::$name);)* };
    }

    numbers! {
        STATUS HASH_SEED_LOW HASH_SEED_HIGH REVISION
        MALFORMED_REQUESTS MALFORMED_RESPONSES REFUSED_REQUESTS REFUSED_RESPONSES ROUTE PORT_LIST
        GROUP_TIMEOUTS STRAY_ANSWERS NEIGHBOUR GROUP_TIMEOUT REDUCTION_LIMIT MEMBER GROUP
        BOOT SUSPECTS MEMBER_RESET
        LOCK REFUSED_ACCESSES FIRST_FAULT INTERRUPTING_PORTS UNDELIVERED_REQUESTS UNDELIVERED_RESPONSES
        IDENTITY STALL_TIMEOUT CONTROL PORT_STATUS FAULT FAULT_ADDRESS_LOW FAULT_ADDRESS_HIGH
        FAULT_CAUSES INTERRUPT_ENABLE TENANT RANGE_BASE RANGE_LIMIT GROUP_BASE GROUP_LIMIT PARTITION
        WALK_TIMEOUT TLB_MISSES TRANSLATION DIRECTORY INVALIDATE
        CRC_ERRORS REPLAYS FEC_CORRECTIONS LINK_TIMEOUT LINK_TRIES LINK_MODE LINK_ERROR_LIMIT
        ECC_CORRECTIONS ECC_FAILURES ECC_INJECT UPSETS UPSET_INJECT DEFECTS SELF_TEST SELF_TEST_STATUS
        SNAPSHOT FLITS_IN LATENCY
    }

    /// A port's tables come after all its other registers.
    pub const FIRST_TABLE: usize = ROUTE;
}
