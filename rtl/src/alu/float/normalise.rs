use super::format::Format;
use crate::prelude::*;

/// An adder's third step: shifts the leading one to the top, or as far as the smallest exponent allows.
#[derive(Default, LogicBlock, Simulate)]
pub struct Normalise {
    /// Without it the outputs are zero.
    pub enable: Signal<In, Bit>,
    pub unshifted: Signal<In, Word>,
    pub marked: Signal<In, Word>,
    pub significand: Signal<Out, Word>,
    /// How far it was shifted. At 1, the exponent stays as it is.
    pub places: Signal<Out, Word>,
    _format: Format,
}

impl Normalise {
    pub fn new(format: Format) -> Self {
        let width = format.working_bits();
        Self {
            unshifted: word(width),
            marked: word(width),
            significand: word(width),
            places: word(format.exponent_bits),
            _format: format,
            ..Self::default()
        }
    }
}

#[exportable("{}", self._format.name)]
impl Logic for Normalise {
    fn update(&mut self) {
        let width = self.marked.width();
        let mut normal = self.unshifted.val();
        let mut marked = self.marked.val();
        let mut shifts = Word::zero(self.places.width());
        // Steps are decided two at a time, so that fewer wait for a shift.
        let mut next_is_short = false;
        for step in (0..clog2(width)).rev() {
            let places: usize = 1 << step;
            let is_short = if step % 2 == 0 && step + 1 < clog2(width) {
                next_is_short
            } else {
                !(marked >> (width - places)).any()
            };
            if step % 2 == 1 {
                next_is_short = !(marked >> (width - places - places / 2)).any()
                    | (!is_short & !(marked >> (width - places / 2)).any());
            }
            shifts = shifts.replace_bit(step, is_short);
            if is_short {
                normal <<= places;
                marked <<= places;
            }
        }

        self.significand.next = normal.only_if(self.enable.val());
        self.places.next = shifts.only_if(self.enable.val());
    }
}
