//! The measurements, against figures that follow from the traffic alone.

use flitforge_spec::Config;
use flitforge_testbench::perf::{self, Figures, Options, Report, Traffic};
use flitforge_testbench::{Engine, Error, Verdict};

fn run(change: impl FnOnce(&mut Options)) -> Result<Report, Error> {
    let mut options = Options::default();
    options.setup.engine = Engine::Verilator;
    change(&mut options);
    perf::run(&Config::from_preset("mini", &[]).unwrap(), &options, |_| {})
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
    assert!((1..=12).contains(&figures.min_latency_cycles), "{figures}");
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
