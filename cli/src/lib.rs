//! The `flitforge` command: arguments and printing.
//!
//! [`main!`] gives tests of your own its subcommands `cosim` and `regress`.

mod cosim;
mod design;
mod equiv;
mod fabric;
mod generate;
mod mutate;
mod output;
mod own_tests;
mod perf;
mod prove;
mod records;
mod reduce;
mod regress;
mod report;
mod simulation;
mod start;
mod suite;
mod synth;
mod time_limit;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use flitforge_eda::{Survey, Toolbox};

use crate::output::{Outcome, Output, Status};
#[doc(hidden)]
pub use crate::own_tests::OwnTests;
use crate::suite::Suite;

/// Generates an NVSwitch-class switch chip as Verilog, and shows that it is right.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Examples:
  flitforge generate --preset gen4 --out verilog
  flitforge cosim --verilog verilog
  flitforge help regress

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
    /// Run the co-simulation tests over many seeds, in shards that resume and merge
    Regress(regress::Arguments),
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
    /// Make one HTML page of saved results
    Report(report::Arguments),
    /// Describe, program, co-simulate and size systems of many switches
    #[command(
        subcommand,
        after_help = "Examples:\n  flitforge fabric describe nvl72\n  flitforge fabric cosim dgx2"
    )]
    Fabric(fabric::Command),
    /// Show which tools were found, and how to get the rest
    #[command(
        after_help = "Examples:\n  flitforge doctor\n  FLITFORGE_TOOLS=/opt/eda flitforge doctor --json"
    )]
    Doctor,
    /// Print a script that completes these commands in a shell
    #[command(after_help = "\
Examples:
  flitforge completions bash > ~/.local/share/bash-completion/completions/flitforge
  flitforge completions fish > ~/.config/fish/completions/flitforge.fish")]
    Completions { shell: clap_complete::Shell },
}

/// Runs the command, with the arguments of this process.
pub fn run() -> ExitCode {
    let suite = Suite::built_in();
    let Arguments { command, json } = match start::parse(Arguments::command(), &suite, None) {
        Ok(arguments) => arguments,
        Err(status) => return status.into(),
    };
    let output = Output { json };
    let outcome = match command {
        Command::Generate(arguments) => generate::run(&arguments, output),
        Command::Cosim(arguments) => cosim::run(&arguments, &suite, output),
        Command::Regress(arguments) => regress::run(&arguments, &suite, output),
        Command::Perf(arguments) => perf::run(&arguments, output),
        Command::Reduce(arguments) => reduce::run(&arguments, output),
        Command::Equiv(arguments) => equiv::run(&arguments, output),
        Command::Prove(arguments) => prove::run(&arguments, output),
        Command::Mutate(arguments) => mutate::run(&arguments, output),
        Command::Synth(arguments) => synth::run(&arguments, output),
        Command::Report(arguments) => report::run(&arguments, output),
        Command::Fabric(command) => fabric::run(&command, output),
        Command::Doctor => doctor(output),
        Command::Completions { shell } => completions(shell, output),
    };
    outcome.unwrap_or_else(|error| output.fail(error)).into()
}

fn doctor(output: Output) -> Outcome {
    let survey = Survey::of(&Toolbox::from_env()?);
    output.print(&survey)?;
    Ok(if survey.is_complete() { Status::Passed } else { Status::CannotRun })
}

fn completions(shell: clap_complete::Shell, output: Output) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "flitforge", &mut script);
    output.print(&String::from_utf8(script)?)?;
    Ok(Status::Passed)
}
