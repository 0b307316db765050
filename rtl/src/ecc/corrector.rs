use flitforge_hdl::prelude::*;

use super::check_bits::{CheckBits, check_width};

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
    uncorrected: Signal<Local, Word>,
    syndrome: Signal<Local, Word>,
    is_clean: Signal<Local, Bit>,
    is_single: Signal<Local, Bit>,
    place: Signal<Local, Word>,
    at_place: Signal<Local, Word>,
    flips: Signal<Local, Word>,
    /// The places between each power of two and the next, which hold consecutive data bits.
    spans: Vec<Constant<Word>>,
    _width: usize,
    _checks: usize,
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
            _width: width,
            _checks: checks,
            ..Self::default()
        }
    }
}

/// A SECDED decoder. One error gives a syndrome with an odd number of ones, which spells its place.
#[exportable("{}", self._width)]
impl Logic for Corrector {
    #[hdl_gen]
    fn update(&mut self) {
        self.parities.data.next = self.stored.val();
        self.parities.enable.next = self.enable.val();
        self.syndrome.next = self.parities.checks.val();
        self.uncorrected.next = bit_cast_to(self.stored.val(), self._width);
        self.is_clean.next = !self.syndrome.val().any();
        self.place.next = bit_cast_to(self.syndrome.val(), self._checks - 1);
        self.is_single.next =
            self.syndrome.val().xor() & (self.place.val() < self._width + self._checks);
        self.corrected.next = self.is_single.val();
        self.failed.next = !self.is_single.val();

        self.at_place.next = bit_cast_to(1, self._width + self._checks) << self.place.val();
        self.flips.next = bit_cast_to(0, self._width + self._checks);
        for s in 0..self._checks - 2 {
            self.flips.next =
                self.flips.val() | ((self.at_place.val() & self.spans[s].val()) >> (s + 3));
        }
        self.data.next = self.uncorrected.val() ^ bit_cast_to(self.flips.val(), self._width);
        if self.failed.val() {
            self.data.next = bit_cast_to(0, self._width);
        }
        if self.is_clean.val() {
            self.data.next = self.uncorrected.val();
            self.corrected.next = false;
            self.failed.next = false;
        }
    }
}
