use flitforge_hdl::prelude::*;

use super::{Encoder, NextInTurn};

/// Does what an [`Arbiter`](super::Arbiter) does, with more gates and fewer in a row: for the
/// scheduler, where a grant passes two arbiters in one cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct FastArbiter {
    pub clock: Signal<In, ClockReset>,
    pub req: Signal<In, Word>,
    /// Only with `valid`, since it comes too late to be gated here.
    pub ready: Signal<In, Bit>,
    pub grant: Signal<Out, Word>,
    pub index: Signal<Out, Word>,
    pub valid: Signal<Out, Bit>,
    /// The inputs above the last winner.
    ahead: Reg<Word>,
    next_in_turn: NextInTurn,
    encoder: Encoder,
}

impl FastArbiter {
    pub fn new(inputs: usize) -> Self {
        Self {
            req: word(inputs),
            grant: word(inputs),
            index: word(Word::index_width(inputs)),
            ahead: Reg::zeroed(inputs),
            next_in_turn: NextInTurn::new(inputs),
            encoder: Encoder::new(inputs),
            ..Self::default()
        }
    }
}

/// A round-robin arbiter: grants the lowest requester above the last winner, or else the lowest.
#[exportable]
impl Logic for FastArbiter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, ahead);
        self.next_in_turn.req.next = self.req.val();
        self.next_in_turn.ahead.next = self.ahead.q.val();
        self.grant.next = self.next_in_turn.winner.val();
        self.encoder.one_hot.next = self.grant.val();
        self.index.next = self.encoder.index.val();
        self.valid.next = self.req.val().any();
        if self.ready.val() {
            self.ahead.d.next = self.next_in_turn.above.val();
        }
    }
}
