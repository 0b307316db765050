use crate::prelude::*;

/// Counts the cycles in which it runs, against a limit that may change at any time.
#[derive(Default, LogicBlock, Simulate)]
pub struct Timer {
    pub clock: Signal<In, ClockReset>,
    /// 0 for none.
    pub limit: Signal<In, Bits<32>>,
    pub run: Signal<In, Bit>,
    pub restart: Signal<In, Bit>,
    /// This cycle runs, and brings the count to the limit or beyond.
    pub expired: Signal<Out, Bit>,
    /// With this cycle, so that no sum stands before the comparison.
    count: Reg<Bits<32>>,
}

impl Timer {
    pub fn new() -> Self {
        Self { count: Reg::new(1.into()), ..Self::default() }
    }
}

#[exportable]
impl Logic for Timer {
    fn update(&mut self) {
        let counted = self.count.q.val();
        self.expired.next = self.run.val() & self.limit.val().any() & (counted >= self.limit.val());
        if self.restart.val() {
            self.count.d.next = 1.into();
        } else if self.run.val() {
            self.count.d.next = counted + 1;
        }
    }
}
