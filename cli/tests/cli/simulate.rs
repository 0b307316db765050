use std::fs;

use tempfile::tempdir;

use crate::{Run, command, flitforge};

/// Runs as on a machine that has no EDA tool.
fn without_tools(arguments: &str) -> Run {
    let empty = tempdir().unwrap();
    Run::of(
        command(empty.path(), arguments)
            .env("FLITFORGE_TOOLS", empty.path())
            .env("PATH", empty.path()),
    )
}

#[test]
fn cosim_uses_verilator_when_it_is_there() {
    let work = tempdir().unwrap();
    // Several tests have this in their names.
    let arguments = "cosim --quick --test ra --packets 20000 --junit report.xml --json";
    let report = flitforge(&work, arguments).expect(0).json();
    assert_eq!((&report["passed"], &report["simulator"]), (&true.into(), &"verilator".into()));
    assert!(report["packets"].as_u64() >= Some(20_000) && report["cycles"].as_u64() > Some(0));
    assert_eq!(report["replays"], 0);
    let junit = fs::read_to_string(work.path().join("report.xml")).unwrap();
    assert_eq!(junit.matches("<testcase ").count(), report["tests"].as_array().unwrap().len());
    flitforge(&work, "doctor").expect(0);
}

#[test]
fn without_verilator_cosim_runs_natively_and_says_so() {
    let run = without_tools("cosim --test poison --json").expect(0);
    assert_eq!(run.json()["simulator"], "native");
    assert!(run.stderr.contains("Verilator was not found"), "{}", run.stderr);
    without_tools("cosim --sim verilator").expect_error(&["Verilator"]);
    assert!(without_tools("doctor").expect(2).stdout.contains("scripts/setup"));
}

#[test]
fn the_native_simulator_writes_waves() {
    let work = tempdir().unwrap();
    // A native trace visits every signal in every cycle, so the chip is a bare one.
    let chip =
        "--ports 2 --set groups=0 --set tenants=0 --set ecc=false --set port_interface=stream";
    flitforge(&work, &format!("cosim {chip} --sim native --test identical --waves trace.vcd"))
        .expect(0);
    let trace = fs::read_to_string(work.path().join("trace.vcd")).unwrap();
    assert!(trace.lines().any(|line| line.starts_with("$var wire 2 ") && line.contains(" ahead ")));
    assert!(trace.contains("\n#1000\n"));
}

#[test]
fn a_time_limit_is_never_a_pass() {
    let run =
        flitforge(".", "cosim --sim native --packets 1000000000 --time-limit 1 --json").expect(3);
    assert_eq!(run.json()["passed"], false);
}

fn assert_meets_its_targets(preset: &str, ports: usize) {
    let perf = |arguments| {
        flitforge(".", &format!("perf --preset {preset} --traffic {arguments} --json"))
            .expect(0)
            .json()
    };
    for (arguments, least) in [
        ("uniform", 0.98),
        ("uniform --bytes 0", 0.95),
        ("uniform --bytes 16", 0.9),
        ("uniform --bytes 32", 0.9),
        ("mixed", 0.9),
        ("permutation", 0.995),
        ("permutation --bytes 0", 0.995),
    ] {
        let report = perf(arguments);
        println!("{preset} {arguments}: {report}");
        assert!(report["throughput"].as_f64() >= Some(least), "{report:#}");
        assert!(report["min_latency_cycles"].as_u64().unwrap() <= 32, "{report:#}");
    }
    let hotspot = perf("hotspot");
    let shares = hotspot["shares"].as_array().unwrap();
    assert_eq!(shares.len(), ports);
    assert!(
        shares.iter().all(|share| (share.as_f64().unwrap() * ports as f64 - 1.0).abs() < 0.02),
        "{hotspot:#}"
    );
}

#[test]
fn the_18_port_chip_meets_its_targets() {
    assert_meets_its_targets("gen1", 18);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn the_72_port_chip_meets_its_targets() {
    assert_meets_its_targets("gen4", 72);
    let report = flitforge(".", "perf --preset gen4 --traffic all-reduce --json").expect(0).json();
    println!("gen4 all-reduce: {report}");
    assert!(report["throughput"].as_f64() >= Some(0.83), "{report:#}");
}
