use flitforge_hdl::prelude::*;
use flitforge_spec::packet::LINE_FLITS;

use super::control::Control;
use crate::ecc::{Health, Protected, Protection, Upset};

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
    part: Signal<Local, Word>,
    _width: usize,
}

impl Totals {
    pub fn new(width: usize, protection: Protection) -> Self {
        let part = || Protected::new(LINE_FLITS, Word::zero(PART_BITS), protection);
        Self {
            earlier: word(width),
            later: word(width),
            parts: many(width / PART_BITS, part),
            _width: width,
            ..Self::default()
        }
    }
}

/// The totals of the folds under way.
#[exportable]
impl Logic for Totals {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_read);
        self.has_read.d.next = self.entering.val().valid & !self.entering.val().first;
        self.earlier.next = bit_cast_to(0, self._width);
        self.health.next = 0.into();
        for p in 0..self._width / PART_BITS {
            self.parts[p].clock.next = self.clock.val();
            self.parts[p].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.parts[p].health.val();
            self.parts[p].read.next = self.has_read.d.next;
            self.parts[p].read_address.next = self.entering.val().position.into();
            self.parts[p].needed.next = self.has_read.q.val();
            self.parts[p].in_use.next = self.has_read.q.val();
            self.part.next = self.parts[p].read_data.val();
            self.earlier.next =
                self.earlier.val() | (bit_cast_to(self.part.val(), self._width) << (p * PART_BITS));
            self.parts[p].write.next = self.storing.val().valid & !self.storing.val().last;
            self.parts[p].write_address.next = self.storing.val().position.into();
            self.part.next = self.later.val().get_bits::<PART_BITS>(p * PART_BITS).into();
            self.parts[p].write_data.next = self.part.val();
        }
    }
}
