//! The performance model, against the protocol's bounds and against published runs.

use flitforge_fabric::{Algorithm, AllReduce, Row, Topology};

use crate::{assert_refused, named};

const MIB: u64 = 1 << 20;
const HUGE: u64 = 1 << 40;

fn request(algorithm: Algorithm, gpus: usize) -> AllReduce {
    let mut all_reduce = AllReduce::default();
    (all_reduce.algorithm, all_reduce.gpus) = (algorithm, Some(gpus));
    all_reduce
}

fn row(topology: &Topology, all_reduce: &AllReduce, bytes: u64) -> Row {
    all_reduce.sweep(topology, &[bytes]).unwrap().rows()[0].clone()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual / expected - 1.0).abs() <= tolerance, "{actual} is not near {expected}");
}

#[test]
fn on_one_level_the_limit_is_the_bound_of_the_protocol() {
    for (system, gb_s, gpus) in
        [("dgx-h100", 450.0, 2), ("dgx-h100", 450.0, 8), ("nvl72", 900.0, 72)]
    {
        let limit = |algorithm| row(&named(system), &request(algorithm, gpus), HUGE).fabric_limit;
        let n = gpus as f64;
        assert_near(limit(Algorithm::Sharp).algbw_gb_s, gb_s * 16.0 * n / (18.0 * (n + 1.0)), 1e-3);
        assert_near(limit(Algorithm::Ring).busbw_gb_s, gb_s * 16.0 / 18.0, 1e-3);
    }
}

#[test]
fn the_limit_follows_the_routes() {
    let limit = |system, algorithm, gpus, failed: &str| {
        let mut all_reduce = request(algorithm, gpus);
        all_reduce.failed = (!failed.is_empty()).then(|| failed.to_owned());
        row(&named(system), &all_reduce, HUGE).fabric_limit.busbw_gb_s
    };
    let whole = limit("nvl72", Algorithm::Sharp, 72, "");
    assert_near(limit("nvl72", Algorithm::Sharp, 72, "switch-tray0"), whole * 16.0 / 18.0, 1e-3);
    assert_near(limit("nvl72", Algorithm::Sharp, 72, "gpu9:3"), whole * 17.0 / 18.0, 1e-3);
    // A ring crosses between the boards once each way, so a plane needs just one trunk.
    assert_near(limit("dgx2", Algorithm::Ring, 16, "switch0:9-15"), 150.0 * 16.0 / 18.0, 1e-3);
    // With none, data crosses in five planes, and the acknowledgements from the other side use six.
    let flits = 17.0 / 5.0 + 1.0 / 6.0;
    assert_near(limit("dgx2", Algorithm::Ring, 16, "switch0:8-15"), 25.0 * 16.0 / flits, 1e-3);
    // The cube mesh is two rings, and each is used both ways.
    assert_near(limit("dgx1", Algorithm::Ring, 8, ""), 80.0 * 16.0 / 18.0, 0.02);
    assert_near(limit("dgx1", Algorithm::Ring, 4, ""), 60.0 * 16.0 / 18.0, 0.02);
    // With a 2:1 taper, each uplink's engine takes the answers for two GPU links.
    let tapered = limit("nvlink-network-256", Algorithm::Sharp, 256, "");
    assert_near(tapered, 2.0 * 225.0 * 16.0 / 18.0, 0.04);
}

/// The sources are in `docs/fabric.md`.
#[test]
fn the_prediction_is_near_published_runs() {
    use Algorithm::{Auto, Ring, Sharp};
    for (system, gpus, algorithm, bytes, busbw) in [
        ("dgx-a100", 8, Auto, 16 * MIB, 135.6),
        ("dgx-a100", 8, Auto, 512 * MIB, 222.3),
        ("dgx-h100", 8, Auto, 16 * MIB, 240.8),
        ("dgx-h100", 8, Auto, 512 * MIB, 445.0),
        ("dgx-h100", 8, Sharp, 8192 * MIB, 480.0),
        ("dgx-h100", 8, Ring, 8192 * MIB, 369.0),
        ("nvl72", 8, Sharp, 8192 * MIB, 838.0),
        ("nvl72", 8, Ring, 8192 * MIB, 682.2),
        ("nvl72", 72, Auto, 8192 * MIB, 834.6),
    ] {
        assert_near(
            row(&named(system), &request(algorithm, gpus), bytes).prediction.busbw_gb_s,
            busbw,
            0.05,
        );
    }
}

#[test]
fn more_bytes_take_longer_and_no_gpu_beats_the_fabric() {
    let sizes = Vec::from_iter((0..64).map(|power| 1 << power));
    for topology in Topology::names().map(named) {
        for gpus in [2, 4, topology.gpus()] {
            let sweep = request(Algorithm::Auto, gpus).sweep(&topology, &sizes).unwrap();
            let ring = request(Algorithm::Ring, gpus).sweep(&topology, &sizes).unwrap();
            assert!(sweep.rows().is_sorted_by(|a, b| a.prediction.time_us < b.prediction.time_us));
            for (row, ring) in sweep.rows().iter().zip(ring.rows()) {
                let time = row.prediction.time_us;
                assert!(row.fabric_limit.time_us <= time && time <= ring.prediction.time_us);
            }
            assert_eq!(sweep.plot().matches("<circle").count(), 2 * sizes.len());
        }
    }
}

#[test]
fn memory_and_the_host_link_bind_when_they_are_the_slowest() {
    let text = "gpus_per_node = 8\nchip.preset = 'gen3'\nplanes = [{ count = 4, links = 4 }]\n\
                gpu = { generation = 'H100', memory_gb_s = 200 }";
    let (slow, mut all_reduce) = (Topology::parse("", text).unwrap(), request(Algorithm::Sharp, 8));
    assert_near(row(&slow, &all_reduce, HUGE).prediction.algbw_gb_s, 100.0, 1e-3);
    all_reduce.is_in_host_memory = true;
    assert_near(row(&slow, &all_reduce, HUGE).prediction.algbw_gb_s, 64.0, 1e-3);
}

#[test]
fn an_all_reduce_that_cannot_run_is_refused() {
    let run = |system, algorithm, gpus, failed: Option<&str>, bytes| {
        let mut all_reduce = request(algorithm, gpus);
        all_reduce.failed = failed.map(str::to_owned);
        all_reduce.sweep(&named(system), &[bytes])
    };
    assert_refused(run("dgx2", Algorithm::Sharp, 16, None, 1), &["no switches that reduce"]);
    assert_refused(run("dgx2", Algorithm::Ring, 17, None, 1), &["2 to 16 GPUs, not 17"]);
    assert_refused(run("dgx2", Algorithm::Ring, 1, None, 1), &["not 1"]);
    assert_refused(run("dgx2", Algorithm::Ring, 2, None, 0), &["at least 1 byte"]);
    assert_refused(run("nvl72", Algorithm::Auto, 8, Some("tray1"), 1), &["cut off gpu4-7"]);
    assert_refused(run("dgx1", Algorithm::Auto, 5, None, 1), &["no ring", "gpu0-4"]);
}
