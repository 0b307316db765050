//! From Yosys's `write_rtlil` to modules of plain cells.
//!
//! Yosys's JSON would merge connected wires, and so hide a second driver. Its `proc` would drop
//! arms that only an X can reach, settle overlaps, and fill in the X of a latch. So processes and
//! memories are lowered here.

mod memories;
mod parser;
mod problem;
mod process;
mod switches;
mod syncs;

use std::collections::BTreeMap;

pub use self::problem::Problem;
use self::process::Lowering;
pub use self::switches::DOUBTFUL_WILDCARD;
use super::Module;

/// The modules by their names.
pub fn parse(text: &str) -> Result<BTreeMap<String, Module>, Problem> {
    let lower = |(name, parser::Parsed { module, processes, memories })| {
        let mut lowering = Lowering { module, initials: Vec::new(), writes: Vec::new() };
        processes.iter().for_each(|process| lowering.drive_wires(process));
        processes.iter().try_for_each(|process| lowering.add_syncs(process))?;
        lowering.set_initial_values()?;
        lowering.collect_memories(memories)?;
        Ok((name, lowering.module))
    };
    parser::parse(text)
        .map_err(|line| Problem::Line(line.trim().to_owned()))?
        .into_iter()
        .map(lower)
        .collect()
}
