use crate::prelude::*;

/// `start + span * fraction`, rounded down and in the width of `start`, in the next cycle.
///
/// The adders are written out because synthesis would fuse `*` and `+` into a tree of its own. That
/// has no inner signal in common with the source, so an equivalence checker cannot follow it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Interpolator {
    pub clock: Signal<In, ClockReset>,
    pub start: Signal<In, Word>,
    pub span: Signal<In, Word>,
    /// The bits after the binary point.
    pub fraction: Signal<In, Word>,
    pub point: Signal<Out, Word>,
    /// `point` is needed in this cycle.
    pub in_use: Signal<In, Bit>,
    /// A queue: each step takes three terms from its front, and puts two of the same sum at its back.
    terms: Vec<Signal<Local, Word>>,
    /// Its last two.
    sums: DataReg<Word>,
    carries: DataReg<Word>,
}

impl Interpolator {
    pub fn new(width: usize, span_width: usize, fraction_width: usize) -> Self {
        Self {
            start: word(width),
            span: word(span_width),
            fraction: word(fraction_width),
            point: word(width),
            terms: many(3 * span_width - 1, Signal::default),
            sums: DataReg::data(width + fraction_width),
            carries: DataReg::data(width + fraction_width),
            ..Self::default()
        }
    }
}

/// Multiplies and adds with a tree of carry-save adders, so that there is only one carry chain.
#[exportable]
impl Logic for Interpolator {
    fn update(&mut self) {
        let (rows, width) = (self.span.width(), self.start.width() + self.fraction.width());
        self.terms[0].next = bit_cast_to(self.start.val(), width) << self.fraction.width();
        for row in 0..rows {
            let shifted = bit_cast_to(self.fraction.val(), width) << row;
            self.terms[row + 1].next = shifted.only_if(self.span.val().get_bit(row));
        }
        for step in 0..rows - 1 {
            let a = self.terms[3 * step].val();
            let b = self.terms[3 * step + 1].val();
            let c = self.terms[3 * step + 2].val();
            let carries = (a & b) | ((a ^ b) & c);
            self.terms[rows + 2 * step + 1].next = a ^ b ^ c;
            self.terms[rows + 2 * step + 2].next = carries << 1;
        }
        self.sums.d.next = self.terms[3 * rows - 3].val();
        self.carries.d.next = self.terms[3 * rows - 2].val();

        let sum = self.sums.q.val() + self.carries.q.val();
        self.point.next = bit_cast_to(sum >> self.fraction.width(), self.point.width());

        self.sums.matters_if(self.in_use.val());
        self.carries.matters_if(self.in_use.val());
    }
}

#[cfg(test)]
mod tests {
    use flitforge_sim::testing::{fails_with, on_both_simulators, random};
    use rand::Rng;

    use super::*;

    #[test]
    fn every_span_gives_the_point_that_arithmetic_does() {
        on_both_simulators(
            || Interpolator::new(11, 8, 12),
            |dut| {
                let mut random = random();
                for span in 0..256_u32 {
                    let drawn: [_; 8] = std::array::from_fn(|_| {
                        (random.random_range(0..2048), random.random_range(0..4096))
                    });
                    for (start, fraction) in drawn.into_iter().chain([(0, 0), (2047_u32, 4095_u32)])
                    {
                        dut.set("start", start);
                        dut.set("span", span);
                        dut.set("fraction", fraction);
                        (0..2).for_each(|_| dut.step());
                        let expected = (start + span * fraction / 4096) % 2048;
                        assert_eq!(
                            dut.get("point"),
                            u128::from(expected),
                            "{start} {span} {fraction}"
                        );
                    }
                }
            },
        );
    }

    #[test]
    #[ignore = "slow: scripts/signoff runs it"]
    fn a_broken_interpolator_fails() {
        fails_with(
            every_span_gives_the_point_that_arithmetic_does,
            ["interpolator", "fraction", "fraction | 1"],
        );
    }
}
