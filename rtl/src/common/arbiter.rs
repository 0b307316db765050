use flitforge_hdl::prelude::*;

use super::Lowest;

/// A round-robin arbiter. It grants, in the same cycle, the first requester after the last one
/// whose grant was taken, starting at input 0. So with k steady requesters, each wins once in any
/// k taken grants.
#[derive(Default, LogicBlock, Simulate)]
pub struct Arbiter {
    pub clock: Signal<In, ClockReset>,
    pub req: Signal<In, Word>,
    /// Takes the grant. The outputs do not depend on it.
    pub ready: Signal<In, Bit>,
    /// One-hot, or zero if nothing requests.
    pub grant: Signal<Out, Word>,
    pub index: Signal<Out, Word>,
    pub valid: Signal<Out, Bit>,
    /// The inputs above the last winner.
    ahead: Reg<Word>,
    requests_ahead: Signal<Local, Word>,
    winner: Lowest,
}

impl Arbiter {
    pub fn new(inputs: usize) -> Self {
        Self {
            req: word(inputs),
            grant: word(inputs),
            index: word(Word::index_width(inputs)),
            ahead: Reg::zeroed(inputs),
            winner: Lowest::new(inputs),
            ..Self::default()
        }
    }
}

/// A round-robin arbiter: grants the lowest requester above the last winner, or else the lowest.
#[exportable]
impl Logic for Arbiter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, ahead);
        self.requests_ahead.next = self.req.val() & self.ahead.q.val();
        self.winner.bits.next = self.req.val();
        if self.requests_ahead.val().any() {
            self.winner.bits.next = self.requests_ahead.val();
        }
        self.grant.next = self.winner.one_hot.val();
        self.index.next = self.winner.index.val();
        self.valid.next = self.req.val().any();
        if self.valid.val() & self.ready.val() {
            self.ahead.d.next = self.winner.above.val();
        }
    }
}
