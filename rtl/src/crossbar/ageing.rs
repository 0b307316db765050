use crate::prelude::*;

/// Decides which outputs an input asks for: all that it has a packet for while it is idle, and the
/// overdue ones while it is busy. A queue is overdue once it has gone unserved for a whole epoch.
///
/// Without that, long packets could keep an input and an output busy at different times for ever.
/// A busy input cannot accept a grant, so the output waits for it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Ageing {
    pub clock: Signal<In, ClockReset>,
    pub epoch_ends: Signal<In, Bit>,
    pub occupied: Signal<In, Word>,
    /// What an idle input asks for.
    pub wanted: Signal<In, Word>,
    pub busy: Signal<In, Bit>,
    /// The outputs that the input is matched with.
    pub served: Signal<In, Word>,
    pub requests: Signal<Out, Word>,
    /// The queues that have gone unserved since this epoch began.
    waiting: Reg<Word>,
    overdue: Reg<Word>,
}

impl Ageing {
    pub fn new(outputs: usize) -> Self {
        Self {
            occupied: word(outputs),
            wanted: word(outputs),
            served: word(outputs),
            requests: word(outputs),
            waiting: Reg::zeroed(outputs),
            overdue: Reg::zeroed(outputs),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Ageing {
    fn update(&mut self) {
        if self.epoch_ends.val() {
            self.waiting.d.next = self.occupied.val();
            self.overdue.d.next = self.waiting.q.val();
        }
        self.waiting.d.next &= !self.served.val();
        self.overdue.d.next &= !self.served.val();
        self.requests.next = if self.busy.val() { self.overdue.q.val() } else { self.wanted.val() };
    }
}
