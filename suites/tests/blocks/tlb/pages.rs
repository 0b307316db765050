//! What the tests do with one page.

use flitforge_models::{Page, Rights, Walk, WalkStep};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PAGE, TENANT};
use flitforge_testbench::translation::Lookup;
use rand::Rng;

use super::bench::{Bench, Outcome, PAGE_BITS};

/// A tenant's network address, at a multiple of 2 MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    pub tenant: u8,
    pub address: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Page,
    Tenant,
    Everything,
}

impl Reach {
    pub const ALL: [Self; 3] = [Self::Page, Self::Tenant, Self::Everything];
}

impl Spot {
    pub fn flip(self, address_bits: u64) -> Self {
        Self { address: self.address ^ address_bits, ..self }
    }

    pub fn needing(self, needs: Rights) -> Lookup {
        Lookup { tenant: self.tenant, address: self.address, needs, began: 0 }
    }

    /// The first of its page of this size.
    pub fn start(self, size: PageSize) -> Self {
        Self { address: self.address >> size.offset_bits() << size.offset_bits(), ..self }
    }
}

impl Bench<'_> {
    pub fn any_address(&mut self) -> u64 {
        self.random.random_range(0..1 << (ADDRESS_BITS - PAGE_BITS)) << PAGE_BITS
    }

    pub fn any_spot(&mut self) -> Spot {
        let tenant = self.random.random_range(0..self.config.tenants()) as u8;
        Spot { tenant, address: self.any_address() }
    }

    /// Maps the page of `spot` to another place than before, and gives `spot`'s physical address.
    pub fn map(&mut self, spot: Spot, size: PageSize, rights: Rights) -> u64 {
        let (before, start) = (self.in_tables(spot), spot.start(size).address);
        let base = self.any_spot().start(size).address;
        let physical = base + (spot.address - start);
        if before == Ok(physical) {
            return self.map(spot, size, rights);
        }
        let page = Page { size, base, rights };
        self.memory.tables.map(self.directory, spot.tenant, start, page).unwrap();
        physical
    }

    pub fn unmap(&mut self, spot: Spot) {
        self.memory.tables.unmap(self.directory, spot.tenant, spot.address).unwrap();
    }

    /// What the tables say now, to a lookup that needs no right.
    pub fn in_tables(&self, Spot { tenant, address }: Spot) -> Outcome {
        self.memory
            .tables
            .walk(self.directory, tenant, address)?
            .translate(address, Rights::default())
    }

    /// Where the entries lie that a walk for `spot` reads.
    pub fn entries_of(&self, spot: Spot) -> Vec<u64> {
        let first = Walk::new(self.directory, spot.tenant, spot.address);
        match first.step(Some(self.memory.tables.entry(first.entry_address()))) {
            Ok(WalkStep::Table(second)) => vec![first.entry_address(), second.entry_address()],
            _ => vec![first.entry_address()],
        }
    }

    /// Queues an invalidation that matches `spot`, with junk in the fields that do not count.
    pub fn invalidate(&mut self, spot: Spot, reach: Reach) {
        let (tenant, page) = (spot.tenant.into(), spot.address >> PAGE_BITS);
        let junk = u128::from(self.random.random::<u32>()) & (TENANT.mask() | PAGE.mask());
        let command = match reach {
            Reach::Page => TENANT.set(PAGE.set(0, page), tenant),
            Reach::Tenant => TENANT.set(junk, tenant) | ALL_PAGES.mask(),
            Reach::Everything => junk | ALL_PAGES.mask() | ALL_TENANTS.mask(),
        };
        self.invalidations.push_back(command as u32);
    }

    pub fn ask(&mut self, spots: &[Spot]) {
        self.lookups.extend(spots.iter().map(|spot| spot.needing(Rights::ALL)));
    }

    pub fn look_up(&mut self, spot: Spot) -> Outcome {
        self.ask(&[spot]);
        self.finish().pop().unwrap().outcome
    }

    /// Looks `spots` up, back to back. Each must give what the tables say. Returns the misses.
    #[track_caller]
    pub fn check(&mut self, spots: &[Spot]) -> u32 {
        let before = self.misses();
        self.ask(spots);
        let outcomes = Vec::from_iter(self.finish().iter().map(|answer| answer.outcome));
        let expected = Vec::from_iter(spots.iter().map(|&spot| self.in_tables(spot)));
        assert_eq!(outcomes, expected, "by cycle {}", self.cycle);
        self.misses() - before
    }
}
