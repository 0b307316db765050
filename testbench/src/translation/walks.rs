//! Follows one port's reads, and holds each against the requests that the port has to translate.

use flitforge_models::{Walk, WalkStep};
use flitforge_spec::pages::PageSize;

use super::Lookup;
use super::axi::Read;
use super::mappings::{Finding, Region};
use super::setting::Setting;

pub(super) struct Walks {
    pub directory: Setting<u32>,
    /// How many first reads memory has taken. Wraps.
    pub begun: u32,
    latest: Option<UnderWay>,
}

#[derive(Clone, Copy)]
struct UnderWay {
    directory: u32,
    /// What the latest read is about.
    region: Region,
    walk: Walk,
    /// The directory's entry, between its reply and the second read.
    pointer: Option<u64>,
    /// The cycles in which the first read was offered and taken.
    asked: u64,
    read: u64,
}

impl Walks {
    pub fn new(directory: u32) -> Self {
        Self { directory: Setting::new(directory), begun: 0, latest: None }
    }

    /// A read is offered. If none of the `due` lookups implies it, gives the addresses that they do.
    pub fn offer(
        &mut self,
        read: Read,
        cycle: u64,
        due: impl Iterator<Item = Lookup>,
    ) -> Result<(), Vec<u64>> {
        let implied: Vec<_> = if read.is_second() {
            due.filter_map(|lookup| self.latest?.second_read(&lookup)).collect()
        } else {
            let first_reads = |lookup: Lookup| {
                let directories = self.directory.since(lookup.began);
                directories.map(move |directory| UnderWay::first_read(directory, &lookup, cycle))
            };
            due.flat_map(first_reads).collect()
        };
        let addresses = || implied.iter().map(|each| each.walk.entry_address());
        let index = addresses().position(|address| address == read.address);
        self.latest = Some(implied[index.ok_or_else(|| Vec::from_iter(addresses()))?]);
        Ok(())
    }

    pub fn accept(&mut self, read: Read, cycle: u64) {
        if let (Some(latest), false) = (&mut self.latest, read.is_second()) {
            latest.read = cycle;
            self.begun = self.begun.wrapping_add(1);
        }
    }

    /// When the first read of the walk under way was offered.
    pub fn asked(&self) -> Option<u64> {
        self.latest.map(|latest| latest.asked)
    }

    /// The walk under way has timed out, so nothing may follow from its reply.
    pub fn abandon(&mut self) {
        self.latest = None;
    }

    pub fn reply(&mut self, entry: Option<u64>, answered: u64) -> Option<Finding> {
        let latest @ UnderWay { region, asked, read, .. } = self.latest.take()?;
        let result = match latest.walk.step(entry) {
            Ok(WalkStep::Table(_)) => {
                self.latest = Some(UnderWay { pointer: entry, ..latest });
                return None;
            }
            Ok(WalkStep::Leaf(page)) => Ok(page),
            Err(cause) => Err(cause),
        };
        Some(Finding { region, result, asked, read, answered })
    }
}

impl UnderWay {
    fn first_read(directory: u32, lookup: &Lookup, asked: u64) -> Self {
        let (region, walk) = (
            Region::of(lookup, PageSize::Large),
            Walk::new(directory, lookup.tenant, lookup.address),
        );
        Self { directory, region, walk, pointer: None, asked, read: asked }
    }

    fn second_read(self, lookup: &Lookup) -> Option<Self> {
        let first = Walk::new(self.directory, lookup.tenant, lookup.address);
        match first.step(self.pointer) {
            Ok(WalkStep::Table(walk)) if self.region.has(lookup) => {
                let region = Region::of(lookup, PageSize::Small);
                Some(Self { region, walk, pointer: None, ..self })
            }
            _ => None,
        }
    }
}
