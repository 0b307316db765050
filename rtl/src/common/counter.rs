use flitforge_hdl::prelude::*;

/// Counts events from reset on, and wraps.
#[derive(Default, LogicBlock)]
pub struct Counter {
    pub clock: Signal<In, ClockReset>,
    pub increment: Signal<In, Bit>,
    pub count: Signal<Out, Bits<32>>,
    total: Reg<Bits<32>>,
}

/// Counts the cycles in which `increment` is high, and wraps.
#[exportable]
impl Logic for Counter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, total);
        if self.increment.val() {
            self.total.d.next = self.total.q.val() + 1;
        }
        self.count.next = self.total.q.val();
    }
}
