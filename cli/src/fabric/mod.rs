//! `flitforge fabric`.

mod all_reduce;
mod cosim;
mod system;

use std::path::PathBuf;

use flitforge_fabric::Plan;
use flitforge_files::Writer;

use self::system::{Jobs, System};
use crate::output::{Outcome, Output, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Derive bandwidths, hops and in-network FLOPS from the wiring
    #[command(after_help = "\
Examples:
  flitforge fabric describe nvl72
  flitforge fabric describe my-system.toml --svg my-system.svg")]
    Describe {
        #[command(flatten)]
        system: System,
        /// Draw the wiring
        #[arg(long, value_name = "FILE")]
        svg: Option<PathBuf>,
    },
    /// Compute and check every switch's tables, and write them for firmware
    #[command(after_help = "\
Examples:
  flitforge fabric plan nvl72 --job train=tray0-11 --job serve=tray12-17 --out plan
  flitforge fabric plan dgx2 --fail switch3 --json")]
    Plan {
        #[command(flatten)]
        system: System,
        /// Write plan.json, plan.h and plan.c there
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Decides the switches' hash seeds
        #[arg(long, value_name = "S", default_value_t = 1)]
        seed: u64,
        /// How often the switches have been reset, which gives their stamps another start
        #[arg(long, value_name = "N", default_value_t = 0)]
        boot: u64,
        #[command(flatten)]
        jobs: Jobs,
    },
    /// Run the planned tables on the RTL of every switch, against the golden fabric
    Cosim(cosim::Arguments),
    /// Estimate an all-reduce, on real GPUs and at the fabric's own limit
    AllReduce(all_reduce::Arguments),
}

pub fn run(command: &Command, output: Output) -> Outcome {
    match command {
        Command::Describe { system, svg } => {
            let svg = Writer::sparing([system.file()]).claim_if_given(svg)?;
            let topology = system.open()?;
            svg.iter().try_for_each(|file| file.write(topology.picture()))?;
            output.print(&topology.describe())?;
        }
        Command::Plan { system, out, seed, boot, jobs } => {
            let writer = Writer::sparing(jobs.file().into_iter().chain([system.file()]));
            let out = out.as_deref().map(|path| writer.into_folder(path)).transpose()?;
            let plan = Plan::for_boot(&system.open()?, &jobs.schedule()?, *seed, *boot)?;
            out.iter().try_for_each(|folder| plan.write(folder))?;
            output.print(&plan)?;
            if out.is_none() && !output.json {
                output.note(
                    "`--out DIR` writes the steps as JSON and as C, and `--json` prints them.",
                );
            }
        }
        Command::Cosim(arguments) => return cosim::run(arguments, output),
        Command::AllReduce(arguments) => all_reduce::run(arguments, output)?,
    }
    Ok(Status::Passed)
}
