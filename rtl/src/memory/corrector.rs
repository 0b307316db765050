use super::check_bits::check_width;
use crate::prelude::*;

/// Corrects one flipped bit of a stored word and detects two, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Corrector {
    pub uncorrected: Signal<In, Word>,
    pub syndrome: Signal<In, Word>,
    /// Zero if `failed`.
    pub data: Signal<Out, Word>,
    pub corrected: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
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
            uncorrected: word(width),
            syndrome: word(checks),
            data: word(width),
            spans: (1..checks - 1).map(span).map(Constant::new).collect(),
            ..Self::default()
        }
    }
}

/// A SECDED decoder. One error gives a syndrome with an odd number of ones, which spells its place.
#[exportable(inline)]
impl Logic for Corrector {
    fn update(&mut self) {
        let (width, checks) = (self.data.width(), self.syndrome.width());
        let places = width + checks;
        let syndrome = self.syndrome.val();
        let place = bit_cast_to(syndrome, checks - 1);
        let is_single = syndrome.xor() & (place < places);
        let at_place = Word::new(1, places) << place;
        let mut flips = Word::zero(places);
        for (at, span) in self.spans.iter().enumerate() {
            let in_span = at_place & span.val();
            flips |= in_span >> (at + 3);
        }
        self.data.next = (self.uncorrected.val() ^ bit_cast_to(flips, width)).only_if(is_single);
        self.corrected.next = is_single;
        self.failed.next = !is_single;
        if !syndrome.any() {
            self.data.next = self.uncorrected.val();
            self.corrected.next = false;
            self.failed.next = false;
        }
    }
}
