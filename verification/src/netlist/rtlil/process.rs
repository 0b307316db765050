//! An `always` or `initial` block as Yosys has it, and the module that it is lowered into.

use rustc_hash::FxHashMap;

use crate::netlist::module::{Net, Settings};
use crate::netlist::{Bit, Cell, Module};

/// What is driven, and by what. A wire stands for its final value, wherever it is read.
pub type Assignment = [Vec<Bit>; 2];

#[derive(Default)]
pub struct Process {
    pub attributes: Settings,
    pub root: Arm,
    pub syncs: Vec<Sync>,
}

/// Its switches come after its assignments, and the last to assign a wire wins.
#[derive(Default)]
pub struct Arm {
    /// None for a `default`. A bit that is `None` matches anything.
    pub patterns: Vec<Vec<Option<Bit>>>,
    /// Whether it stands in the source. Yosys adds a `default` where there is none.
    pub is_written: bool,
    pub assignments: Vec<Assignment>,
    pub switches: Vec<Switch>,
}

/// An `if` or a `case`.
pub struct Switch {
    pub attributes: Settings,
    pub subject: Vec<Option<Bit>>,
    pub arms: Vec<Arm>,
}

/// When a process stores what it has worked out.
pub struct Sync {
    /// Such as `posedge`, `always` or `init`.
    pub kind: String,
    pub signal: Vec<Bit>,
    pub updates: Vec<Assignment>,
    pub writes: Vec<Write>,
}

pub struct Lowering {
    pub module: Module,
    /// Each with its `src` attribute.
    pub initials: Vec<(Assignment, String)>,
    pub writes: Vec<Write>,
}

impl Lowering {
    /// A cell with these inputs, and its output `Y`.
    pub fn add_cell(
        &mut self,
        kind: &str,
        attributes: &Settings,
        inputs: Vec<(&str, Vec<Bit>)>,
        width: usize,
    ) -> Vec<Bit> {
        let (name, first) = (format!("$procmux${}", self.module.cells.len()), self.module.wires());
        let output = Net { wires: first..first + width, ..Net::default() };
        let pins = inputs.into_iter().chain([("Y", output.bits())]);
        let connections = pins.map(|(pin, bits)| (pin.to_owned(), bits)).collect();
        let cell = Cell {
            kind: kind.to_owned(),
            attributes: attributes.clone(),
            connections,
            ..Cell::default()
        };
        self.module.cells.insert(format!("{name}_{first}"), cell);
        self.module.nets.entry(format!("{name}_{first}_Y")).or_insert(output).bits()
    }

    /// Follows a bit through the module's connections.
    pub fn resolver(&self) -> impl Fn(Bit) -> Bit + use<> {
        let pairs =
            self.module.connections.iter().flat_map(|[driven, driver]| driven.iter().zip(driver));
        let drivers = FxHashMap::from_iter(
            pairs.filter_map(|(driven, &driver)| Some((driven.wire()?, driver))),
        );
        move |bit| {
            let chain = std::iter::successors(Some(bit), |bit| drivers.get(&bit.wire()?).copied());
            chain.take(drivers.len() + 1).last().unwrap_or(bit)
        }
    }
}

pub fn source(attributes: &Settings) -> String {
    attributes.get("src").cloned().unwrap_or_default()
}

#[derive(Clone)]
pub struct Write {
    pub memory: String,
    /// With whether it is the rising edge.
    pub clock: Option<(Bit, bool)>,
    pub address: Vec<Bit>,
    pub data: Vec<Bit>,
    pub enables: Vec<Bit>,
    /// The earlier writes that it wins over.
    pub overruled: Vec<usize>,
}
