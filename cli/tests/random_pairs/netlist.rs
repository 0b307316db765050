//! What Yosys synthesises from a design.

use std::fs;
use std::path::Path;

use crate::tools;
use crate::tree::{Construct, Design, Id};
use crate::verilog::{self, Dialect, Storage, Variable, Verilog};

/// Yosys writes latches and derived clocks in forms that race in a simulator.
pub fn can_be_simulated(design: &Design) -> bool {
    use Construct::*;
    let unfit = [Latch, OpenCase, DividedClock, LatchAndGate, BareAnd, TwoDrivers];
    !design.constructs().iter().any(|construct| unfit.contains(construct))
}

pub fn synthesise(design: &Design, inputs: &[Id], folder: &Path) -> Verilog {
    let source = verilog::write(design, inputs, Dialect::Synthesis, "");
    fs::write(folder.join("source.v"), source.text).unwrap();
    let script = "read_verilog -sv source.v
        synth -flatten -noabc -top top
        rename -enumerate
        write_verilog -noattr -nohex -nodec netlist.v";
    tools::yosys(folder, script);
    let text = fs::read_to_string(folder.join("netlist.v")).unwrap();
    let state = text.lines().filter_map(register).collect();
    Verilog { text, state }
}

/// Reads a line such as `reg [1:0] name = 2'b01;`.
fn register(line: &str) -> Option<Variable> {
    let declaration = line.trim().strip_prefix("reg ")?.strip_suffix(';')?;
    let mut words = declaration.split_whitespace().filter(|word| *word != "signed").peekable();
    let range = words.next_if(|word| word.starts_with('['));
    let top_bit = range.map_or(0, |range| range[1..range.find(':').unwrap()].parse().unwrap());
    // The space ends an escaped name.
    let path = format!("{} ", words.next()?);
    let given = words.last().and_then(|value| value.split_once('b'));
    let initial = given.map_or("x".repeat(top_bit + 1), |(_, bits)| bits.to_owned());
    Some(Variable { path, initial, storage: Storage::Clocked })
}
