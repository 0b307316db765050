//! The `tlb` block against `docs/translation.md` and its contract in `docs/integration.md`.

mod bench;
mod faults;
mod hits;
mod invalidation;
mod pages;
mod random;
mod sabotage;

use flitforge_rtl::translation::TranslationUnit;
use flitforge_spec::Config;

use self::bench::Bench;
use flitforge_testbench::sim::testing::on_both_simulators;

type Scenario = fn(&mut Bench);

const QUICK: [Scenario; 9] = [
    hits::a_working_set_that_fits_hits_once_a_cycle,
    hits::a_new_entry_takes_an_empty_way,
    hits::every_bit_of_page_and_tenant_tells_entries_apart,
    hits::two_sizes_at_one_address_do_not_mix,
    faults::a_flipped_bit_in_an_entry_gives_its_fault_and_is_not_kept,
    faults::rights_count_in_a_miss_and_in_a_hit,
    faults::silent_memory_times_misses_out_while_hits_go_on,
    faults::a_reply_that_races_its_time_out_gives_one_or_the_other,
    invalidation::only_matching_entries_go_and_lookups_pause_no_longer_than_stated,
];

/// These empty the TLB hundreds of times, which takes a cycle for each set.
const RACES: [Scenario; 2] = [
    invalidation::no_old_mapping_survives_an_invalidation_at_any_cycle_of_a_miss,
    random::random_lookups_edits_and_invalidations_agree_with_the_model,
];

fn config([tenants, ways, sets, large_sets]: [usize; 4]) -> Config {
    let keys = [
        format!("tenants={tenants}"),
        format!("tlb_ways={ways}"),
        format!("tlb_sets={sets}"),
        format!("tlb_large_sets={large_sets}"),
    ];
    Config::from_preset("mini", &keys.each_ref().map(String::as_str)).unwrap()
}

fn check(geometry: [usize; 4], scenarios: &[&[Scenario]]) {
    let config = config(geometry);
    on_both_simulators(
        || TranslationUnit::new(&config),
        |dut| {
            for scenario in scenarios.concat() {
                scenario(&mut Bench::new(dut, &config, |_| {}));
            }
        },
    );
}

#[test]
fn one_tenant_and_one_entry_of_each_size() {
    check([1, 1, 1, 1], &[&QUICK, &RACES]);
}

#[test]
fn five_tenants_and_three_ways() {
    check([5, 3, 4, 1], &[&QUICK, &RACES]);
}

#[test]
fn the_most_tenants_and_ways_with_more_sets_for_large_pages() {
    check([256, 8, 2, 4], &[&QUICK, &RACES]);
}

#[test]
fn the_most_sets() {
    check([8, 1, 1024, 256], &[&QUICK]);
}

#[test]
fn an_invalidation_for_a_tenant_that_the_chip_lacks() {
    check([5, 3, 4, 1], &[&[invalidation::a_tenant_that_the_chip_lacks_matches_nothing]]);
}
