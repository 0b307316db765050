//! Instances of a Liberty library's cells.

use super::draft::Draft;
use super::gates::{Gate, Gates};
use super::{Bit, Cell, Name, Obstacle, Register};
use crate::liberty::{self, Behaviour, Function, Level, Role, Store, StoreKind};
use crate::logic::{Algebra, Lit, Words};

/// What the functions of one instance read.
struct Operands {
    /// By port and bit.
    pins: Vec<Vec<Lit>>,
    /// By store: its two variables.
    stores: Vec<[Lit; 2]>,
}

impl<'a> Draft<'a> {
    pub fn add_library_cell(
        &mut self,
        scope: usize,
        name: &str,
        cell: &'a Cell,
        known: &liberty::Cell,
    ) -> Result<(), Obstacle> {
        let (outputs, stores) = match &known.behaviour {
            Behaviour::Known { outputs, stores } => (outputs, stores),
            Behaviour::Refused(what) => {
                return Err(
                    self.refuse(&format!("the cell `{}`, with {what},", cell.kind), cell.source())
                );
            }
            Behaviour::Macro => return Err(Obstacle::NoBody(cell.kind.clone())),
        };
        self.check_pins(cell, |pin| known.ports.iter().any(|port| port.name == pin))?;
        let (mut operands, mut is_off) =
            (Operands { pins: Vec::new(), stores: Vec::new() }, Lit::FALSE);
        for port in &known.ports {
            let width = port.range.map_or(1, |[left, right]| left.abs_diff(right) as usize + 1);
            let mut bits = cell.bits(&port.name).to_vec();
            let level = matches!(port.role, Role::Power | Role::Ground)
                .then_some(matches!(port.role, Role::Power));
            let fill = if bits.is_empty() {
                level.map_or(Bit::Unknown, Bit::Constant)
            } else {
                Bit::Constant(false)
            };
            bits.resize(if matches!(port.role, Role::Output) { 0 } else { width }, fill);
            let pins = self.read(scope, &bits, cell.source())?;
            if let Some(level) = level {
                // A layout tool connects a supply that the netlist leaves open.
                let gates = &mut self.circuit.gates;
                let is_open = gates.is_unknown(pins[0]);
                let is_wrong = gates.and(!is_open, pins[0].inverted_if(level));
                is_off = gates.or(is_off, is_wrong);
            }
            operands.pins.push(pins);
        }

        let gates = &mut self.circuit.gates;
        operands
            .stores
            .extend(stores.iter().map(|_| [Gate::Source, Gate::Open].map(|it| gates.push(it))));
        for (store, &variables) in stores.iter().zip(&operands.stores) {
            let mut register = self.store(store, variables, &operands, cell);
            let word = format!("{}{name}", self.scopes[scope].path).into();
            register.names.push(Name { word, index: None });
            self.keep(register, scope, cell);
        }
        for output in outputs {
            let bits = cell.bits(&known.ports[output.pin.port].name);
            let Some(&bit) = bits.get(output.pin.bit) else { continue };
            if output.floats.is_some() {
                return Err(
                    self.refuse(&format!("the tri-state cell `{}`", cell.kind), cell.source())
                );
            }
            let mut value = operands.value(&mut self.circuit.gates, &output.value);
            if is_off != Lit::FALSE {
                let site = self.site(cell.source(), "the cell has no power");
                value = self.circuit.gates.spoilt(value, is_off, site);
            }
            self.drive(scope, &[bit], &[value])?;
        }
        Ok(())
    }

    /// `second` is still to be driven.
    fn store(
        &mut self,
        store: &Store,
        [value, second]: [Lit; 2],
        operands: &Operands,
        cell: &Cell,
    ) -> Register {
        let mut register = Register { value, ..Register::default() };
        let mut of = |function| operands.value(&mut self.circuit.gates, function);
        let (clear, preset) = (of(&store.clear), of(&store.preset));
        match &store.kind {
            StoreKind::FlipFlop { clock, next } => {
                (register.clock, register.next) = (of(clock), of(next))
            }
            StoreKind::Latch { enable, data } => {
                (register.load, register.loaded) = (of(enable), of(data))
            }
        }
        let both = self.circuit.gates.and(clear, preset);
        let [first_level, second_level] =
            [(&store.both[0], value), (&store.both[1], !value)].map(|(level, kept)| match level {
                _ if both == Lit::FALSE => Lit::FALSE,
                Level::Low => Lit::FALSE,
                Level::High => Lit::TRUE,
                Level::Unchanged => kept,
                Level::Unknown => {
                    let site = self.site(cell.source(), "set and clear are active at once");
                    self.circuit.gates.spoilt(Lit::FALSE, Lit::TRUE, site)
                }
            });
        for (is_active, level) in [(preset, Lit::TRUE), (clear, Lit::FALSE), (both, first_level)] {
            self.overrule(&mut register, is_active, level);
        }
        let gates = &mut self.circuit.gates;
        let shown = gates.mux(both, second_level, !value);
        gates.replace(second, Gate::Wire(shown));
        register
    }
}

impl Operands {
    fn value(&self, gates: &mut Gates, function: &Function) -> Lit {
        let mut both = |pair: &[Function; 2]| pair.each_ref().map(|it| self.value(gates, it));
        match function {
            Function::Constant(value) => (*value).into(),
            Function::Pin(pin) => self.pins[pin.port][pin.bit],
            Function::Store { index, second } => self.stores[*index][usize::from(*second)],
            Function::Not(operand) => !self.value(gates, operand),
            Function::And(pair) => {
                let [a, b] = both(pair);
                gates.and(a, b)
            }
            Function::Or(pair) => {
                let [a, b] = both(pair);
                gates.or(a, b)
            }
            Function::Xor(pair) => {
                let [a, b] = both(pair);
                gates.xor(a, b)
            }
        }
    }
}
