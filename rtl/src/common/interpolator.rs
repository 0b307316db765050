use flitforge_hdl::prelude::*;

/// `start + span × fraction`, rounded down and in the width of `start`, within the cycle.
///
/// The adders are written out because synthesis would fuse `*` and `+` into a tree of its own. That
/// has no inner signal in common with the source, so an equivalence checker cannot follow it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Interpolator {
    pub start: Signal<In, Word>,
    pub span: Signal<In, Word>,
    /// The bits after the binary point.
    pub fraction: Signal<In, Word>,
    pub point: Signal<Out, Word>,
    /// A queue: each step takes three terms from its front, and puts two of the same sum at its back.
    terms: Vec<Signal<Local, Word>>,
    _width: usize,
    _span_width: usize,
    _fraction_width: usize,
    _term_width: usize,
}

impl Interpolator {
    pub fn new(width: usize, span_width: usize, fraction_width: usize) -> Self {
        let term_width = width + fraction_width;
        Self {
            start: word(width),
            span: word(span_width),
            fraction: word(fraction_width),
            point: word(width),
            terms: (0..3 * span_width - 1).map(|_| word(term_width)).collect(),
            _width: width,
            _span_width: span_width,
            _fraction_width: fraction_width,
            _term_width: term_width,
        }
    }
}

/// Multiplies and adds with a tree of carry-save adders, so that there is only one carry chain.
#[exportable]
impl Logic for Interpolator {
    #[hdl_gen]
    fn update(&mut self) {
        self.terms[0].next =
            bit_cast_to(self.start.val(), self._term_width) << self._fraction_width;
        for row in 0..self._span_width {
            self.terms[row + 1].next = bit_cast_to(0, self._term_width);
            if self.span.val().get_bit(row) {
                self.terms[row + 1].next =
                    bit_cast_to(self.fraction.val(), self._term_width) << row;
            }
        }

        for step in 0..self._span_width - 1 {
            self.terms[self._span_width + 2 * step + 1].next = self.terms[3 * step].val()
                ^ self.terms[3 * step + 1].val()
                ^ self.terms[3 * step + 2].val();
            self.terms[self._span_width + 2 * step + 2].next = ((self.terms[3 * step].val()
                & self.terms[3 * step + 1].val())
                | ((self.terms[3 * step].val() ^ self.terms[3 * step + 1].val())
                    & self.terms[3 * step + 2].val()))
                << 1;
        }
        self.point.next = bit_cast_to(
            (self.terms[3 * self._span_width - 3].val()
                + self.terms[3 * self._span_width - 2].val())
                >> self._fraction_width,
            self._width,
        );
    }
}
