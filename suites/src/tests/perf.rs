//! The measurements, against figures that follow from the traffic alone.

use flitforge_spec::{Config, latency};
use flitforge_testbench::run::Engine;
use flitforge_testbench::{Error, Verdict};

use crate::perf::{self, Figures, Options, Report, Traffic};

const STREAMS: &str = "port_interface=stream";

fn run(change: impl FnOnce(&mut Options)) -> Result<Report, Error> {
    run_on(STREAMS, change)
}

fn run_on(interface: &str, change: impl FnOnce(&mut Options)) -> Result<Report, Error> {
    let mut options = Options::default();
    options.setup.engine = Engine::Verilator;
    change(&mut options);
    perf::run(&Config::from_preset("mini", &[interface]).unwrap(), &options, &|_| {})
}

fn measure(traffic: Traffic, bytes: usize, load: f64) -> Figures {
    let report =
        run(|options| (options.traffic, options.bytes, options.load) = (traffic, bytes, load));
    let report = report.unwrap();
    assert!(report.passed, "{report}");
    report.figures.unwrap()
}

#[test]
fn a_permutation_runs_back_to_back() {
    for (bytes, payload_gb_s) in [(0, 0.0), (1, 12.5), (256, 25.0 * 16.0 / 17.0)] {
        let figures = measure(Traffic::Permutation, bytes, 1.0);
        assert!(figures.offered == 1.0 && (0.99..=1.0).contains(&figures.throughput), "{figures}");
        assert!((figures.payload_gb_s - payload_gb_s).abs() < 0.25, "{figures}");
    }
}

#[test]
fn without_contention_every_header_has_the_idle_latency() {
    let figures = measure(Traffic::Permutation, 0, 0.01);
    assert_eq!(figures.min_latency_cycles, latency::CROSSING - latency::LINK, "{figures}");
    assert_eq!(figures.latency_cycles.median, figures.min_latency_cycles);
}

#[test]
fn below_saturation_what_is_offered_is_delivered() {
    let figures = measure(Traffic::Uniform, 64, 0.4);
    assert!((figures.offered - 0.4).abs() < 0.02, "{figures}");
    assert!((figures.throughput - figures.offered).abs() < 0.002, "{figures}");
    assert_eq!(figures.shares, None);
}

#[test]
fn a_hotspot_is_shared_equally() {
    let figures = measure(Traffic::Hotspot, 256, 1.0);
    assert!((0.245..=0.25).contains(&figures.throughput), "{figures}");
    let shares = figures.shares.unwrap();
    assert!(shares.len() == 4 && shares.iter().all(|share| (share - 0.25).abs() < 0.005));
}

fn on_links(change: impl FnOnce(&mut Options)) -> Report {
    let report = run_on("port_interface=link", change).unwrap();
    assert!(report.passed, "{report}");
    report
}

#[test]
fn on_links_a_permutation_fills_the_longest_cable() {
    for (bytes, payload_gb_s) in [(0, 0.0), (256, 25.0 * 16.0 / 18.0)] {
        let report = on_links(|options| {
            (options.traffic, options.bytes) = (Traffic::Permutation, bytes);
            options.setup.cable.delay = 100;
        });
        let figures = report.figures.unwrap();
        assert!((figures.throughput - 1.0).abs() < 0.001, "{figures}");
        assert!((figures.payload_gb_s - payload_gb_s).abs() < 0.05, "{figures}");
        assert!(
            figures.min_latency_cycles == latency::CROSSING && report.replays == 0,
            "{figures}"
        );
    }
}

#[test]
fn with_fec_the_idle_latency_does_not_depend_on_where_the_parity_falls() {
    for delay in [3, 6, 8] {
        let report = on_links(|options| {
            (options.warmup, options.cycles) = (Some(200), Some(500));
            (options.setup.cable.delay, options.setup.cable.fec) = (delay, true);
        });
        assert_eq!(report.figures.unwrap().min_latency_cycles, latency::CROSSING + latency::FEC);
    }
}

#[test]
fn the_longest_packet_has_the_latency_that_the_cost_model_takes() {
    let report = on_links(|options| (options.traffic, options.load) = (Traffic::Permutation, 0.02));
    assert_eq!(report.figures.unwrap().latency_cycles.median, latency::LONGEST_CROSSING);
}

#[test]
fn on_noisy_links_what_is_offered_is_delivered() {
    let report = on_links(|options| {
        (options.bytes, options.load) = (64, 0.4);
        options.setup.cable.bit_error_rate = 1e-5;
    });
    let figures = report.figures.unwrap();
    assert!((figures.offered - 0.4).abs() < 0.02 && report.replays > 0, "{figures}");
    assert!((figures.throughput - figures.offered).abs() < 0.002, "{figures}");
}

#[test]
fn the_json_has_the_figures_at_its_top_level() {
    let value = serde_json::to_value(run(|options| options.warmup = Some(100)).unwrap()).unwrap();
    for field in ["offered", "throughput", "min_latency_cycles", "cycles_per_second"] {
        assert!(value[field].as_f64().unwrap() > 0.0, "{field}");
    }
    assert_eq!(value["warmup_cycles"], 100);
}

