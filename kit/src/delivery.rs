//! A generated folder: the Verilog, the register maps and the kit.

use std::fmt;

use flitforge_files::OutputFolder;
use flitforge_hdl::folder::{FolderError, Package};
use flitforge_hdl::{ExportError, Memory};
use flitforge_rtl::Block;
use flitforge_spec::{Config, REVISION, registers};
use serde::Serialize;

use crate::contents::files;

/// What was written. Its `Display` is a summary for people.
#[derive(Clone, Debug, Serialize)]
pub struct Delivery {
    out: String,
    top: String,
    revision: u32,
    files: Vec<String>,
    register_maps: Vec<String>,
    kit: Vec<String>,
    memories: Vec<Memory>,
}

impl fmt::Display for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { out, top, revision, files, register_maps, kit, memories } = self;
        let rams: usize = memories.iter().map(|memory| memory.instances).sum();
        let bits: usize =
            memories.iter().map(|memory| memory.instances * memory.depth * memory.width).sum();
        writeln!(f, "wrote     {out}")?;
        writeln!(f, "top       {top}")?;
        writeln!(f, "revision  {revision}")?;
        writeln!(f, "modules   {}", files.len())?;
        if !register_maps.is_empty() {
            writeln!(f, "registers {}", register_maps.join(", "))?;
        }
        writeln!(f, "kit       {}", kit.join(", "))?;
        write!(f, "memories  {rams}, with {bits} bits in all")
    }
}

/// Generates `block`, and writes it into `folder` with all that goes with it.
pub fn deliver(
    config: &Config,
    block: Block,
    prefix: &str,
    folder: &OutputFolder,
) -> Result<Delivery, DeliveryError> {
    let design = flitforge_rtl::generate(config, block, prefix)?;
    let maps = match block {
        Block::Switch => registers::exports(config, prefix).to_vec(),
        _ => Vec::new(),
    };
    let kit = files(&design, config, block);
    let extras = &[&*maps, &kit].concat();
    Package { design: &design, config, revision: Some(REVISION), extras }.write(folder)?;
    Ok(Delivery {
        out: folder.path().display().to_string(),
        top: design.top,
        revision: REVISION,
        files: design.files.into_iter().map(|file| file.name).collect(),
        register_maps: maps.into_iter().map(|(name, _)| name).collect(),
        kit: kit.into_iter().map(|(name, _)| name).collect(),
        memories: design.memories,
    })
}

/// Why no folder was written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeliveryError {
    /// The design cannot be written as Verilog.
    #[error(transparent)]
    Export(#[from] ExportError),
    /// A file is in the way, or cannot be written.
    #[error(transparent)]
    Folder(#[from] FolderError),
}
