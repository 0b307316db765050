use flitforge_hdl::prelude::*;

use super::count_width;

/// Counts the set bits, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Population {
    pub bits: Signal<In, Word>,
    pub count: Signal<Out, Word>,
    sums: Signal<Local, Word>,
    /// For each step, every other field of its width.
    low_fields: Vec<Constant<Word>>,
    _width: usize,
}

impl Population {
    pub fn new(width: usize) -> Self {
        let low_fields = |step: usize| {
            let mark =
                |set: Word, position: usize| set.replace_bit(position, position >> step & 1 == 0);
            Constant::new((0..width).fold(Word::zero(width), mark))
        };
        Self {
            bits: word(width),
            count: word(count_width(width)),
            low_fields: (0..clog2(width)).map(low_fields).collect(),
            _width: width,
            ..Self::default()
        }
    }
}

/// Counts the set bits with a tree of adders: each step adds neighbouring fields into wider ones.
#[exportable]
impl Logic for Population {
    #[hdl_gen]
    fn update(&mut self) {
        self.sums.next = self.bits.val();
        for step in 0..clog2(self._width) {
            self.sums.next = (self.sums.val() & self.low_fields[step].val())
                + ((self.sums.val() >> (1 << step)) & self.low_fields[step].val());
        }
        self.count.next = bit_cast_to(self.sums.val(), count_width(self._width));
    }
}
