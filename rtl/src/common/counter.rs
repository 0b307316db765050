use flitforge_hdl::prelude::*;

/// Counts events from reset on, and wraps.
#[derive(Default, LogicBlock, Simulate)]
pub struct Counter {
    pub clock: Signal<In, ClockReset>,
    /// Several may happen in one cycle.
    pub events: Vec<Signal<In, Bit>>,
    pub count: Signal<Out, Bits<32>>,
    total: Reg<Word>,
    _sources: usize,
}

impl Counter {
    pub fn new(sources: usize) -> Self {
        Self {
            events: many(sources, Signal::default),
            total: Reg::zeroed(32),
            _sources: sources,
            ..Self::default()
        }
    }
}

/// Counts events, and wraps.
#[exportable("of_{}", self._sources)]
impl Logic for Counter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, total);
        for source in 0..self._sources {
            self.total.d.next = self.total.d.next + self.events[source].val();
        }
        self.count.next = self.total.q.val().get_bits::<32>(0);
    }
}
