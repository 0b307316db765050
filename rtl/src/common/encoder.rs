use flitforge_hdl::prelude::*;

/// Gives the position of the one bit that is set, or zero for none, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Encoder {
    pub one_hot: Signal<In, Word>,
    pub index: Signal<Out, Word>,
    /// For each bit of `index`, the positions that have it set.
    with_index_bit: Vec<Constant<Word>>,
    _index_width: usize,
}

impl Encoder {
    pub fn new(width: usize) -> Self {
        let index_width = Word::index_width(width);
        let with_bit = |bit| Word::from_bits((0..width).map(|position| position >> bit & 1 == 1));
        Self {
            one_hot: word(width),
            index: word(index_width),
            with_index_bit: (0..index_width).map(with_bit).map(Constant::new).collect(),
            _index_width: index_width,
        }
    }
}

/// Turns a one-hot vector into a number.
#[exportable("{}", self.one_hot.val().width())]
impl Logic for Encoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.index.next = bit_cast_to(0, self._index_width);
        for bit in 0..self._index_width {
            self.index.next = self
                .index
                .val()
                .replace_bit(bit, (self.one_hot.val() & self.with_index_bit[bit].val()).any());
        }
    }
}
