//! The settings of a synthesis.

use std::path::PathBuf;
use std::time::Duration;

use flitforge_files::Writer;
use flitforge_hdl::Design;
use flitforge_spec::Config;

use super::timing::Surroundings;

/// How to synthesise.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to prove the netlist equivalent to the RTL.
    pub check: bool,
    /// The files of the library to map to, which may be compressed with gzip. Without any, the cells
    /// are two-input gates, inverters and plain flip-flops.
    pub liberty: Vec<PathBuf>,
    /// Makes the SDC text. With it and a library, the netlist comes with all that OpenSTA needs.
    pub constraints: Option<fn(&Design, &Config) -> String>,
    /// Merges each module into its parent, unless it is a RAM or the parent has 16 or more of it.
    pub flatten: bool,
    /// Flattens each partition, whatever `flatten` says, and times it with OpenSTA. It needs a library.
    pub timing: Option<Surroundings>,
    /// A folder for the netlist.
    pub out: Option<PathBuf>,
    /// Knows the files that the netlist must spare.
    pub writer: Writer,
    /// For the whole run. One that reaches it is inconclusive.
    pub time_limit: Option<Duration>,
}

impl Options {
    pub(super) fn flattens(&self) -> bool {
        self.flatten || self.timing.is_some()
    }
}
