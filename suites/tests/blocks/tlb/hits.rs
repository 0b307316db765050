//! What the TLB holds, and how fast it gives it.

use flitforge_models::Rights;
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use rand::Rng;
use rand::seq::SliceRandom;

use super::bench::{Bench, PAGE_BITS};
use super::pages::{Reach, Spot};

/// Maps as many pages as each set has ways, and looks each up once.
pub fn fill(bench: &mut Bench) -> Vec<(Spot, PageSize)> {
    let mut pages: Vec<(Spot, PageSize)> = Vec::new();
    for size in [PageSize::Large, PageSize::Small] {
        let sets = bench.config.tlb_sets(size) as u64;
        for set in (0..sets).cycle().take(sets as usize * bench.config.tlb_ways()) {
            let spot = loop {
                let spot = bench.any_spot();
                let spot = spot.flip(
                    (((spot.address >> size.offset_bits()) % sets) ^ set) << size.offset_bits(),
                );
                if bench.in_tables(spot).is_err() {
                    break spot;
                }
            };
            bench.map(spot, size, Rights::ALL);
            pages.push((spot, size));
        }
    }
    pages.shuffle(&mut bench.random);
    assert_eq!(bench.check(&spots(&pages)) as usize, pages.len());
    pages
}

pub fn spots(pages: &[(Spot, PageSize)]) -> Vec<Spot> {
    pages.iter().map(|&(spot, _)| spot).collect()
}

pub fn a_working_set_that_fits_hits_once_a_cycle(bench: &mut Bench) {
    let mut pages = fill(bench).repeat(3);
    pages.shuffle(&mut bench.random);
    for (spot, _) in pages.iter_mut().filter(|(_, size)| *size == PageSize::Large) {
        *spot = spot.flip(bench.random.random_range(0..512) << PAGE_BITS);
    }
    let (misses, start) = (bench.misses(), bench.cycle + 1);
    bench.ask(&spots(&pages));
    for ((cycle, answer), (spot, _)) in (start..).zip(bench.finish()).zip(pages) {
        let expected = (bench.in_tables(spot), cycle, cycle + flitforge_spec::latency::TLB_HIT);
        assert_eq!((answer.outcome, answer.began, answer.ended), expected, "not once a cycle");
    }
    assert_eq!(bench.misses(), misses);
}

pub fn a_new_entry_takes_an_empty_way(bench: &mut Bench) {
    let pages = fill(bench);
    for &(spot, size) in pages.iter().take(6) {
        bench.map(spot, size, Rights::ALL);
        bench.invalidate(spot, Reach::Page);
        bench.await_invalidations();
        assert_eq!(bench.check(&[spot]), 1);
    }
    assert_eq!(bench.check(&spots(&pages)), 0, "an entry was evicted");
}

pub fn every_bit_of_page_and_tenant_tells_entries_apart(bench: &mut Bench) {
    for size in PageSize::ALL {
        let spot = Spot { tenant: 0, ..bench.any_spot() };
        let tenants = (0..8).map(|bit| 1 << bit).filter(|&tenant| tenant < bench.config.tenants());
        let mut others = Vec::from_iter(tenants.map(|each| Spot { tenant: each as u8, ..spot }));
        others.extend((size.offset_bits()..ADDRESS_BITS).map(|bit| spot.flip(1 << bit)));
        bench.map(spot, size, Rights::ALL);
        for other in others {
            bench.map(other, size, Rights::ALL);
            bench.check(&[spot]);
            assert_eq!(bench.check(&[other]), 1);
            bench.unmap(other);
        }
        bench.unmap(spot);
        bench.invalidate(spot, Reach::Everything);
        bench.await_invalidations();
    }
}

/// Until the invalidation, a small page and the large one that replaced it are both in the TLB.
pub fn two_sizes_at_one_address_do_not_mix(bench: &mut Bench) {
    let spot = bench.any_spot();
    let old = bench.map(spot, PageSize::Small, Rights::ALL);
    bench.check(&[spot]);
    bench.unmap(spot);
    let new = bench.map(spot, PageSize::Large, Rights::ALL);
    bench.check(&[spot.flip(1 << PAGE_BITS)]);
    assert!([Ok(old), Ok(new)].contains(&bench.look_up(spot)));
    bench.map(spot, PageSize::Large, Rights::ALL);
    bench.invalidate(spot, Reach::Page);
    bench.await_invalidations();
    assert_eq!(bench.check(&[spot]), 1);
}
