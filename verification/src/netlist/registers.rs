//! Yosys's flip-flops and latches.

use super::draft::Draft;
use super::gates::Gate;
use super::module::digit;
use super::{Cell, Obstacle, Register};
use crate::logic::{Algebra, Lit, Words};

const KINDS: [&str; 12] = [
    "$dff",
    "$dffe",
    "$adff",
    "$adffe",
    "$aldff",
    "$aldffe",
    "$dffsr",
    "$dffsre",
    "$dlatch",
    "$adlatch",
    "$dlatchsr",
    "$sr",
];

impl<'a> Draft<'a> {
    pub fn add_register(&mut self, scope: usize, cell: &'a Cell) -> Result<(), Obstacle> {
        if !KINDS.contains(&&*cell.kind) {
            return Err(self.refuse_kind(cell));
        }
        let width = cell.bits("Q").len();
        // Each for every bit, and true if it is active.
        let [clock, enable, reset, load, set, clear] = ["CLK", "EN", "ARST", "ALOAD", "SET", "CLR"]
            .map(|port| {
                let is_low = cell.number(&format!("{port}_POLARITY")) == 0;
                let pins =
                    self.pin(scope, cell, port)?.into_iter().map(|it| it.inverted_if(is_low));
                Ok(Vec::from_iter(pins.cycle().take(width)))
            });
        let [clock, enable, reset, load, set, clear] =
            [clock?, enable?, reset?, load?, set?, clear?];
        let (data, loaded) = (self.pin(scope, cell, "D")?, self.pin(scope, cell, "AD")?);
        // Those of an `always` block, from the one that all others win over.
        let ranks = (0..).take_while(|rank| cell.connections.contains_key(&format!("LOAD{rank}")));
        let mut ranked = Vec::new();
        for (load, value) in ranks.map(|rank| (format!("LOAD{rank}"), format!("VALUE{rank}"))) {
            let is_active = self.pin(scope, cell, &load)?[0]
                .inverted_if(cell.number(&format!("{load}_POLARITY")) == 0);
            ranked.insert(0, (is_active, cell.bits(&value), self.pin(scope, cell, &value)?));
        }
        let (word, mut values) = (Some(self.circuit.registers.len()), Vec::new());
        for bit in 0..width {
            let reset_value = match digit(cell.parameters.get("ARST_VALUE"), bit) {
                Some(value) => value.into(),
                None if reset.is_empty() => Lit::FALSE,
                None => self.read(scope, &[super::Bit::Unknown], cell.source())?[0],
            };
            let gates = &mut self.circuit.gates;
            let value = gates.push(Gate::Source);
            let mut register = Register { value, word, ..Register::default() };
            if let Some(&clock) = clock.get(bit) {
                let is_enabled = enable.get(bit).copied().unwrap_or(Lit::TRUE);
                (register.clock, register.next) = (clock, gates.mux(is_enabled, data[bit], value));
            }
            let loads = [
                (enable.get(bit).filter(|_| clock.is_empty()), data.get(bit).copied()),
                (load.get(bit), loaded.get(bit).copied()),
                (reset.get(bit), Some(reset_value)),
                (set.get(bit), Some(Lit::TRUE)),
                (clear.get(bit), Some(Lit::FALSE)),
            ];
            for (&is_active, value) in loads.into_iter().filter_map(|(a, b)| a.zip(b)) {
                self.overrule(&mut register, is_active, value);
            }
            for (is_active, written, value) in &ranked {
                match written[bit] == cell.bits("Q")[bit] {
                    true => register.load = self.circuit.gates.and(register.load, !*is_active),
                    false => self.overrule(&mut register, *is_active, value[bit]),
                }
            }
            values.push(value);
            self.keep(register, scope, cell);
        }
        self.drive(scope, cell.bits("Q"), &values)
    }

    /// Gives it an asynchronous load that wins over those that it has.
    pub fn overrule(&mut self, register: &mut Register, is_active: Lit, value: Lit) {
        let gates = &mut self.circuit.gates;
        let others = if register.load == Lit::FALSE { value } else { register.loaded };
        register.loaded = gates.mux(is_active, value, others);
        register.load = !gates.and(!register.load, !is_active);
    }

    pub fn keep(&mut self, register: Register, scope: usize, cell: &'a Cell) {
        self.circuit.registers.push(register);
        self.origins.push((scope, cell));
    }
}
