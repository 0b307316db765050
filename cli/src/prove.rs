//! `flitforge prove`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use flitforge_verification::prove;

use crate::output::{Outcome, Output};
use crate::time_limit::TimeLimit;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flitforge prove --quick
  flitforge prove --test 'arbiter ports=72'")]
pub struct Arguments {
    /// Run only the proofs whose name and size, as the report shows them, contain T
    #[arg(long, value_name = "T")]
    test: Option<String>,
    /// Leave out the slow sizes
    #[arg(long)]
    quick: bool,
    /// Run the proofs in this folder, in the place of flitforge's own
    #[arg(long, value_name = "DIR")]
    proofs: Option<PathBuf>,
    #[command(flatten)]
    limit: TimeLimit,
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let mut options = prove::Options::default();
    options.filter.clone_from(&arguments.test);
    options.quick = arguments.quick;
    options.proofs.clone_from(&arguments.proofs);
    options.time_limit = arguments.limit.time_limit;
    let is_watched = io::stderr().is_terminal();
    let report = prove::run(&options, |proof| {
        if is_watched {
            output.note(proof)
        }
    })?;
    output.record("prove", None, &report)?;
    Ok(report.verdict.into())
}
