use crate::prelude::*;

/// The steps that come before the register.
const EARLY_STEPS: usize = 3;

/// Counts the set bits, in the next cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Population {
    pub clock: Signal<In, ClockReset>,
    pub bits: Signal<In, Word>,
    pub count: Signal<Out, Word>,
    /// `count` is needed in this cycle.
    pub in_use: Signal<In, Bit>,
    /// For each step, every other field of its width.
    low_fields: Vec<Constant<Word>>,
    partial_sums: DataReg<Word>,
}

impl Population {
    pub fn new(width: usize) -> Self {
        let low_fields = |step| Word::from_bits((0..width).map(|at| at >> step & 1 == 0));
        Self {
            bits: word(width),
            count: word(count_width(width)),
            low_fields: (0..clog2(width)).map(low_fields).map(Constant::new).collect(),
            partial_sums: DataReg::data(width),
            ..Self::default()
        }
    }
}

/// Counts the set bits with a tree of adders: each step adds neighbouring fields into wider ones.
#[exportable]
impl Logic for Population {
    fn update(&mut self) {
        let mut early = self.bits.val();
        let mut late = self.partial_sums.q.val();
        for (step, low_fields) in self.low_fields.iter().enumerate() {
            if step < EARLY_STEPS {
                early = (early & low_fields.val()) + ((early >> (1 << step)) & low_fields.val());
            } else {
                late = (late & low_fields.val()) + ((late >> (1 << step)) & low_fields.val());
            }
        }
        self.partial_sums.d.next = early;
        self.count.next = bit_cast_to(late, self.count.width());

        self.partial_sums.matters_if(self.in_use.val());
    }
}
