//! A [`Design`](crate::Design) on disk: its modules, what goes with them, `files.f` and `manifest.json`.

mod file_list;
mod inputs;
mod manifest;
mod origin;
mod package;
mod read;
#[cfg(test)]
mod tests;
mod write;

use std::io::{self, ErrorKind};
use std::path::Path;

use flitforge_files::WriteError;
pub use inputs::inputs;
pub use origin::{FIRST_REVISION, Origin, origin};
pub use package::Package;
pub use read::{Folder, read};
pub use write::write;

const FILE_LIST: &str = "files.f";
const MANIFEST: &str = "manifest.json";
/// Exists only while a write is unfinished, and records which files that write may replace.
const JOURNAL: &str = ".flitforge-journal";

/// A file that cannot be read, written or replaced, and why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FolderError(String);

impl From<WriteError> for FolderError {
    fn from(error: WriteError) -> Self {
        Self(error.to_string())
    }
}

impl FolderError {
    fn new(path: &Path, problem: impl ToString) -> Self {
        Self(format!("{}: {}", path.display(), problem.to_string()))
    }

    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::new(path, cause)
    }
}

/// `None` if the file does not exist.
fn if_present<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>, FolderError> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some).map_err(FolderError::at(path)),
    }
}
