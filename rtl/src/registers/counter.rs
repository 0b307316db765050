use crate::prelude::*;

/// A register that counts events from reset on, and wraps. A read needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct Counter {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub events: Signal<In, Bit>,
    /// These may come in the same cycle.
    pub other_events: Option<Signal<In, Bit>>,
    total: Reg<Word>,
    _register: usize,
}

impl Counter {
    /// `register` is one of [`number`](super::number).
    pub fn new(register: usize) -> Self {
        Self { total: Reg::zeroed(32), _register: register, ..Self::default() }
    }

    pub fn with_other_events(self, has_them: bool) -> Self {
        Self { other_events: has_them.then(Signal::default), ..self }
    }
}

#[exportable]
impl Logic for Counter {
    fn update(&mut self) {
        // Events may come late in the cycle, so they only choose between sums that are ready.
        let other_events = gather!(other_events);
        if self.events.val() & other_events {
            self.total.d.next += 2;
        } else if self.events.val() | other_events {
            self.total.d.next += 1;
        }
        // A wrong count is no cause to halt a port.
        self.total.matters_if(false);
        self.reply.next = self.access.val().reply(self._register, self.total.q.val());
    }
}
