//! `flitforge mutate`.

use flitforge_verification::mutate;

use crate::design::Design;
use crate::output::{Outcome, Output};
use crate::time_limit::TimeLimit;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flitforge mutate --seed 30 --least-score 90
  flitforge mutate --module arbiter --mutants 20
  flitforge mutate --seed 30 --only 12,345 --test turns")]
pub struct Arguments {
    /// How many to make
    #[arg(long, value_name = "N", default_value_t = mutate::Options::default().mutants)]
    mutants: usize,
    /// Decides the mutants and the tests' stimulus
    #[arg(long, value_name = "S", default_value_t = mutate::Options::default().seed)]
    seed: u64,
    /// Mutate only the modules whose names contain M
    #[arg(long, value_name = "M")]
    module: Option<String>,
    /// Try only the mutants with these numbers
    #[arg(long, value_name = "N,..", value_delimiter = ',')]
    only: Vec<usize>,
    /// Run only the tests whose names contain T
    #[arg(long, value_name = "T")]
    test: Option<String>,
    /// Fail if the tests kill fewer of the mutants that are not harmless
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0)]
    least_score: f64,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    design: Design,
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let config = arguments.design.draft(None)?.finish()?;
    let mut options = mutate::Options::default();
    (options.mutants, options.seed) = (arguments.mutants, arguments.seed);
    options.module.clone_from(&arguments.module);
    options.only.clone_from(&arguments.only);
    options.filter.clone_from(&arguments.test);
    options.least_score = arguments.least_score;
    options.time_limit = arguments.limit.time_limit;
    let report = mutate::run(&config, &options, |stage| output.note(stage))?;
    output.record("mutate", Some(&config), &report)?;
    Ok(report.verdict.into())
}
