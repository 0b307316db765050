//! The suite on the real chip, and the runner as a caller sees it.

use std::cell::RefCell;
use std::time::Duration;

use flitforge_hdl::folder;
use flitforge_rtl::Block;
use flitforge_spec::Config;
use flitforge_testbench::cosim::{self, Options, Report};
use flitforge_testbench::run::{Effort, Engine, Progress, SimulatorKind};
use flitforge_testbench::{Error, Test, Verdict};
use serde_json::json;

use super::rig::small_chip;
use crate::chip::TESTS;

const SMALLEST_BUFFERS: [&str; 3] =
    ["request_buffer_flits=17", "response_buffer_flits=17", "output_buffer_flits=17"];

fn mini(settings: &[&str]) -> Config {
    Config::from_preset("mini", settings).unwrap()
}

fn options(engine: Engine, filter: &str) -> Options {
    let mut options = Options::default();
    (options.setup.engine, options.filter) = (engine, Some(filter.to_owned()));
    options.setup.effort = Effort::Quick;
    options
}

fn run(options: &Options) -> Result<Report, Error> {
    cosim::run(&mini(&[]), TESTS, options, &|_| {})
}

#[track_caller]
fn passing(config: &Config, options: &Options) -> Report {
    let report = cosim::run(config, TESTS, options, &|_| {}).unwrap();
    assert!(report.passed && report.tests.iter().all(|test| test.packets > 0), "{report}");
    report
}

#[test]
fn mini_passes_on_links_and_on_streams() {
    let left_out = |settings, effort| {
        let mut options = options(Engine::Verilator, "");
        options.setup.effort = effort;
        let report = passing(&mini(settings), &options);
        let says = |text| report.unreached.iter().any(|line| line.contains(text));
        assert_eq!(
            ["--every-port", "2 more tests", "2^21 in GROUP_TIMEOUT"].map(says),
            [true, true, false].map(|it| it == (effort == Effort::Quick)),
            "{report}"
        );
        let names = TESTS.iter().map(Test::name);
        Vec::from_iter(names.filter(|&name| report.tests.iter().all(|test| test.name != name)))
    };
    assert_eq!(
        left_out(&[], Effort::Usual),
        ["unsupported", "stall-timeout", "crawling", "skips", "self-test"]
    );
    assert_eq!(left_out(&["port_interface=stream"], Effort::Quick).len(), 17);
}

fn assert_passes_on_a_long_and_noisy_cable(fec: bool) {
    let mut options = options(Engine::Verilator, "");
    let cable = &mut options.setup.cable;
    (cable.delay, cable.fec) = (100, fec);
    (cable.bit_error_rate, cable.burst_rate, cable.loss_rate) = (1e-5, 2e-4, 2e-4);
    assert!(passing(&mini(&[]), &options).replays > 100);
}

