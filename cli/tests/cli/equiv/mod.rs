//! `flitforge equiv`.

mod arithmetic;
mod bad_input;
mod cells;
mod cores;
mod generated;
mod hierarchy;
mod pairs;
mod rams;
mod readers;
mod readings;
mod sources;
mod state;

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, flitforge};

fn run(gold: &str, gate: &str, options: &str) -> (TempDir, Run) {
    let work = TempDir::new().unwrap();
    fs::write(work.path().join("gold.v"), gold).unwrap();
    fs::write(work.path().join("gate.v"), gate).unwrap();
    let run = flitforge(&work, &format!("equiv gold.v gate.v --json --waves w.vcd {options}"));
    (work, run)
}

/// Compares the `design`s around two bodies, of which gold's is in a file with this `ending`.
fn run_as(ending: &str, design: fn(&str) -> String, gold: &str, gate: &str) -> Run {
    let work = TempDir::new().unwrap();
    fs::write(work.path().join(format!("gold.{ending}")), design(gold)).unwrap();
    fs::write(work.path().join("gate.v"), design(gate)).unwrap();
    fs::write(work.path().join("words.hex"), "1 2 3 4").unwrap();
    flitforge(&work, &format!("equiv gold.{ending} gate.v --json --waves w.vcd"))
}

/// The report, once its exit status is seen to agree with `verdict`.
#[track_caller]
fn expect(run: Run, verdict: &str) -> Value {
    let status = ["equivalent", "different", "", "inconclusive"].iter().position(|&v| v == verdict);
    let report = run.expect(status.unwrap() as i32).json();
    assert_eq!(report["verdict"], verdict);
    report
}

/// Compares `gold` with a copy that has each `(old, new)` done to it.
#[track_caller]
fn check(gold: &str, edits: &[(&str, &str)], verdict: &str) -> Value {
    let gate = edits.iter().fold(gold.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "no `{old}`");
        text.replace(old, new)
    });
    expect(run(gold, &gate, "--effort 20").1, verdict)
}
