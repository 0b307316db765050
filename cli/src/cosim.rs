//! `flitforge cosim`.

use std::path::PathBuf;

use flitforge_files::OutputFile;
use flitforge_regress::report::Record;
use flitforge_suites::chip::TESTS;
use flitforge_testbench::{Test, cosim};
use flitforge_verification::equiv;

use crate::output::{Outcome, Output, command_line};
use crate::records::Records;
use crate::simulation::{Extent, Simulation, progress_display};
use crate::suite::Suite;

#[derive(clap::Args)]
#[command(after_help = after_help())]
pub struct Arguments {
    /// Run only the tests whose names contain T
    #[arg(long, value_name = "T")]
    test: Option<String>,
    /// Check at least this many packets. By default, 2,500 a port
    #[arg(long, value_name = "N")]
    packets: Option<u64>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Report functional coverage, and under Verilator line and toggle coverage
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    extent: Extent,
    #[command(flatten)]
    records: Records,
    #[command(flatten)]
    simulation: Simulation,
}

pub fn test_list(tests: &[Test]) -> String {
    let rows = tests.iter().map(|test| format!("  {:<18} {}\n", test.name(), test.about()));
    format!("Tests:\n{}", String::from_iter(rows))
}

fn after_help() -> String {
    test_list(TESTS)
        + "\nExamples:\n  flitforge cosim --preset gen4 --packets 1000000 --junit cosim.xml\n  \
           flitforge cosim --verilog edited --test spray --waves spray.fst --log spray.txt"
}

pub fn run(arguments: &Arguments, suite: &Suite, output: Output) -> Outcome {
    let mut writer = arguments.simulation.writer();
    let junit = writer.claim_if_given(&arguments.junit)?;
    arguments.records.claim(&mut writer)?;
    junit.iter().try_for_each(OutputFile::clear)?;

    let mut options = cosim::Options::default();
    let design;
    (design, options.setup) = arguments.simulation.prepare(output)?;
    let config = design.finish()?;
    arguments.records.ask(&mut options.setup);
    options.filter.clone_from(&arguments.test);
    (options.setup.coverage, options.setup.effort) =
        (arguments.coverage, arguments.extent.effort());
    options.setup.program.clone_from(&suite.program);
    options.packets = arguments.packets;

    let mut report = cosim::run(&config, suite.tests, &options, &progress_display())?;
    report.edits = options.setup.engine.folder().map(|it| equiv::edits(&config, it)).transpose()?;
    junit.iter().try_for_each(|file| file.write(report.to_junit()))?;
    let command = command_line(&suite.program);
    output.print(&Record::new("cosim", &command, Some(&config), &report).of_suite(suite.name))?;
    arguments.simulation.explain_choice(report.simulator, output);
    Ok(report.verdict.into())
}
