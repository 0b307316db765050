//! The options that ask a simulation for its waves and its log.

use std::path::PathBuf;

use flitforge_files::Writer;
use flitforge_testbench::run::Setup;

use crate::output::Outcome;

#[derive(clap::Args)]
#[command(next_help_heading = "Debugging")]
pub struct Records {
    /// Write the decoded packets and register accesses of the first test that fails, or else of the last: as JSON if FILE ends in .json or .jsonl, and else as text
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write its waves: as FST if FILE ends in .fst, and else as VCD. A layout for GTKWave goes beside them
    #[arg(long, value_name = "FILE")]
    waves: Option<PathBuf>,
    /// Start the waves this long before the failure or the end. By default 2,000 before a failure, and all of a pass
    #[arg(long, value_name = "CYCLES", requires = "waves")]
    waves_window: Option<u64>,
    /// Besides the pins, trace only this instance, such as ports_2.engine. `pins` alone needs no traced build. May be repeated
    #[arg(long, value_name = "PATH", requires = "waves")]
    waves_scope: Vec<String>,
}

impl Records {
    pub fn claim(&self, writer: &mut Writer) -> Outcome<()> {
        writer.claim_if_given(&self.log)?;
        writer.claim_if_given(&self.waves)?;
        Ok(())
    }

    pub fn ask(&self, setup: &mut Setup) {
        (setup.log, setup.waves) = (self.log.clone(), self.waves.clone());
        (setup.waves_window, setup.waves_scopes) = (self.waves_window, self.waves_scope.clone());
    }
}
