use std::fs;

use tempfile::tempdir;

use crate::{SMALL, flitforge};

const SHORT: &str = "--warmup 500 --cycles 3000";

#[test]
fn each_point_of_a_sweep_is_what_perf_gives_alone() {
    let work = tempdir().unwrap();
    let sweeps = "--sweep load=1,0.2 --sweep PORTS=2,0x3 --sweep request_buffer_flits=17,1_024";
    let arguments = format!("perf {SMALL} {SHORT} {sweeps} --csv p.csv --svg p.svg --json");
    let report = flitforge(&work, &arguments).expect(0).json();
    let csv = fs::read_to_string(work.path().join("p.csv")).unwrap();
    let rows = Vec::from_iter(csv.lines().map(|line| Vec::from_iter(line.split(','))));
    assert_eq!(
        rows[0][..6],
        ["load", "ports", "request_buffer_flits", "verdict", "offered", "throughput"]
    );
    assert_eq!((rows.len(), report["points"].as_array().unwrap().len()), (9, 8));

    let throughputs = Vec::from_iter(rows[1..].iter().map(|row| {
        let [load, ports, flits] = [row[0], row[1], row[2]];
        let point = format!("--load {load} --set ports={ports} --set request_buffer_flits={flits}");
        let alone =
            flitforge(&work, &format!("perf {SMALL} {SHORT} {point} --json")).expect(0).json();
        let throughput = alone["throughput"].as_f64().unwrap();
        assert_eq!(row[5], format!("{throughput:.4}"), "{point}");
        throughput
    }));
    assert!(throughputs[2] < 0.8 * throughputs[6], "a deeper buffer helps: {throughputs:?}");

    let svg = fs::read_to_string(work.path().join("p.svg")).unwrap();
    let svg = roxmltree::Document::parse(&svg).unwrap();
    assert_eq!(svg.descendants().filter(|node| node.has_tag_name("circle")).count(), 2 * 8);
    assert!(svg.input_text().contains("ports = 3, request_buffer_flits = 1024"));
}

#[test]
fn a_point_that_was_not_measured_has_no_figures() {
    let work = tempdir().unwrap();
    let arguments =
        format!("perf {SMALL} --sweep load=0.5,1 --time-limit 0 --csv p.csv --svg p.svg");
    flitforge(&work, &arguments).expect(3);
    assert!(
        fs::read_to_string(work.path().join("p.csv"))
            .unwrap()
            .ends_with("1.0,inconclusive,,,,,,,,\n")
    );
}

#[test]
fn a_bad_point_is_refused_before_any_runs() {
    let work = tempdir().unwrap();
    fs::write(work.path().join("chip.toml"), "ports = 3").unwrap();
    let many = ["1"; 40].join(",");
    for (arguments, message) in [
        ("--sweep load", "KEY=A,B,C"),
        ("--sweep load=0.5,", "no value for `load`"),
        ("--sweep load=0.5,2", "at most 1"),
        ("--sweep ports=4,129", "2 to 128"),
        ("--sweep prots=4", "nearest is `ports`"),
        ("--sweep '=cmd()=4'", "nearest"),
        ("--sweep load=1 --sweep LOAD=1", "swept twice"),
        (&format!("--sweep load={many} --sweep bytes={many}"), "1600 points"),
        ("", "--sweep"),
        ("--sweep load=1 --config chip.toml --svg chip.toml", "would be overwritten"),
    ] {
        flitforge(&work, &format!("perf --csv p.csv {arguments}")).expect_error(&[message]);
        assert!(!work.path().join("p.csv").exists());
    }
}
