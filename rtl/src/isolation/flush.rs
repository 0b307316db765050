use crate::link::{BEHIND, Count, LinkProgress};
use crate::prelude::*;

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

#[exportable]
impl Logic for Flush {
    fn update(&mut self) {
        let progress = self.progress.val();
        self.was_busy.d.next = self.busy.val();
        self.waiting.d.next &=
            !progress.is_quiet & (progress.acknowledged - self.mark.q.val()).get_bit(BEHIND);
        if self.was_busy.q.val() {
            self.waiting.d.next = !progress.is_quiet;
            self.mark.d.next = progress.sent;
        }
        self.unfinished.next = self.busy.val() | self.was_busy.q.val() | self.waiting.q.val();
    }
}
