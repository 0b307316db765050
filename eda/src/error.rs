//! What can go wrong around a tool.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Tool;

/// A tool is unusable, or did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EdaError {
    /// None of the searched folders has the tool.
    #[error("{0} was not found; {remedy}", remedy = .0.remedy())]
    Missing(Tool),

    /// The tool was found, but is too old or does not run.
    #[error("{tool} at {} {problem}; {}", path.display(), tool.remedy())]
    #[non_exhaustive]
    Unusable {
        /// Which one.
        tool: Tool,
        /// The program that was found.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },

    /// The tool ran, and refused its input or crashed.
    #[error("{tool} failed:\n{message}")]
    #[non_exhaustive]
    Failed {
        /// Which one.
        tool: Tool,
        /// The part of its output that says why.
        message: String,
    },

    /// The [`Deadline`](crate::Deadline) passed.
    #[error("{work} did not finish within the time limit of {limit:?}")]
    #[non_exhaustive]
    TimedOut {
        /// What was under way.
        work: String,
        /// The time allowed.
        limit: Duration,
    },

    /// An argument or an environment variable makes no sense.
    #[error("{0}")]
    BadInput(String),

    /// A file or folder could not be used.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// Which one.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl EdaError {
    /// For `map_err`: names the file that an I/O error is about.
    pub fn at(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.as_ref().to_owned(), cause }
    }
}
