//! Why a run could not take place.

use std::path::PathBuf;

use flitforge_files::WriteError;
use flitforge_hdl::ExportError;
use flitforge_hdl::folder::FolderError;
use flitforge_spec::REVISION;

use crate::sim::SimError;

/// Bad input or a missing tool. A failed check is no error: it is in the report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The filter selects no test.
    #[error("no test's name contains `{filter}`; the tests are {}", names.join(", "))]
    #[non_exhaustive]
    NoSuchTest {
        /// The filter.
        filter: String,
        /// Those that there are.
        names: Vec<&'static str>,
    },

    /// The filter selects only tests that are for other chips.
    #[error("the test `{test}` needs {needs}")]
    TestNotForChip {
        /// The first of them.
        test: &'static str,
        /// What a chip must be like for it.
        needs: &'static str,
    },

    /// An option has a value that it cannot have.
    #[error("{option} is {value}, and must be {allowed}")]
    #[non_exhaustive]
    BadOption {
        /// Its name.
        option: &'static str,
        /// Its value.
        value: String,
        /// What would have been allowed.
        allowed: String,
    },

    /// The manifest of the user's Verilog describes another chip than the one asked for.
    #[error("{} was generated with {}", folder.display(), differences.join("; "))]
    #[non_exhaustive]
    OtherDesign {
        /// Where the Verilog is.
        folder: PathBuf,
        /// For each key that differs, both values.
        differences: Vec<String>,
    },

    /// The user's Verilog is of another revision of the chip than the model is.
    #[error(
        "{} is revision {revision} of the chip, by its {witness}, and this flitforge checks \
         revision {REVISION}.\n{advice}",
        folder.display()
    )]
    #[non_exhaustive]
    OtherRevision {
        /// Where the Verilog is.
        folder: PathBuf,
        /// Its revision.
        revision: u32,
        /// What says so.
        witness: &'static str,
        /// What has changed, and how to get Verilog of this revision.
        advice: String,
    },

    /// The design lacks one of the switch's pins.
    #[error("the design has no pin `{name}` of {width} bits in the expected direction")]
    #[non_exhaustive]
    MissingPin {
        /// Its name.
        name: String,
        /// The width that it should have.
        width: usize,
    },

    /// The waves cannot be written.
    #[error(transparent)]
    Waves(#[from] WriteError),

    /// Something that a test relies on cannot do what it is asked to.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),

    /// The user's Verilog cannot be read.
    #[error(transparent)]
    Folder(#[from] FolderError),

    /// The chip cannot be written as Verilog.
    #[error(transparent)]
    Export(#[from] ExportError),

    /// A tool is missing or refused the Verilog, or the simulator did not start.
    #[error(transparent)]
    Simulator(#[from] SimError),
}

impl Error {
    /// An [`Other`](Self::Other).
    pub fn other(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Other(Box::new(error))
    }

    /// A [`BadOption`](Self::BadOption).
    pub fn bad_option(option: &'static str, value: impl ToString, allowed: impl ToString) -> Self {
        Self::BadOption { option, value: value.to_string(), allowed: allowed.to_string() }
    }
}
