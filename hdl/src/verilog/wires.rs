//! The named vectors of a module, and which of their bits are read.

use bitvec::prelude::*;

use super::names::Names;

/// Neighbouring bits of a named vector.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Span {
    wire: usize,
    offset: usize,
    pub width: usize,
}

impl Span {
    pub fn part(self, offset: usize, width: usize) -> Self {
        Self { offset: self.offset + offset, width, ..self }
    }

    /// This span and the one just above it, as one.
    pub fn extended(self, above: Self) -> Option<Self> {
        let touches = self.wire == above.wire && self.offset + self.width == above.offset;
        touches.then_some(Self { width: self.width + above.width, ..self })
    }
}

#[derive(Default)]
pub(super) struct Wires {
    pub names: Names,
    wires: Vec<(String, BitVec)>,
}

impl Wires {
    /// A vector called `wanted`, or nearly that.
    pub fn declare(&mut self, wanted: &str, width: usize) -> Span {
        let name = self.names.unique(wanted);
        self.declare_as(name, width)
    }

    pub fn declare_as(&mut self, name: String, width: usize) -> Span {
        self.wires.push((name, bitvec![0; width]));
        Span { wire: self.wires.len() - 1, offset: 0, width }
    }

    pub fn text(&self, Span { wire, offset, width }: Span) -> String {
        match &self.wires[wire] {
            (name, bits) if width == bits.len() => name.clone(),
            (name, _) if width == 1 => format!("{name}[{offset}]"),
            (name, _) => format!("{name}[{}:{offset}]", offset + width - 1),
        }
    }

    /// The span's text, for use as an operand.
    pub fn read(&mut self, span: Span) -> String {
        self.wires[span.wire].1[span.offset..][..span.width].fill(true);
        self.text(span)
    }

    pub fn is_whole(&self, span: Span) -> bool {
        span.width == self.wires[span.wire].1.len()
    }

    /// The text of every run of bits that has not been read.
    pub fn unread(&self) -> Vec<String> {
        let mut runs: Vec<Span> = Vec::new();
        for (wire, (_, read)) in self.wires.iter().enumerate() {
            for bit in read.iter_zeros().map(|offset| Span { wire, offset, width: 1 }) {
                match runs.last_mut().and_then(|run| Some((run.extended(bit)?, run))) {
                    Some((longer, run)) => *run = longer,
                    None => runs.push(bit),
                }
            }
        }
        runs.into_iter().map(|run| self.text(run)).collect()
    }
}
