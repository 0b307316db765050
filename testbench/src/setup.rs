//! The options that `cosim` and `perf` share.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use flitforge_files::{Draft, Writer};

use crate::{Cable, Engine, Error, SimulatorKind};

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
}

impl Default for Setup {
    fn default() -> Self {
        let (engine, time_limit, cable, waves, coverage, design_arguments) = Default::default();
        Self { engine, seed: 1, time_limit, cable, waves, coverage, design_arguments }
    }
}

impl Setup {
    /// Refuses a folder of another revision before any work is done, and starts the clock.
    pub(crate) fn begin(&self) -> Result<Option<Instant>, Error> {
        self.engine.check_manifest()?;
        Ok(self.time_limit.and_then(|limit| Instant::now().checked_add(limit)))
    }

    /// Where the chips write their traces, until the run has ended with the one to keep.
    pub(crate) fn draft_waves(&self) -> Result<Option<Draft>, Error> {
        let draft = |path| Writer::sparing(self.engine.inputs()).claim(path)?.draft();
        Ok(self.waves.as_deref().map(draft).transpose()?)
    }

    /// `flitforge COMMAND DESIGN SELECTION --sim ...`
    #[doc(hidden)]
    pub fn replay(&self, command: &str, selection: &str, ran_on: SimulatorKind) -> String {
        let words = ["flitforge", command, self.design_arguments.trim(), selection];
        let mut line = Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" ");
        let _ = write!(line, "{} --sim {ran_on}", self.cable.arguments());
        if let Some(folder) = self.engine.folder() {
            let folder = folder.to_string_lossy();
            let _ = write!(line, " --verilog {}", shlex::try_quote(&folder).unwrap_or_default());
        }
        line
    }
}

/// A run whose time ran out before any chip started leaves an earlier trace as it is.
pub(crate) fn keep_waves(waves: Option<Draft>) -> Result<(), Error> {
    let has_trace = |draft: &Draft| !draft.path().metadata().is_ok_and(|file| file.len() == 0);
    Ok(waves.filter(has_trace).map_or(Ok(()), Draft::commit)?)
}
