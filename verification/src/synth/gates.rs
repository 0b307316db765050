//! A mapped module: its gates, and what drives each wire.

use std::collections::HashMap;
use std::fmt::Display;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Size;
use crate::Error;
use crate::netlist::{Bit, Direction};

/// A flip-flop from a library is named after its register, with this behind it.
pub const REGISTER_SUFFIX: &str = "_reg";

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    modules: HashMap<&'a str, Module>,
}

#[derive(Deserialize)]
struct Module {
    ports: IndexMap<String, Port>,
    cells: IndexMap<String, Cell>,
    netnames: IndexMap<String, Net>,
}

#[derive(Deserialize)]
struct Port {
    direction: Direction,
    bits: Vec<Bit>,
}

#[derive(Deserialize)]
struct Net {
    hide_name: u8,
    bits: Vec<Bit>,
}

#[derive(Deserialize)]
struct Cell {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    port_directions: HashMap<String, Direction>,
    connections: IndexMap<String, Vec<Bit>>,
}

impl Cell {
    fn wires(&self, direction: Direction) -> impl Iterator<Item = usize> {
        let pins = self.connections.iter();
        let pins = pins.filter(move |(pin, _)| self.port_directions.get(*pin) == Some(&direction));
        pins.flat_map(|(_, bits)| bits).filter_map(Bit::wire)
    }
}

/// By port and bit: the wire, unless it is a constant.
type Pins = IndexMap<String, Vec<Option<usize>>>;

#[derive(Clone, Default)]
pub enum Driver {
    /// Or nothing at all.
    #[default]
    FlipFlop,
    Gate(Box<[usize]>),
    Input {
        port: usize,
        bit: usize,
    },
    Part {
        part: usize,
        pin: usize,
        bit: usize,
    },
}

pub struct Part {
    pub name: String,
    pub module: String,
    pub pins: Pins,
}

#[derive(Default)]
pub struct Gates {
    pub ports: Pins,
    input_names: Vec<String>,
    pub parts: Vec<Part>,
    /// By wire.
    pub drivers: Vec<Driver>,
    /// The wires that flip-flops and RAMs take, with the names of those.
    pub ends: Vec<(usize, String)>,
    pub outputs: Vec<(usize, String)>,
    /// By each wire that they drive.
    flip_flops: FxHashMap<usize, String>,
    flip_flop_count: usize,
}

pub struct Mapped {
    pub text: String,
    pub gates: Gates,
    /// With a library.
    pub area: Option<f64>,
}

/// What a cell of some kind is, if it is no gate.
pub enum Kind {
    FlipFlop,
    Tie,
    Logic,
    Macro,
}

impl Gates {
    /// Reads `module` from Yosys's JSON.
    pub fn read(
        json: &str,
        module: &str,
        kind_of: impl Fn(&str) -> Option<Kind>,
    ) -> Result<Self, Error> {
        let mut file: File =
            serde_json::from_str(json).map_err(|it| invalid_netlist(module, it))?;
        let Module { ports, cells, netnames } =
            file.modules.remove(module).ok_or_else(|| invalid_netlist(module, "it is missing"))?;

        let (mut gates, names) = (Self::default(), names_of_wires(&netnames));
        for (port, (name, Port { direction, bits })) in ports.into_iter().enumerate() {
            for (bit, wire) in wires(&bits) {
                match direction {
                    Direction::Input => *gates.driver(wire) = Driver::Input { port, bit },
                    _ => gates.outputs.push((wire, name.clone())),
                }
            }
            gates.input_names.extend((direction == Direction::Input).then(|| name.clone()));
            gates.ports.insert(name, bits.iter().map(Bit::wire).collect());
        }
        for (name, cell) in cells {
            let generic = cell.kind.starts_with("$_DFF").then_some(Kind::FlipFlop);
            match if cell.kind.starts_with('$') { generic } else { kind_of(&cell.kind) } {
                Some(Kind::FlipFlop) => gates.add_flip_flop(&name, &cell, &names),
                Some(Kind::Tie) => {}
                Some(kind) => gates.add_part(name, cell, kind),
                None => gates.add_gate(&cell),
            }
        }
        names.keys().max().into_iter().for_each(|&last| _ = gates.driver(last));
        Ok(gates)
    }

    /// Its `depth` takes each part's outputs as the start of a path.
    pub fn size(&self) -> Size {
        let mut depths = vec![None; self.drivers.len()];
        Size {
            gates: self.drivers.iter().filter(|it| matches!(it, Driver::Gate(_))).count(),
            flops: self.flip_flop_count,
            depth: (0..depths.len()).map(|wire| self.depth(wire, &mut depths)).max().unwrap_or(0),
            ..Size::default()
        }
    }

