use super::format::Format;
use super::narrow::Narrow;
use super::widen::Widen;
use crate::prelude::*;

const LANE_BITS: usize = Format::F32.bits;

/// Converts each element of a word to an `f32` lane, and each such lane back, within the cycle.
/// Lanes beyond the elements are zero, and so is a result that is not asked for.
#[derive(Default, LogicBlock, Simulate)]
pub struct Converter {
    pub widens: Signal<In, Bit>,
    pub narrow_in: Signal<In, Word>,
    pub wide_out: Signal<Out, Word>,
    pub narrows: Signal<In, Bit>,
    pub wide_in: Signal<In, Word>,
    pub narrow_out: Signal<Out, Word>,
    widen: Vec<Widen>,
    narrow: Vec<Narrow>,
    _format: Format,
}

impl Converter {
    pub fn new(format: Format, word_bits: usize, lanes: usize) -> Self {
        let elements = word_bits / format.bits;
        Self {
            narrow_in: word(word_bits),
            wide_out: word(lanes * LANE_BITS),
            wide_in: word(lanes * LANE_BITS),
            narrow_out: word(word_bits),
            widen: many(elements, || Widen::new(format)),
            narrow: many(elements, || Narrow::new(format)),
            _format: format,
            ..Self::default()
        }
    }
}

#[exportable("{}", self._format.name)]
impl Logic for Converter {
    fn update(&mut self) {
        let (bits, narrow_bits, wide_bits) =
            (self._format.bits, self.narrow_in.width(), self.wide_in.width());
        self.wide_out.next = Word::zero(wide_bits);
        for (e, widen) in self.widen.iter_mut().enumerate() {
            widen.enable.next = self.widens.val();
            widen.narrow.next = bit_cast_to(self.narrow_in.val() >> (e * bits), bits);
            self.wide_out.next |= bit_cast_to(widen.wide.val(), wide_bits) << (e * LANE_BITS);
        }
        self.narrow_out.next = Word::zero(narrow_bits);
        for (e, narrow) in self.narrow.iter_mut().enumerate() {
            narrow.enable.next = self.narrows.val();
            narrow.wide.next = bit_cast_to(self.wide_in.val() >> (e * LANE_BITS), LANE_BITS);
            self.narrow_out.next |= bit_cast_to(narrow.narrow.val(), narrow_bits) << (e * bits);
        }
    }
}
