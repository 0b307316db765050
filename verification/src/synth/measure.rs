//! Counts the gates of a mapped module, and finds its longest path.

use std::collections::HashMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Size;
use crate::Error;
use crate::netlist::{Bit, Direction};

#[derive(Deserialize)]
struct File<'a> {
    #[serde(borrow)]
    modules: HashMap<&'a str, Module>,
}

#[derive(Deserialize)]
struct Module {
    cells: HashMap<String, Cell>,
}

#[derive(Deserialize)]
struct Cell {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    port_directions: HashMap<String, Direction>,
    connections: HashMap<String, Vec<Bit>>,
}

impl Cell {
    fn wires(&self, direction: Direction) -> impl Iterator<Item = usize> {
        let ports = self
            .connections
            .iter()
            .filter(move |(port, _)| self.port_directions.get(*port) == Some(&direction));
        ports.flat_map(|(_, bits)| bits).filter_map(Bit::wire)
    }
}

/// The size of `module` in Yosys's JSON, and the modules of its instances.
pub fn measure(
    json: &str,
    module: &str,
    is_part: impl Fn(&str) -> bool,
) -> Result<(Size, Vec<String>), Error> {
    let broken =
        |why| Error::Tool(format!("Yosys wrote a netlist of `{module}` that is not valid: {why}"));
    let mut file: File = serde_json::from_str(json).map_err(|error| broken(error.to_string()))?;
    let cells = file.modules.remove(module).ok_or_else(|| broken("it is missing".into()))?.cells;
    let (flops, cells): (Vec<_>, Vec<_>) =
        cells.into_values().partition(|cell| cell.kind.starts_with("$_DFF"));
    let (parts, gates): (Vec<_>, Vec<_>) =
        cells.into_iter().partition(|cell| !cell.kind.starts_with('$') && is_part(&cell.kind));
    let size =
        Size { gates: gates.len(), flops: flops.len(), depth: depth(&gates), ..Size::default() };
    Ok((size, parts.into_iter().map(|part| part.kind).collect()))
}

/// Peels off the gates that wait for no other, level by level.
fn depth(gates: &[Cell]) -> usize {
    let outputs = gates
        .iter()
        .enumerate()
        .flat_map(|(at, gate)| gate.wires(Direction::Output).map(move |wire| (wire, at)));
    let drivers = FxHashMap::from_iter(outputs);
    let (mut readers, mut waiting) = (vec![Vec::new(); gates.len()], vec![0; gates.len()]);
    for (reader, gate) in gates.iter().enumerate() {
        for &driver in gate.wires(Direction::Input).filter_map(|wire| drivers.get(&wire)) {
            readers[driver].push(reader);
            waiting[reader] += 1;
        }
    }
    let mut level = Vec::from_iter((0..gates.len()).filter(|&gate| waiting[gate] == 0));
    let mut depth = 0;
    while !level.is_empty() {
        depth += 1;
        let reached = level.iter().flat_map(|&gate| &readers[gate]).copied();
        level = Vec::from_iter(reached.filter(|&reader| {
            waiting[reader] -= 1;
            waiting[reader] == 0
        }));
    }
    depth
}
