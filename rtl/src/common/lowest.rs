use flitforge_hdl::prelude::*;

/// Finds the lowest set bit, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Lowest {
    pub bits: Signal<In, Word>,
    /// Zero if no bit is set, as is `index`.
    pub one_hot: Signal<Out, Word>,
    pub index: Signal<Out, Word>,
    /// Every position above it.
    pub above: Signal<Out, Word>,
    up_to_lowest: Signal<Local, Word>,
    /// For each bit of `index`, the positions that have it set.
    with_index_bit: Vec<Constant<Word>>,
    _index_width: usize,
}

impl Lowest {
    pub fn new(width: usize) -> Self {
        let index_width = Word::index_width(width);
        let with_bit = |bit: usize| {
            let mark =
                |set: Word, position: usize| set.replace_bit(position, position >> bit & 1 == 1);
            Constant::new((0..width).fold(Word::zero(width), mark))
        };
        Self {
            bits: word(width),
            one_hot: word(width),
            index: word(index_width),
            above: word(width),
            with_index_bit: (0..index_width).map(with_bit).collect(),
            _index_width: index_width,
            ..Self::default()
        }
    }
}

/// Finds the lowest set bit. Subtracting one flips every bit up to that one.
#[exportable]
impl Logic for Lowest {
    #[hdl_gen]
    fn update(&mut self) {
        self.up_to_lowest.next = self.bits.val() ^ (self.bits.val() - 1);
        self.one_hot.next = self.bits.val() & self.up_to_lowest.val();
        self.above.next = !self.up_to_lowest.val();
        self.index.next = bit_cast_to(0, self._index_width);
        for bit in 0..self._index_width {
            self.index.next = self
                .index
                .val()
                .replace_bit(bit, (self.one_hot.val() & self.with_index_bit[bit].val()).any());
        }
    }
}
