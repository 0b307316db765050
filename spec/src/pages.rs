//! Pages, and the tables in outside memory that map them. `docs/translation.md` describes the walk.

use crate::Field;

/// Bits in the byte address of a request, before and after translation.
pub const ADDRESS_BITS: usize = 39;
/// Bits in a byte address of the memory that holds the page tables.
pub const MEMORY_ADDRESS_BITS: usize = 44;
/// Bytes in an entry of a page table.
pub const ENTRY_BYTES: usize = 8;
/// Entries in a page table, and in one tenant's part of a directory.
pub const TABLE_ENTRIES: usize = 512;
/// Bytes in a frame: the size of a page table, and the unit of [`entry::FRAME`] and of address ranges.
pub const FRAME_BYTES: usize = TABLE_ENTRIES * ENTRY_BYTES;

/// The most cycles for which a TLB holds invalidations off, so that a lookup can catch up.
pub const CATCH_UP_CYCLES: usize = 512;
/// Stands in for a `WALK_TIMEOUT` of 0, for a lookup that those cycles were too few for.
pub const STARVED_TIMEOUT: u32 = 1 << 16;

/// The size of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PageSize {
    /// 2 MiB.
    Small,
    /// 1 GiB.
    Large,
}

impl PageSize {
    /// Both sizes.
    pub const ALL: [Self; 2] = [Self::Small, Self::Large];

    /// The low bits of a byte address that lie within a page.
    pub const fn offset_bits(self) -> usize {
        match self {
            Self::Small => 21,
            Self::Large => 30,
        }
    }
}

/// The fields of a 64-bit entry of a directory or a page table. Bits 11 to 5 are software's.
pub mod entry {
    use super::Field;

    /// The rest counts.
    pub const VALID: Field = Field::new("valid", 0, 1);
    /// It maps a page, and does not point to a table.
    pub const LEAF: Field = Field::new("leaf", 1, 1);
    /// The page takes reads and load-reduces.
    pub const READ: Field = Field::new("read", 2, 1);
    /// The page takes writes.
    pub const WRITE: Field = Field::new("write", 3, 1);
    /// The page takes atomics.
    pub const ATOMIC: Field = Field::new("atomic", 4, 1);
    /// The byte address of the page or the table, divided by 4,096.
    pub const FRAME: Field = Field::new("frame", 12, 32);
    /// Must be zero.
    pub const RESERVED: Field = Field::new("reserved", 44, 20);
}

/// The fields of the ID with which the walker reads an entry.
pub mod read_id {
    use super::Field;

    /// The port whose TLB missed.
    pub const PORT: Field = Field::new("port", 0, 7);
    /// 0 for an entry of a directory, and 1 for one of a page table.
    pub const LEVEL: Field = Field::new("level", 7, 1);
}