#[test]
fn a_run_that_measured_no_packet_is_inconclusive() {
    let report = run(|options| (options.warmup, options.cycles) = (Some(0), Some(1))).unwrap();
    assert_eq!(report.verdict, Verdict::Inconclusive);
}

#[test]
fn bad_options_are_named() {
    let message = |change: fn(&mut Options)| run(change).unwrap_err().to_string();
    assert_eq!(message(|options| options.bytes = 257), "bytes is 257, and must be from 0 to 256");
    assert!(message(|options| options.load = 0.0).starts_with("load is 0,"));
    assert!(message(|options| options.load = 1.5).starts_with("load is 1.5,"));
    assert!(message(|options| options.load = f64::NAN).starts_with("load is NaN,"));
    assert!(message(|options| options.cycles = Some(0)).starts_with("cycles is 0,"));
}

fn collective(traffic: Traffic, ports: usize, change: impl FnOnce(&mut Options)) -> Figures {
    let mut options = Options::default();
    (options.setup.engine, options.traffic) = (Engine::Verilator, traffic);
    change(&mut options);
    let config = Config::from_preset("mini", &[&format!("ports={ports}")]);
    let report = perf::run(&config.unwrap(), &options, &|_| {}).unwrap();
    assert!(report.passed, "{report}");
    report.figures.unwrap()
}

/// The throughput, which must lie between `target` and what the protocol allows.
#[track_caller]
fn reaches(traffic: Traffic, ports: usize, target: f64, bound: f64) -> f64 {
    let figures = collective(traffic, ports, |_| {});
    // Chunks that are under way at either end of the measurement blur it a little.
    assert!((target..bound + 0.005).contains(&figures.throughput), "{traffic}:\n{figures}");
    figures.throughput
}

#[test]
fn an_all_reduce_of_8_beats_a_ring_that_fills_its_links() {
    // For 8 chunks of 16 flits a member sends 8 + 1 packets of data, and as many lone headers.
    let in_switch = reaches(Traffic::AllReduce, 8, 0.72, 128.0 / (9.0 * 18.0));
    let ring_bound = 128.0 / (14.0 * 18.0);
    let ring = reaches(Traffic::RingAllReduce, 8, 0.99 * ring_bound, ring_bound);
    assert!(in_switch >= 1.4 * ring, "{in_switch} against {ring}");
}

#[test]
fn each_half_of_an_all_reduce_is_faster_than_the_whole() {
    for traffic in [Traffic::ReduceScatter, Traffic::AllGather] {
        reaches(traffic, 8, 0.8, 128.0 / (8.0 * 17.0 + 1.0));
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_broadcast_to_16_runs_at_the_flit_rate() {
    reaches(Traffic::Broadcast, 17, 0.95, 1.0);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn a_broadcast_to_20_runs_as_fast_as_its_acknowledgements() {
    reaches(Traffic::Broadcast, 21, 0.95 * 17.0 / 20.0, 17.0 / 20.0);
}

#[test]
fn below_saturation_a_collective_keeps_up() {
    for (traffic, payload_gb_s) in [(Traffic::AllReduce, 5.0), (Traffic::Broadcast, 4.0)] {
        let figures = collective(traffic, 8, |options| (options.bytes, options.load) = (64, 0.2));
        assert!((figures.offered - 0.2).abs() < 1e-9, "{figures}");
        assert!((figures.throughput - 0.2).abs() < 0.003, "{figures}");
        assert!((figures.payload_gb_s - payload_gb_s).abs() < 0.1, "{figures}");
    }
}

#[test]
fn a_collective_needs_groups_and_data() {
    let message = |preset, traffic, bytes| {
        let mut options = Options::default();
        (options.traffic, options.bytes) = (traffic, bytes);
        let config = Config::from_preset(preset, &[]).unwrap();
        perf::run(&config, &options, &|_| {}).unwrap_err().to_string()
    };
    assert!(message("gen1", Traffic::Broadcast, 256).starts_with("groups is 0,"));
    assert!(message("gen1", Traffic::RingAllReduce, 0).starts_with("bytes is 0,"));
}

#[test]
fn translation_that_hits_costs_no_throughput_and_at_most_4_cycles() {
    for (traffic, bytes) in [
        (Traffic::Permutation, 0),
        (Traffic::Permutation, 16),
        (Traffic::Permutation, 256),
        (Traffic::Hotspot, 0),
        (Traffic::Uniform, 256),
        (Traffic::AllReduce, 256),
    ] {
        let [with, without] = [&[STREAMS][..], &[STREAMS, "tlb_ways=0"]].map(|keys| {
            let mut options = Options::default();
            (options.setup.engine, options.traffic) = (Engine::Verilator, traffic);
            options.bytes = bytes;
            // Random traffic needs this long for its noise to fall below the tolerance.
            options.cycles = (traffic == Traffic::Uniform).then_some(500_000);
            let report = perf::run(&Config::from_preset("mini", keys).unwrap(), &options, &|_| {});
            let report = report.unwrap();
            assert!(report.passed, "{report}");
            report.figures.unwrap()
        });
        let both = format!("{traffic} of {bytes} B, with:\n{with}\nwithout:\n{without}");
        assert!((with.throughput - without.throughput).abs() < 0.002, "{both}");
        assert!(with.min_latency_cycles <= without.min_latency_cycles + 4, "{both}");
    }
}
