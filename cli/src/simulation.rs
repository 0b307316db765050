//! What the commands that simulate share: their arguments, the progress display, and the last-resort timer.

use std::path::PathBuf;
use std::time::Duration;
use std::{process, thread};

use flitforge_files::Writer;
use flitforge_hdl::folder;
use flitforge_spec::Config;
use flitforge_spec::config::Draft;
use flitforge_testbench::run::{
    Effort, Engine, MOST_ADDED_LATENCY, Progress, Setup, SimulatorKind,
};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use crate::design::Design;
use crate::output::{Outcome, Output, Status};
use crate::time_limit::seconds;

/// How long after its time limit a run may take to stop by itself.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, clap::ValueEnum)]
enum Simulator {
    Verilator,
    Native,
    Icarus,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Simulation")]
pub struct Simulation {
    /// By default Verilator if it is installed, and else the native one, which runs the Rust and is slow. Icarus is slower still, and fails on an X at a valid output
    #[arg(long)]
    sim: Option<Simulator>,
    /// Simulate this Verilog: a generated folder, an edited copy or a netlist. Its manifest gives
    /// the design, unless a preset or a file is named
    #[arg(long, value_name = "DIR")]
    verilog: Option<PathBuf>,
    #[command(flatten)]
    conditions: Conditions,
    /// On links: turn forward error correction on
    #[arg(long)]
    fec: bool,
    /// Allow for pipeline stages that you have added on purpose: each latency may be this much longer than the data sheet's
    #[arg(long, value_name = "CYCLES", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=MOST_ADDED_LATENCY))]
    added_latency: u64,
    #[command(flatten)]
    design: Design,
}

impl Simulation {
    /// Also starts the last-resort timer.
    pub fn prepare(&self, output: Output) -> Outcome<(Draft, Setup)> {
        self.conditions.start(output);
        self.prepare_without_timer(output)
    }

    pub fn prepare_without_timer(&self, output: Output) -> Outcome<(Draft, Setup)> {
        let mut setup = self.conditions.setup();
        setup.engine = match (self.sim, &self.verilog) {
            (Some(Simulator::Native), Some(_)) => {
                return Err("--verilog needs Verilator; the native simulator runs only Rust".into());
            }
            (Some(Simulator::Icarus), folder) => Engine::Icarus(folder.clone()),
            (_, Some(path)) => Engine::Verilog(path.clone()),
            (Some(Simulator::Native), _) => Engine::Native,
            (Some(Simulator::Verilator), _) => Engine::Verilator,
            (None, _) => Engine::Automatic,
        };
        (setup.cable.fec, setup.added_latency) = (self.fec, self.added_latency);
        setup.design_arguments = self.design.quoted();

        // First, since another revision's manifest may have keys that this one lacks.
        setup.engine.check_manifest()?;
        let mut generated = None;
        if let Some(path) = &self.verilog {
            let folder = folder::read(path)?;
            let own = Vec::from_iter(folder.own_files.iter().map(|file| file.to_string_lossy()));
            output.note(format_args!(
                "simulating {} files from {}; edited or added: {}",
                folder.files.len(),
                path.display(),
                if own.is_empty() { "none".into() } else { own.join(" ") }
            ));
            let config = folder.config.map(serde_json::from_value::<Config>).transpose();
            generated = config
                .map_err(|error| format!("{}: {error}", path.join("manifest.json").display()))?;
        }
        Ok((self.design.draft(generated.as_ref())?, setup))
    }

    /// The keys that are set one by one, each as `KEY=VALUE`.
    pub fn settings(&self) -> Vec<String> {
        self.design.settings().collect()
    }

    /// A writer that spares the design's files.
    pub fn writer(&self) -> Writer {
        let verilog = self.verilog.as_deref().map(folder::inputs).unwrap_or_default();
        Writer::sparing(verilog.iter().map(PathBuf::as_path).chain(self.design.file()))
    }

