use flitforge_hdl::prelude::*;

use super::count_width;

/// Says when a part needs its clock: while it has work, and until it has come to rest after that or a reset.
#[derive(Default, LogicBlock, Simulate)]
pub struct Dozer {
    pub clock: Signal<In, ClockReset>,
    pub is_busy: Signal<In, Bit>,
    pub runs: Signal<Out, Bit>,

    lingering: Reg<Word>,
    _cycles: usize,
}

impl Dozer {
    /// For a part in which nothing changes after so many idle `cycles`. The proof `gating` shows that.
    pub fn new(cycles: usize) -> Self {
        let lingering = Reg::new(Word::new(cycles as u128, count_width(cycles)));
        Self { lingering, _cycles: cycles, ..Self::default() }
    }
}

#[exportable]
impl Logic for Dozer {
    fn update(&mut self) {
        let lingering = self.lingering.q.val();
        self.runs.next = self.is_busy.val() | lingering.any();
        if self.is_busy.val() {
            self.lingering.d.next = bit_cast_to(self._cycles, self.lingering.width());
        } else if lingering.any() {
            self.lingering.d.next = lingering - 1;
        }
    }
}
