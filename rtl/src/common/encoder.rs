use crate::prelude::*;

/// Gives the position of the one bit that is set, or zero for none, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Encoder {
    pub one_hot: Signal<In, Word>,
    pub index: Signal<Out, Word>,
    /// For each bit of `index`, the positions that have it set.
    with_bit: Vec<Constant<Word>>,
}

impl Encoder {
    pub fn new(width: usize) -> Self {
        let bits = Word::index_width(width);
        let with_bit = |bit| Word::from_bits((0..width).map(|position| position >> bit & 1 == 1));
        let with_bit = (0..bits).map(with_bit).map(Constant::new).collect();
        Self { one_hot: word(width), index: word(bits), with_bit }
    }
}

#[exportable(inline)]
impl Logic for Encoder {
    fn update(&mut self) {
        self.index.next = Word::zero(self.index.width());
        for (bit, positions) in self.with_bit.iter().enumerate() {
            self.index.next =
                self.index.val().replace_bit(bit, (self.one_hot.val() & positions.val()).any());
        }
    }
}
