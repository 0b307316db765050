//! Each row of the table of faults.

use flitforge_models::Rights;
use flitforge_spec::pages::entry::{FRAME, LEAF, RESERVED, VALID};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use flitforge_spec::registers::Cause::{self, *};
use flitforge_testbench::translation::Acceptance;

use super::bench::{Bench, FEW};
use super::pages::{Reach, Spot};

pub fn rights(bits: u8) -> Rights {
    Rights { read: bits & 1 != 0, write: bits & 2 != 0, atomic: bits & 4 != 0 }
}

/// A page that nothing has looked up, in a gibibyte of its own.
fn fresh_page(bench: &mut Bench, size: PageSize, rights: Rights) -> Spot {
    let spot = bench.any_spot();
    if bench.memory.tables.entry(bench.entries_of(spot)[0]) != 0 {
        return fresh_page(bench, size, rights);
    }
    bench.map(spot, size, rights);
    spot
}

pub fn a_flipped_bit_in_an_entry_gives_its_fault_and_is_not_kept(bench: &mut Bench) {
    for (size, level) in [(PageSize::Large, 0), (PageSize::Small, 0), (PageSize::Small, 1)] {
        let is_leaf = size == PageSize::Large || level == 1;
        let mut cases = vec![(VALID.mask(), Unmapped), (VALID.mask() | RESERVED.mask(), Unmapped)];
        let mut bad_bits = Vec::from_iter(RESERVED.offset..64);
        if is_leaf {
            bad_bits
                .extend((FRAME.offset..size.offset_bits()).chain(ADDRESS_BITS..RESERVED.offset));
        }
        bad_bits.extend((level == 1).then_some(LEAF.offset));
        cases.extend(bad_bits.into_iter().map(|bit| (1 << bit, BadEntry)));

        // Without rights, to show that these rows come first.
        let spot = fresh_page(bench, size, Rights::default());
        let at = bench.entries_of(spot)[level];
        let good = bench.memory.tables.entry(at);
        for (bits, cause) in cases {
            bench.memory.tables.set_entry(at, good ^ bits as u64);
            assert_eq!(bench.look_up(spot), Err(cause), "{size:?}, level {level}, {bits:#x}");
        }
        bench.memory.broken.insert(at);
        for entry in [0, u64::MAX, good].repeat(4) {
            bench.memory.tables.set_entry(at, entry);
            assert_eq!(bench.look_up(spot), Err(WalkError), "{size:?}, level {level}");
        }
        bench.memory.broken.clear();
        bench.map(spot, size, Rights::ALL);
        let ignored = if is_leaf { 0xfe0 } else { 0xffc };
        bench.memory.tables.set_entry(at, bench.memory.tables.entry(at) | ignored);
        assert!(bench.in_tables(spot).is_ok());
        assert_eq!(bench.check(&[spot, spot]), 1);
    }
}

pub fn rights_count_in_a_miss_and_in_a_hit(bench: &mut Bench) {
    for (size, given) in (0..16).map(|case| (PageSize::ALL[case as usize / 8], case % 8)) {
        let spot = fresh_page(bench, size, rights(given));
        for first in [1, 2, 4] {
            let (needs, misses) = ([first].into_iter().chain(0..8), bench.misses());
            bench.lookups.extend(needs.clone().map(|needs| spot.needing(rights(needs))));
            for (needs, answer) in needs.zip(bench.finish()) {
                let allowed = needs & !given == 0;
                let expected = if allowed { bench.in_tables(spot) } else { Err(PagePermission) };
                assert_eq!(answer.outcome, expected, "given {given:03b}, needs {needs:03b}");
            }
            assert_eq!(bench.misses(), misses + 1);
            bench.invalidate(spot, Reach::Page);
            bench.await_invalidations();
        }
    }
}

/// Requires a time-out, after `timeout` cycles and at most a few more.
fn times_out(bench: &mut Bench, spot: Spot, timeout: u32) {
    bench.ask(&[spot]);
    let answer = bench.finish()[0];
    let (took, least) = (answer.ended - answer.began, u64::from(timeout));
    assert_eq!(answer.outcome, Err(WalkTimeout));
    assert!((least + 1..=least + FEW).contains(&took), "{took} cycles for a limit of {timeout}");
}

pub fn silent_memory_times_misses_out_while_hits_go_on(bench: &mut Bench) {
    let cached = fresh_page(bench, PageSize::Small, Rights::ALL);
    bench.check(&[cached]);
    for (timeout, takes_reads) in [(1, true), (20, true), (20, false), (300, true)] {
        let [first, second] = [(); 2].map(|()| fresh_page(bench, PageSize::Large, Rights::ALL));
        bench.set_timeout(timeout);
        bench.memory.replies[0].silent = takes_reads;
        bench.memory.acceptance =
            if takes_reads { Acceptance::OneIn(1) } else { Acceptance::Never };
        for spot in [first, second, first] {
            times_out(bench, spot, timeout);
            bench.check(&[cached; 3]);
        }
        // The late reply comes while another miss waits, and is good for neither page.
        bench.set_timeout(0);
        bench.ask(&[second]);
        (0..400).for_each(|_| bench.step());
        bench.memory.wake();
        assert_eq!(bench.finish()[0].outcome, bench.in_tables(second));
        assert_eq!(bench.check(&[first]), 1);
    }
}

pub fn a_reply_that_races_its_time_out_gives_one_or_the_other(bench: &mut Bench) {
    const TIMEOUT: u32 = 24;
    for size in PageSize::ALL {
        let mut outcomes: Vec<Option<Cause>> = Vec::new();
        for latency in 1..u64::from(TIMEOUT) + FEW {
            let [spot, next] = [(); 2].map(|()| fresh_page(bench, size, Rights::ALL));
            bench.set_timeout(TIMEOUT);
            bench.memory.replies[0].latency = latency..=latency;
            bench.ask(&[spot, next]);
            outcomes.push(bench.finish()[0].outcome.err());
            bench.set_timeout(0);
            bench.check(&[spot, next]);
        }
        outcomes.dedup();
        assert_eq!(outcomes, [None, Some(WalkTimeout)], "{size:?}");
    }
}
