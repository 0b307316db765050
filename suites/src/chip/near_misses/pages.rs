//! Lookups, invalidations and table entries that are one bit away from a page that the TLB has.

use flitforge_models::{Walk, WalkStep};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use flitforge_spec::registers::TLB_MISSES;
use flitforge_spec::registers::fields::{ALL_PAGES, PAGE, TENANT};
use flitforge_testbench::{Bench, Checked, Random};
use rand::Rng;

use crate::allowance;
use crate::chip::bits::near_pairs;
use crate::chip::translation::probe::Tlb;

/// The cycles of a read that an invalidation is to meet.
const SLOW_READ: u64 = 24;

pub fn every_bit(bench: &mut Bench, random: &mut Random) -> Checked {
    let tenants = bench.config.tenants();
    let mut tlb = Tlb::new(bench, random)?;
    for size in PageSize::ALL {
        tlb.size = size;
        let tenant = tlb.random.random_range(0..tenants);
        let address = tlb.any_page();
        for way in 0..tlb.bench.config.tlb_ways() {
            tlb.start([tenant; 2])?;
            tlb.fill_ways(way, address)?;
            tlb.map(0, address);
            tlb.invalidations(address)?;
            tlb.pages(address)?;
            for pair in near_pairs(tlb.random, tenants) {
                tlb.start(pair)?;
                tlb.fill_ways(way, address)?;
                tlb.tenants(address)?;
            }
        }
        tlb.entries(address)?;
    }
    Ok(())
}

impl Tlb<'_, '_> {
    /// Takes up the first `ways` of the set of `address`, with pages that are two bits or more from it.
    fn fill_ways(&mut self, ways: usize, address: u64) -> Checked {
        (0..ways).try_for_each(|way| {
            let other = self.rival(address, way);
            self.map(0, other);
            self.visit(0, other)
        })
    }

    /// Each neighbour comes while the TLB has the page, and must not get its mapping.
    fn pages(&mut self, address: u64) -> Checked {
        self.map(0, address);
        for bit in self.size.offset_bits()..ADDRESS_BITS {
            self.map(0, address ^ 1 << bit);
            self.send(0, address);
            self.visit(0, address ^ 1 << bit)?;
        }
        Ok(())
    }

    fn tenants(&mut self, address: u64) -> Checked {
        (0..2).for_each(|endpoint| self.map(endpoint, address));
        [0, 1, 0].into_iter().try_for_each(|endpoint| self.visit(endpoint, address))
    }

    /// Those for another tenant or page neither remove the entry nor set its walk back.
    fn invalidations(&mut self, address: u64) -> Checked {
        let own = self.command_for(address);
        let within = self.size.offset_bits() - PageSize::Small.offset_bits();
        let of_tenant = (0..TENANT.width).map(|bit| own ^ 1 << (TENANT.offset + bit));
        let of_page = (within..PAGE.width).map(|bit| own ^ 1 << (PAGE.offset + bit));
        let others = Vec::from_iter(of_tenant.clone().chain(of_page));
        self.visit(0, address)?;
        let before = self.misses()?;
        let wholesale = of_tenant.map(|command| command | ALL_PAGES.mask());
        others.iter().copied().chain(wholesale).try_for_each(|command| self.invalidate(command))?;
        self.visit(0, address)?;
        self.bench.expect_register(self.window, TLB_MISSES, before)?;

        // Any address within a large page names it.
        for command in (0..within).map(|bit| own ^ 1 << (PAGE.offset + bit)).chain([own]) {
            self.map(0, address);
            self.invalidate(command)?;
            self.visit(0, address)?;
        }

        self.invalidate(own)?;
        let (port, before) = (self.port, self.misses()?);
        self.bench.memory().replies[port].silent = true;
        self.send(0, address);
        self.bench.run(allowance::MISS + SLOW_READ)?;
        others.into_iter().try_for_each(|command| self.invalidate(command))?;
        self.bench.drain()?;
        self.bench.expect_register(self.window, TLB_MISSES, before + 1)
    }

    /// Each bit of each entry on the way is flipped: the rights, the frame and those that must be zero.
    fn entries(&mut self, address: u64) -> Checked {
        let first = Walk::new(self.directory, self.tenants[0] as u8, address);
        let mut places = vec![first.entry_address()];
        if let Ok(WalkStep::Table(second)) =
            first.step(Some(self.bench.memory().tables.entry(places[0])))
        {
            places.push(second.entry_address());
        }
        for place in places {
            let entry = self.bench.memory().tables.entry(place);
            for bit in 0..u64::BITS {
                self.bench.memory().tables.set_entry(place, entry ^ 1 << bit);
                self.invalidate(self.command_for(address))?;
                self.visit(0, address)?;
            }
            self.bench.memory().tables.set_entry(place, entry);
        }
        Ok(())
    }
}
