//! The two designs that a seed stands for.

use std::collections::BTreeSet;
use std::path::Path;

use crate::netlist;
use crate::random::{self, Dice, Mutation};
use crate::tree::{Construct, Design, Driver, FIRST_DATA_INPUT, Id, RESET};
use crate::verilog::{self, Dialect, Verilog};

pub struct Pair {
    pub gold: Design,
    gate: Design,
    /// Stands in for `gate`, which it was made from.
    netlist: Option<Verilog>,
    pub mutations: Vec<Mutation>,
    /// The data inputs, and the others that either side reads.
    pub inputs: Vec<Id>,
    /// Of either side.
    pub constructs: BTreeSet<Construct>,
    /// Files that end in `.sv` get another of Yosys's readers.
    pub prefers_system_verilog: bool,
}

impl Pair {
    pub fn draw(seed: u64, folder: &Path) -> Self {
        let dice = &mut Dice::new(seed);
        let gold = random::design(dice);
        let mut gate = gold.clone();
        let wants_netlist = dice.percent(14) && netlist::can_be_simulated(&gold);
        let count = u32::from(!wants_netlist || dice.percent(40)) + u32::from(dice.percent(15));
        let mutations = (0..count).map(|_| random::mutate(&mut gate, dice)).collect();

        let signals = gold.signals.iter().chain(&gate.signals);
        let read: Vec<_> = signals.flat_map(|signal| signal.driver.reads()).collect();
        let mut inputs = gold.ids(|driver| *driver == Driver::Input);
        inputs.retain(|id| *id >= FIRST_DATA_INPUT || read.contains(id));
        let netlist = (wants_netlist && netlist::can_be_simulated(&gate))
            .then(|| netlist::synthesise(&gate, &inputs, folder));
        let constructs = &gold.constructs() | &gate.constructs();
        let prefers_system_verilog = dice.percent(30);
        Self { gold, gate, netlist, mutations, inputs, constructs, prefers_system_verilog }
    }

    pub fn gold_verilog(&self, dialect: Dialect, prefix: &str) -> Verilog {
        verilog::write(&self.gold, &self.inputs, dialect, prefix)
    }

    pub fn gate_verilog(&self, dialect: Dialect, prefix: &str) -> Verilog {
        match self.netlist.clone() {
            Some(Verilog { text, state }) => Verilog {
                text: text.replace("module top(", &format!("module {prefix}top(")),
                state,
            },
            None => verilog::write(&self.gate, &self.inputs, dialect, prefix),
        }
    }

    /// The gate side as a synthesis tool may read it, if that is not as a simulator does.
    pub fn other_gate_reading(&self, prefix: &str) -> Option<Verilog> {
        let is_ambiguous = self.gate.constructs().iter().any(|each| each.is_ambiguous());
        (is_ambiguous && !self.is_netlist()).then(|| {
            verilog::write(&self.gate.other_reading(), &self.inputs, Dialect::Synthesis, prefix)
        })
    }

    pub fn is_netlist(&self) -> bool {
        self.netlist.is_some()
    }

    /// Whether it has nothing that the manual refuses, or gives two readings.
    pub fn is_plain(&self) -> bool {
        // Synthesis may turn a `?:` on X into an `if` on X.
        let may_branch_on_unknown =
            self.is_netlist() && !self.gate.signals_that_may_be_unknown().is_empty();
        !may_branch_on_unknown && !self.constructs.iter().any(|each| each.is_ambiguous())
    }

    pub fn needs_steps(&self) -> bool {
        self.constructs.iter().any(|construct| construct.needs_steps())
    }

    pub fn has_any(&self, constructs: &[Construct]) -> bool {
        constructs.iter().any(|construct| self.constructs.contains(construct))
    }

    pub fn starts_in_reset(&self) -> bool {
        self.inputs.contains(&RESET) && !self.gold.constructs().contains(&Construct::InitialValue)
    }

    pub fn outputs(&self) -> Vec<Id> {
        self.gold.ids(|driver| matches!(driver, Driver::Output(_)))
    }

    pub fn width(&self, ports: &[Id]) -> u32 {
        ports.iter().map(|&id| self.gold.signals[id].width).sum()
    }

    /// Where an input's bits are in the word of all inputs, which has the first one lowest.
    pub fn mask(&self, input: Id) -> u32 {
        let position = self.inputs.iter().position(|&id| id == input);
        position.map_or(0, |at| ((1 << self.width(&[input])) - 1) << self.width(&self.inputs[..at]))
    }

    /// The ports' names, the last first, as in a concatenation that has the first one lowest.
    pub fn names(&self, ports: &[Id]) -> String {
        let names = ports.iter().rev().map(|&id| self.gold.signals[id].name.as_str());
        names.collect::<Vec<_>>().join(", ")
    }

    /// Connects an instance of either top to the word of all inputs and that of all outputs.
    pub fn connections(&self, inputs: &str, outputs: &str) -> String {
        let mut pins = Vec::new();
        for (word, ports) in [(inputs, &self.inputs), (outputs, &self.outputs())] {
            for (at, &id) in ports.iter().enumerate() {
                let (signal, low) = (&self.gold.signals[id], self.width(&ports[..at]));
                pins.push(format!(".{}({word}[{low} +: {}])", signal.name, signal.width));
            }
        }
        pins.join(", ")
    }
}
