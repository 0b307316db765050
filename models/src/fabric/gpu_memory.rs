//! A GPU's memory, as a plan can have it cleared.

use std::collections::BTreeMap;
use std::ops::Range;

use flitforge_spec::packet::FLIT_BYTES;
use flitforge_spec::packet::header::ADDRESS;
use flitforge_spec::pages::PageSize;

use crate::{Memory, Packet};

/// A [`Memory`] that is kept in pages of 2 MiB.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GpuMemory {
    /// By the address at which each starts.
    pages: BTreeMap<u64, Memory>,
}

impl GpuMemory {
    /// As [`Memory::serve`].
    pub fn serve(&mut self, request: &Packet) -> Packet {
        let address = request.header().get(ADDRESS) * FLIT_BYTES as u64;
        let bits = PageSize::Small.offset_bits();
        self.pages.entry(address >> bits << bits).or_default().serve(request)
    }

    /// Fills the pages that start in `range` with zeros.
    pub fn clear(&mut self, range: &Range<u64>) {
        self.pages.retain(|start, _| !range.contains(start));
    }
}
