//! `flitforge synth`.

use std::path::PathBuf;

use flitforge_files::Writer;
use flitforge_verification::synth;

use crate::design::BlockDesign;
use crate::output::{Outcome, Output};
use crate::time_limit::TimeLimit;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flitforge synth --check --out netlist
  flitforge synth --block fp-add-f32 --flatten --liberty gates.lib.gz --liberty flops.lib")]
pub struct Arguments {
    /// Prove the netlist equivalent to the RTL
    #[arg(long)]
    check: bool,
    /// Map to the cells of this library, and not to generic gates; repeat it for each file, which may be .gz
    #[arg(long, value_name = "FILE")]
    liberty: Vec<PathBuf>,
    /// Optimise across modules, except those that a chip of 16 or more ports has for each
    #[arg(long)]
    flatten: bool,
    /// Write the netlist to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    design: BlockDesign,
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let (config, block) = arguments.design.finish()?;
    let mut options = synth::Options::default();
    (options.check, options.flatten) = (arguments.check, arguments.flatten);
    options.liberty.clone_from(&arguments.liberty);
    options.out.clone_from(&arguments.out);
    options.constraints = Some(flitforge_kit::sdc);
    let libraries = arguments.liberty.iter().map(PathBuf::as_path);
    options.writer = Writer::sparing(arguments.design.file().into_iter().chain(libraries));
    options.time_limit = arguments.limit.time_limit;
    let report = synth::run(&config, block, &options)?;
    output.record("synth", Some(&config), &report)?;
    Ok(report.verdict.into())
}
