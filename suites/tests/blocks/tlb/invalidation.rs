//! An invalidation removes what it matches, whenever it comes, and nothing else.

use flitforge_models::Rights;
use flitforge_spec::pages::PageSize;
use rand::Rng;

use super::bench::{Bench, FEW, PAGE_BITS};
use super::hits::{fill, spots};
use super::pages::{Reach, Spot};

/// Another 2 MiB of a large page, or else `spot`.
fn elsewhere_in(bench: &mut Bench, spot: Spot, size: PageSize) -> Spot {
    let is_large = size == PageSize::Large;
    spot.flip(if is_large { bench.random.random_range(1..512) << PAGE_BITS } else { 0 })
}

#[derive(Clone, Copy, Debug)]
struct Race {
    size: PageSize,
    reach: Reach,
    /// Whether the other tenant's lookup comes first.
    is_second: bool,
    /// Whether results are held up until the invalidation is taken.
    is_stalled: bool,
}

/// Returns whether every lookup had its result before the invalidation came.
fn race(bench: &mut Bench, [ours, theirs]: [Spot; 2], case: Race, offset: u64) -> bool {
    for spot in [ours, theirs] {
        bench.map(spot, case.size, Rights::ALL);
        bench.invalidate(spot, Reach::Page);
    }
    bench.await_invalidations();
    let order = if case.is_second { [theirs, ours, ours] } else { [ours, theirs, ours] };
    bench.ask(&order);
    bench.result_rate = if case.is_stalled { 0.0 } else { 1.0 };
    (0..offset).for_each(|_| bench.step());
    let was_over = bench.outstanding() == 0;

    bench.map(ours, case.size, Rights::ALL);
    let named = elsewhere_in(bench, ours, case.size);
    bench.invalidate(named, case.reach);
    while !bench.invalidations.is_empty() {
        bench.step();
    }
    let taken = bench.cycle;
    bench.result_rate = 1.0;
    for (spot, answer) in order.into_iter().zip(bench.finish()) {
        if answer.ended > taken || spot != ours {
            assert_eq!(answer.outcome, bench.in_tables(spot), "{case:?}, at offset {offset}");
        }
    }
    bench.check(&[ours, theirs, ours]);
    was_over
}

pub fn no_old_mapping_survives_an_invalidation_at_any_cycle_of_a_miss(bench: &mut Bench) {
    bench.memory.replies[0].latency = 2..=2;
    for size in PageSize::ALL {
        let ours = bench.any_spot();
        let theirs = match bench.config.tenants() {
            1 => ours.flip(1 << 38),
            tenants => Spot { tenant: ((usize::from(ours.tenant) + 1) % tenants) as u8, ..ours },
        };
        for (reach, is_second) in Reach::ALL.into_iter().flat_map(|at| [(at, false), (at, true)]) {
            let case = Race { size, reach, is_second, is_stalled: false };
            let end = (0..).find(|&offset| race(bench, [ours, theirs], case, offset)).unwrap();
            for offset in (0..end / 2 + FEW).filter(|_| !is_second) {
                race(bench, [ours, theirs], Race { is_stalled: true, ..case }, offset);
            }
        }
        [ours, theirs].into_iter().for_each(|spot| bench.unmap(spot));
        bench.invalidate(ours, Reach::Everything);
    }
}

pub fn only_matching_entries_go_and_lookups_pause_no_longer_than_stated(bench: &mut Bench) {
    let pages = fill(bench);
    let of_size = |size| *pages.iter().find(|page| page.1 == size).unwrap();
    let mut cases = Vec::new();
    for (spot, size) in PageSize::ALL.map(of_size) {
        let named = elsewhere_in(bench, spot, size);
        cases.extend(Reach::ALL.map(|reach| (named, reach)));
        let strangers = (0..8).map(|bit| Spot { tenant: spot.tenant ^ 1 << bit, ..spot });
        let strangers = strangers.filter(|each| usize::from(each.tenant) < bench.config.tenants());
        let near = strangers.clone().chain((0..18).map(|bit| spot.flip(1 << (PAGE_BITS + bit))));
        if pages.len() < 100 {
            cases.extend(near.map(|spot| (spot, Reach::Page)));
            cases.extend(strangers.map(|spot| (spot, Reach::Tenant)));
        }
    }
    for (named, reach) in cases {
        let (gone, kept): (Vec<_>, Vec<_>) = pages.iter().partition(|(spot, size)| match reach {
            Reach::Page => spot.start(*size) == named.start(*size),
            Reach::Tenant => spot.tenant == named.tenant,
            Reach::Everything => true,
        });
        let start = bench.cycle;
        bench.invalidate(named, reach);
        bench.await_invalidations();
        let (pause, most) = (bench.cycle - start, bench.longest_pause());
        assert_eq!(bench.check(&spots(&kept)), 0, "{reach:?} {named:x?} removed too much");
        assert!(pause <= if reach == Reach::Page { FEW } else { most }, "a pause of {pause}");
        assert_eq!(bench.check(&spots(&gone)) as usize, gone.len(), "{reach:?} {named:x?}");
    }
}

pub fn a_tenant_that_the_chip_lacks_matches_nothing(bench: &mut Bench) {
    let spots = spots(&fill(bench));
    for tenant in (bench.config.tenants()..256).map(|tenant| tenant as u8) {
        for reach in [Reach::Page, Reach::Tenant] {
            bench.invalidate(Spot { tenant, ..spots[0] }, reach);
        }
    }
    bench.await_invalidations();
    assert_eq!(bench.check(&spots), 0, "it removed too much");
}
