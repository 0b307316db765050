//! Where a job's memory is in the network's addresses, and the page tables that say so.

use std::cmp::Reverse;
use std::ops::Range;

use flitforge_models::{Page, PageTables, Rights};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::GROUP;
use flitforge_spec::pages::{ADDRESS_BITS, FRAME_BYTES, PageSize};

use crate::input::format_size;
use crate::{FabricError, Job, Result, refuse};

const SPACE: u64 = 1 << ADDRESS_BITS;
const GROUP_BYTES: u64 = SPACE >> GROUP.width;
const SMALL: u64 = 1 << PageSize::Small.offset_bits();
const LARGE: u64 = 1 << PageSize::Large.offset_bits();

/// A job's windows in the network's addresses. None leads outside its memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    /// In ascending order.
    pub groups: Vec<usize>,
    address: u64,
    base: u64,
    bytes: u64,
    is_translated: bool,
}

impl Layout {
    /// As yet without groups.
    pub fn new(chip: &Config, job: &Job) -> Result<Self> {
        let &Job { base, memory: bytes, .. } = job;
        if bytes == 0
            || bytes % SMALL != 0
            || base % SMALL != 0
            || base.saturating_add(bytes) > SPACE
        {
            refuse!(
                "its `memory` of {} from `base` {base:#x} on is not one or more whole pages of 2 MiB \
                 below 512 GiB",
                format_size(bytes)
            );
        }
        let is_confined = chip.has(Feature::Isolation);
        if !is_confined && job.names_its_memory() && bytes != SPACE {
            refuse!(
                "a chip without `tenants` cannot keep it in its `memory` of {} from `base` \
                 {base:#x} on; leave both out, and it has all of its GPUs' memory",
                format_size(bytes)
            );
        }
        let is_translated = chip.has(Feature::Translation);
        let address = if is_translated { 0 } else { base };
        let bytes = if is_confined { bytes } else { SPACE };
        Ok(Self { groups: Vec::new(), address, base, bytes, is_translated })
    }

    /// Those of `groups` that can reach its memory, with those first that reach most of it.
    pub fn usable(&self, groups: &[usize]) -> Vec<usize> {
        let bytes = |&group: &usize| {
            let Range { start, end } = self.group_window(group);
            end.saturating_sub(start)
        };
        let mut usable = Vec::from_iter(groups.iter().copied().filter(|group| bytes(group) > 0));
        usable.sort_by_key(|group| Reverse(bytes(group)));
        usable
    }

    /// The window for its memory moves, if the groups' are in its way.
    pub fn with_groups(mut self, groups: &[usize]) -> Result<Self> {
        self.groups = groups.to_vec();
        self.groups.sort_unstable();
        if let (Some(&first), Some(&last)) = (self.groups.first(), self.groups.last())
            && self.is_translated
            && self.bytes > first as u64 * GROUP_BYTES
        {
            self.address = ((last as u64 + 1) * GROUP_BYTES).next_multiple_of(LARGE);
        }
        if self.address + self.bytes > SPACE {
            refuse!(
                "its groups leave {} of the 512 GiB of addresses, too little for its `memory` of {}",
                format_size(SPACE - self.address),
                format_size(self.bytes)
            );
        }
        Ok(self)
    }

    pub fn memory(&self) -> Range<u64> {
        self.base..self.base + self.bytes
    }

    pub fn window(&self) -> Range<u64> {
        self.address..self.address + self.bytes
    }

    /// Without translation a group's addresses are physical, and only those in its memory may be used.
    pub fn group_window(&self, group: usize) -> Range<u64> {
        let start = group as u64 * GROUP_BYTES;
        match self.is_translated {
            true => start..start + self.bytes.min(GROUP_BYTES),
            false => start.max(self.base)..(start + GROUP_BYTES).min(self.base + self.bytes),
        }
    }

    pub fn physical(&self, address: u64) -> u64 {
        match self.windows().find(|window| self.is_translated && window.contains(&address)) {
            Some(window) => self.base + address - window.start,
            None => address,
        }
    }

    fn windows(&self) -> impl Iterator<Item = Range<u64>> {
        self.groups.iter().map(|&group| self.group_window(group)).chain([self.window()])
    }

    /// Each page with its network address, large where it can be.
    fn pages(&self) -> Vec<(u64, Page)> {
        let mut pages = Vec::new();
        for Range { start, end } in self.windows() {
            let mut address = start;
            while address < end {
                let base = self.base + address - start;
                let is_large = (address | base).is_multiple_of(LARGE) && end - address >= LARGE;
                let size = if is_large { PageSize::Large } else { PageSize::Small };
                pages.push((address, Page { size, base, rights: Rights::ALL }));
                address += 1 << size.offset_bits();
            }
        }
        pages
    }
}

/// The one image that every switch's walker reads. All ports share its directory.
#[derive(Clone, Debug)]
pub(super) struct Pages {
    pub tables: PageTables,
    /// `None` in a chip without translation.
    pub directory: Option<u32>,
    tenants: usize,
}

impl Pages {
    pub fn new(chip: &Config, address: u64) -> Result<Self> {
        let mut tables = PageTables::new((address / FRAME_BYTES as u64) as u32..=u32::MAX);
        let directory =
            chip.has(Feature::Translation).then(|| tables.new_directory(chip.tenants()));
        let directory = directory.transpose().map_err(FabricError::new)?;
        Ok(Self { tables, directory, tenants: chip.tenants() })
    }

    pub fn map(&mut self, tenant: usize, layout: &Layout) -> Result<()> {
        let Some(directory) = self.directory else { return Ok(()) };
        layout.pages().into_iter().try_for_each(|(address, page)| {
            self.tables
                .map(directory, tenant as u8, address, page)
                .map(drop)
                .map_err(FabricError::new)
        })
    }

    pub fn unmap(&mut self, tenant: usize, layout: &Layout) -> Result<()> {
        let Some(directory) = self.directory else { return Ok(()) };
        layout.pages().into_iter().try_for_each(|(address, _)| {
            self.tables.unmap(directory, tenant as u8, address).map(drop).map_err(FabricError::new)
        })
    }

    /// From the directory's start to the end of the last table in use.
    pub fn bytes(&self) -> u64 {
        let frame = FRAME_BYTES as u64;
        self.directory.map(u64::from).map_or(0, |directory| {
            let last = self.tables.entries().last().map_or(0, |(address, _)| address / frame);
            ((last + 1).max(directory + self.tenants as u64) - directory) * frame
        })
    }
}
