//! Runs `flitforge equiv` on a pair.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use crate::pair::Pair;
use crate::verilog::Dialect;

/// The time limit, and room for a busy machine.
const PATIENCE: Duration = Duration::from_secs(35);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Equivalent,
    Different,
    BadInput,
    Inconclusive,
    Crashed,
    Overran,
}

/// Returns the report too.
pub fn run(pair: &Pair, folder: &Path) -> (Verdict, String) {
    let sides = [
        ("gold", pair.gold_verilog(Dialect::Source, "").text),
        ("gate", pair.gate_verilog(Dialect::Source, "").text),
    ];
    let files = sides.map(|(side, text)| {
        let keywords = ["unique", "priority", "assert", "$isunknown"];
        let is_system_verilog =
            pair.prefers_system_verilog || keywords.iter().any(|keyword| text.contains(keyword));
        let file = format!("{side}.{}", if is_system_verilog { "sv" } else { "v" });
        fs::write(folder.join(&file), text).unwrap();
        file
    });
    let log = File::create(folder.join("report")).unwrap();
    let mut equiv = Command::new(env!("CARGO_BIN_EXE_flitforge"))
        .arg("equiv")
        .args(files)
        .args(["--time-limit", "20", "--waves", "difference.vcd"])
        .current_dir(folder)
        .stdout(log.try_clone().unwrap())
        .stderr(log)
        .spawn()
        .unwrap();

    let start = Instant::now();
    while equiv.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(5));
    }
    let has_ended = equiv.try_wait().unwrap().is_some();
    equiv.kill().unwrap();
    let verdict = match equiv.wait().unwrap().code() {
        _ if !has_ended => Verdict::Overran,
        Some(0) => Verdict::Equivalent,
        Some(1) => Verdict::Different,
        Some(2) => Verdict::BadInput,
        Some(3) => Verdict::Inconclusive,
        _ => Verdict::Crashed,
    };
    (verdict, fs::read_to_string(folder.join("report")).unwrap())
}
