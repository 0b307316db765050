//! Lays out the cells of a module and of its parts, with a node for each bit of a wire.

use flitforge_eda::Deadline;
use rustc_hash::FxHashMap;

use super::design::Definition;
use super::gates::Gate;
use super::module::is_public;
use super::trees::Trees;
use super::{Bit, Boxes, Cell, Check, CheckKind, Circuit, Direction, Module, Obstacle, View};
use crate::logic::Lit;
use crate::verilog::Finding;

pub(super) struct Draft<'a> {
    pub view: View<'a>,
    pub boxes: &'a Boxes,
    pub most_gates: usize,
    deadline: Deadline,
    pub circuit: Circuit,
    pub scopes: Vec<Scope<'a>>,
    /// By path: every bit of a memory, word 0 lowest.
    pub memories: FxHashMap<String, Vec<Lit>>,
    /// By register: its scope, and the cell that it comes from.
    pub origins: Vec<(usize, &'a Cell)>,
    /// What each `if` and `case` looks at.
    pub subjects: Vec<Lit>,
    /// Of each memory with several write ports: their clocks, and the refusal if those differ.
    pub write_clocks: Vec<(Vec<Lit>, Obstacle)>,
    /// The address of [`Tracking`](super::Tracking), once a memory has needed it.
    pub tracked: Vec<Lit>,
}

/// One instance of a module.
pub(super) struct Scope<'a> {
    /// Empty for the top, and else the instances that lead to it, each with a dot after it.
    pub path: String,
    /// The path from which its probes look.
    pub probed: String,
    pub module: &'a Module,
    first_node: usize,
}

impl Scope<'_> {
    pub fn wire(&self, number: usize) -> Lit {
        Lit::of_node(self.first_node + number)
    }
}

impl<'a> Draft<'a> {
    pub fn of(
        view: View<'a>,
        top: &str,
        boxes: &'a Boxes,
        most_gates: usize,
        deadline: Deadline,
    ) -> Result<Self, Obstacle> {
        let (circuit, scopes, memories, origins, subjects, tracked) = Default::default();
        let mut draft = Self {
            view,
            boxes,
            most_gates,
            deadline,
            circuit,
            scopes,
            memories,
            origins,
            subjects,
            write_clocks: Vec::new(),
            tracked,
        };
        draft.site("", "an operand is X");
        let module = view.netlist.module(top).filter(|module| module.has_body());
        let module = module.ok_or_else(|| Obstacle::NoBody(top.to_owned()))?;
        let scope = draft.instantiate(module, String::new(), String::new())?;
        for (name, port) in &module.ports {
            match port.direction {
                Direction::Output => draft.expose_output(scope, name.clone(), &port.bits)?,
                direction => draft
                    .expose_input(scope, name.clone(), &port.bits)
                    .map_err(|conflict| inout_or(conflict, direction, name))?,
            }
        }
        Ok(draft)
    }

    pub fn instantiate(
        &mut self,
        module: &'a Module,
        path: String,
        probed: String,
    ) -> Result<usize, Obstacle> {
        let (scope, first_node) = (self.scopes.len(), self.circuit.gates.size());
        (0..module.wires()).for_each(|_| _ = self.circuit.gates.push(Gate::Open));
        self.scopes.push(Scope { path, probed, module, first_node });
        let trees = Trees::of(module);
        for [driven, driver] in &module.connections {
            let net = driven.first().and_then(|bit| module.net_of(bit.wire()?));
            let source = net.and_then(|(_, net, _)| net.attributes.get("src"));
            let mut value = self.read(scope, driver, source.map_or("", String::as_str))?;
            for ((&variable, &root), value) in driven.iter().zip(driver).zip(&mut value) {
                if let Some(cell) = trees.feedback(variable, root) {
                    *value = self.add_latch(scope, &trees, [variable, root], cell)?;
                }
            }
            self.drive(scope, driven, &value)?;
        }
        for (name, cell) in module.cells_in_order(|_| true) {
            self.add_cell(scope, name, cell)?;
            if self.circuit.gates.size() > self.most_gates {
                return Err(Obstacle::TooLarge);
            } else if self.deadline.has_passed() {
                return Err(Obstacle::TimeOut);
            }
        }
        Ok(scope)
    }

