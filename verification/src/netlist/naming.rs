//! Gives each register the names and the initial value of the wires that it drives.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Name;
use super::draft::Draft;
use super::gates::Gate;
use super::module::{digit, is_public};

impl Draft<'_> {
    pub fn name_registers(&mut self) {
        let (gates, registers) = (&mut self.circuit.gates, &mut self.circuit.registers);
        let places = FxHashMap::from_iter(registers.iter().zip(0..).map(|(it, at)| (it.value, at)));
        // Inner names come first, and a register's own before that of a port which shows it.
        for (scope, are_ports) in self.scopes.iter().rev().flat_map(|it| [(it, false), (it, true)])
        {
            for (name, net) in &scope.module.nets {
                let initial = net.attributes.get("init");
                let is_named = is_public(name) && !places.is_empty();
                if scope.module.ports.contains_key(name) != are_ports
                    || !is_named && initial.is_none()
                {
                    continue;
                }
                let mut word = None::<Arc<str>>;
                for (position, wire) in net.wires.clone().map(|it| scope.wire(it)).enumerate() {
                    let initial = digit(initial, position);
                    if let (Gate::Open, Some(value)) = (gates.gate(wire), initial) {
                        gates.replace(wire, Gate::Wire(value.into()));
                    }
                    let Some(&index): Option<&usize> = places.get(&gates.driver(wire)) else {
                        continue;
                    };
                    let register = &mut registers[index];
                    register.initial = register.initial.or(initial);
                    if is_named {
                        let word =
                            word.get_or_insert_with(|| format!("{}{name}", scope.path).into());
                        let index = (net.wires.len() > 1).then(|| net.index(position));
                        register.names.push(Name { word: word.clone(), index });
                    }
                }
            }
        }
        // A library cell's own name says the least.
        for (register, (_, cell)) in registers.iter_mut().zip(&self.origins) {
            if !cell.kind.starts_with('$') && !register.names.is_empty() {
                register.names.rotate_left(1);
            }
        }
    }
}
