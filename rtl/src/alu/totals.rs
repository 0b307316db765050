use super::control::Control;
use crate::memory::Protected;
use crate::prelude::*;

/// A wider word would be corrected too late for the `f64` adder.
const PART_BITS: usize = 64;

/// A running total for each position.
#[derive(Default, LogicBlock, Simulate)]
pub struct Totals {
    pub clock: Signal<In, ClockReset>,
    /// Its total is on `earlier` in the next cycle, unless it is the first.
    pub entering: Signal<In, Control>,
    pub earlier: Signal<Out, Word>,
    /// Its total is `later`, and is stored unless it is the last.
    pub storing: Signal<In, Control>,
    pub later: Signal<In, Word>,
    pub upset: Signal<In, Upset>,
    /// `FAILED` is about `earlier`.
    pub health: Signal<Out, Health>,
    parts: Vec<Protected<Word>>,
    has_read: Reg<Bit>,
}

impl Totals {
    pub fn new(width: usize, protection: Protection) -> Self {
        let part = || Protected::new(LINE_FLITS, Word::zero(PART_BITS), protection);
        Self {
            earlier: word(width),
            later: word(width),
            parts: many(width / PART_BITS, part),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Totals {
    fn update(&mut self) {
        share!(upset, health => parts);
        let entering = self.entering.val();
        let storing = self.storing.val();
        self.has_read.d.next = entering.valid & !entering.first;
        self.earlier.next = Word::zero(self.later.width());
        for (p, part) in self.parts.iter_mut().enumerate() {
            part.read_if(self.has_read.d.next, entering.position.into());
            part.use_if(self.has_read.q.val());
            self.earlier.next |=
                bit_cast_to(part.read_data.val(), self.later.width()) << (p * PART_BITS);

            part.write_if(
                storing.valid & !storing.last,
                storing.position.into(),
                bit_cast_to(self.later.val() >> (p * PART_BITS), PART_BITS),
            );
        }
    }
}
