//! Why an output was refused, or could not be written.

use std::io;
use std::path::{Path, PathBuf};

/// The output is as it was before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The file has another use in this command.
    #[error("{} is {role}{}, and would be overwritten", path.display(), alias(path, other))]
    #[non_exhaustive]
    Taken {
        /// The output.
        path: PathBuf,
        /// The other use.
        role: &'static str,
        /// The file's name in that use.
        other: PathBuf,
    },

    /// The system refused.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    System {
        /// The output.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl WriteError {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::System { path: path.to_owned(), cause }
    }
}

fn alias(path: &Path, other: &Path) -> String {
    if path == other { String::new() } else { format!(" (as {})", other.display()) }
}
