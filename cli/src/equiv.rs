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
  flitforge equiv fifo.v netlist.v --top fifo --reset rst_n --liberty cells.lib")]
pub struct Arguments {
    /// The reference: a Verilog file or folder
    gold: PathBuf,
    /// What must be equivalent to it
    gate: PathBuf,
    /// The top module. By default the manifest's, or else the one that no other uses
    #[arg(long, value_name = "T")]
    top: Option<String>,
    /// The reset input, if not `rst`. It is active low if it ends in `n` or `_ni`, or is given as !NAME
    #[arg(long, value_name = "NAME")]
    reset: Option<String>,
    /// The library that defines a netlist's cells
    #[arg(long, value_name = "FILE")]
    liberty: Option<PathBuf>,
    /// Write a counterexample here, and not to the temporary folder
    #[arg(long, value_name = "FILE")]
    waves: Option<PathBuf>,
    /// The time for a module that takes the sequential solvers, and for following a difference up to the top [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    effort: Option<Duration>,
    #[command(flatten)]
    limit: TimeLimit,
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let mut options = equiv::Options::default();
    options.top.clone_from(&arguments.top);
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
