//! The `flitforge` command: arguments and printing.

mod cosim;
mod design;
mod equiv;
mod fabric;
mod generate;
mod mutate;
mod output;
mod perf;
mod prove;
mod reduce;
mod simulation;
mod synth;
mod time_limit;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use flitforge_eda::Toolbox;

use crate::output::{Outcome, Output, Status};

/// Generates an NVSwitch-class switch chip as Verilog, and shows that it is right.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Exit status: 0 passed; 1 a check failed; 2 bad input or a missing tool; 3 inconclusive."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON value on stdout, and nothing else there
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Write the chip, or one block of it, as Verilog
    Generate(generate::Arguments),
    /// Check the RTL against the golden model
    Cosim(cosim::Arguments),
    /// Measure throughput and latency, with every check on
    Perf(perf::Arguments),
    /// Fold lines of hex operands, in the golden model or in the RTL
    Reduce(reduce::Arguments),
    /// Prove two designs equivalent, or show how they differ
    Equiv(equiv::Arguments),
    /// Prove named properties of the generated Verilog
    Prove(prove::Arguments),
    /// Measure how many seeded faults the co-simulation tests find
    Mutate(mutate::Arguments),
    /// Synthesise to gates, and report size and depth
    Synth(synth::Arguments),
    /// Describe, program, co-simulate and size systems of many switches
    #[command(subcommand)]
    Fabric(fabric::Command),
    /// Show which tools were found, and how to get the rest
    Doctor,
}

fn main() -> ExitCode {
    let Arguments { command, json } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            let message = error.to_string();
            return Output { json: true }
                .fail(message.trim_start_matches("error: ").trim_end())
                .into();
        }
        Err(error) => error.exit(),
    };
    let output = Output { json };
    let outcome = match command {
        Command::Generate(arguments) => generate::run(&arguments, output),
        Command::Cosim(arguments) => cosim::run(&arguments, output),
        Command::Perf(arguments) => perf::run(&arguments, output),
        Command::Reduce(arguments) => reduce::run(&arguments, output),
        Command::Equiv(arguments) => equiv::run(&arguments, output),
        Command::Prove(arguments) => prove::run(&arguments, output),
        Command::Mutate(arguments) => mutate::run(&arguments, output),
        Command::Synth(arguments) => synth::run(&arguments, output),
        Command::Fabric(command) => fabric::run(&command, output),
        Command::Doctor => doctor(output),
    };
    outcome.unwrap_or_else(|error| output.fail(error)).into()
}

fn doctor(output: Output) -> Outcome {
    let survey = Toolbox::from_env()?.survey();
    output.print(&survey)?;
    Ok(if survey.is_complete() { Status::Passed } else { Status::CannotRun })
}
