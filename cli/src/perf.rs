//! `flitforge perf`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flitforge_files::write_together;
use flitforge_regress::sweep::{self, Sweep};
use flitforge_suites::perf::{self, Traffic};

use crate::output::{Outcome, Output};
use crate::records::Records;
use crate::simulation::{Simulation, progress_display};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flitforge perf --preset gen4 --traffic uniform
  flitforge perf --ports 18 --traffic permutation --bytes 0 --load 0.5
  flitforge perf --preset gen3 --ports 8 --traffic all-reduce
  flitforge perf --sweep load=0.2,0.5,0.8,1 --sweep ports=4,8 --csv perf.csv --svg perf.svg")]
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
    /// Measure at each of these values of `load`, `bytes` or a key of the configuration. May be
    /// repeated, for every combination
    #[arg(long, value_name = "KEY=A,B,..", conflicts_with = "Records")]
    sweep: Vec<sweep::Axis>,
    /// Write the sweep as a table
    #[arg(long, value_name = "FILE", requires = "sweep")]
    csv: Option<PathBuf>,
    /// Plot the sweep against its first key
    #[arg(long, value_name = "FILE", requires = "sweep")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    records: Records,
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
    let design;
    (design, options.setup) = arguments.simulation.prepare(output)?;
    arguments.records.ask(&mut options.setup);
    Arguments {
        traffic: options.traffic,
        bytes: options.bytes,
        load: options.load,
        warmup: options.warmup,
        cycles: options.cycles,
        ..
    } = *arguments;

    let Arguments { sweep: axes, csv, svg, records, simulation, .. } = arguments;
    let mut writer = simulation.writer();
    let (csv, svg) = (writer.claim_if_given(csv)?, writer.claim_if_given(svg)?);
    records.claim(&mut writer)?;
    if axes.is_empty() {
        let config = design.finish()?;
        let report = perf::run(&config, &options, &progress_display())?;
        output.record("perf", Some(&config), &report)?;
        simulation.explain_choice(report.simulator, output);
        return Ok(report.verdict.into());
    }

    let sweep = Sweep::new(&design, axes, &options)?;
    let report = sweep.run(progress_display())?;
    let table = csv.iter().map(|file| (file, report.to_csv()));
    write_together(table.chain(svg.iter().map(|file| (file, report.to_svg()))))?;
    // The design may be whole only with the swept keys.
    output.record("sweep", design.finish().ok().as_ref(), &report)?;
    simulation.explain_choice(report.points[0].report.simulator, output);
    Ok(report.verdict.into())
}
