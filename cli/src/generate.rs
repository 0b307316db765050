//! `flitforge generate`.

use std::fmt;
use std::path::PathBuf;

use flitforge_files::Writer;
use flitforge_hdl::Memory;
use flitforge_hdl::folder::Package;
use flitforge_rtl::Block;
use flitforge_spec::{REVISION, registers};
use serde::Serialize;

use crate::design::BlockDesign;
use crate::output::{Outcome, Output, Status};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flitforge generate --preset gen4 --out verilog
  flitforge generate --block arbiter --ports 18 --prefix my_ --out arbiter")]
pub struct Arguments {
    /// The folder to write. Only files that flitforge wrote there are replaced or removed
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Stands before the name of every module, and of the register maps
    #[arg(long, default_value = "sw_")]
    prefix: String,
    #[command(flatten)]
    design: BlockDesign,
}

#[derive(Serialize)]
struct Report {
    out: String,
    top: String,
    revision: u32,
    files: Vec<String>,
    register_maps: Vec<String>,
    kit: Vec<String>,
    memories: Vec<Memory>,
}

impl fmt::Display for Report {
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

pub fn run(Arguments { out, prefix, design }: &Arguments, output: Output) -> Outcome {
    let (config, block) = design.finish()?;
    let folder = Writer::sparing(design.file()).into_folder(out)?;
    let design = flitforge_rtl::generate(&config, block, prefix)?;
    let maps = match block {
        Block::Switch => registers::exports(&config, prefix).to_vec(),
        _ => Vec::new(),
    };
    let kit = flitforge_kit::files(&design, &config, block);
    let extras = &[&*maps, &kit].concat();
    Package { design: &design, config: &config, revision: Some(REVISION), extras }
        .write(&folder)?;
    output.print(&Report {
        out: out.display().to_string(),
        top: design.top,
        revision: REVISION,
        files: design.files.into_iter().map(|file| file.name).collect(),
        register_maps: maps.into_iter().map(|(name, _)| name).collect(),
        kit: kit.into_iter().map(|(name, _)| name).collect(),
        memories: design.memories,
    })?;
    Ok(Status::Passed)
}
