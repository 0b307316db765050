//! Whole fabrics: the manager's tables on the golden fabric, and on the RTL.

use std::fmt::Write;
use std::path::Path;

use flitforge_fabric::{Algorithm, AllReduce, Change, Job, Manager, Schedule, Topology};
use flitforge_spec::Config;
use flitforge_testbench::Verdict;
use flitforge_testbench::run::{Engine, SimulatorKind};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::fabric::{self, Options, Report};
use crate::perf::{self, Traffic};

fn example(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/fabric").join(name)
}

fn golden() -> Options {
    Options { is_golden_only: true, ..Options::default() }
}

fn on_rtl() -> Options {
    let mut options = Options::default();
    options.setup.engine = Engine::Verilator;
    options
}

fn one_job() -> Schedule {
    Schedule::of(Vec::new())
}

#[track_caller]
fn passed(topology: &Topology, schedule: &Schedule, options: &Options) -> Report {
    let report = fabric::run(topology, schedule, options, &|_| {}).unwrap();
    assert!(report.passed, "{report}\n{schedule:?}");
    assert_eq!(report.simulator == SimulatorKind::Golden, options.is_golden_only);
    report
}

/// The packets that each phase of this name has checked.
fn packets(report: &Report, name: &str) -> Vec<u64> {
    report.phases.iter().filter(|phase| phase.name == name).map(|phase| phase.packets).collect()
}

#[test]
fn the_golden_fabric_does_all_reduce_on_every_system_that_can() {
    let mut options = golden();
    options.filter = Some("all-reduce".into());
    for name in ["dgx-h100", "nvlink-network-256", "nvl72", "nvl36x2", "nvl576"] {
        let topology = Topology::named(name).unwrap();
        let gpus = topology.gpus() as u64;
        assert!(passed(&topology, &one_job(), &options).packets >= 2 * gpus * (gpus + 1));
    }
}

/// A small system of any shape.
fn random_system(random: &mut ChaCha8Rng, ports: usize) -> String {
    let (nodes, gpus) = (random.random_range(2..=4), random.random_range(1..=ports / 2));
    let mut text = format!("nodes = {nodes}\ngpus_per_node = {gpus}\n");
    let _ = writeln!(text, "chip = {{ preset = 'mini', ports = {ports} }}");
    for _ in 0..random.random_range(1..=3) {
        let links = random.random_range(1..=((ports - 2) / gpus).min(2));
        let spare = ports - gpus * links;
        let _ = writeln!(text, "[[planes]]\nlinks = {links}\nfec = {}", random.random_ratio(1, 4));
        let _ = if spare >= nodes - 1 && random.random_ratio(1, 3) {
            writeln!(text, "trunks = {}", random.random_range(1..=spare / (nodes - 1)))
        } else {
            let uplinks = random.random_range(1..=spare);
            let spines = random.random_range((nodes * uplinks).div_ceil(ports)..=uplinks);
            writeln!(text, "uplinks = {uplinks}\nspines = {spines}")
        };
    }
    text
}

