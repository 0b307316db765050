//! The memory behind the page-table port, and the judge of what a TLB makes of its replies.
//!
//! Both serve the whole chip and the `tlb` block alike.

mod axi;
mod delays;
mod mappings;
mod memory;
mod oracle;
mod setting;
#[cfg(test)]
mod tests;
mod violation;
mod walks;

use flitforge_models::Rights;
use flitforge_spec::packet::header::ADDRESS;
use flitforge_spec::packet::{FLIT_BYTES, Header};
use flitforge_spec::pages::entry::{LEAF, VALID};

pub use self::memory::{Acceptance, PageMemory, Replies};
pub use self::oracle::Oracle;
pub use self::violation::Violation;

/// What a request asks of its output's TLB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookup {
    /// The tenant that it was admitted under.
    pub tenant: u8,
    /// Its network address, in bytes.
    pub address: u64,
    /// The rights that it needs.
    pub needs: Rights,
    /// The cycle in which its header came in.
    pub began: u64,
}

impl Lookup {
    /// That of the request or copy with this `header`.
    pub fn of(header: Header, tenant: u8, began: u64) -> Self {
        let needs = header.kind().map(Rights::needed_by).unwrap_or_default();
        Self { tenant, address: FLIT_BYTES as u64 * header.get(ADDRESS), needs, began }
    }
}

/// What the page-table port carried in one cycle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    /// The read on offer, and whether this is its first cycle.
    offered: Option<(axi::Read, bool)>,
    /// Whether memory took that read. It looks the entry up at once.
    accepted: bool,
    pub(crate) reply: Option<Reply>,
}

/// The end of a read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reply {
    pub port: usize,
    pub address: u64,
    pub is_second: bool,
    /// `None` is an error.
    pub entry: Option<u64>,
}

impl Reply {
    /// Whether its entry points to a table.
    pub fn leads_on(&self) -> bool {
        self.entry
            .map(u128::from)
            .is_some_and(|entry| VALID.get(entry) == 1 && LEAF.get(entry) == 0)
    }
}

impl Traffic {
    /// The port whose read got its reply in this cycle.
    pub fn answered_port(&self) -> Option<usize> {
        self.reply.map(|reply| reply.port)
    }
}
