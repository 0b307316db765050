//! `flitforge generate`.

use std::path::PathBuf;

use flitforge_files::Writer;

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

pub fn run(Arguments { out, prefix, design }: &Arguments, output: Output) -> Outcome {
    let (config, block) = design.finish()?;
    let folder = Writer::sparing(design.file()).into_folder(out)?;
    output.print(&flitforge_kit::deliver(&config, block, prefix, &folder)?)?;
    Ok(Status::Passed)
}
