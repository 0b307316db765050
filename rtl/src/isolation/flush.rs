use flitforge_hdl::prelude::*;

use crate::link::{BEHIND, Count, LinkProgress};

/// Makes a command last until the neighbour has acknowledged all that the link took before its end,
/// or the link has long been down. Until then an old packet could still arrive.
#[derive(Default, LogicBlock, Simulate)]
pub struct Flush {
    pub clock: Signal<In, ClockReset>,
    pub busy: Signal<In, Bit>,
    pub progress: Signal<In, LinkProgress>,
    pub unfinished: Signal<Out, Bit>,
    was_busy: Reg<Bit>,
    waiting: Reg<Bit>,
    mark: Reg<Count>,
}

/// Waits for the acknowledgement of all that has been sent.
#[exportable]
impl Logic for Flush {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, was_busy, waiting, mark);
        self.was_busy.d.next = self.busy.val();
        self.waiting.d.next = self.waiting.q.val()
            & !self.progress.val().is_quiet
            & (self.progress.val().acknowledged - self.mark.q.val()).get_bit(BEHIND);
        if self.was_busy.q.val() {
            self.waiting.d.next = !self.progress.val().is_quiet;
            self.mark.d.next = self.progress.val().sent;
        }
        self.unfinished.next = self.busy.val() | self.was_busy.q.val() | self.waiting.q.val();
    }
}
