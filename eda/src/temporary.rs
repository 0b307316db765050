//! Where a tool's files are kept while it runs.

use flitforge_files::ScratchFolder;

use crate::EdaError;

/// A folder for a tool's files, which goes with the value.
pub fn temporary_folder() -> Result<ScratchFolder, EdaError> {
    ScratchFolder::new().map_err(EdaError::at(std::env::temp_dir()))
}
