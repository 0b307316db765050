//! Lays out the cells of a module and of its parts, with a variable for each bit of a wire.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::cells::{self, Operands, Unknown};
use super::json::{Bit, digit, is_public};
use super::{
    Cell, Check, CheckKind, Circuit, Direction, Module, Netlist, Obstacle, Register, memory,
};
use crate::logic::Lit;

/// No library cell has more between a register and its pin.
const MOST_BUFFERS: usize = 8;

/// The instances and memories that stay closed, by their paths. Each has a label, which stands
/// before the names of its ports among the circuit's inputs and outputs.
pub type Boxes = FxHashMap<String, String>;

pub(super) struct Draft<'a> {
    netlist: &'a Netlist,
    boxes: &'a Boxes,
    most_gates: usize,
    unknown: Unknown,
    pub circuit: Circuit,
    /// By the node of a wire's bit.
    pub drivers: FxHashMap<usize, Lit>,
    pub scopes: Vec<Scope<'a>>,
    /// By path: every bit of a memory, word 0 lowest.
    pub memories: FxHashMap<String, Vec<Lit>>,
}

/// One instance of a module.
pub(super) struct Scope<'a> {
    /// Empty for the top, and else the instances that lead to it, each with a dot after it.
    pub path: String,
    /// The path from which its probes look.
    pub probed: String,
    pub module: &'a Module,
    pub wires: Vec<Lit>,
}

impl<'a> Draft<'a> {
    pub fn of(
        netlist: &'a Netlist,
        top: &str,
        boxes: &'a Boxes,
        most_gates: usize,
        marks_unknown: bool,
    ) -> Result<Self, Obstacle> {
        let mut circuit = Circuit::default();
        circuit.unknown = circuit.graph.variable();
        let unknown = if marks_unknown { Unknown::Marked(circuit.unknown) } else { Unknown::Free };
        let (drivers, scopes, memories) = Default::default();
        let mut draft =
            Self { netlist, boxes, most_gates, unknown, circuit, drivers, scopes, memories };
        let scope = draft.instantiate(top, String::new(), String::new())?;
        for (name, port) in &draft.scopes[scope].module.ports {
            draft.expose(scope, name.clone(), port.direction, &port.bits)?;
        }
        Ok(draft)
    }

    fn instantiate(&mut self, name: &str, path: String, probed: String) -> Result<usize, Obstacle> {
        let module = self.netlist.module(name).filter(|module| module.has_body());
        let module = module.ok_or_else(|| Obstacle::NoBody(name.to_owned()))?;
        let bits = module.nets.values().flat_map(|net| &net.bits).filter_map(Bit::wire);
        let wires = self.circuit.graph.variables(bits.max().map_or(0, |last| last + 1));
        let scope = self.scopes.len();
        self.scopes.push(Scope { path, probed, module, wires });

        let mut flip_flops = FxHashMap::default();
        for (name, cell) in module.cells_in_order(|_| true) {
            let path = format!("{}{name}", self.scopes[scope].path);
            match cell.kind.as_str() {
                _ if cell.is_memory() => self.add_memory(scope, path, cell)?,
                "$dff" | "$_DFF_P_" | "$_DFF_N_" => {
                    self.add_register(scope, cell, &mut flip_flops)?
                }
                "$check" | "$assert" | "$assume" | "$cover" => self.add_check(scope, name, cell)?,
                kind => match self.netlist.module(kind) {
                    Some(part) => {
                        let first = self.circuit.registers.len();
                        self.add_part(scope, path, cell, part)?;
                        if part.is_library_cell() {
                            flip_flops.extend(self.wires_of_registers(scope, cell, first));
                        }
                    }
                    None => self.add_gates(scope, cell)?,
                },
            }
            if self.circuit.graph.size() > self.most_gates {
                return Err(Obstacle::TooLarge);
            }
        }
        self.name_registers(scope, &flip_flops);
        Ok(scope)
    }

