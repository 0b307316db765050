//! A library that stands in for the RAMs' macros, and for the gating cell.

use std::collections::BTreeSet;
use std::fmt::Write;

use flitforge_hdl::{Design, Memory, Word};
use serde::Serialize;

use crate::synth::macros::{GATED_CLOCK, clock_gate};

const HEADER: &str = include_str!("rams.lib.in");
/// Of an output, as a part of the access time.
const SLEW: f64 = 0.1;

/// The same for every RAM, whatever its size. By default all is zero.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RamTiming {
    /// From the clock's edge to `read_data`.
    pub access_ps: f64,
    /// Of every input.
    pub setup_ps: f64,
    /// Of each bit of an input.
    pub load_ff: f64,
}

pub(super) fn library(design: &Design, timing: RamTiming) -> String {
    let (mut text, rams) = (HEADER.replace("@TOP@", &design.top), &design.memories);
    let widths = rams.iter().flat_map(|ram| [ram.width, Word::index_width(ram.depth)]);
    for width in BTreeSet::from_iter(widths.filter(|&width| width > 1)) {
        let range = format!("bit_width : {width}; bit_from : {}; bit_to : 0;", width - 1);
        _ = writeln!(
            text,
            "  type (bits_{width}) {{ base_type : array; data_type : bit; {range} }}"
        );
    }
    rams.iter().for_each(|ram| text += &cell(ram, timing));
    text.extend(clock_gate(design).map(gating_cell));
    text + "}\n"
}

fn arc(kind: &str, tables: &[(&str, f64)]) -> String {
    let table =
        |(name, ps): &(&str, f64)| format!("        {name} (scalar) {{ values (\"{ps}\"); }}\n");
    let tables = String::from_iter(tables.iter().map(table));
    format!(
        "      timing () {{\n        related_pin : clk; timing_type : {kind};\n{tables}      }}\n"
    )
}

fn cell(ram: &Memory, RamTiming { access_ps, setup_ps, load_ff }: RamTiming) -> String {
    let checks = [("setup_rising", setup_ps), ("hold_rising", 0.0)]
        .map(|(kind, ps)| arc(kind, &[("rise_constraint", ps), ("fall_constraint", ps)]))
        .concat();
    let slew = (SLEW * access_ps).round();
    let access = arc(
        "rising_edge",
        &[
            ("cell_rise", access_ps),
            ("cell_fall", access_ps),
            ("rise_transition", slew),
            ("fall_transition", slew),
        ],
    );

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
            _ => writeln!(text, " direction : input; capacitance : {load_ff};\n{checks}    }}"),
        };
    }
    text + "  }\n"
}

/// An ideal one: it delays no edge, and its enables are due at the edge itself.
fn gating_cell(module: &str) -> String {
    let setup = arc("setup_rising", &[("rise_constraint", 0.0), ("fall_constraint", 0.0)]);
    let tables =
        ["cell_rise", "cell_fall", "rise_transition", "fall_transition"].map(|it| (it, 0.0));
    let passage = arc("combinational; timing_sense : positive_unate", &tables);
    format!(
        "
  cell ({module}) {{
    pin (clk) {{ direction : input; capacitance : 0; clock : true; }}
    pin (enable) {{ direction : input; capacitance : 0;\n{setup}    }}
    pin (test_enable) {{ direction : input; capacitance : 0;\n{setup}    }}
    pin ({GATED_CLOCK}) {{ direction : output;\n{passage}    }}
  }}
"
    )
}
