use flitforge_hdl::prelude::*;

/// A round-robin arbiter. It grants, in the same cycle, the first requester after the last one
/// whose grant was taken, starting at input 0. So with k steady requesters, each wins once in any
/// k taken grants.
#[derive(Default, LogicBlock, Pins)]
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
    candidates: Signal<Local, Word>,
    up_to_winner: Signal<Local, Word>,
    /// For each bit of `index`, the inputs that have it set.
    with_index_bit: Vec<Constant<Word>>,
    _index_width: usize,
}

impl Arbiter {
    pub fn new(inputs: usize) -> Self {
        let index_width = Word::index_width(inputs);
        let with_bit = |bit: usize| {
            let mark = |set: Word, input: usize| set.replace_bit(input, input >> bit & 1 == 1);
            Constant::new((0..inputs).fold(Word::zero(inputs), mark))
        };
        Self {
            req: word(inputs),
            grant: word(inputs),
            index: word(index_width),
            ahead: Reg::zeroed(inputs),
            with_index_bit: (0..index_width).map(with_bit).collect(),
            _index_width: index_width,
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
        self.candidates.next = self.req.val() & self.ahead.q.val();
        if !self.candidates.val().any() {
            self.candidates.next = self.req.val();
        }
        // Subtracting one flips every bit up to the lowest that is set.
        self.up_to_winner.next = self.candidates.val() ^ (self.candidates.val() - 1);
        self.grant.next = self.candidates.val() & self.up_to_winner.val();
        self.valid.next = self.req.val().any();

        self.index.next = bit_cast_to(0, self._index_width);
        for bit in 0..self._index_width {
            self.index.next = self
                .index
                .val()
                .replace_bit(bit, (self.grant.val() & self.with_index_bit[bit].val()).any());
        }
        if self.valid.val() & self.ready.val() {
            self.ahead.d.next = !self.up_to_winner.val();
        }
    }
}
