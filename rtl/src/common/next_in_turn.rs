use crate::prelude::*;

/// Finds the lowest requester among those `ahead`, or else the lowest of all, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct NextInTurn {
    pub req: Signal<In, Word>,
    pub ahead: Signal<In, Word>,
    /// Zero if nothing requests.
    pub winner: Signal<Out, Word>,
    /// Every position above it.
    pub above: Signal<Out, Word>,
}

impl NextInTurn {
    pub fn new(inputs: usize) -> Self {
        Self { req: word(inputs), ahead: word(inputs), winner: word(inputs), above: word(inputs) }
    }
}

/// Makes both searches at once, each by spreading the requests upward in doubling steps.
#[exportable]
impl Logic for NextInTurn {
    fn update(&mut self) {
        let requests_ahead = self.req.val() & self.ahead.val();
        let mut above_first_ahead = requests_ahead << 1;
        let mut above_first = self.req.val() << 1;
        for step in 0..clog2(self.req.width()) {
            above_first_ahead |= above_first_ahead << (1 << step);
            above_first |= above_first << (1 << step);
        }
        let wraps = !requests_ahead.any();
        self.winner.next =
            (self.req.val() & !above_first).only_if(wraps) | (requests_ahead & !above_first_ahead);
        self.above.next = above_first.only_if(wraps) | above_first_ahead;
    }
}
