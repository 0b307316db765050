use crate::common::FastArbiter;
use crate::prelude::*;

/// What the scheduler and one output tell each other.
#[bundle]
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
}

impl Granter {
    pub fn new(ports: usize) -> Self {
        Self {
            side: OutputSide::new(ports),
            requests: word(ports),
            grant: word(ports),
            arbiter: FastArbiter::new(ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Granter {
    fn update(&mut self) {
        self.arbiter.req.next = self.requests.val();
        // `free` comes late, so it stands behind the arbiter.
        self.grant.next = self.arbiter.grant.val().only_if(self.side.free.val());
        self.arbiter.ready.next = self.accepted.val();
        self.side.start.next = self.accepted.val();
        self.side.input.next = self.arbiter.index.val();
    }
}