    fn add_cell(&mut self, scope: usize, name: &str, cell: &'a Cell) -> Result<(), Obstacle> {
        let path = || format!("{}{name}", self.scopes[scope].path);
        match (self.view.netlist.definition(cell), cell.kind.as_str()) {
            (Some(Definition::Module(part)), _) => self.add_part(scope, path(), cell, part),
            (Some(Definition::Library(known)), _) => {
                self.add_library_cell(scope, name, cell, known)
            }
            (Some(Definition::Macro(pins)), _) => self.add_macro(scope, &path(), cell, &pins),
            (Some(Definition::Missing), kind) => Err(Obstacle::NoBody(kind.to_owned())),
            (Some(Definition::Filler), _) | (_, "$scopeinfo" | "$print") => Ok(()),
            (_, "$mem_v2") => self.add_memory(scope, path(), cell),
            (_, "$check" | "$assert" | "$assume" | "$cover") => self.add_check(scope, name, cell),
            _ if cell.connections.contains_key("Q") => self.add_register(scope, cell),
            _ => self.add_operator(scope, name, cell),
        }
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
            _ => return Err(self.refuse_kind(cell)),
        };
        let (is_active, condition) =
            (self.pin(scope, cell, "EN")?[0], self.pin(scope, cell, "A")?[0]);
        self.circuit.checks.push(Check { name, kind, is_active, condition });
        Ok(())
    }

    pub fn expose_input(
        &mut self,
        scope: usize,
        name: String,
        bits: &[Bit],
    ) -> Result<(), Obstacle> {
        let value = self.circuit.gates.sources(bits.len());
        self.drive(scope, bits, &value)?;
        self.circuit.inputs.insert(name, value);
        Ok(())
    }

    pub fn expose_output(
        &mut self,
        scope: usize,
        name: String,
        bits: &[Bit],
    ) -> Result<(), Obstacle> {
        let value = self.read(scope, bits, "")?;
        self.circuit.outputs.insert(name, value);
        Ok(())
    }

    pub fn pin(&mut self, scope: usize, cell: &Cell, port: &str) -> Result<Vec<Lit>, Obstacle> {
        match port {
            "A" => self.read_choice(scope, cell, cell.bits(port)),
            _ => self.read(scope, cell.bits(port), cell.source()),
        }
    }

    /// Bits that `cell` may take by default.
    pub fn read_choice(
        &mut self,
        scope: usize,
        cell: &Cell,
        bits: &[Bit],
    ) -> Result<Vec<Lit>, Obstacle> {
        match cell.kind.ends_with("mux") && cell.attributes.contains_key("full_case") {
            true => self.read_as(scope, bits, cell.source(), "no arm of a full case matches"),
            false => self.read(scope, bits, cell.source()),
        }
    }

    /// `source` is where a constant among the bits stands.
    pub fn read(&mut self, scope: usize, bits: &[Bit], source: &str) -> Result<Vec<Lit>, Obstacle> {
        self.read_as(scope, bits, source, "the value `x`")
    }

    fn read_as(
        &mut self,
        scope: usize,
        bits: &[Bit],
        source: &str,
        cause: &str,
    ) -> Result<Vec<Lit>, Obstacle> {
        let unknown = bits.contains(&Bit::Unknown).then(|| self.site(source, cause));
        let bit = |&bit| match bit {
            Bit::Wire(wire) => Ok(self.scopes[scope].wire(wire)),
            Bit::Constant(value) => Ok(value.into()),
            Bit::Unknown => {
                Ok(self.circuit.gates.spoilt(Lit::FALSE, Lit::TRUE, unknown.unwrap_or(0)))
            }
            Bit::Floating => Err(self.refuse("a tri-state driver", source)),
        };
        bits.iter().map(bit).collect()
    }

    pub fn drive(&mut self, scope: usize, bits: &[Bit], value: &[Lit]) -> Result<(), Obstacle> {
        for (&bit, &value) in bits.iter().zip(value) {
            let wire = bit.wire().map(|wire| self.scopes[scope].wire(wire));
            match wire.filter(|&wire| matches!(self.circuit.gates.gate(wire), Gate::Open)) {
                Some(wire) => self.circuit.gates.replace(wire, Gate::Wire(value)),
                None => {
                    let named = wire.and_then(|wire| self.describe(wire));
                    let named = named.map(|(name, place)| format!("`{name}` at {place}"));
                    return Err(Obstacle::Conflict(named.unwrap_or("a constant".into())));
                }
            }
        }
        Ok(())
    }

    /// A new reason for an X.
    pub fn site(&mut self, source: &str, cause: &str) -> u32 {
        let place = self.view.netlist.lines.place(source);
        self.circuit.sites.push(Finding { place, cause: cause.to_owned() });
        self.circuit.sites.len() as u32 - 1
    }

    /// The name and the place of a wire's bit.
    pub fn describe(&self, lit: Lit) -> Option<(String, String)> {
        let scope =
            self.scopes[..self.scopes.partition_point(|it| it.first_node <= lit.node())].last()?;
        let (name, net, position) = scope.module.net_of(lit.node() - scope.first_node)?;
        let index =
            if net.wires.len() > 1 { format!("[{}]", net.index(position)) } else { "".into() };
        let place = self.view.netlist.lines.place(net.attributes.get("src").map_or("", |it| it));
        Some((format!("{}{name}{index}", scope.path), place))
    }

    pub fn refuse(&self, what: &str, source: &str) -> Obstacle {
        Obstacle::Unsupported(format!("{what} at {}", self.view.netlist.lines.place(source)))
    }

    pub fn refuse_kind(&self, cell: &Cell) -> Obstacle {
        self.refuse(&format!("a `{}` cell", cell.kind), cell.source())
    }
}

/// An inout port is an input, unless something drives it from within too.
pub fn inout_or(conflict: Obstacle, direction: Direction, port: &str) -> Obstacle {
    match direction {
        Direction::Inout => Obstacle::Unsupported(format!("the inout port `{port}`")),
        _ => conflict,
    }
}