    /// Each input port, with its width.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, usize)> {
        let inputs = self.ports.iter().filter(|(name, _)| self.input_names.contains(name));
        inputs.map(|(name, bits)| (name.as_str(), bits.len()))
    }

    /// By pin: the most gates in front of any bit of it, in any part that is a `module`.
    pub fn gates_before_pins_of(&self, module: &str) -> HashMap<&str, usize> {
        let (mut most, mut depths) = (HashMap::new(), vec![None; self.drivers.len()]);
        for (pin, wires) in
            self.parts.iter().filter(|it| it.module == module).flat_map(|it| &it.pins)
        {
            let deepest = wires.iter().flatten().map(|&wire| self.depth(wire, &mut depths)).max();
            let known = most.entry(pin.as_str()).or_insert(0);
            *known = deepest.unwrap_or(0).max(*known);
        }
        most
    }

    pub fn name_of_start(&self, wire: usize) -> String {
        let name = |pins: &Pins, index| pins.get_index(index).map(|(name, _)| name.clone());
        match self.drivers[wire] {
            Driver::Input { port, .. } => name(&self.ports, port),
            Driver::Part { part, pin, .. } => {
                let part = &self.parts[part];
                name(&part.pins, pin).map(|pin| format!("{}.{pin}", part.name))
            }
            _ => self.flip_flops.get(&wire).cloned(),
        }
        .unwrap_or_default()
    }

    fn depth(&self, wire: usize, known: &mut [Option<usize>]) -> usize {
        let Driver::Gate(inputs) = &self.drivers[wire] else { return 0 };
        let depth = known[wire].unwrap_or_else(|| {
            1 + inputs.iter().map(|&input| self.depth(input, known)).max().unwrap_or(0)
        });
        *known[wire].insert(depth)
    }

    fn add_gate(&mut self, cell: &Cell) {
        for output in cell.wires(Direction::Output) {
            *self.driver(output) = Driver::Gate(cell.wires(Direction::Input).collect());
        }
    }

    fn add_flip_flop(&mut self, instance: &str, cell: &Cell, names: &FxHashMap<usize, &str>) {
        // A library's cell may have only an inverted output, whose wire is nameless.
        let register = instance.strip_suffix(REGISTER_SUFFIX).and_then(|it| it.split('[').next());
        let wire = || names.get(&cell.wires(Direction::Output).next()?).copied();
        let name = register.or_else(wire).unwrap_or_default();
        self.ends.extend(cell.wires(Direction::Input).map(|input| (input, name.to_owned())));
        self.flip_flops.extend(cell.wires(Direction::Output).map(|it| (it, name.to_owned())));
        self.flip_flop_count += 1;
    }

    fn add_part(&mut self, name: String, cell: Cell, kind: Kind) {
        let (part, mut pins) = (self.parts.len(), Pins::new());
        for (pin, (port, bits)) in cell.connections.into_iter().enumerate() {
            for (bit, wire) in wires(&bits) {
                match (cell.port_directions.get(&port), &kind) {
                    (Some(Direction::Output), _) => {
                        *self.driver(wire) = Driver::Part { part, pin, bit };
                    }
                    (_, Kind::Macro) => self.ends.push((wire, format!("{name}.{port}"))),
                    _ => {}
                }
            }
            pins.insert(port, bits.iter().map(Bit::wire).collect());
        }
        self.parts.push(Part { name, module: cell.kind, pins });
    }

    fn driver(&mut self, wire: usize) -> &mut Driver {
        self.drivers.resize(self.drivers.len().max(wire + 1), Driver::default());
        &mut self.drivers[wire]
    }
}

pub fn invalid_netlist(module: &str, why: impl Display) -> Error {
    Error::Tool(format!("Yosys wrote a netlist of `{module}` that is not valid: {why}"))
}

/// Each bit that is a wire: its position, and the wire.
fn wires(bits: &[Bit]) -> impl Iterator<Item = (usize, usize)> {
    bits.iter().enumerate().filter_map(|(position, bit)| Some((position, bit.wire()?)))
}

/// The shortest name of each wire that Yosys has not made up.
fn names_of_wires(nets: &IndexMap<String, Net>) -> FxHashMap<usize, &str> {
    let mut nets = Vec::from_iter(nets);
    nets.sort_by_key(|(name, net)| (net.hide_name == 0, std::cmp::Reverse(name.len())));
    nets.into_iter()
        .flat_map(|(name, net)| wires(&net.bits).map(|(_, wire)| (wire, &**name)))
        .collect()
}