/// Changes of every kind. Those that the manager has a reason to refuse are left out.
fn random_schedule(random: &mut ChaCha8Rng, topology: &Topology, length: usize) -> Schedule {
    let (lock_at, mut in_working_order) = (random.random_range(1..3 * length), 0);
    let (mut manager, mut schedule) = (Manager::new(topology, 1).unwrap(), one_job());
    let (links, mut failed) = (Vec::from_iter(topology.links()), Vec::<String>::new());
    schedule.changes.clear();
    while schedule.changes.len() < length {
        let running = manager.jobs();
        let change = match random.random_range(0..if schedule.changes.is_empty() { 1 } else { 10 })
        {
            _ if schedule.changes.len() == lock_at && !running.is_empty() => Change::Lock,
            0..3 => {
                let is_free = |gpu: &usize| running.iter().all(|job| !job.gpus().contains(gpu));
                let mut free =
                    Vec::from_iter((0..topology.gpus()).filter(is_free).map(|it| it.to_string()));
                free.shuffle(random);
                free.truncate(random.random_range(2..=topology.gpus()));
                let mut job = Job::new(&format!("job{}", schedule.changes.len()), &free.join(","));
                (job.memory, job.base) =
                    (random.random_range(1..600) << 21, random.random_range(0..9) << 29);
                Change::Add(vec![job])
            }
            3 => Change::Remove(running.first().map_or("", |job| job.name()).to_owned()),
            4..8 => {
                let [near, far] = links[random.random_range(0..links.len())];
                let parts = [near.device.to_string(), far.device.to_string()];
                failed
                    .push(parts.get(random.random_range(0..6)).cloned().unwrap_or(far.to_string()));
                Change::Fail(failed[failed.len() - 1].clone())
            }
            _ => Change::Repair(failed.pop().unwrap_or_default()),
        };
        match manager.apply(&change) {
            Ok(_) => schedule.changes.push(change),
            Err(error) => {
                assert!(!error.to_string().contains("tables are wrong"), "{change}: {error}")
            }
        }
        if manager.jobs().iter().any(|job| job.cut_off() != job.gpus()) {
            in_working_order = schedule.changes.len();
        }
    }
    // A run that ends with no GPU to deliver to is no pass.
    schedule.changes.truncate(in_working_order);
    schedule
}

fn try_random_fabrics(
    seeds: std::ops::Range<u64>,
    ports: usize,
    changes: usize,
    mut options: Options,
) {
    for seed in seeds {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let text = random_system(random, ports);
        let topology = Topology::parse(&format!("seed {seed}:\n{text}"), &text).unwrap();
        options.setup.seed = seed;
        passed(&topology, &random_schedule(random, &topology, changes), &options);
    }
}

#[test]
fn random_jobs_and_failures_on_random_systems_keep_every_promise() {
    try_random_fabrics(0..60, 8, 12, golden());
}