    pub fn explain_choice(&self, simulator: SimulatorKind, output: Output) {
        if self.sim.is_none() {
            explain_fallback(simulator, output);
        }
    }
}

/// How much of the chip a list of tests tries.
#[derive(clap::Args)]
pub struct Extent {
    /// Try each feature on one port only, and leave out the long tests
    #[arg(long, conflicts_with = "every_port")]
    quick: bool,
    /// Try each feature on every port. By default a chip with more than 8 has it tried on 4
    #[arg(long)]
    every_port: bool,
}

impl Extent {
    pub fn effort(&self) -> Effort {
        match self {
            Self { quick: true, .. } => Effort::Quick,
            Self { every_port: true, .. } => Effort::EveryPort,
            _ => Effort::Usual,
        }
    }
}

/// What every simulation takes, of one chip or of many.
#[derive(clap::Args)]
pub struct Conditions {
    /// Decides the stimulus and the state at power-up
    #[arg(long, value_name = "S", default_value_t = Setup::default().seed)]
    seed: u64,
    /// Give up, as inconclusive, after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// On links: the cycles that a word takes each way
    #[arg(long, value_name = "CYCLES", default_value_t = 0)]
    cable_delay: usize,
    /// On links: the chance that a bit flips
    #[arg(long, value_name = "R", default_value_t = 0.0, allow_negative_numbers = true)]
    bit_error_rate: f64,
    /// On links: the chance that a burst of up to 512 random bits starts in a word
    #[arg(long, value_name = "R", default_value_t = 0.0, allow_negative_numbers = true)]
    burst_rate: f64,
    /// On links: the chance that a word is lost
    #[arg(long, value_name = "R", default_value_t = 0.0, allow_negative_numbers = true)]
    loss_rate: f64,
}

impl Conditions {
    /// Starts the last-resort timer, and gives a set-up that has all of these.
    pub fn start(&self, output: Output) -> Setup {
        self.time_limit
            .into_iter()
            .for_each(|limit| abandon_after(limit.saturating_add(GRACE), output));
        self.setup()
    }

    fn setup(&self) -> Setup {
        let mut setup = Setup::default();
        (setup.seed, setup.time_limit) = (self.seed, self.time_limit);
        let cable = &mut setup.cable;
        (cable.delay, cable.bit_error_rate) = (self.cable_delay, self.bit_error_rate);
        (cable.burst_rate, cable.loss_rate) = (self.burst_rate, self.loss_rate);
        setup
    }
}

/// For a run whose user named no simulator.
pub fn explain_fallback(simulator: SimulatorKind, output: Output) {
    if simulator == SimulatorKind::Native {
        output.note(
            "Verilator was not found, so this ran on the native simulator and did not check the \
             Verilog. `flitforge doctor` says how to get it.",
        );
    }
}

/// A user's Verilog runs inside this process, and a loop in it may never return.
fn abandon_after(limit: Duration, output: Output) {
    thread::spawn(move || {
        thread::sleep(limit);
        let reason = "the simulation did not return by its time limit";
        output.note(format_args!("inconclusive: {reason}"));
        if output.json {
            let _ = output
                .print(&json!({ "passed": false, "verdict": "inconclusive", "reason": reason }));
        }
        process::exit(Status::Inconclusive as i32);
    });
}

/// A line on a terminal's stderr that follows the run, and goes away with the closure.
pub fn progress_display() -> impl Fn(&Progress) {
    const STEPS: f64 = 1000.0;
    let style = ProgressStyle::with_template("{spinner} {prefix:18} {bar:24} {elapsed:>4} {msg}");
    let bar = ProgressBar::new(STEPS as u64)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    move |&Progress { stage, fraction, packets, cycles, .. }| {
        if !bar.is_hidden() {
            bar.set_prefix(stage.to_owned());
            bar.set_position((fraction.unwrap_or(0.0) * STEPS) as u64);
            bar.set_message(format!(
                "{} packets, {} cycles",
                HumanCount(packets),
                HumanCount(cycles)
            ));
        }
    }
}
