//! Address translation, as `docs/translation.md` states it.

mod tables;
mod walk;

use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::Cause;

pub use self::tables::{MapError, PageTables};
pub use self::walk::{Walk, WalkStep};
use crate::Rights;

/// What a good leaf maps a network page to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Page {
    /// How much it maps.
    pub size: PageSize,
    /// The physical address of its first byte.
    pub base: u64,
    /// The accesses that it takes.
    pub rights: Rights,
}

impl Page {
    /// The physical address of the network `address` in this page, for an access that `needs` so.
    pub fn translate(self, address: u64, needs: Rights) -> Result<u64, Cause> {
        if !self.rights.include(needs) {
            return Err(Cause::PagePermission);
        }
        Ok(self.base | offset_in(self.size, address))
    }
}

fn offset_in(size: PageSize, address: u64) -> u64 {
    address % (1 << size.offset_bits())
}
