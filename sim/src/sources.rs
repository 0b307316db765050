//! The Verilog that a simulator is given. Its RAMs give junk wherever a macro may.

use flitforge_eda::{EdaError, Sources};
use flitforge_hdl::folder::Folder;
use flitforge_hdl::{Design, JUNK_ON_COLLISION};

/// The files of an exported design.
pub fn design_sources(design: &Design) -> Result<Sources, EdaError> {
    let texts = design.files.iter().map(|file| (&file.name, &file.text));
    let mut sources = Sources::from_texts(&design.top, texts)?;
    sources.add_define(JUNK_ON_COLLISION)?;
    Ok(sources)
}

/// A user's files. `top` counts if the folder has no manifest.
pub fn folder_sources(folder: &Folder, top: Option<&str>) -> Result<Sources, EdaError> {
    let mut sources = Sources::without_top(&folder.path, &folder.files)?;
    folder.include_folders.iter().for_each(|include| sources.add_include_folder(include));
    sources.add_define(JUNK_ON_COLLISION)?;
    folder.defines.iter().try_for_each(|define| sources.add_define(define))?;
    let sources = sources.decoded(&folder.inputs())?;
    match folder.top.as_deref().or(top) {
        Some(top) => sources.with_top(top),
        None => Ok(sources),
    }
}
