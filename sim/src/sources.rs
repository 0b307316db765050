//! The Verilog that a simulator is given.

use flitforge_eda::{EdaError, Sources};
use flitforge_hdl::Design;
use flitforge_hdl::folder::Folder;

/// The files of an exported design.
pub fn design_sources(design: &Design) -> Result<Sources, EdaError> {
    Sources::from_texts(&design.top, design.files.iter().map(|file| (&file.name, &file.text)))
}

/// A user's files. `top` counts if the folder has no manifest.
pub fn folder_sources(folder: &Folder, top: Option<&str>) -> Result<Sources, EdaError> {
    let mut sources = Sources::without_top(&folder.path, &folder.files)?;
    folder.include_folders.iter().for_each(|include| sources.add_include_folder(include));
    folder.defines.iter().try_for_each(|define| sources.add_define(define))?;
    let sources = sources.decoded(&folder.inputs())?;
    match folder.top.as_deref().or(top) {
        Some(top) => sources.with_top(top),
        None => Ok(sources),
    }
}
