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
        self.total.d.next += self.events.val();
        if let Some(other_events) = &self.other_events {
            self.total.d.next += other_events.val();
        }
        self.reply.next = self.access.val().reply(self._register, self.total.q.val());
    }
}
