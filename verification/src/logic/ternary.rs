//! Logic with Verilog's X as a third value.

use std::ops::Not;

use super::{Algebra, Graph, Lit, Words};

/// `value` counts only where the bit is not `unknown`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Trit {
    pub value: Lit,
    pub unknown: Lit,
}

impl Trit {
    pub const X: Self = Self { value: Lit::FALSE, unknown: Lit::TRUE };

    /// Whether `other` fails to be what this is. An X leaves it free.
    pub fn is_broken_by(self, other: Self, graph: &mut Graph) -> Lit {
        let differs = graph.xor(self.value, other.value);
        let is_wrong = graph.or(differs, other.unknown);
        graph.and(!self.unknown, is_wrong)
    }
}

impl From<Lit> for Trit {
    fn from(value: Lit) -> Self {
        Self { value, unknown: Lit::FALSE }
    }
}

impl Not for Trit {
    type Output = Self;

    fn not(self) -> Self {
        Self { value: !self.value, ..self }
    }
}

/// Builds two gates' worth for each gate. Where no X can come, the second folds away.
pub struct Ternary<'a>(pub &'a mut Graph);

impl Ternary<'_> {
    /// As `?:`, which is not X where both sides agree.
    pub fn mux(&mut self, condition: Trit, then: Trit, otherwise: Trit) -> Trit {
        let graph = &mut *self.0;
        let mut unknown = graph.mux(condition.value, then.unknown, otherwise.unknown);
        if condition.unknown != Lit::FALSE {
            let differs = graph.xor(then.value, otherwise.value);
            let is_open = graph.any(&[then.unknown, otherwise.unknown, differs]);
            let matters = graph.and(condition.unknown, is_open);
            unknown = graph.or(unknown, matters);
        }
        Trit { value: graph.mux(condition.value, then.value, otherwise.value), unknown }
    }
}

impl Algebra for Ternary<'_> {
    type Value = Trit;

    fn and(&mut self, a: Trit, b: Trit) -> Trit {
        let mut unknown = self.0.or(a.unknown, b.unknown);
        if unknown != Lit::FALSE {
            for Trit { value, unknown: is_x } in [a, b] {
                let may_be_one = self.0.or(value, is_x);
                unknown = self.0.and(unknown, may_be_one);
            }
        }
        Trit { value: self.0.and(a.value, b.value), unknown }
    }

    fn xor(&mut self, a: Trit, b: Trit) -> Trit {
        Trit { value: self.0.xor(a.value, b.value), unknown: self.0.or(a.unknown, b.unknown) }
    }
}
