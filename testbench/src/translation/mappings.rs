//! What one port's walks have found, and until when the port may use it.

use std::collections::HashMap;

use flitforge_models::Page;
use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::Cause;
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PAGE, TENANT};

use super::Lookup;

/// One tenant's network page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Region {
    tenant: u8,
    size: PageSize,
    number: u64,
}

impl Region {
    pub fn of(lookup: &Lookup, size: PageSize) -> Self {
        Self { tenant: lookup.tenant, size, number: lookup.address >> size.offset_bits() }
    }

    pub fn has(self, lookup: &Lookup) -> bool {
        self == Self::of(lookup, self.size)
    }

    /// Whether this value of `INVALIDATE` removes its mapping.
    fn is_matched_by(self, command: u32) -> bool {
        let [tenant, page, all_pages, all_tenants] =
            [TENANT, PAGE, ALL_PAGES, ALL_TENANTS].map(|field| field.get(command.into()));
        let address = page << PageSize::Small.offset_bits();
        (all_tenants == 1 || tenant == u64::from(self.tenant))
            && (all_pages == 1 || address >> self.size.offset_bits() == self.number)
    }
}

/// The end of a walk.
pub(super) struct Finding {
    pub region: Region,
    pub result: Result<Page, Cause>,
    /// The cycles in which its first read was offered and taken, and its last one answered.
    pub asked: u64,
    pub read: u64,
    pub answered: u64,
}

#[derive(Default)]
pub(super) struct Mappings {
    /// The pages that no complete invalidation has removed, each with the cycle of its reply.
    held: HashMap<Region, Vec<Held>>,
    /// Those that one has, with the cycle by which it was complete. In that order.
    removed: Vec<(Region, Held, u64)>,
    faults: Vec<Finding>,
    /// Every write to `INVALIDATE`, with the cycle before it began.
    invalidations: Vec<(u32, u64)>,
    /// How many of those are known to be complete.
    completed: usize,
}

#[derive(Clone, Copy)]
struct Held {
    page: Page,
    since: u64,
    /// An invalidation that is under way removes it.
    is_doomed: bool,
}

impl Mappings {
    pub fn add(&mut self, finding: Finding) {
        let Finding { region, result, read, answered, .. } = finding;
        let first = self.invalidations.partition_point(|&(_, written)| written < read);
        let overtaken_by = (first..self.invalidations.len())
            .find(|&index| region.is_matched_by(self.invalidations[index].0));
        match (result, overtaken_by) {
            (_, Some(index)) if index < self.completed => {}
            (Err(_), _) => self.faults.push(finding),
            (Ok(page), _) => {
                let held = self.held.entry(region).or_default();
                if held.iter().all(|each| each.is_doomed || each.page != page) {
                    held.push(Held { page, since: answered, is_doomed: overtaken_by.is_some() });
                }
            }
        }
    }

    pub fn invalidate(&mut self, command: u32, cycle: u64) {
        self.invalidations.push((command, cycle));
        let matching = self.held.iter_mut().filter(|(region, _)| region.is_matched_by(command));
        matching.flat_map(|(_, held)| held).for_each(|held| held.is_doomed = true);
    }

    pub fn may_be_invalidating(&self) -> bool {
        self.completed < self.invalidations.len()
    }

    /// The port has said in `cycle` that every invalidation is complete.
    pub fn complete(&mut self, cycle: u64) {
        if !self.may_be_invalidating() {
            return;
        }
        self.completed = self.invalidations.len();
        self.held.retain(|&region, held| {
            let doomed = held.extract_if(.., |held| held.is_doomed);
            self.removed.extend(doomed.map(|held| (region, held, cycle)));
            !held.is_empty()
        });
    }

    /// The pages for `lookup` that were read before cycle `before`, and not removed before `until`.
    pub fn pages(&self, lookup: Lookup, before: u64, until: u64) -> impl Iterator<Item = Page> {
        let regions = PageSize::ALL.map(|size| Region::of(&lookup, size));
        let held = regions.into_iter().filter_map(|region| self.held.get(&region)).flatten();
        let removed = self.removed.iter().rev().take_while(move |&&(.., cycle)| cycle >= until);
        let removed = removed.filter(move |(region, ..)| region.has(&lookup));
        (held.chain(removed.map(|(_, held, _)| held)))
            .filter(move |held| held.since < before)
            .map(|held| held.page)
    }

    /// How the walks have failed that may have been `lookup`'s own. A TLB keeps no fault.
    pub fn faults(&self, lookup: Lookup, before: u64) -> impl Iterator<Item = Cause> {
        (self.faults.iter().rev())
            .take_while(move |fault| fault.asked > lookup.began)
            .filter(move |fault| fault.answered < before && fault.region.has(&lookup))
            .filter_map(|fault| fault.result.err())
    }
}
