//! Each check fails on a TLB that is broken at its pins.

use std::panic::{AssertUnwindSafe, catch_unwind};

use flitforge_rtl::translation::TranslationUnit;

use super::bench::{Bench, Sabotage};
use super::invalidation::{
    no_old_mapping_survives_an_invalidation_at_any_cycle_of_a_miss as SWEEP,
    only_matching_entries_go_and_lookups_pause_no_longer_than_stated as SELECTIVE,
};
use super::random::random_lookups_edits_and_invalidations_agree_with_the_model as RANDOM;
use super::{Scenario, config, faults, hits};
use flitforge_testbench::sim::testing::Dut;

#[track_caller]
fn assert_caught(scenario: Scenario, complaint: &str, sabotage: Sabotage) {
    let config = config([8, 2, 4, 2]);
    let mut dut = Dut::native(|| TranslationUnit::new(&config));
    let run = AssertUnwindSafe(|| scenario(&mut Bench::new(&mut dut, &config, sabotage)));
    let panic = catch_unwind(run).expect_err("it passed");
    let message = panic.downcast_ref::<String>().map_or("", String::as_str);
    assert!(message.contains(complaint), "no `{complaint}` in: {message}");
}

fn keep(dut: &mut Dut, pin: &str, mask: u128) {
    dut.set(pin, dut.get(pin) & mask);
}

#[test]
fn a_wrong_invalidation_is_caught() {
    // Only one that comes in the very cycle of a reply is lost.
    assert_caught(SWEEP, "not allowed", |dut| {
        keep(dut, "invalidate_valid", !dut.get("axi_rvalid"))
    });
    assert_caught(SWEEP, "not allowed", |dut| keep(dut, "invalidate_all_tenants", 0));
    assert_caught(SELECTIVE, "too much", |dut| dut.set("invalidate_all_tenants", true));
    assert_caught(SELECTIVE, "too much", |dut| dut.set("invalidate_all_pages", true));
}

#[test]
fn a_wrong_result_is_caught() {
    let fits = hits::a_working_set_that_fits_hits_once_a_cycle;
    assert_caught(fits, "not allowed", |dut| keep(dut, "result_page", !(1 << 17)));
    assert_caught(RANDOM, "not allowed", |dut| keep(dut, "lookup_needs", 3));
    let stalled: Scenario = |bench| {
        let spot = bench.any_spot();
        bench.result_rate = 0.0;
        bench.look_up(spot).unwrap_err();
    };
    assert_caught(stalled, "did not stay", |dut| dut.set("result_ready", true));
    assert_caught(RANDOM, "hang", |dut| keep(dut, "result_valid", 0));
    let flipped = faults::a_flipped_bit_in_an_entry_gives_its_fault_and_is_not_kept;
    assert_caught(flipped, "not allowed", |dut| keep(dut, "axi_rdata", (1 << 63) - 1));
    assert_caught(flipped, "not allowed", |dut| keep(dut, "axi_rresp", 0));
    let silent = faults::silent_memory_times_misses_out_while_hits_go_on;
    assert_caught(silent, "not allowed", |dut| keep(dut, "timeout", 0xff));
    assert_caught(silent, "no result", |dut| keep(dut, "timeout", 0));
}

#[test]
fn a_wrong_read_is_caught() {
    assert_caught(RANDOM, "a first read that", |dut| keep(dut, "lookup_tenant", 3));
    assert_caught(RANDOM, "axi_arsize=3", |dut| keep(dut, "axi_arsize", 2));
    assert_caught(RANDOM, "held until", |dut| dut.set("axi_arready", true));
    assert_caught(RANDOM, "a port below 1", |dut| dut.set("axi_arid", 1u8));
    assert_caught(RANDOM, "has its reply", |dut| keep(dut, "axi_arready", 0));
}
