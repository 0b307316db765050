//! The walk from a port's directory to a page, one read at a time.

use flitforge_spec::pages::entry::{ATOMIC, FRAME, LEAF, READ, RESERVED, VALID, WRITE};
use flitforge_spec::pages::{
    ADDRESS_BITS, ENTRY_BYTES, FRAME_BYTES, MEMORY_ADDRESS_BITS, PageSize, TABLE_ENTRIES,
};
use flitforge_spec::registers::Cause;

use super::{Page, offset_in};
use crate::Rights;

/// A walk that is about to read an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walk {
    network_address: u64,
    /// The frame that holds the entry.
    table: u64,
    /// What a leaf there maps.
    size: PageSize,
}

/// Where a good entry leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WalkStep {
    /// To a second read.
    Table(Walk),
    /// To the end.
    Leaf(Page),
}

impl Walk {
    /// The start of the walk for `tenant`'s byte `address`, at a port with this `DIRECTORY`.
    pub fn new(directory: u32, tenant: u8, address: u64) -> Self {
        let table = u64::from(directory) + u64::from(tenant);
        Self { network_address: address, table, size: PageSize::Large }
    }

    /// The byte address of the entry that it reads.
    pub fn entry_address(self) -> u64 {
        let index = (self.network_address >> self.size.offset_bits()) % TABLE_ENTRIES as u64;
        (FRAME_BYTES as u64 * self.table + ENTRY_BYTES as u64 * index) % (1 << MEMORY_ADDRESS_BITS)
    }

    /// Goes on from what memory replied: the entry, or `None` for an error.
    pub fn step(self, reply: Option<u64>) -> Result<WalkStep, Cause> {
        let entry = u128::from(reply.ok_or(Cause::WalkError)?);
        let [valid, leaf, read, write, atomic] =
            [VALID, LEAF, READ, WRITE, ATOMIC].map(|bit| bit.get(entry) == 1);
        let (frame, size) = (FRAME.get(entry), self.size);
        let base = FRAME_BYTES as u64 * frame;
        let fits = offset_in(size, base) == 0 && base < 1 << ADDRESS_BITS;

        if !valid {
            Err(Cause::Unmapped)
        } else if RESERVED.get(entry) != 0 || leaf && !fits || !leaf && size == PageSize::Small {
            Err(Cause::BadEntry)
        } else if leaf {
            Ok(WalkStep::Leaf(Page { size, base, rights: Rights { read, write, atomic } }))
        } else {
            Ok(WalkStep::Table(self.into_table(frame)))
        }
    }

    /// Walks to the end. `read` gives the entry at a byte address, or `None` for an error.
    pub fn finish(self, mut read: impl FnMut(u64) -> Option<u64>) -> Result<Page, Cause> {
        let mut walk = self;
        loop {
            match walk.step(read(walk.entry_address()))? {
                WalkStep::Table(next) => walk = next,
                WalkStep::Leaf(page) => return Ok(page),
            }
        }
    }

    pub(super) fn into_table(self, frame: u64) -> Self {
        Self { table: frame, size: PageSize::Small, ..self }
    }
}
