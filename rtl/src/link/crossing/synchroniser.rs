use crate::prelude::*;

/// Brings a level that seldom changes into this block's clock, in two edges.
#[derive(Default, LogicBlock, Simulate)]
pub struct Synchroniser {
    pub clock: Signal<In, ClockReset>,
    pub level: Signal<In, Bit>,
    pub own_level: Signal<Out, Bit>,

    sampled: DataReg<Bit>,
    settled: DataReg<Bit>,
}

#[exportable]
impl Logic for Synchroniser {
    fn update(&mut self) {
        self.sampled.d.next = self.level.val();
        self.settled.d.next = self.sampled.q.val();
        self.own_level.next = self.settled.q.val();
    }
}