    fn add_gates(&mut self, scope: usize, cell: &Cell) -> Result<(), Obstacle> {
        let [a, b, select] = ["A", "B", "S"].map(|port| self.read(scope, cell.bits(port)));
        let operands = Operands { a: a?, b: b?, select: select? };
        let output = cells::output(&mut self.circuit.graph, cell, &operands, self.unknown);
        self.drive(scope, cell.bits("Y"), &output.ok_or_else(|| Obstacle::cell(cell))?)
    }

    fn add_register(
        &mut self,
        scope: usize,
        cell: &Cell,
        by_wire: &mut FxHashMap<usize, usize>,
    ) -> Result<(), Obstacle> {
        let (clock, rises) = match cell.kind.as_str() {
            "$dff" => ("CLK", cell.number("CLK_POLARITY") == 1),
            kind => ("C", kind == "$_DFF_P_"),
        };
        let clock = self.read(scope, cell.bits(clock))?[0].inverted_if(!rises);
        for (next, output) in self.read(scope, cell.bits("D"))?.into_iter().zip(cell.bits("Q")) {
            let Circuit { graph, registers, .. } = &mut self.circuit;
            let state = graph.variable();
            by_wire.extend(output.wire().map(|wire| (wire, registers.len())));
            registers.push(Register { names: Vec::new(), state, next, clock, initial: None });
            self.drive(scope, &[*output], &[state])?;
        }
        Ok(())
    }

    /// The wires at `cell` that are straight from a register, from the `first` on.
    fn wires_of_registers(&self, scope: usize, cell: &Cell, first: usize) -> Vec<(usize, usize)> {
        let register_of = |wire: usize| {
            let driver =
                |lit: &Lit| self.drivers.get(&lit.node()).copied().filter(|_| !lit.is_inverted());
            let source = successors(Some(self.scopes[scope].wires[wire]), driver)
                .take(MOST_BUFFERS)
                .last()?;
            let new =
                self.circuit.registers[first..].iter().position(|each| each.state == source)?;
            Some((wire, first + new))
        };
        cell.connections.values().flatten().filter_map(Bit::wire).filter_map(register_of).collect()
    }

    fn name_registers(&mut self, scope: usize, by_wire: &FxHashMap<usize, usize>) {
        let Scope { path, module, .. } = &self.scopes[scope];
        // A register's own name says more than that of a port which shows it.
        let (ports, others): (Vec<_>, Vec<_>) =
            module.nets.iter().partition(|(name, _)| module.ports.contains_key(*name));
        for (name, net) in others.into_iter().chain(ports) {
            for (index, bit) in net.bits.iter().enumerate() {
                let Some(&register) = bit.wire().and_then(|at| by_wire.get(&at)) else { continue };
                let register = &mut self.circuit.registers[register];
                register.initial = register.initial.or(digit(net.attributes.get("init"), index));
                register.names.extend(is_public(name).then(|| (format!("{path}{name}"), index)));
            }
        }
    }

    fn add_memory(&mut self, scope: usize, path: String, cell: &Cell) -> Result<(), Obstacle> {
        if let Some(label) = self.boxes.get(&path) {
            let inputs = memory::INPUTS.map(|port| (port, Direction::Output));
            return inputs.into_iter().chain([(memory::OUTPUT, Direction::Input)]).try_for_each(
                |(port, role)| self.expose(scope, format!("{label}.{port}"), role, cell.bits(port)),
            );
        }
        if cell.number("SIZE").saturating_mul(cell.number("WIDTH")) > self.most_gates / 8 {
            return Err(Obstacle::TooLarge);
        }
        let [a, b, c, d, e] = memory::INPUTS.map(|port| self.read(scope, cell.bits(port)));
        let (registers, read) = memory::expand(
            &mut self.circuit.graph,
            &path,
            cell,
            [a?, b?, c?, d?, e?],
            self.unknown,
        )
        .ok_or_else(|| Obstacle::Unsupported(format!("the memory `{path}`'s clocks")))?;
        self.memories.insert(path, registers.iter().map(|each| each.state).collect());
        self.circuit.registers.extend(registers);
        self.drive(scope, cell.bits(memory::OUTPUT), &read)
    }

