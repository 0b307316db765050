//! Buffers the nets that fan out across the borders of modules, where ABC does not see their loads.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::macros::GATED_CLOCK;
use crate::liberty::Buffer;

/// The most input pins that a net may feed in a module and its parts.
pub const MOST_LOADS: usize = 16;
/// What a module's output or a flip-flop's input is taken to drive, in small buffers.
pub const OUTPUT_LOAD: f64 = 4.0;

/// Such a port is left as one ideal net, for clock tree synthesis.
pub fn is_clock(port: &str) -> bool {
    port == "clk" || port.ends_with("_clk")
}

/// What Yosys needs of its JSON to read it back.
#[derive(Deserialize, Serialize)]
pub struct Netlist {
    modules: IndexMap<String, Module>,
}

#[derive(Deserialize, Serialize)]
struct Module {
    ports: IndexMap<String, Net>,
    cells: IndexMap<String, Cell>,
    netnames: IndexMap<String, Net>,
}

#[derive(Deserialize, Serialize)]
struct Net {
    bits: Vec<Value>,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[derive(Deserialize, Serialize)]
struct Cell {
    #[serde(rename = "type")]
    kind: String,
    port_directions: BTreeMap<String, String>,
    connections: IndexMap<String, Vec<Value>>,
}

/// A bit of a cell's input, and how many pins are behind it.
struct Sink {
    cell: usize,
    pin: usize,
    bit: usize,
    loads: usize,
}

pub struct Fanout<'a> {
    buffer: &'a Buffer,
    /// By module, port and bit.
    loads: HashMap<String, HashMap<String, Vec<usize>>>,
}

impl<'a> Fanout<'a> {
    pub fn new(buffer: &'a Buffer) -> Self {
        Self { buffer, loads: HashMap::new() }
    }

    /// Gives the number of buffers that it has added. A module must come after its parts.
    pub fn limit(&mut self, netlist: &mut Netlist, is_gate: impl Fn(&str) -> bool) -> usize {
        let mut added = 0;
        for (name, module) in &mut netlist.modules {
            let cells = module.cells.len();
            let mut loads = HashMap::new();
            let mut last_wire = module.netnames.values().flat_map(Net::wires).max().unwrap_or(0);
            for (wire, (gates, mut sinks)) in self.sinks(module, &is_gate) {
                while gates + total(&sinks) > MOST_LOADS && total(&sinks) > 1 {
                    let groups = groups(sinks).into_iter();
                    sinks = Vec::from_iter(groups.map(|group| {
                        last_wire += 1;
                        self.add_buffer(module, [wire, last_wire], &group)
                    }));
                }
                loads.insert(wire, gates + total(&sinks));
            }
            let of_bit = |bit: &Value| bit.as_u64().and_then(|it| loads.get(&it).copied());
            let of_port = |port: &Net| port.bits.iter().map(|it| of_bit(it).unwrap_or(0)).collect();
            let ports = module.ports.iter().map(|(name, port)| (name.clone(), of_port(port)));
            self.loads.insert(name.clone(), ports.collect());
            added += module.cells.len() - cells;
        }
        added
    }

    /// By wire: the pins of gates, which stay where ABC has put them, and all other sinks.
    fn sinks(
        &self,
        module: &Module,
        is_gate: impl Fn(&str) -> bool,
    ) -> BTreeMap<u64, (usize, Vec<Sink>)> {
        let mut sinks = BTreeMap::<u64, (usize, Vec<Sink>)>::new();
        for (index, cell) in module.cells.values().enumerate() {
            let (is_gate, inside) = (is_gate(&cell.kind), self.loads.get(&cell.kind));
            for (pin, (port, bits)) in cell.connections.iter().enumerate() {
                if cell.port_directions.get(port).is_none_or(|it| it != "input") {
                    continue;
                }
                for (bit, wire) in bits.iter().enumerate() {
                    let Some(wire) = wire.as_u64() else { continue };
                    let (gates, others) = sinks.entry(wire).or_default();
                    match inside.and_then(|it| it.get(port)?.get(bit).copied()).unwrap_or(1) {
                        _ if is_gate => *gates += 1,
                        0 => {}
                        loads => others.push(Sink { cell: index, pin, bit, loads }),
                    }
                }
            }
        }
        let ports =
            module.ports.iter().filter(|(name, _)| is_clock(name)).map(|(_, net)| &net.bits);
        let gated = module.cells.values().filter_map(|cell| cell.connections.get(GATED_CLOCK));
        ports.chain(gated).flatten().filter_map(Value::as_u64).for_each(|it| _ = sinks.remove(&it));
        sinks
    }

    /// Puts a buffer between two wires, moves `sinks` to the second, and gives the buffer's input.
    fn add_buffer(&self, module: &mut Module, [from, to]: [u64; 2], sinks: &[Sink]) -> Sink {
        for sink in sinks {
            module.cells[sink.cell].connections[sink.pin][sink.bit] = to.into();
        }
        let Buffer { cell, input, output, .. } = self.buffer;
        let pins = [(input, "input", from), (output, "output", to)];
        let buffer = Cell {
            kind: cell.clone(),
            port_directions: pins.map(|(pin, direction, _)| (pin.clone(), direction.into())).into(),
            connections: pins.map(|(pin, _, wire)| (pin.clone(), vec![wire.into()])).into(),
        };
        let (cell, _) = module.cells.insert_full(format!("$fanout${to}"), buffer);
        Sink { cell, pin: 0, bit: 0, loads: 1 }
    }
}

impl Net {
    fn wires(&self) -> impl Iterator<Item = u64> {
        self.bits.iter().filter_map(Value::as_u64)
    }
}

fn total(sinks: &[Sink]) -> usize {
    sinks.iter().map(|sink| sink.loads).sum()
}

/// As many as one buffer can drive.
fn groups(sinks: Vec<Sink>) -> Vec<Vec<Sink>> {
    let mut groups = Vec::<Vec<Sink>>::new();
    for sink in sinks {
        match groups.last_mut() {
            Some(group) if total(group) + sink.loads <= MOST_LOADS => group.push(sink),
            _ => groups.push(vec![sink]),
        }
    }
    groups
}
