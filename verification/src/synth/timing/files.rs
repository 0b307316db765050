//! What OpenSTA needs besides a netlist of library cells.

use std::path::{self, PathBuf};

use flitforge_eda::EdaError;
use flitforge_hdl::Design;

use super::rams::{self, RamTiming};
use crate::synth::macros::is_macro;

const READ_CELLS: &str = include_str!("read_cells.tcl");
const SCRIPT: &str = include_str!("whole.tcl.in");

/// The name and text of the constraints, a script, and a library of the RAMs if there are any.
pub fn files(
    netlist: &Design,
    libraries: &[PathBuf],
    ram: RamTiming,
    constraints: String,
) -> Result<Vec<(String, String)>, EdaError> {
    let top = &netlist.top;
    let mut files = vec![(format!("{top}.sdc"), constraints)];
    let mut reads = vec![read_cells(libraries)?];
    if netlist.files.iter().any(|file| is_macro(netlist, file.module())) {
        files.push((format!("{top}_rams.lib"), rams::library(netlist, ram)));
        reads.push(format!("read_liberty {top}_rams.lib"));
    }

    let logic = netlist.files.iter().filter(|file| !is_macro(netlist, file.module()));
    reads.extend(logic.map(|file| format!("read_verilog {}", file.name)));
    let script = SCRIPT.replace("@TOP@", top).replace("@READS@", &reads.join("\n"));
    files.push((format!("{top}.tcl"), script));
    Ok(files)
}

/// The Tcl that reads these libraries, from any folder.
pub(super) fn read_cells(libraries: &[PathBuf]) -> Result<String, EdaError> {
    libraries.iter().try_fold(READ_CELLS.to_owned(), |script, library| {
        let whole = path::absolute(library).map_err(EdaError::at(library))?;
        Ok(format!("{script}\nread_cells {}", tcl_word(&whole.to_string_lossy())))
    })
}

fn tcl_word(text: &str) -> String {
    let escape = |letter: char| match letter {
        ' ' | '"' | '$' | ';' | '\\' | '[' | ']' | '{' | '}' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}
