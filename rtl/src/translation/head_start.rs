use flitforge_spec::pages::CATCH_UP_CYCLES;

use crate::prelude::*;

const CYCLES: u64 = CATCH_UP_CYCLES as u64;

/// Holds invalidations off for a lookup that they keep setting back. It begins only on an edge that
/// takes one, so whoever has seen that none is refused can count on that.
#[derive(Default, LogicBlock, Simulate)]
pub struct HeadStart {
    pub clock: Signal<In, ClockReset>,
    /// The lookup must start again.
    pub set_back: Signal<In, Bit>,
    /// An invalidation is taken that sets it back, or may yet.
    pub threatened: Signal<In, Bit>,
    pub has_result: Signal<In, Bit>,
    pub sweeping: Signal<In, Bit>,
    pub lasts: Signal<Out, Bit>,
    /// The lookup has had its head start, and is threatened again.
    pub starves: Signal<Out, Bit>,
    was_set_back: Reg<Bit>,
    was_granted: Reg<Bit>,
    is_starved: Reg<Bit>,
    cycles_left: Reg<Bits<{ count_width(CATCH_UP_CYCLES) }>>,
}

#[exportable]
impl Logic for HeadStart {
    fn update(&mut self) {
        self.lasts.next = self.cycles_left.q.val().any();
        self.starves.next = self.is_starved.q.val();
        self.was_set_back.d.next =
            self.set_back.val() | (self.was_set_back.q.val() & !self.has_result.val());
        if self.has_result.val() {
            self.cycles_left.d.next = 0.into();
            self.was_granted.d.next = false;
            self.is_starved.d.next = false;
        } else if self.threatened.val() & self.was_set_back.q.val() {
            self.cycles_left.d.next = CYCLES.into();
            self.was_granted.d.next = true;
            self.is_starved.d.next = self.was_granted.q.val();
        } else if self.lasts.val() & !self.sweeping.val() {
            self.cycles_left.d.next -= 1;
        }
    }
}
