//! The options that every simulation shares.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use flitforge_files::{Draft, Writer};

use super::engine::{Engine, SimulatorKind};
use super::launch::Interposer;
use crate::Error;
use crate::drivers::Cable;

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
    /// A VCD file for the trace of the first test that fails, or else of the last that runs.
    pub waves: Option<PathBuf>,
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
        let (engine, time_limit, cable, waves, coverage, design_arguments) = Default::default();
        let (program, interposer) = ("flitforge".into(), None);
        Self {
            engine,
            seed: 1,
            time_limit,
            cable,
            waves,
            coverage,
            design_arguments,
            program,
            interposer,
        }
    }
}

impl Setup {
    /// When a run that starts now reaches its time limit.
    pub fn deadline(&self) -> Option<Instant> {
        self.time_limit.and_then(|limit| Instant::now().checked_add(limit))
    }

    pub(super) fn draft_waves(&self) -> Result<Option<Draft>, Error> {
        let draft = |path| Writer::sparing(self.engine.inputs()).claim(path)?.draft();
        Ok(self.waves.as_deref().map(draft).transpose()?)
    }

    /// The command line `PROGRAM COMMAND DESIGN SELECTION --sim ...`, with this cable and Verilog.
    pub fn replay(&self, command: &str, selection: &str, ran_on: SimulatorKind) -> String {
        let words = [&self.program, command, self.design_arguments.trim(), selection];
        let mut line = Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" ");
        let _ = write!(line, "{} --sim {ran_on}", self.cable.arguments());
        if let Some(folder) = self.engine.folder() {
            let folder = folder.to_string_lossy();
            let _ = write!(line, " --verilog {}", shlex::try_quote(&folder).unwrap_or_default());
        }
        line
    }
}
