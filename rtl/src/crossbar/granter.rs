use flitforge_hdl::prelude::*;

use crate::common::FastArbiter;

/// What the scheduler and one output tell each other.
#[derive(Default, LogicInterface, Pins)]
pub struct OutputSide {
    pub free: Signal<In, Bit>,
    pub start: Signal<Out, Bit>,
    pub input: Signal<Out, Word>,
}

impl OutputSide {
    pub fn new(ports: usize) -> Self {
        Self { input: word(Word::index_width(ports)), ..Self::default() }
    }
}

/// One output's part of the scheduler. If the output is free, it grants one input, and goes on
/// granting it until it accepts or an input whose turn comes earlier asks.
#[derive(Default, LogicBlock, Simulate)]
pub struct Granter {
    pub clock: Signal<In, ClockReset>,
    pub side: OutputSide,
    pub requests: Signal<In, Word>,
    pub grant: Signal<Out, Word>,
    pub accepted: Signal<In, Bit>,
    arbiter: FastArbiter,
    _ports: usize,
}

impl Granter {
    pub fn new(ports: usize) -> Self {
        Self {
            side: OutputSide::new(ports),
            requests: word(ports),
            grant: word(ports),
            arbiter: FastArbiter::new(ports),
            _ports: ports,
            ..Self::default()
        }
    }
}

/// One output's part of the scheduler: it grants one of the inputs that request it.
#[exportable]
impl Logic for Granter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter);
        // `free` comes late, so it stands behind the arbiter.
        self.arbiter.req.next = self.requests.val();
        self.grant.next = bit_cast_to(0, self._ports);
        if self.side.free.val() {
            self.grant.next = self.arbiter.grant.val();
        }
        self.arbiter.ready.next = self.accepted.val();
        self.side.start.next = self.accepted.val();
        self.side.input.next = self.arbiter.index.val();
    }
}