#[test]
fn on_random_systems_the_rtl_is_the_golden_fabric() {
    try_random_fabrics(0..3, 4, 6, on_rtl());
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn many_random_fabrics_pass() {
    try_random_fabrics(100..1100, 12, 20, golden());
    try_random_fabrics(100..140, 4, 10, on_rtl());
}

#[test]
fn two_tenants_reduce_in_trees_before_and_after_a_trunk_is_cut() {
    let topology = Topology::open(&example("two-level.toml"), &[]).unwrap();
    let mut options = on_rtl();
    (options.setup.cable.delay, options.setup.cable.bit_error_rate) = (20, 1e-6);
    let report = passed(&topology, &Schedule::read(&example("jobs.toml")).unwrap(), &options);
    assert_eq!(packets(&report, "all-reduce")[..3], [2 * 24 * 14; 3]);
    assert!(packets(&report, "program")[1..].iter().all(|&packets| packets > 0), "{report}");

    let counters = serde_json::to_value(&report.counters).unwrap();
    let total = |name| {
        counters.as_array().unwrap().iter().map(|port| port[name].as_u64().unwrap()).sum::<u64>()
    };
    assert!(
        ["replays", "reductions", "tlb_misses", "refused_requests"]
            .map(total)
            .iter()
            .all(|&it| it > 0)
    );
    assert_eq!(total("group_timeouts"), 0);
}

/// Two nodes of `mini`, with the least `timeout` that is accepted.
fn hurried(gpus_per_node: usize, plane: &str) -> Topology {
    let text = format!(
        "nodes = 2\ngpus_per_node = {gpus_per_node}\nchip.preset = 'mini'\nplanes = [{{ {plane} }}]"
    );
    let least = Topology::parse("", &text).unwrap().least_timeout();
    Topology::parse(plane, &format!("timeout = {least}\n{text}")).unwrap()
}

fn failing_and_repairing(part: &str) -> Schedule {
    let mut schedule = one_job();
    schedule.changes.extend([Change::Fail(part.into()), Change::Repair(part.into())]);
    schedule
}

/// The failure loses copies, so the sums after it also show that no member has stayed suspect.
#[test]
fn under_traffic_no_change_reorders_a_line_or_spoils_a_sum() {
    let mut locked = failing_and_repairing("switch0:3");
    locked.changes.insert(1, Change::Lock);
    for (topology, schedule) in [
        (hurried(2, "links = 1, uplinks = 2, spines = 2"), failing_and_repairing("switch2")),
        (hurried(1, "links = 2, trunks = 2"), failing_and_repairing("gpu1:1")),
        (hurried(2, "links = 1, trunks = 2"), locked),
    ] {
        let report = passed(&topology, &schedule, &on_rtl());
        let probes = packets(&report, "program");
        assert!(probes[probes.len() - 2..].iter().all(|&packets| packets > 200), "{report}");
    }
}

#[test]
fn with_the_least_timeout_nothing_times_out_under_load_on_the_longest_cable() {
    let mut options = on_rtl();
    (options.setup.cable.delay, options.packets) = (100, Some(2000));
    passed(&hurried(3, "links = 1, uplinks = 1, spines = 1"), &one_job(), &options);
}

#[test]
fn a_run_that_delivers_nothing_after_its_last_change_is_no_pass() {
    let topology = Topology::named("dgx-h100").unwrap();
    for (part, filter) in [("switch0-3", ""), ("all", "isolation"), ("gpu3", "all-reduce")] {
        let (mut schedule, mut options) = (failing_and_repairing(part), golden());
        options.filter = Some(filter.into());
        passed(&topology, &schedule, &options);
        schedule.changes.pop();
        let report = fabric::run(&topology, &schedule, &options, &|_| {}).unwrap();
        assert_eq!(report.verdict, Verdict::Inconclusive, "{report}");
    }
}

#[test]
fn chips_without_some_features_make_fabrics_too() {
    for settings in [&["tenants=0"][..], &["groups=0"], &["tlb_ways=0"], &["telemetry=false"]] {
        passed(
            &Topology::open(&example("two-level.toml"), settings).unwrap(),
            &one_job(),
            &golden(),
        );
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_published_systems_pass_on_the_rtl() {
    let nvl72 = Topology::named("nvl72").unwrap().only_plane(0).unwrap();
    let mut schedule = one_job();
    schedule.changes.push(Change::Fail("gpu1:0".into()));
    for topology in [Topology::named("dgx2").unwrap(), Topology::named("dgx-h100").unwrap(), nvl72]
    {
        println!("{}", passed(&topology, &schedule, &on_rtl()));
    }
}

/// Result bytes for each GPU, as a part of what its links carry.
fn limit(topology: &Topology, algorithm: Algorithm, links: usize) -> f64 {
    let mut all_reduce = AllReduce::default();
    all_reduce.algorithm = algorithm;
    let row = all_reduce.sweep(topology, &[1 << 40]).unwrap().rows()[0].clone();
    row.fabric_limit.algbw_gb_s / (16.0 * topology.chip().unwrap().clock_ghz() * links as f64)
}

fn assert_limit_is_near_perf(preset: &str) {
    let config = Config::from_preset(preset, &[]).unwrap();
    let text = format!(
        "gpus_per_node = {}\nchip.preset = '{preset}'\nplanes = [{{ links = 1 }}]",
        config.ports()
    );
    let topology = Topology::parse(preset, &text).unwrap();
    for (algorithm, traffic) in
        [(Algorithm::Sharp, Traffic::AllReduce), (Algorithm::Ring, Traffic::RingAllReduce)]
    {
        let mut options = perf::Options::default();
        (options.traffic, options.setup.engine) = (traffic, Engine::Verilator);
        let report = serde_json::to_value(perf::run(&config, &options, &|_| {}).unwrap()).unwrap();
        let (measured, limit) =
            (report["throughput"].as_f64().unwrap(), limit(&topology, algorithm, 1));
        println!("{preset}, {algorithm:?}: a limit of {limit:.3}, and {measured:.3} on the RTL");
        assert!((limit / measured - 1.0).abs() < 0.05);
    }
}

#[test]
fn the_fabric_limit_is_near_perf_on_mini() {
    assert_limit_is_near_perf("mini");
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_fabric_limit_is_near_perf_on_large_chips() {
    ["gen3", "gen4"].into_iter().for_each(assert_limit_is_near_perf);
}
