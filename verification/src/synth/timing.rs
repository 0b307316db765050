//! What OpenSTA needs besides a netlist of library cells.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{self, PathBuf};

use flitforge_eda::EdaError;
use flitforge_hdl::{Design, Memory, Word};

const RAMS_HEADER: &str = include_str!("rams.lib.in");
const SCRIPT: &str = include_str!("timing.tcl.in");

/// The name and text of the constraints, a script, and a library of the RAMs if there are any.
pub fn files(
    netlist: &Design,
    libraries: &[PathBuf],
    constraints: String,
) -> Result<Vec<(String, String)>, EdaError> {
    let top = &netlist.top;
    let (mut files, mut reads) = (vec![(format!("{top}.sdc"), constraints)], Vec::new());
    for library in libraries {
        let whole = path::absolute(library).map_err(EdaError::at(library))?;
        reads.push(format!("read_cells {}", tcl_word(&whole.to_string_lossy())));
    }
    if !netlist.memories.is_empty() {
        files.push((format!("{top}_rams.lib"), ram_library(top, &netlist.memories)));
        reads.push(format!("read_liberty {top}_rams.lib"));
    }
    let is_ram = |module: &str| netlist.memories.iter().any(|ram| ram.module == module);
    let logic = netlist.files.iter().filter(|file| !is_ram(file.module()));
    reads.extend(logic.map(|file| format!("read_verilog {}", file.name)));
    let script = SCRIPT.replace("@TOP@", top).replace("@READS@", &reads.join("\n"));
    files.push((format!("{top}.tcl"), script));
    Ok(files)
}

fn tcl_word(text: &str) -> String {
    let escape = |letter: char| match letter {
        ' ' | '"' | '$' | ';' | '\\' | '[' | ']' | '{' | '}' => format!("\\{letter}"),
        _ if letter.is_control() => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}

fn ram_library(top: &str, rams: &[Memory]) -> String {
    let mut text = RAMS_HEADER.replace("@TOP@", top);
    let widths = rams.iter().flat_map(|ram| [ram.width, Word::index_width(ram.depth)]);
    for width in BTreeSet::from_iter(widths.filter(|&width| width > 1)) {
        let range = format!("bit_width : {width}; bit_from : {}; bit_to : 0;", width - 1);
        _ = writeln!(
            text,
            "  type (bits_{width}) {{ base_type : array; data_type : bit; {range} }}"
        );
    }
    rams.iter().for_each(|ram| text += &ram_cell(ram));
    text + "}\n"
}

fn ram_cell(ram: &Memory) -> String {
    let arc = |kind: &str, tables: &[&str]| {
        let table = |name| format!("        {name} (scalar) {{ values (\"0\"); }}\n");
        let tables = String::from_iter(tables.iter().map(table));
        format!(
            "      timing () {{\n        related_pin : clk; timing_type : {kind};\n{tables}      }}\n"
        )
    };
    let checks = ["setup_rising", "hold_rising"];
    let checks = checks.map(|kind| arc(kind, &["rise_constraint", "fall_constraint"])).concat();
    let access =
        arc("rising_edge", &["cell_rise", "cell_fall", "rise_transition", "fall_transition"]);

    let mut text = format!("\n  cell ({}) {{\n", ram.module);
    text += "    pin (clk) { direction : input; capacitance : 0; clock : true; }\n";
    let address = Word::index_width(ram.depth);
    for (name, width) in [
        ("write", 1),
        ("write_address", address),
        ("write_data", ram.width),
        ("read", 1),
        ("read_address", address),
        ("read_data", ram.width),
    ] {
        _ = match width {
            1 => write!(text, "    pin ({name}) {{"),
            _ => write!(text, "    bus ({name}) {{ bus_type : bits_{width};"),
        };
        _ = match name {
            "read_data" => writeln!(text, " direction : output;\n{access}    }}"),
            _ => writeln!(text, " direction : input; capacitance : 0;\n{checks}    }}"),
        };
    }
    text + "  }\n"
}
