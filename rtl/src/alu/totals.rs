use super::control::Control;
use crate::memory::Staged;
use crate::prelude::*;

/// With FP8 the totals are wider than any one code.
const PART_BITS: usize = 64;

/// A running total for each position.
#[derive(Default, LogicBlock, Simulate)]
pub struct Totals {
    pub clock: Signal<In, ClockReset>,
    /// Its total is on `earlier` two cycles later, unless it is the first.
    pub entering: Signal<In, Control>,
    pub earlier: Signal<Out, Word>,
    /// Its total is `later`, and is stored unless it is the last.
    pub storing: Signal<In, Control>,
    pub later: Signal<In, Word>,
    pub upset: Signal<In, Upset>,
    /// `FAILED` is about `earlier`.
    pub health: Signal<Out, Health>,
    parts: Vec<Staged<Word>>,
    /// For each of the last cycles: it read a total.
    has_read: Reg<Bits<2>>,
}

impl Totals {
    pub fn new(width: usize, protection: Protection) -> Self {
        let part = || Staged::new(LINE_FLITS, Word::zero(PART_BITS), protection);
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
        let reads = entering.valid & !entering.first;
        let has_read = self.has_read.q.val();
        self.has_read.d.next = (has_read << 1).replace_bit(0, reads);
        self.earlier.next = Word::zero(self.later.width());
        for (p, part) in self.parts.iter_mut().enumerate() {
            part.read_if(reads, entering.position.into());
            part.load_if(has_read.get_bit(0));
            part.in_use.next = has_read.get_bit(1);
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
