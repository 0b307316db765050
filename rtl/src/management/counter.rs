use flitforge_hdl::prelude::*;
use flitforge_spec::registers::ALL;

use super::{Access, DONE, Reply};

/// A register that counts events from reset on, and wraps. A read needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct Counter {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// Several may happen in one cycle.
    pub events: Vec<Signal<In, Bit>>,
    total: Reg<Word>,
    _register: usize,
    _sources: usize,
}

impl Counter {
    /// `register` is one of [`number`](super::number).
    pub fn new(register: usize, sources: usize) -> Self {
        Self {
            events: many(sources, Signal::default),
            total: Reg::zeroed(32),
            _register: register,
            _sources: sources,
            ..Self::default()
        }
    }
}

/// Counts events, and wraps.
#[exportable("{}", ALL[self._register].name.to_lowercase())]
impl Logic for Counter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, total);
        for source in 0..self._sources {
            self.total.d.next = self.total.d.next + self.events[source].val();
        }
        self.reply.next = 0.into();
        if self.access.val().read & (self.access.val().register.index() == self._register) {
            self.reply.next = self.total.q.val().get_bits::<33>(0) | DONE;
        }
    }
}
