//! Every option that names an output, in a command that is quick and reads all that it can.

use std::fs;

use tempfile::{TempDir, tempdir};

use crate::{SMALL, flitforge};

pub struct Output {
    pub command: &'static str,
    pub arguments: &'static str,
    pub option: &'static str,
    pub inputs: &'static [&'static str],
    /// The exit status of the command.
    pub status: i32,
}

impl Output {
    pub fn writing(&self, path: &str) -> String {
        format!("{} {} {} {path}", self.command, self.arguments, self.option)
    }
}

const fn row(
    command: &'static str,
    arguments: &'static str,
    option: &'static str,
    inputs: &'static [&'static str],
    status: i32,
) -> Output {
    Output { command, arguments, option, inputs, status }
}

pub const INPUT_OPTIONS: [&str; 6] =
    ["--config", "--merge", "--verilog", "--liberty", "--jobs", "--proofs"];

const CHIP: &[&str] = &["chip.toml", "v/sw_switch.v", "v/files.f", "v/manifest.json"];
const SYSTEM: &[&str] = &["system.toml", "jobs.toml", "m/sw_port.v"];
const COSIM: &str = "--config chip.toml --verilog v --test poison";
const TRACED: &str = "--config chip.toml --sim native --test identical";
const PERF: &str = "--config chip.toml --sim native --warmup 20 --cycles 100";
const SWEEP: &str = "--config chip.toml --verilog v --cycles 100 --sweep load=1";
const REGRESS: &str = "--config chip.toml --verilog v --test poison --seeds 1";
const FABRIC: &str = "system.toml --jobs jobs.toml --verilog m --test all-to-all";

#[rustfmt::skip]
pub const FILES: &[Output] = &[
    row("cosim", COSIM, "--junit", CHIP, 0),
    row("cosim", TRACED, "--waves", &["chip.toml"], 0),
    row("cosim", COSIM, "--log", CHIP, 0),
    row("perf", PERF, "--waves", &["chip.toml"], 0),
    row("perf", PERF, "--log", &["chip.toml"], 0),
    row("perf", SWEEP, "--csv", CHIP, 0),
    row("perf", SWEEP, "--svg", CHIP, 0),
    row("regress", REGRESS, "--junit", CHIP, 0),
    row("equiv", "gold.v gate.v", "--waves", &["gold.v", "gate.v", "width.vh"], 1),
    row("report", "result.json --config chip.toml", "--out", &["result.json", "chip.toml"], 3),
    row("fabric describe", "system.toml", "--svg", &["system.toml"], 0),
    row("fabric all-reduce", "system.toml", "--svg", &["system.toml"], 0),
    row("fabric cosim", FABRIC, "--counters", SYSTEM, 0),
    row("fabric cosim", FABRIC, "--prometheus", SYSTEM, 0),
];

/// To run these would take a build or a library of their own, so they are only refused.
#[rustfmt::skip]
pub const REFUSED_ONLY: &[Output] = &[
    row("cosim", COSIM, "--waves", CHIP, 2),
    row("perf", "--config chip.toml --verilog v", "--waves", CHIP, 2),
    row("regress", "--merge shards", "--junit", &["shards/shard-1-of-1.jsonl"], 2),
    row("equiv", "v m --liberty cells.lib", "--waves", &["cells.lib", "v/files.f", "m/sw_port.v"], 2),
    row("synth", "--block arbiter --liberty cells.lib", "--out", &["cells.lib"], 2),
];

#[rustfmt::skip]
pub const FOLDERS: &[Output] = &[
    row("generate", "--config chip.toml", "--out", &["chip.toml"], 0),
    row("synth", "--config arbiter.toml --block arbiter", "--out", &["arbiter.toml"], 0),
    row("regress", REGRESS, "--out", CHIP, 0),
    row("fabric plan", "system.toml --jobs jobs.toml", "--out", &["jobs.toml", "system.toml"], 0),
];

/// A folder with the inputs of the rows. Other tests need the builds of its two chips too.
pub fn workspace() -> TempDir {
    let work = tempdir().unwrap();
    fs::create_dir(work.path().join("shards")).unwrap();
    let module = |body| {
        format!("`include \"width.vh\"\nmodule m(input [`TOP:0] a, output y); {body} endmodule")
    };
    let chip = "ports = 3\ngroups = 0\ntenants = 0\necc = false\ntelemetry = false\n\
                port_interface = 'stream'";
    let system = "nodes = 1\ngpus_per_node = 2\nchip.preset = 'mini'\nplanes = [{ links = 1 }]";
    for (name, text) in [
        ("chip.toml", chip),
        ("arbiter.toml", "ports = 2"),
        ("system.toml", system),
        // By this comment it passes for a file of an earlier plan.
        ("jobs.toml", "# for flitforge fabric plan\njobs = [{ name = 'a', gpus = 'all' }]"),
        ("gold.v", &module("assign y = &a;")),
        ("gate.v", &module("assign y = |a;")),
        ("width.vh", "`define TOP 1\n"),
        ("cells.lib", "library(cells) {}"),
        ("result.json", "{}"),
        ("shards/shard-1-of-1.jsonl", "{}\n"),
    ] {
        fs::write(work.path().join(name), text).unwrap();
    }
    flitforge(&work, &format!("generate {SMALL} --out v")).expect(0);
    flitforge(&work, "generate --out m").expect(0);
    work
}
