use super::check_bits::{CheckBits, check_width};
use crate::prelude::*;

/// Corrects one flipped bit of a stored word and detects two, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Corrector {
    /// Without it, a wide word passes as it is.
    pub enable: Signal<In, Bit>,
    /// The data, and above it its [`CheckBits`].
    pub stored: Signal<In, Word>,
    /// Zero if `failed`.
    pub data: Signal<Out, Word>,
    pub corrected: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    parities: CheckBits,
    /// The places between each power of two and the next, which hold consecutive data bits.
    spans: Vec<Constant<Word>>,
}

impl Corrector {
    pub fn new(width: usize) -> Self {
        let checks = check_width(width);
        let span = |power: usize| {
            Word::from_bits(
                (0..width + checks).map(|place| 1 << power < place && place < 2 << power),
            )
        };
        Self {
            stored: word(width + checks),
            data: word(width),
            parities: CheckBits::syndrome(width),
            spans: (1..checks - 1).map(span).map(Constant::new).collect(),
            ..Self::default()
        }
    }
}

/// A SECDED decoder. One error gives a syndrome with an odd number of ones, which spells its place.
#[exportable(inline)]
impl Logic for Corrector {
    fn update(&mut self) {
        share!(enable, data = self.stored.val() => parities);
        let (width, places) = (self.data.width(), self.stored.width());
        let syndrome = self.parities.checks.val();
        let uncorrected = bit_cast_to(self.stored.val(), width);
        let place = bit_cast_to(syndrome, places - width - 1);
        let is_single = syndrome.xor() & (place < places);

        let at_place = Word::new(1, places) << place;
        let mut flips = Word::zero(places);
        for (at, span) in self.spans.iter().enumerate() {
            let in_span = at_place & span.val();
            flips |= in_span >> (at + 3);
        }
        self.data.next = (uncorrected ^ bit_cast_to(flips, width)).only_if(is_single);
        self.corrected.next = is_single;
        self.failed.next = !is_single;
        if !syndrome.any() {
            self.data.next = uncorrected;
            self.corrected.next = false;
            self.failed.next = false;
        }
    }
}
