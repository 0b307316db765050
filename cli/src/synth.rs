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
  flitforge synth --block fp-add-f32 --flatten --liberty gates.lib.gz --liberty flops.lib
  flitforge synth --preset gen4 --liberty cells.lib --timing --ram-access 300")]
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
    /// Flatten each partition, and report its period, area and worst path through OpenSTA
    #[arg(long, requires = "liberty")]
    timing: bool,
    #[command(flatten)]
    surroundings: Surroundings,
    /// Write the netlist to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    design: BlockDesign,
}

#[derive(clap::Args)]
#[group(requires = "timing")]
struct Surroundings {
    /// The RAMs' time from the clock's edge to their data
    #[arg(long, value_name = "PS", value_parser = amount, default_value_t = usual().ram.access_ps)]
    ram_access: f64,
    /// Their set-up time
    #[arg(long, value_name = "PS", value_parser = amount, default_value_t = usual().ram.setup_ps)]
    ram_setup: f64,
    /// The capacitance of each of their input pins
    #[arg(long, value_name = "FF", value_parser = amount, default_value_t = usual().ram.load_ff)]
    ram_load: f64,
    /// The time from the clock's edge to the output of a register in another partition
    #[arg(long, value_name = "PS", value_parser = amount, default_value_t = usual().input_delay_ps)]
    input_delay: f64,
}

fn usual() -> synth::Surroundings {
    synth::Surroundings::default()
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=1e6).contains(number));
    number.ok_or("it must be a number from 0 to 1000000, without its unit")
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let (config, block) = arguments.design.finish()?;
    let mut options = synth::Options::default();
    (options.check, options.flatten) = (arguments.check, arguments.flatten);
    let mut around = usual();
    Surroundings {
        ram_access: around.ram.access_ps,
        ram_setup: around.ram.setup_ps,
        ram_load: around.ram.load_ff,
        input_delay: around.input_delay_ps,
    } = arguments.surroundings;
    options.timing = arguments.timing.then_some(around);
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
