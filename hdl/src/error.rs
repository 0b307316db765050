//! Why a block cannot be exported.

/// A block cannot be exported. The message names the instance and, where there is one, the line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ExportError(String);

impl ExportError {
    /// For a generator that cannot build the block that was asked for.
    pub fn new(problem: impl Into<String>) -> Self {
        Self(problem.into())
    }
}
