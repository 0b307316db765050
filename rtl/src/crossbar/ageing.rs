use crate::prelude::*;

/// An epoch has this many cycles for each port: several turns of the longest packets, so that
/// queues hardly ever become overdue under ordinary load.
const EPOCH_CYCLES_PER_PORT: usize = 64;

/// Finds the queues that have gone unserved for a whole epoch. An output waits for such a queue while its
/// input is busy. Without that, long packets could keep the two busy at different times for ever.
#[derive(Default, LogicBlock, Simulate)]
pub struct Ageing {
    pub clock: Signal<In, ClockReset>,
    /// The outputs that the input asks, and those that it is matched with.
    pub asked: Signal<In, Word>,
    pub served: Signal<In, Word>,
    pub overdue: Signal<Out, Word>,
    /// The same in the next cycle.
    pub coming: Signal<Out, Word>,
    epoch_cycle: Reg<Word>,
    /// The queues that have gone unserved since this epoch began, and since the last one did.
    waiting: Reg<Word>,
    late: Reg<Word>,
}

impl Ageing {
    pub fn new(outputs: usize) -> Self {
        Self {
            asked: word(outputs),
            served: word(outputs),
            overdue: word(outputs),
            coming: word(outputs),
            epoch_cycle: Reg::zeroed(Word::index_width(EPOCH_CYCLES_PER_PORT * outputs)),
            waiting: Reg::zeroed(outputs),
            late: Reg::zeroed(outputs),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Ageing {
    fn update(&mut self) {
        self.epoch_cycle.d.next += 1;
        if self.epoch_cycle.q.val().all() {
            self.waiting.d.next = self.asked.val();
            self.late.d.next = self.waiting.q.val();
        }
        self.waiting.d.next &= !self.served.val();
        self.late.d.next &= !self.served.val();
        self.overdue.next = self.late.q.val();
        self.coming.next = self.late.d.next;
    }
}
