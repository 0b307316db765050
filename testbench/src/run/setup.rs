//! The options that every simulation shares.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use flitforge_files::{Draft, Writer};

use super::effort::Effort;
use super::engine::{Engine, SimulatorKind};
use super::launch::Interposer;
use crate::Error;
use crate::drivers::Cable;

/// The most that [`Setup::added_latency`] can be.
pub const MOST_ADDED_LATENCY: u64 = 8;

/// How to simulate, whatever is simulated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// What simulates the chip.
    pub engine: Engine,
    /// Decides the stimulus, and the registers' and RAMs' contents at power-up. 1 by default.
    pub seed: u64,
    /// For the whole run, the build included. A run that reaches it is inconclusive.
    pub time_limit: Option<Duration>,
    /// What is on every link. A test that steers by timing uses the default instead.
    pub cable: Cable,
    /// How much of the chip is tried.
    pub effort: Effort,
    /// The cycles that the user has added to the chip's latency on purpose.
    pub added_latency: u64,
    /// A file for the waves of the first test that fails, or else of the last: FST if its name ends in
    /// `.fst`, and else VCD.
    pub waves: Option<PathBuf>,
    /// They start so many cycles before the failure or the end. By default 2,000 before a failure, and
    /// else at power-up.
    pub waves_window: Option<u64>,
    /// The instances that they show besides the pins; `pins` is none. If it is empty, they show all.
    pub waves_scopes: Vec<String>,
    /// A file for that test's packets and accesses: JSON if its name ends in `.json` or `.jsonl`.
    pub log: Option<PathBuf>,
    /// Whether `cosim` reports its coverage. Under Verilator that takes a slower build.
    pub coverage: bool,
    /// The command-line arguments that select the design, quoted for a shell. They go into replay
    /// commands as they are.
    pub design_arguments: String,
    /// What starts a replay command, quoted likewise. `flitforge` by default.
    pub program: String,
    /// What stands between the bench and each chip, if anything.
    pub interposer: Option<Interposer>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            seed: 1,
            time_limit: None,
            cable: Cable::default(),
            effort: Effort::Usual,
            added_latency: 0,
            waves: None,
            waves_window: None,
            waves_scopes: Vec::new(),
            log: None,
            coverage: false,
            design_arguments: String::new(),
            program: "flitforge".into(),
            interposer: None,
        }
    }
}

impl Setup {
    /// When a run that starts now reaches its time limit.
    pub fn deadline(&self) -> Option<Instant> {
        self.time_limit.and_then(|limit| Instant::now().checked_add(limit))
    }

    pub(super) fn draft(&self, path: &Option<PathBuf>) -> Result<Option<Draft>, Error> {
        let draft = |path| Writer::sparing(self.engine.inputs()).claim(path)?.draft();
        Ok(path.as_deref().map(draft).transpose()?)
    }

    /// The command line `PROGRAM COMMAND DESIGN SELECTION --sim ...`, with this cable and Verilog.
    pub fn replay(&self, command: &str, selection: &str, ran_on: SimulatorKind) -> String {
        let words = [&self.program, command, self.design_arguments.trim(), selection];
        let mut line = Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" ");
        line += self.effort.argument();
        if self.added_latency > 0 {
            let _ = write!(line, " --added-latency {}", self.added_latency);
        }
        let _ = write!(line, "{} --sim {ran_on}", self.cable.arguments());
        if let Some(folder) = self.engine.folder() {
            let folder = folder.to_string_lossy();
            let _ = write!(line, " --verilog {}", shlex::try_quote(&folder).unwrap_or_default());
        }
        line
    }
}
