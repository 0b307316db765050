//! `flitforge perf`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flitforge_testbench::perf::{self, Traffic};

use crate::output::{Outcome, Output};
use crate::simulation::{Simulation, progress_display};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flitforge perf --preset gen4 --traffic uniform
  flitforge perf --ports 18 --traffic permutation --bytes 0 --load 0.5
  flitforge perf --preset gen3 --ports 8 --traffic all-reduce")]
pub struct Arguments {
    /// A pattern of unicast writes, or a collective of all ports
    #[arg(long, default_value = Traffic::default().name(), value_parser = traffic_parser())]
    traffic: Traffic,
    /// Data in each packet, from 0 (a lone header) to 256
    #[arg(long, value_name = "B", default_value_t = perf::Options::default().bytes)]
    bytes: usize,
    /// What is offered, in the units of the throughput, up to 1
    #[arg(long, value_name = "L", default_value_t = perf::Options::default().load, allow_negative_numbers = true)]
    load: f64,
    /// Cycles before the measurement. By default, enough for the buffers to settle
    #[arg(long, value_name = "CYCLES")]
    warmup: Option<u64>,
    /// Cycles to measure
    #[arg(long)]
    cycles: Option<u64>,
    #[command(flatten)]
    simulation: Simulation,
}

fn traffic_parser() -> impl TypedValueParser<Value = Traffic> {
    PossibleValuesParser::new(Traffic::ALL.iter().map(|traffic| traffic.name())).try_map(|name| {
        Traffic::ALL.iter().copied().find(|traffic| traffic.name() == name).ok_or("unknown")
    })
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let mut options = perf::Options::default();
    let config;
    (config, options.setup) = arguments.simulation.prepare(output)?;
    Arguments {
        traffic: options.traffic,
        bytes: options.bytes,
        load: options.load,
        warmup: options.warmup,
        cycles: options.cycles,
        ..
    } = *arguments;

    let report = perf::run(&config, &options, progress_display())?;
    output.print(&report)?;
    arguments.simulation.explain_choice(report.simulator, output);
    Ok(report.verdict.into())
}
