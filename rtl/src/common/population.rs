use crate::prelude::*;

/// Counts the set bits, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Population {
    pub bits: Signal<In, Word>,
    pub count: Signal<Out, Word>,
    /// For each step, every other field of its width.
    low_fields: Vec<Constant<Word>>,
}

impl Population {
    pub fn new(width: usize) -> Self {
        let low_fields = |step| Word::from_bits((0..width).map(|at| at >> step & 1 == 0));
        Self {
            bits: word(width),
            count: word(count_width(width)),
            low_fields: (0..clog2(width)).map(low_fields).map(Constant::new).collect(),
        }
    }
}

/// Counts the set bits with a tree of adders: each step adds neighbouring fields into wider ones.
#[exportable]
impl Logic for Population {
    fn update(&mut self) {
        let mut sums = self.bits.val();
        for (step, low_fields) in self.low_fields.iter().enumerate() {
            sums = (sums & low_fields.val()) + ((sums >> (1 << step)) & low_fields.val());
        }
        self.count.next = bit_cast_to(sums, self.count.width());
    }
}