#[test]
fn the_tests_that_take_a_cable_pass_on_a_long_and_noisy_one_with_fec() {
    assert_passes_on_a_long_and_noisy_cable(true);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_tests_that_take_a_cable_pass_on_a_long_and_noisy_one_without_fec() {
    assert_passes_on_a_long_and_noisy_cable(false);
}

fn assert_same_cycles_on_both_simulators(filter: &str) {
    let config =
        mini(&["ports=2", "cable_delay=0", "request_buffer_flits=64", "response_buffer_flits=64"]);
    let [native, verilator] = [Engine::Native, Engine::Automatic]
        .map(|engine| passing(&config, &options(engine, filter)));
    assert_eq!(native.simulator, SimulatorKind::Native);
    assert_eq!(verilator.simulator, SimulatorKind::Verilator);
    assert_eq!((native.packets, native.cycles), (verilator.packets, verilator.cycles), "{filter}");
}

#[test]
fn a_chip_takes_the_same_cycles_on_both_simulators() {
    // One each for the groups, the TLB, the links and telemetry.
    let tests = ["fold-order", "eviction", "false-control", "snapshot"];
    tests.into_iter().for_each(assert_same_cycles_on_both_simulators);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn every_test_takes_the_same_cycles_on_both_simulators() {
    assert_same_cycles_on_both_simulators("");
}

#[test]
fn odd_chips_with_the_smallest_buffers_and_tables_pass() {
    assert_odd_chips_pass(1, Effort::Quick);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn odd_chips_pass_on_another_seed() {
    assert_odd_chips_pass(2, Effort::Usual);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_bench_waits_long_enough_for_large_tables_deep_buffers_and_long_cables() {
    let all_large = "endpoints=1024 port_list_entries=1024 groups=1024 tenants=256 tlb_ways=3 \
        tlb_sets=1024 tlb_large_sets=256 cable_delay=900 reduction_room=8 fp8=false \
        request_buffer_flits=18 output_buffer_flits=3000";
    let narrow_exit = "port_interface=stream response_buffer_flits=65536 output_buffer_flits=17";
    for (settings, test) in [
        ("tlb_sets=1024", "registers"),
        ("output_buffer_flits=3000", "shared-input"),
        ("output_buffer_flits=65536", "unacknowledged"),
        (narrow_exit, "crawling"),
        (all_large, ""),
    ] {
        let settings = Vec::from_iter(settings.split(' ').chain(["ports=2"]));
        passing(&mini(&settings), &options(Engine::Verilator, test));
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_bench_allows_for_what_small_buffers_cost() {
    let bare_links = format!(
        "ports=2 groups=0 tlb_ways=0 endpoints=4 port_list_entries=4 cable_delay=0 {}",
        SMALLEST_BUFFERS[..2].join(" ")
    );
    let narrow_links = format!("ports=3 cable_delay=0 tenants=0 {}", SMALLEST_BUFFERS.join(" "));
    let narrow_exit = "port_interface=stream request_buffer_flits=3223 response_buffer_flits=19 \
        output_buffer_flits=17";
    for (settings, test) in [
        (narrow_links.as_str(), "withheld-credit"),
        ("ports=2 tlb_ways=8 tlb_sets=1024 tlb_large_sets=1", "upsets"),
        ("cable_delay=255 fec=true request_buffer_flits=18", "failing-member"),
        (bare_links.as_str(), "error-counts"),
        (bare_links.as_str(), "high-counts"),
        (narrow_exit, "failing-member"),
        ("ports=8 port_interface=stream reduction_room=1 tenants=0 ecc=false", "rates"),
    ] {
        let mut options = options(Engine::Verilator, test);
        options.setup.effort = Effort::Usual;
        passing(&mini(&Vec::from_iter(settings.split(' '))), &options);
    }
}

fn assert_odd_chips_pass(seed: u64, effort: Effort) {
    for (ports, groups) in [
        (
            2,
            &[
                "groups=1",
                "reduction_room=1",
                "tenants=2",
                "tlb_ways=1",
                "tlb_sets=1",
                "port_interface=stream",
                "wire_stages=1",
                "smallest_ram_words=18",
            ][..],
        ),
        (3, &["groups=0", "tlb_ways=0", "fec=false", "ecc=false", "telemetry=false"]),
        (
            5,
            &[
                "groups=3",
                "reduction_room=1",
                "fp8=false",
                "tenants=3",
                "tlb_ways=3",
                "cable_delay=0",
                "wire_stages=4",
                "self_test=true",
                "clock_gating=true",
                "link_skips=true",
            ],
        ),
    ] {
        let sizes = ["ports", "endpoints", "port_list_entries"].map(|key| format!("{key}={ports}"));
        let sizes = sizes.each_ref().map(String::as_str);
        let config = mini(&[&sizes, &SMALLEST_BUFFERS, groups].concat());
        let mut options = options(Engine::Verilator, "");
        (options.setup.seed, options.setup.effort) = (seed, effort);
        passing(&config, &options);
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn mixed_traffic_runs_a_million_cycles_at_the_smallest_buffers() {
    for (ports, packets) in [("ports=5", 550_000), ("ports=18", 1_700_000)] {
        let config = mini(&[&[ports, "reduction_room=1"][..], &SMALLEST_BUFFERS].concat());
        let mut options = options(Engine::Verilator, "random-traffic");
        options.packets = Some(packets);
        let report = passing(&config, &options);
        assert!(config.groups() > 0 && report.cycles >= 1_000_000, "{report}");
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_million_hostile_packets_leave_the_other_tenant_untouched() {
    let mut options = options(Engine::Verilator, "isolation");
    options.packets = Some(1_000_000);
    println!("{}", passing(&mini(&[]), &options));
}

#[test]
fn a_test_that_is_for_other_chips_is_an_error_that_says_why() {
    let message = |settings, filter| {
        let options = options(Engine::Native, filter);
        cosim::run(&mini(settings), TESTS, &options, &|_| {}).unwrap_err().to_string()
    };
    assert_eq!(
        message(&["groups=0"], "reduce"),
        "the test `load-reduce` needs a chip with groups, and this one has `groups = 0`"
    );
    assert_eq!(
        message(&[], "unsupported"),
        "the test `unsupported` needs a chip without groups, that is `groups = 0`"
    );
}

#[test]
fn a_test_depends_on_the_seed_and_not_on_the_other_tests() {
    let counts = |filter, seed| {
        let mut options = options(Engine::Verilator, filter);
        options.setup.seed = seed;
        let last = passing(&mini(&[]), &options).tests.pop().unwrap();
        (last.name, last.packets, last.cycles)
    };
    let alone = counts("random-traffic", 5);
    // This also selects `group-room`.
    assert_eq!(counts("om", 5), alone);
    assert_ne!(counts("random-traffic", 6), alone);
}

#[test]
fn any_selection_checks_as_many_packets_as_were_asked_for() {
    for filter in ["poison", "random-traffic"] {
        let mut options = options(Engine::Verilator, filter);
        options.packets = Some(20_000);
        let packets = passing(&mini(&[]), &options).packets;
        assert!((20_000..22_000).contains(&packets), "{filter}: {packets}");
    }
}

#[test]
fn bad_input_is_an_error_that_names_it() {
    let message = |options| run(&options).unwrap_err().to_string();
    let unknown = message(options(Engine::Native, "posion"));
    assert!(unknown.starts_with("no test's name contains `posion`") && unknown.contains("poison"));

    let mut no_packets = options(Engine::Native, "");
    no_packets.packets = Some(0);
    assert_eq!(message(no_packets), "packets is 0, and must be at least 1");

    let empty = tempfile::tempdir().unwrap();
    let mut unwritable = options(Engine::Native, "");
    unwritable.setup.waves = Some(empty.path().join("absent/waves.vcd"));
    assert!(message(unwritable).contains("absent/waves.vcd"));

    let no_verilog = options(Engine::Verilog(empty.path().into()), "");
    assert!(message(no_verilog).ends_with("holds no Verilog file"));
}

#[test]
fn a_folder_is_checked_only_against_its_own_configuration() {
    let (config, directory) = (mini(&[]), tempfile::tempdir().unwrap());
    let design = flitforge_rtl::generate(&config, Block::Switch, "sw_").unwrap();
    folder::write(&design, &config, directory.path()).unwrap();
    let options = options(Engine::Verilog(directory.path().into()), "poison");
    passing(&config, &options);
    let error =
        cosim::run(&mini(&["endpoints=8"]), TESTS, &options, &|_| {}).unwrap_err().to_string();
    assert!(error.ends_with("endpoints = 256, but this design has 8"), "{error}");
    let error = cosim::run(&mini(&["self_test=true"]), TESTS, &options, &|_| {}).unwrap_err();
    assert!(error.to_string().ends_with("self_test = false, but this design has true"), "{error}");
}

#[test]
fn a_run_that_reaches_its_time_limit_is_inconclusive() {
    let mut options = options(Engine::Native, "random-traffic");
    (options.packets, options.setup.time_limit) = (Some(u64::MAX), Some(Duration::from_secs(1)));
    let report = run(&options).unwrap();
    assert_eq!((report.passed, report.verdict), (false, Verdict::Inconclusive));
    assert!(report.to_junit().contains(r#"<error message="the time limit was reached""#));
}

#[test]
fn a_pass_is_reported_as_progress_json_junit_and_waves() {
    let (directory, stages) = (tempfile::tempdir().unwrap(), RefCell::new(Vec::new()));
    let mut options = options(Engine::Native, "poison");
    options.setup.waves = Some(directory.path().join("waves.vcd"));
    let note = |progress: &Progress| {
        stages.borrow_mut().push(progress.stage.to_owned());
    };
    // A native trace visits every signal in every cycle, so the chip is a bare one.
    let report = cosim::run(&small_chip(), TESTS, &options, &note).unwrap();

    let mut stages = stages.into_inner();
    stages.dedup();
    assert_eq!(stages[..2], ["building", "poison"]);
    let value = serde_json::to_value(&report).unwrap();
    let fields = ["passed", "packets", "simulator", "replays"].map(|field| &value[field]);
    // Three packets of each of 17 lengths on each of 6 streams.
    assert_eq!(json!(fields), json!([true, 306, "native", 0]));
    assert!(value["cycles"].as_u64().unwrap() > 256);
    assert!(report.to_junit().contains(r#"tests="1""#) && !report.to_junit().contains("<failure"));
    let waves = std::fs::read_to_string(options.setup.waves.unwrap()).unwrap();
    assert!(waves.contains("$enddefinitions") && waves.contains("tvalid"));
}

#[test]
fn the_manual_lists_every_test() {
    let manual = include_str!("../../../docs/cosimulation.md");
    let table = manual.split("| about | tests |\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let listed = table.lines().skip(1).flat_map(|row| row.split('|').nth(2).unwrap().split(','));
    let entry =
        |test: &Test| format!("`{}`{}", test.name(), if test.takes_cable() { "" } else { " *" });
    assert_eq!(Vec::from_iter(listed.map(str::trim)), Vec::from_iter(TESTS.iter().map(entry)));
}

#[test]
fn a_list_that_no_command_could_name_is_refused() {
    let refusal = |names: &[&'static str]| {
        let tests = Vec::from_iter(names.iter().map(|name| Test::new(name, "", |_, _| Ok(()))));
        cosim::select(&mini(&[]), &tests, "", Effort::Usual).unwrap_err().to_string()
    };
    assert!(refusal(&[]).starts_with("the number of tests is 0"));
    assert!(refusal(&["a", "b", "a"]).ends_with("is `a`, and must be that of no other test"));
    for name in ["", "-a", "a b"] {
        assert!(refusal(&[name]).starts_with(&format!("a test's name is `{name}`")));
    }
}
