//! `flitforge equiv`.

use std::path::PathBuf;
use std::time::Duration;

use flitforge_verification::equiv::{self, Verdict};

use crate::output::{Outcome, Output, Status};
use crate::time_limit::{TimeLimit, seconds};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flitforge equiv generated edited --waves difference.vcd
  flitforge equiv core.f netlist.v --top core --liberty cells.lib.gz --hold scan_enable=0")]
pub struct Arguments {
    /// The reference: a Verilog or SystemVerilog file, a .f list or a folder
    gold: PathBuf,
    /// What must be equivalent to it
    gate: PathBuf,
    /// The top module. By default the manifest's, or else the one that no other uses
    #[arg(long, value_name = "T")]
    top: Option<String>,
    /// The gate side's top module, if it has another name
    #[arg(long, value_name = "T")]
    gate_top: Option<String>,
    /// Define a macro in both designs
    #[arg(long, short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// A folder in which `include looks
    #[arg(long, short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Set a parameter of each top that has it
    #[arg(long, value_name = "NAME=NUMBER")]
    parameter: Vec<String>,
    /// A library that defines a netlist's cells; it may be compressed with gzip, and there may be several
    #[arg(long, value_name = "FILE")]
    liberty: Vec<PathBuf>,
    /// Hold an input constant, as for a scan or test mode
    #[arg(long, value_name = "INPUT=NUMBER")]
    hold: Vec<String>,
    /// Leave an output out
    #[arg(long, value_name = "OUTPUT")]
    ignore: Vec<String>,
    /// Compare a module at its pins, though it has a body
    #[arg(long, value_name = "MODULE")]
    black_box: Vec<String>,
    /// The reset input, if its name does not give it away. It is active low if it ends in `n` or `_ni`, or is given as !NAME
    #[arg(long, value_name = "NAME")]
    reset: Option<String>,
    /// Count outputs only from the cycle after the reset, whatever the initial values are
    #[arg(long)]
    after_reset: bool,
    /// Take only this reading of the Verilog. By default both count, and must agree
    #[arg(long)]
    reading: Option<Reading>,
    /// Write a counterexample here, and not to the temporary folder
    #[arg(long, value_name = "FILE")]
    waves: Option<PathBuf>,
    /// The time for a module that takes the sequential solvers, and for following a difference up to the top [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    effort: Option<Duration>,
    #[command(flatten)]
    limit: TimeLimit,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Reading {
    Synthesis,
    Simulation,
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let mut options = equiv::Options::default();
    options.top.clone_from(&arguments.top);
    options.gate_top.clone_from(&arguments.gate_top);
    options.defines.clone_from(&arguments.define);
    options.include_folders.clone_from(&arguments.include);
    options.parameters.clone_from(&arguments.parameter);
    options.holds.clone_from(&arguments.hold);
    options.ignored.clone_from(&arguments.ignore);
    options.black_boxes.clone_from(&arguments.black_box);
    options.after_reset = arguments.after_reset;
    options.reading = arguments.reading.map(|reading| match reading {
        Reading::Synthesis => equiv::Reading::Synthesis,
        Reading::Simulation => equiv::Reading::Simulation,
    });
    options.reset.clone_from(&arguments.reset);
    options.liberty.clone_from(&arguments.liberty);
    options.waves.clone_from(&arguments.waves);
    options.effort = arguments.effort.unwrap_or(options.effort);
    options.time_limit = arguments.limit.time_limit;
    let report = equiv::run(&arguments.gold, &arguments.gate, &options)?;
    output.print(&report)?;
    Ok(report.verdict.into())
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Equivalent => Self::Passed,
            Verdict::Different => Self::Failed,
            Verdict::Inconclusive => Self::Inconclusive,
        }
    }
}
