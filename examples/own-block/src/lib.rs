//! A token bucket, to limit the rate of a port.

use flitforge_hdl::prelude::*;

/// Grants a request in the same cycle if it holds a token, and then spends that. It is empty after
/// reset, and gains a token on each edge on which `refill` is high, unless it would overflow.
// `Simulate` is only for the native simulator.
#[derive(LogicBlock, Simulate)]
pub struct TokenBucket {
    /// Becomes `clk` and `rst`.
    pub clock: Signal<In, ClockReset>,
    /// Adds a token.
    pub refill: Signal<In, Bit>,
    /// Asks for one.
    pub request: Signal<In, Bit>,
    /// One is spent.
    pub grant: Signal<Out, Bit>,
    /// How many it holds.
    pub level: Signal<Out, Word>,
    tokens: Reg<Word>,
    // A field that starts with `_` is no hardware, but a parameter.
    _capacity: usize,
}

impl TokenBucket {
    /// A bucket that holds up to `capacity` tokens, which must be at least 1.
    pub fn new(capacity: usize) -> Self {
        let bits = capacity.ilog2() as usize + 1;
        let (clock, refill, request, grant) = Default::default();
        let (level, tokens) = (word(bits), Reg::zeroed(bits));
        Self { clock, refill, request, grant, level, tokens, _capacity: capacity }
    }
}

/// A token bucket. This comment opens the Verilog module.
#[exportable]
impl Logic for TokenBucket {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, tokens);
        self.level.next = self.tokens.q.val();
        self.grant.next = self.request.val() & self.tokens.q.val().any();
        if self.grant.val() & !self.refill.val() {
            self.tokens.d.next = self.tokens.q.val() - 1;
        }
        if self.refill.val() & !self.grant.val() & (self.tokens.q.val().index() < self._capacity) {
            self.tokens.d.next = self.tokens.q.val() + 1;
        }
    }
}
