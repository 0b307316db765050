use flitforge_hdl::prelude::*;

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
    count: Reg<Bits<32>>,
}

/// A time-out.
#[exportable]
impl Logic for Timer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count);
        self.expired.next = false;
        if self.run.val() {
            self.count.d.next = self.count.q.val() + 1;
            self.expired.next = self.limit.val().any() & (self.count.d.next >= self.limit.val());
        }
        if self.restart.val() {
            self.count.d.next = 0.into();
        }
    }
}
