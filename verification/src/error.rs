//! What keeps a check from running.

use flitforge_eda::EdaError;
use flitforge_files::WriteError;
use flitforge_hdl::ExportError;
use flitforge_hdl::folder::FolderError;
use flitforge_spec::config::ConfigError;

/// Bad input, or a tool that is missing or broke.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option or a file makes no sense.
    #[error("{0}")]
    BadInput(String),

    /// A tool gave an answer that makes no sense.
    #[error("{0}")]
    Tool(String),

    /// A tool is missing, refused its input or ran out of time.
    #[error(transparent)]
    Eda(#[from] EdaError),

    /// A folder of Verilog could not be read or written.
    #[error(transparent)]
    Folder(#[from] FolderError),

    /// An output was refused, or could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),

    /// A design could not be configured.
    #[error(transparent)]
    Config(#[from] ConfigError),

    /// A design could not be generated.
    #[error(transparent)]
    Export(#[from] ExportError),

    /// A simulation could not run.
    #[error(transparent)]
    Simulation(#[from] flitforge_testbench::Error),
}

impl Error {
    pub(crate) fn is_time_out(&self) -> bool {
        matches!(self, Self::Eda(EdaError::TimedOut { .. }))
    }
}
