use super::records::{BEHIND, Count};
use crate::prelude::*;

/// The room that the neighbour has for one class.
#[derive(Default, LogicBlock, Simulate)]
pub struct Credits {
    pub clock: Signal<In, ClockReset>,
    /// Forgets all credit.
    pub restart: Signal<In, Bit>,
    pub heard: Signal<In, Bit>,
    pub heard_limit: Signal<In, Count>,
    /// A flit is sent for the first time.
    pub spend: Signal<In, Bit>,
    /// The longest packet would fit. Asking for no less keeps a header's length off this path.
    pub enough: Signal<Out, Bit>,
    /// Credit has just come, of what the next packet lacked.
    pub gained: Signal<Out, Bit>,
    has_enough: Reg<Bit>,
    has_gained: Reg<Bit>,
    /// Since the last flit. A limit that runs round and round then gains nothing.
    had_enough: Reg<Bit>,
    limit: Reg<Count>,
    spent: Reg<Count>,
}

/// Credit, as the difference of two totals.
#[exportable]
impl Logic for Credits {
    fn update(&mut self) {
        let limit = self.limit.q.val();
        let available = limit - self.spent.q.val();
        self.has_enough.d.next = !self.restart.val()
            & if self.spend.val() {
                available.index() > MAX_PACKET_FLITS
            } else {
                available.index() >= MAX_PACKET_FLITS
            };
        self.enough.next = self.has_enough.q.val();
        let gain = self.heard_limit.val() - limit;
        if self.heard.val() & !gain.get_bit(BEHIND) {
            self.limit.d.next = self.heard_limit.val();
        }
        self.had_enough.d.next = (self.had_enough.q.val() | self.has_enough.d.next)
            & !self.spend.val()
            & !self.restart.val();
        self.has_gained.d.next = (self.limit.d.next != limit) & !self.had_enough.q.val();
        self.gained.next = self.has_gained.q.val();
        if self.spend.val() {
            self.spent.d.next += 1;
        }
        if self.restart.val() {
            self.limit.d.next = 0.into();
            self.spent.d.next = 0.into();
        }
    }
}
