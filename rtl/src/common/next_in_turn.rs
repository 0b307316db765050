use flitforge_hdl::prelude::*;

/// Finds the lowest requester among those `ahead`, or else the lowest of all, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct NextInTurn {
    pub req: Signal<In, Word>,
    pub ahead: Signal<In, Word>,
    /// Zero if nothing requests.
    pub winner: Signal<Out, Word>,
    /// Every position above it.
    pub above: Signal<Out, Word>,
    requests_ahead: Signal<Local, Word>,
    above_first_ahead: Signal<Local, Word>,
    above_first: Signal<Local, Word>,
    _inputs: usize,
}

impl NextInTurn {
    pub fn new(inputs: usize) -> Self {
        let (req, ahead, winner, above) = (word(inputs), word(inputs), word(inputs), word(inputs));
        Self { req, ahead, winner, above, _inputs: inputs, ..Self::default() }
    }
}

/// Makes both searches at once, each by spreading the requests upward in doubling steps.
#[exportable]
impl Logic for NextInTurn {
    #[hdl_gen]
    fn update(&mut self) {
        self.requests_ahead.next = self.req.val() & self.ahead.val();
        self.above_first_ahead.next = self.requests_ahead.val() << 1;
        self.above_first.next = self.req.val() << 1;
        for step in 0..clog2(self._inputs) {
            self.above_first_ahead.next =
                self.above_first_ahead.val() | (self.above_first_ahead.val() << (1 << step));
            self.above_first.next =
                self.above_first.val() | (self.above_first.val() << (1 << step));
        }
        self.winner.next = self.req.val() & !self.above_first.val();
        self.above.next = self.above_first.val();
        if self.requests_ahead.val().any() {
            self.winner.next = bit_cast_to(0, self._inputs);
            self.above.next = bit_cast_to(0, self._inputs);
        }
        self.winner.next =
            self.winner.val() | (self.requests_ahead.val() & !self.above_first_ahead.val());
        self.above.next = self.above.val() | self.above_first_ahead.val();
    }
}