    fn add_part(
        &mut self,
        scope: usize,
        path: String,
        cell: &Cell,
        part: &Module,
    ) -> Result<(), Obstacle> {
        if let Some(label) = self.boxes.get(&path) {
            return part.ports.iter().try_for_each(|(name, port)| {
                self.expose(
                    scope,
                    format!("{label}.{name}"),
                    port.direction.facing(),
                    cell.bits(name),
                )
            });
        }
        let probed = match cell.attributes.get("probes") {
            Some(target) => format!("{}{target}.", self.scopes[scope].probed),
            None => self.scopes[scope].probed.clone(),
        };
        let inner = self.instantiate(&cell.kind, format!("{path}."), probed)?;
        for (name, port) in &part.ports {
            let (outside, inside) = ((scope, cell.bits(name)), (inner, &port.bits[..]));
            let (from, to) = match port.direction {
                Direction::Input => (outside, inside),
                Direction::Output => (inside, outside),
                Direction::Inout => return Err(Obstacle::inout(name)),
            };
            let value = self.read(from.0, from.1)?;
            self.drive(to.0, to.1, &value)?;
        }
        Ok(())
    }

    fn add_check(&mut self, scope: usize, label: &str, cell: &Cell) -> Result<(), Obstacle> {
        let place = cell.attributes.get("src").filter(|_| !is_public(label));
        let place = place.and_then(|place| place.trim_start_matches("./").split('-').next());
        let name = format!("{}{}", self.scopes[scope].path, place.unwrap_or(label));
        let flavour = cell.parameters.get("FLAVOR").map_or(&cell.kind[1..], String::as_str);
        let kind = match flavour {
            "assert" => CheckKind::Assert,
            "assume" => CheckKind::Assume,
            "cover" => CheckKind::Cover,
            _ => return Err(Obstacle::cell(cell)),
        };
        let [is_active, condition] = ["EN", "A"].map(|port| self.read(scope, cell.bits(port)));
        let (is_active, condition) = (is_active?[0], condition?[0]);
        self.circuit.checks.push(Check { name, kind, is_active, condition });
        Ok(())
    }

    /// Makes `bits` an input or an output of the circuit.
    fn expose(
        &mut self,
        scope: usize,
        name: String,
        role: Direction,
        bits: &[Bit],
    ) -> Result<(), Obstacle> {
        match role {
            Direction::Input => {
                let value = self.circuit.graph.variables(bits.len());
                self.drive(scope, bits, &value)?;
                self.circuit.inputs.insert(name, value);
            }
            Direction::Output => {
                let value = self.read(scope, bits)?;
                self.circuit.outputs.insert(name, value);
            }
            Direction::Inout => return Err(Obstacle::inout(&name)),
        }
        Ok(())
    }

    pub fn read(&mut self, scope: usize, bits: &[Bit]) -> Result<Vec<Lit>, Obstacle> {
        let bit = |&bit| match bit {
            Bit::Wire(wire) => Ok(self.scopes[scope].wires[wire]),
            Bit::Constant(value) => Ok(value.into()),
            Bit::Unknown => Ok(self.unknown.bit(&mut self.circuit.graph)),
            Bit::Floating => Err(Obstacle::Unsupported("the value Z".into())),
        };
        bits.iter().map(bit).collect()
    }

    pub fn drive(&mut self, scope: usize, bits: &[Bit], value: &[Lit]) -> Result<(), Obstacle> {
        let scope = &self.scopes[scope];
        for (&bit, &value) in bits.iter().zip(value) {
            let node = bit.wire().map(|wire| scope.wires[wire].node());
            if node.is_none_or(|node| self.drivers.insert(node, value).is_some()) {
                return Err(Obstacle::Conflict(scope.name_of(bit)));
            }
        }
        Ok(())
    }
}

impl Scope<'_> {
    pub fn name_of(&self, bit: Bit) -> String {
        let nets = self.module.nets.iter();
        let holders =
            nets.filter_map(|(name, net)| Some((name, net.bits.iter().position(|&b| b == bit)?)));
        let best = holders.min_by_key(|(name, _)| !is_public(name));
        best.map_or_else(String::new, |(name, index)| format!("{}{name}[{index}]", self.path))
    }
}
