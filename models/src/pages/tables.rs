//! Builds directories and page tables.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use flitforge_spec::config::MAX_TENANTS;
use flitforge_spec::pages::entry::{ATOMIC, FRAME, LEAF, READ, VALID, WRITE};
use flitforge_spec::pages::{ADDRESS_BITS, FRAME_BYTES, PageSize};
use flitforge_spec::registers::Cause;

use super::{Page, Walk, WalkStep, offset_in};

/// A directory or a mapping could not be made. Nothing was changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MapError {
    /// The frames that the tables were given are used up.
    #[error("the page tables have no free frames left")]
    Full,
    /// A directory was asked for with this many tenants.
    #[error("a directory is for 1 to {MAX_TENANTS} tenants, not {0}")]
    TenantCount(usize),
    /// No directory of these tables starts at this frame and has this tenant.
    #[error("there is no directory at frame {0:#x} with a tenant {1}")]
    NoDirectory(u32, u8),
    /// No page of the given size starts at this network or physical address.
    #[error("{0:#x} is not a multiple of the page's size below 512 GiB")]
    Misplaced(u64),
    /// A page of the other size is mapped at or within the page at this network address.
    #[error("the page at {0:#x} overlaps one of the other size; unmap that first")]
    Overlap(u64),
}

/// The memory that a walker reads, with directories and tables for any number of ports.
///
/// A table's frame stays with its directory entry for good, so a walk that is under way during a
/// change never reads another tenant's table.
#[derive(Clone, Debug)]
pub struct PageTables {
    /// By byte address, without the zeros.
    entries: BTreeMap<u64, u64>,
    free_frames: RangeInclusive<u32>,
    /// By `DIRECTORY`: how many tenants it has.
    directories: BTreeMap<u32, usize>,
    /// By the address of a directory's entry: the frame of its table.
    tables: BTreeMap<u64, u32>,
}

impl PageTables {
    /// Empty memory, of which directories and tables may use these 4 KiB `frames`.
    pub fn new(frames: RangeInclusive<u32>) -> Self {
        let (entries, directories, tables) = Default::default();
        Self { entries, free_frames: frames, directories, tables }
    }

    /// Makes an empty directory, and returns the value for a port's `DIRECTORY`.
    pub fn new_directory(&mut self, tenants: usize) -> Result<u32, MapError> {
        if !(1..=MAX_TENANTS).contains(&tenants) {
            return Err(MapError::TenantCount(tenants));
        }
        let directory = self.take_frames(tenants)?;
        self.directories.insert(directory, tenants);
        Ok(directory)
    }

    /// Maps `tenant`'s page at the network `address` to `page`, and returns what it replaces.
    /// If there is such a page, the TLBs still have to be told.
    pub fn map(
        &mut self,
        directory: u32,
        tenant: u8,
        address: u64,
        page: Page,
    ) -> Result<Option<Page>, MapError> {
        let start = self.start(directory, tenant, address)?;
        let is_misplaced = |&base: &u64| offset_in(page.size, base) != 0 || !is_address(base);
        if let Some(base) = [address, page.base].into_iter().find(is_misplaced) {
            return Err(MapError::Misplaced(base));
        }
        let replaced = self.walk(directory, tenant, address).ok();
        let (top, size) = (start.entry_address(), page.size);
        let overlaps = replaced.is_some_and(|old| old.size != size)
            || size == PageSize::Large && self.has_small_pages(top);
        if overlaps {
            return Err(MapError::Overlap(address));
        }
        match size {
            PageSize::Large => self.set_entry(top, leaf(page)),
            PageSize::Small => {
                let table = self.table_of(top)?.into();
                self.set_entry(start.into_table(table).entry_address(), leaf(page));
                self.set_entry(top, VALID.set(FRAME.set(0, table), 1) as u64);
            }
        }
        Ok(replaced)
    }

    /// Removes and returns the page, of either size, that has `tenant`'s network `address` in it.
    pub fn unmap(
        &mut self,
        directory: u32,
        tenant: u8,
        address: u64,
    ) -> Result<Option<Page>, MapError> {
        let mut walk = self.start(directory, tenant, address)?;
        loop {
            match walk.step(Some(self.entry(walk.entry_address()))) {
                Ok(WalkStep::Table(next)) => walk = next,
                Ok(WalkStep::Leaf(page)) => {
                    self.set_entry(walk.entry_address(), 0);
                    return Ok(Some(page));
                }
                Err(_) => return Ok(None),
            }
        }
    }

    /// What a walker would find now.
    pub fn walk(&self, directory: u32, tenant: u8, address: u64) -> Result<Page, Cause> {
        Walk::new(directory, tenant, address).finish(|at| Some(self.entry(at)))
    }

    /// The entry at a byte address of the memory.
    pub fn entry(&self, address: u64) -> u64 {
        self.entries.get(&address).copied().unwrap_or(0)
    }

    /// Writes any bits to an entry, well formed or not.
    pub fn set_entry(&mut self, address: u64, entry: u64) {
        match entry {
            0 => self.entries.remove(&address),
            _ => self.entries.insert(address, entry),
        };
    }

    /// Every entry that is not zero, with its byte address, lowest first: the image to load.
    pub fn entries(&self) -> impl Iterator<Item = (u64, u64)> {
        self.entries.iter().map(|(&address, &entry)| (address, entry))
    }

    fn start(&self, directory: u32, tenant: u8, address: u64) -> Result<Walk, MapError> {
        if self.directories.get(&directory).is_none_or(|&tenants| usize::from(tenant) >= tenants) {
            return Err(MapError::NoDirectory(directory, tenant));
        }
        if !is_address(address) {
            return Err(MapError::Misplaced(address));
        }
        Ok(Walk::new(directory, tenant, address))
    }

    fn has_small_pages(&self, directory_entry: u64) -> bool {
        self.tables.get(&directory_entry).is_some_and(|&frame| {
            let first = FRAME_BYTES as u64 * u64::from(frame);
            self.entries.range(first..first + FRAME_BYTES as u64).next().is_some()
        })
    }

    fn table_of(&mut self, directory_entry: u64) -> Result<u32, MapError> {
        if !self.tables.contains_key(&directory_entry) {
            let frame = self.take_frames(1)?;
            self.tables.insert(directory_entry, frame);
        }
        Ok(self.tables[&directory_entry])
    }

    fn take_frames(&mut self, count: usize) -> Result<u32, MapError> {
        let (first, mut rest) = (*self.free_frames.start(), self.free_frames.clone());
        rest.nth(count - 1).ok_or(MapError::Full)?;
        self.free_frames = rest;
        Ok(first)
    }
}

fn is_address(address: u64) -> bool {
    address < 1 << ADDRESS_BITS
}

fn leaf(Page { base, rights, .. }: Page) -> u64 {
    let flags = [VALID, LEAF, READ, WRITE, ATOMIC];
    let values = [true, true, rights.read, rights.write, rights.atomic];
    let frame = FRAME.set(0, base / FRAME_BYTES as u64);
    flags.into_iter().zip(values).fold(frame, |entry, (flag, on)| flag.set(entry, on.into())) as u64
}
