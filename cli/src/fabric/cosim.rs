//! `flitforge fabric cosim`.

use std::path::PathBuf;

use flitforge_files::{Writer, write_together};
use flitforge_suites::fabric;
use flitforge_testbench::run::Engine;

use super::system::{Jobs, System};
use crate::output::{Outcome, Output};
use crate::simulation::{Conditions, explain_fallback, progress_display};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Simulator {
    Verilator,
    Native,
    Golden,
}

#[derive(clap::Args)]
#[command(after_help = after_help())]
pub struct Arguments {
    #[command(flatten)]
    system: System,
    /// Run only the tests whose names contain T
    #[arg(long, value_name = "T")]
    test: Option<String>,
    /// Have each test check at least this many packets. By default it has one round
    #[arg(long, value_name = "N")]
    packets: Option<u64>,
    /// By default Verilator if it is installed, and else the slow native one. `golden` leaves the RTL out, and checks the tables at any size
    #[arg(long)]
    sim: Option<Simulator>,
    /// Simulate this Verilog as every switch: a generated folder, an edited copy or a netlist
    #[arg(long, value_name = "DIR")]
    verilog: Option<PathBuf>,
    /// Write the chips' counters as JSON
    #[arg(long, value_name = "FILE")]
    counters: Option<PathBuf>,
    /// Write them in the text format of Prometheus
    #[arg(long, value_name = "FILE")]
    prometheus: Option<PathBuf>,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    jobs: Jobs,
}

fn after_help() -> String {
    let tests = fabric::tests().map(|(name, about)| format!("  {name:<16}{about}\n"));
    format!(
        "Tests:\n{}\nExamples:\n  flitforge fabric cosim dgx2 --fail switch0:8 --prometheus dgx2.prom\n  \
         flitforge fabric cosim nvl72 --plane 0 --test all-reduce\n  \
         flitforge fabric cosim nvl576 --sim golden",
        String::from_iter(tests)
    )
}

pub fn run(arguments: &Arguments, output: Output) -> Outcome {
    let Arguments { system, jobs, sim, verilog, counters, prometheus, .. } = arguments;
    let (topology, schedule) = (system.open()?, jobs.schedule()?);
    let mut options = fabric::Options::default();
    options.filter.clone_from(&arguments.test);
    options.packets = arguments.packets;
    options.is_golden_only = *sim == Some(Simulator::Golden);
    options.setup = arguments.conditions.start(output);
    options.setup.design_arguments = Vec::from_iter(system.quoted().chain(jobs.quoted())).join(" ");
    options.setup.engine = match (sim, verilog) {
        (Some(Simulator::Native | Simulator::Golden), Some(_)) => {
            return Err("--verilog needs Verilator; the other simulators run only Rust".into());
        }
        (_, Some(folder)) => Engine::Verilog(folder.clone()),
        (Some(Simulator::Native), _) => Engine::Native,
        (Some(Simulator::Verilator), _) => Engine::Verilator,
        _ => Engine::Automatic,
    };
    if options.is_golden_only && (counters.is_some() || prometheus.is_some()) {
        return Err("counters come from the RTL, which --sim golden leaves out".into());
    }

    let verilog = options.setup.engine.inputs();
    let inputs = verilog.iter().map(PathBuf::as_path).chain([system.file()]).chain(jobs.file());
    let mut writer = Writer::sparing(inputs);
    let (counters, prometheus) =
        (writer.claim_if_given(counters)?, writer.claim_if_given(prometheus)?);
    let report = fabric::run(&topology, &schedule, &options, &progress_display())?;
    let counters = counters.iter().map(|file| (file, report.counters_as_json()));
    let metrics = prometheus.iter().map(|file| (file, report.counters.to_prometheus()));
    write_together(counters.chain(metrics))?;
    output.print(&report)?;
    if sim.is_none() {
        explain_fallback(report.simulator, output);
    }
    Ok(report.verdict.into())
}
