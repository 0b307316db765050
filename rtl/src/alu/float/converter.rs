use flitforge_hdl::prelude::*;

use super::Format;
use super::narrow::Narrow;
use super::widen::Widen;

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
    // rust-hdl cannot cast what depends on a loop variable, so that goes through these.
    shifted: Signal<Local, Word>,
    lane: Signal<Local, Word>,
    element: Signal<Local, Word>,
    _elements: usize,
    _wide_bits: usize,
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
            _elements: elements,
            _wide_bits: lanes * LANE_BITS,
            _format: format,
            ..Self::default()
        }
    }
}

/// Converts the elements of a word to `f32` lanes, and back.
#[exportable("{}", self._format.name)]
impl Logic for Converter {
    #[hdl_gen]
    fn update(&mut self) {
        self.wide_out.next = bit_cast_to(0, self._wide_bits);
        self.narrow_out.next = bit_cast_to(0, self._elements * self._format.bits);
        for e in 0..self._elements {
            self.shifted.next = self.narrow_in.val() >> (e * self._format.bits);
            self.widen[e].enable.next = self.widens.val();
            self.widen[e].narrow.next = bit_cast_to(self.shifted.val(), self._format.bits);
            self.lane.next = self.widen[e].wide.val();
            self.wide_out.next = self.wide_out.val()
                | (bit_cast_to(self.lane.val(), self._wide_bits) << (e * LANE_BITS));

            self.narrow[e].enable.next = self.narrows.val();
            self.narrow[e].wide.next =
                self.wide_in.val().get_bits::<LANE_BITS>(e * LANE_BITS).into();
            self.element.next = self.narrow[e].narrow.val();
            self.narrow_out.next = self.narrow_out.val()
                | (bit_cast_to(self.element.val(), self._elements * self._format.bits)
                    << (e * self._format.bits));
        }
    }
}
