//! What the blocks of translation pass to each other.

use flitforge_spec::pages::{TABLE_ENTRIES, entry};

use crate::prelude::*;

pub const FRAME_BITS: usize = entry::FRAME.width;
pub const INDEX_BITS: usize = clog2(TABLE_ENTRIES);

/// An address in the memory of the page tables, or a physical one, in units of 4 KiB.
pub type Frame = Bits<FRAME_BITS>;

/// What came of a lookup: the physical page, unless there is a cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Translated {
    pub page: Page,
    pub cause: CauseCode,
}

/// A tenant's network page.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Key {
    pub page: Page,
    pub tenant: Tenant,
}

/// Which mappings to remove.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Invalidation {
    pub page: Page,
    pub tenant: Tenant,
    pub all_pages: Bit,
    pub all_tenants: Bit,
}

/// Names the entry `index` of the table at `frame`.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct EntryPlace {
    pub frame: Frame,
    pub index: Bits<INDEX_BITS>,
    pub is_second: Bit,
}

/// An entry that has been read and checked. The rest counts only without a cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Entry {
    pub cause: CauseCode,
    pub frame: Frame,
    pub rights: Rights,
    pub is_leaf: Bit,
}

/// A TLB's connection to the walker, with each signal from a register. It may ask again only after its answer.
#[bundle]
pub struct WalkerClient {
    /// May be withdrawn until it is granted.
    pub asks: Signal<Out, Bit>,
    pub place: Signal<Out, EntryPlace>,
    /// It asked in the last cycle.
    pub granted: Signal<In, Bit>,
    pub answered: Signal<In, Bit>,
    pub entry: Signal<In, Entry>,
}
