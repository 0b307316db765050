//! What keeps a regression, a sweep or a report from being made.

use flitforge_eda::EdaError;
use flitforge_files::WriteError;
use flitforge_spec::config::ConfigError;

/// Bad input, or a program that is missing or broke.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option or a file makes no sense.
    #[error("{0}")]
    BadInput(String),

    /// A worker gave an answer that makes no sense.
    #[error("{0}")]
    Tool(String),

    /// A program is missing or ran out of time, or a file could not be used.
    #[error(transparent)]
    Eda(#[from] EdaError),

    /// An output was refused, or could not be written.
    #[error(transparent)]
    Write(#[from] WriteError),

    /// A design could not be configured.
    #[error(transparent)]
    Config(#[from] ConfigError),

    /// A simulation could not run.
    #[error(transparent)]
    Simulation(#[from] flitforge_testbench::Error),

    /// The proofs could not be listed.
    #[error(transparent)]
    Verification(#[from] flitforge_verification::Error),
}
