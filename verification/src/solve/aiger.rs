//! The binary AIGER format, which has only AND gates, and latches that start at 0.

use std::ops::Not;

use crate::logic::{Algebra, Latch, Lit, Machine};

#[derive(Clone, Copy, Default)]
struct Literal(usize);

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Default)]
struct Writer {
    nodes: usize,
    gates: Vec<u8>,
}

impl Writer {
    fn node(&mut self) -> Literal {
        self.nodes += 1;
        Literal(2 * self.nodes)
    }

    fn mux(&mut self, condition: Literal, then: Literal, otherwise: Literal) -> Literal {
        let (then, otherwise) = (self.and(condition, then), self.and(!condition, otherwise));
        !self.and(!then, !otherwise)
    }
}

impl Algebra for Writer {
    type Value = Literal;

    fn and(&mut self, Literal(a): Literal, Literal(b): Literal) -> Literal {
        let gate = self.node();
        for mut distance in [gate.0 - a.max(b), a.abs_diff(b)] {
            while distance >= 0x80 {
                self.gates.push(distance as u8 | 0x80);
                distance >>= 7;
            }
            self.gates.push(distance as u8);
        }
        gate
    }

    fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        self.mux(a, !b, b)
    }
}

/// Its inputs are the machine's and then its choices at power-up. Its outputs are `goals`.
pub fn write(machine: &Machine, goals: &[Lit]) -> Vec<u8> {
    let (mut writer, mut values) = (Writer::default(), machine.graph.values());
    let variables = machine.inputs.iter().chain(&machine.power_up);
    variables.for_each(|&variable| values.set(variable, writer.node()));
    let inputs = writer.nodes;
    let stored = Vec::from_iter(machine.latches.iter().map(|_| writer.node()));
    let is_free = |latch: &Latch| latch.initial.constant().is_none();
    let has_started = machine.latches.iter().any(is_free).then(|| writer.node());
    let latches = writer.nodes - inputs;

    // A latch that starts at 1 is stored inverted.
    let as_stored =
        |latch: &Latch, bit: Literal| if latch.initial == Lit::TRUE { !bit } else { bit };
    for (latch, &stored) in machine.latches.iter().zip(&stored) {
        let state = match has_started.filter(|_| is_free(latch)) {
            Some(has_started) => writer.mux(has_started, stored, values.get(latch.initial)),
            None => as_stored(latch, stored),
        };
        values.set(latch.state, state);
    }
    machine.graph.evaluate(&mut writer, &mut values);

    let (nodes, outputs) = (writer.nodes, goals.len());
    let mut text =
        format!("aig {nodes} {inputs} {latches} {outputs} {}\n", nodes - inputs - latches);
    let nexts = machine.latches.iter().map(|latch| as_stored(latch, values.get(latch.next)));
    let lines = nexts.chain(has_started.map(|_| Literal(1))).chain(values.get_all(goals));
    text.extend(lines.map(|Literal(number)| format!("{number}\n")));
    [text.into_bytes(), writer.gates].concat()
}
