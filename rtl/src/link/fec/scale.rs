use flitforge_spec::link::FIELD_POLYNOMIAL;

use crate::prelude::*;

const SYMBOL_BITS: usize = 8;

/// Multiplies each byte of a word by a power of alpha, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Scale {
    pub factor: Signal<In, Word>,
    pub product: Signal<Out, Word>,
    /// By distance: the bits that count in the bit so much higher in their byte, or so much lower.
    rising: Vec<Constant<Word>>,
    falling: Vec<Constant<Word>>,
    _power: usize,
}

impl Scale {
    pub fn new(power: usize) -> Self {
        let times_alpha = |byte: u8, _| (byte << 1) ^ ((byte >> 7) * FIELD_POLYNOMIAL);
        let image = |bit: usize| u16::from((0..power).fold(1 << bit, times_alpha));
        let diagonal = |to: &dyn Fn(usize) -> Option<usize>| {
            let counts = |bit: usize| to(bit).is_some_and(|to| image(bit) >> to & 1 == 1);
            Constant::new(Word::from_bits((0..FLIT_BITS).map(|bit| counts(bit % SYMBOL_BITS))))
        };
        Self {
            factor: word(FLIT_BITS),
            product: word(FLIT_BITS),
            rising: (0..SYMBOL_BITS).map(|by| diagonal(&|bit| Some(bit + by))).collect(),
            falling: (1..SYMBOL_BITS).map(|by| diagonal(&|bit| bit.checked_sub(by))).collect(),
            _power: power,
        }
    }
}

/// Multiplies 16 symbols of GF(256) by a constant: a bit matrix, taken by its diagonals.
#[exportable("{}", self._power)]
impl Logic for Scale {
    fn update(&mut self) {
        self.product.next = self.factor.val() & self.rising[0].val();
        for by in 1..SYMBOL_BITS {
            let going_up = self.factor.val() & self.rising[by].val();
            let going_down = self.factor.val() & self.falling[by - 1].val();
            self.product.next = self.product.val() ^ (going_up << by) ^ (going_down >> by);
        }
    }
}
