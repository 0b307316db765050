//! Why a block cannot be exported.

/// A block cannot be exported. The message names the instance and, where there is one, the line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ExportError(pub(super) String);

impl ExportError {
    /// For a generator that cannot build the block that was asked for.
    pub fn new(problem: impl Into<String>) -> Self {
        Self(problem.into())
    }
}

/// A problem within one block, which does not know where it is instantiated.
pub(super) struct Refusal {
    pub problem: String,
    /// The file and line.
    pub source: Option<String>,
}

impl Refusal {
    pub fn in_instance(self, instance: &str) -> ExportError {
        let source = self.source.map(|source| format!("{source}: ")).unwrap_or_default();
        ExportError(format!("{source}in `{instance}`: {}", self.problem))
    }
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(problem: T) -> Self {
        Self { problem: problem.into(), source: None }
    }
}
