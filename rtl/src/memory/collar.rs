use flitforge_spec::self_test::BACKGROUNDS;

use super::health::DEFECT;
use super::march::March;
use crate::prelude::*;

/// What one RAM needs for the self-test: it gives the accesses, and judges the words that come back.
#[derive(Default, LogicBlock, Simulate)]
pub struct Collar {
    pub clock: Signal<In, ClockReset>,
    pub march: Signal<In, March>,
    /// The next four take the place of the RAM's own user's.
    pub tests: Signal<Out, Bit>,
    pub write: Signal<Out, Bit>,
    pub read: Signal<Out, Bit>,
    pub address: Signal<Out, Word>,
    pub write_data: Signal<Out, Word>,
    pub read_data: Signal<In, Word>,
    pub health: Signal<Out, Health>,

    was_reset: Reg<Bit>,
    /// It must outlast the reset in which the test runs.
    has_failed: DataReg<Bit>,
    /// All but the first, which is zero.
    backgrounds: Vec<Constant<Word>>,
    _depth: usize,
}

impl Collar {
    pub fn new(depth: usize, width: usize) -> Self {
        let background = |bit: usize| Word::from_bits((0..width).map(|at| at >> bit & 1 == 1));
        Self {
            address: word(Word::index_width(depth)),
            write_data: word(width),
            read_data: word(width),
            was_reset: Reg::new(true),
            backgrounds: (0..clog2(width).min(BACKGROUNDS - 1))
                .map(background)
                .map(Constant::new)
                .collect(),
            _depth: depth,
            ..Self::default()
        }
    }
}

#[exportable(inline)]
impl Logic for Collar {
    fn update(&mut self) {
        let march = self.march.val();
        self.was_reset.d.next = false;
        self.tests.next = march.active & self.was_reset.q.val();

        let mut pattern = Word::zero(self.write_data.width());
        for (at, background) in self.backgrounds.iter().enumerate() {
            pattern |= background.val().only_if(march.background.get_bit(at));
        }
        let exists = march.address.index() < self._depth;
        self.write.next = march.write & exists;
        self.read.next = march.read & exists;
        self.address.next = bit_cast_to(march.address, self.address.width());
        self.write_data.next = if march.inverted { !pattern } else { pattern };

        let is_wrong = march.checks & exists & (self.read_data.val() != !self.write_data.val());
        if self.tests.val() {
            self.has_failed.d.next = !march.clears & (self.has_failed.q.val() | is_wrong);
        }
        self.has_failed.matters_if(false);
        self.health.next =
            bits::<HEALTH_BITS>(DEFECT).only_if(march.reports & self.has_failed.q.val());
    }
}
