//! `flitforge regress`.

use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::ArgPredicate;
use flitforge_files::{OutputFile, Writer};
use flitforge_regress::configs;
use flitforge_regress::report::Record;
use flitforge_regress::{self as regress, Options, Shard};
use indicatif::{ProgressBar, ProgressFinish};
use serde_json::json;

use crate::output::{Outcome, Output, Status, command_line, reserve_stdout};
use crate::simulation::{Extent, Simulation};
use crate::suite::Suite;
use crate::time_limit::seconds;

/// The first argument of a process that runs cases for another.
pub const WORKER: &str = "regress-worker";

pub const RESUMING: &str = "Run the same command again to go on with an interrupted run.";

#[derive(clap::Args)]
#[command(after_help = format!("{RESUMING}

Examples:
  flitforge regress --seeds 100 --junit regress.xml
  flitforge regress --preset gen4 --coverage --shard 3/8 --out nightly
  flitforge regress --prove --coverage --json > regress.json
  flitforge regress --configs 100 --quick
  flitforge regress --merge nightly --junit regress.xml
  flitforge regress --preset gen4 --seeds 1000 --slurm 50"))]
pub struct Arguments {
    #[command(flatten)]
    campaign: Campaign,
    #[command(flatten)]
    extent: Extent,
    /// Run nothing, but merge the shards in or below these folders
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = RUN_ONLY)]
    merge: Vec<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    simulation: Simulation,
}

/// A merge takes all of these from the shards, and must not seem to check them.
#[rustfmt::skip]
const RUN_ONLY: [&str; 16] = [
    "Campaign", "sim", "verilog", "fec", "seed", "time_limit", "cable_delay", "bit_error_rate",
    "burst_rate", "loss_rate", "preset", "config", "ports", "set", "added_latency", "Extent",
];

#[derive(clap::Args)]
struct Campaign {
    /// How many seeds each test gets, from --seed on; with --configs, 1 by default
    #[arg(long, value_name = "N", default_value_t = Options::default().seeds, default_value_if("configs", ArgPredicate::IsPresent, "1"))]
    seeds: u64,
    /// Run only the tests whose names contain T
    #[arg(long, value_name = "T")]
    test: Option<String>,
    /// For each seed of the tests that go by packets. By default, 2,500 a port
    #[arg(long, value_name = "N")]
    packets: Option<u64>,
    /// Also run the proofs, or those for which `NAME SIZE` contains P; with --quick, not the slow sizes
    #[arg(long, value_name = "P", num_args = 0..=1, default_missing_value = "")]
    prove: Option<String>,
    /// Draw N configurations from all that are legal, first those in which every two extremes meet, and run on each. --ports and --set fix a key
    #[arg(long, value_name = "N", conflicts_with_all = ["preset", "config", "verilog", "slurm", "prove", "fec", "cable_delay", "bit_error_rate", "burst_rate", "loss_rate"])]
    configs: Option<u64>,
    /// Measure functional coverage, and under Verilator line and toggle coverage
    #[arg(long)]
    coverage: bool,
    /// Run only this part, from 1/N to N/N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, but build the simulator and write a script for a Slurm job array of N shards
    #[arg(long, value_name = "N", conflicts_with = "shard")]
    slurm: Option<NonZero<u64>>,
    /// Where the results are kept
    #[arg(long, value_name = "DIR", default_value_os_t = Options::default().out)]
    out: PathBuf,
    /// Give up one test with one seed, as inconclusive, after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    case_time_limit: Option<Duration>,
    /// How many cases run at once. By default, one on each core
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

pub fn run(
    Arguments { campaign, extent, merge, junit, simulation }: &Arguments,
    suite: &Suite,
    output: Output,
) -> Outcome {
    // The run itself may add to these, so only the report has to spare them.
    let places = merge.iter().chain([&campaign.out]).filter(|_| junit.is_some());
    Writer::sparing(places.flat_map(|place| regress::stored_files(place))).claim_if_given(junit)?;
    let mut writer = simulation.writer();
    let junit = writer.claim_if_given(junit)?;
    if merge.is_empty() {
        // The name of the regression's own folder in it is known only after the build.
        writer.clone().into_folder(&campaign.out)?;
    }
    junit.iter().try_for_each(OutputFile::clear)?;

    let report = if merge.is_empty() {
        let mut options = campaign.options();
        (options.writer, options.tests, options.suite) = (writer, suite.tests, suite.name);
        let design;
        (design, options.setup) = simulation.prepare_without_timer(output)?;
        options.setup.program.clone_from(&suite.program);
        (options.setup.coverage, options.setup.effort) = (campaign.coverage, extent.effort());
        if let Some(count) = campaign.configs {
            let report =
                configs::run(count, &simulation.settings(), &options, |each| output.note(each))?;
            junit.iter().try_for_each(|file| file.write(report.to_junit()))?;
            let command = command_line(&suite.program);
            output.print(&Record::new("configs", &command, None, &report).of_suite(suite.name))?;
            let simulator = report.configurations[0].run.simulator;
            simulator
                .into_iter()
                .for_each(|simulator| simulation.explain_choice(simulator, output));
            return Ok(report.verdict.into());
        }
        let config = design.finish()?;
        if campaign.slurm.is_some() {
            let script =
                regress::slurm_script(&config, &options, junit.as_ref().map(OutputFile::path))?;
            return announce(&script.to_string_lossy(), output);
        }
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        regress::run(&config, &options, |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        })?
    } else {
        regress::merge(merge)?
    };
    junit.iter().try_for_each(|file| file.write(report.to_junit()))?;
    let command = command_line(&suite.program);
    let record = Record::new("regress", &command, Some(&report.config), &report);
    output.print(&record.of_revision(report.revision).of_suite(report.suite.as_deref()))?;
    if let Some(simulator) = report.simulator.filter(|_| merge.is_empty()) {
        simulation.explain_choice(simulator, output);
    }
    Ok(report.verdict.into())
}

impl Campaign {
    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.seeds, options.packets) = (self.seeds, self.packets);
        (options.case_time_limit, options.jobs) = (self.case_time_limit, self.jobs);
        options.filter.clone_from(&self.test);
        options.proofs.clone_from(&self.prove);
        options.out.clone_from(&self.out);
        options.shard = self.shard.or(self.slurm.map(Shard::first_of)).unwrap_or(Shard::WHOLE);
        options.worker_arguments = vec![WORKER.into()];
        options
    }
}

fn announce(script: &str, output: Output) -> Outcome {
    if io::stdout().is_terminal() {
        output
            .note("The simulator is built. This script submits the shards, waits and merges them:");
    }
    match output.json {
        true => output.print(&json!({ "script": script }))?,
        false => output.print(&script)?,
    }
    Ok(Status::Passed)
}

pub fn serve(suite: &Suite) -> Status {
    let served =
        reserve_stdout().and_then(|mut replies| Ok(regress::serve(suite.tests, &mut replies)?));
    served.map_or_else(|error| Output { json: false }.fail(error), |()| Status::Passed)
}
