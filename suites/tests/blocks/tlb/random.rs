//! Everything at once, on few enough pages that they meet.

use std::collections::HashSet;

use flitforge_models::Rights;
use flitforge_spec::pages::PageSize;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::bench::{Bench, PAGE_BITS};
use super::faults::rights;
use super::pages::{Reach, Spot};

const ROUNDS: usize = 40;
const LOOKUPS_A_ROUND: usize = 50;

/// Two gibibytes of up to three tenants, each with four small pages, two of them in one set.
fn crowd(bench: &mut Bench) -> Vec<Spot> {
    let tenants = [0, bench.any_spot().tenant, (bench.config.tenants() - 1) as u8];
    let (base, far) = (bench.any_address(), 1 << 38);
    let offsets = [0, 1, 2, 256].map(|page| page << PAGE_BITS);
    let addresses = offsets.into_iter().flat_map(|offset| [base ^ offset, base ^ offset ^ far]);
    addresses.flat_map(|address| tenants.map(|tenant| Spot { tenant, address })).collect()
}

fn edit(bench: &mut Bench, crowd: &[Spot], spot: Spot) {
    let entry = *bench.entries_of(spot).last().unwrap();
    match bench.random.random_range(0..10) {
        0 => bench.unmap(spot),
        1 => drop(bench.memory.broken.insert(entry)),
        2 if bench.in_tables(spot).is_ok() => bench.memory.tables.set_entry(entry, 1 << 50 | 0x1f),
        choice => {
            let size = if choice < 5 { PageSize::Large } else { PageSize::Small };
            let gibibyte = |each: &Spot| each.start(PageSize::Large);
            if size == PageSize::Large || bench.entries_of(spot).len() == 1 {
                for &each in crowd.iter().filter(|each| gibibyte(each) == gibibyte(&spot)) {
                    let leaf = *bench.entries_of(each).last().unwrap();
                    bench.memory.tables.set_entry(leaf, 0);
                }
            }
            let given = if choice % 3 == 0 { rights(bench.random.random()) } else { Rights::ALL };
            bench.map(spot, size, given);
        }
    }
}

pub fn random_lookups_edits_and_invalidations_agree_with_the_model(bench: &mut Bench) {
    let crowd = crowd(bench);
    crowd.iter().for_each(|&spot| edit(bench, &crowd, spot));
    let mut seen = HashSet::new();
    for round in 0..ROUNDS {
        [bench.lookup_rate, bench.result_rate] =
            [(); 2].map(|()| *[1.0, 1.0, 0.7, 0.2].choose(&mut bench.random).unwrap());
        bench.memory.randomize_pace(if round % 8 == 0 { 200 } else { 12 });
        bench.memory.broken.clear();
        let timeout = *[0, 0, 1000, 15].choose(&mut bench.random).unwrap();
        bench.set_timeout(timeout);
        let busy = Vec::from_iter(crowd.choose_multiple(&mut bench.random, 1 + round % 6).copied());
        for _ in 0..LOOKUPS_A_ROUND {
            let needs = rights(1 << bench.random.random_range(0..3));
            bench.lookups.push_back(busy.choose(&mut bench.random).unwrap().needing(needs));
        }
        // Each invalidation may start a walk again, so there must be an end to them.
        let mut changes = 12;
        while changes > 0 && bench.outstanding() > 0 {
            let spot = *busy.choose(&mut bench.random).unwrap();
            if bench.random.random_ratio(1, 12) {
                changes -= 1;
                if bench.random.random() {
                    edit(bench, &crowd, spot);
                }
                let reach = [Reach::Page, Reach::Page, Reach::Tenant, Reach::Everything];
                if let Some(&reach) = reach.get(bench.random.random_range(0..6)) {
                    bench.invalidate(spot, reach);
                }
            }
            bench.step();
        }
        bench.await_invalidations();
        seen.extend(bench.finish().iter().map(|answer| answer.outcome.err()));
    }
    assert_eq!(seen.len(), 6, "the stimulus reached only {seen:?}");
}
