use crate::prelude::*;

/// The check bits of an extended Hamming code, within the cycle.
///
/// Each data bit has a place that is not a power of two, from 3 on. It counts in the check bits that
/// spell its place, and in the top one if that makes their number odd.
#[derive(Default, LogicBlock, Simulate)]
pub struct CheckBits {
    /// Without it, `checks` is zero if the data has more than 16 bits.
    pub enable: Signal<In, Bit>,
    pub data: Signal<In, Word>,
    pub checks: Signal<Out, Word>,
    /// For each check bit, the data bits that count in it.
    covered: Vec<Constant<Word>>,
    _can_idle: bool,
}

/// How many check bits `width` bits of data need.
pub fn check_width(width: usize) -> usize {
    1 + (2..).find(|&bits| 1 << bits > width + bits).expect("powers outgrow sums")
}

/// A narrow word has little to save, and the queues' pointers have no time for another gate.
fn can_idle(width: usize) -> bool {
    width > 16
}

impl CheckBits {
    pub fn new(width: usize) -> Self {
        Self::with_stored(width, false)
    }

    /// Its `data` has the stored check bits on top, so that `checks` is their syndrome.
    pub fn syndrome(width: usize) -> Self {
        Self::with_stored(width, true)
    }

    fn with_stored(width: usize, has_stored: bool) -> Self {
        let checks = check_width(width);
        let stored = if has_stored { checks } else { 0 };
        let column = |place: usize| {
            place | usize::from(place.count_ones().is_multiple_of(2)) << (checks - 1)
        };
        let covered = |check: usize| {
            let of_data = (3..).filter(|place: &usize| !place.is_power_of_two()).map(column);
            let columns = of_data.take(width).chain((0..stored).map(|bit| 1 << bit));
            Word::from_bits(columns.map(|column| column >> check & 1 == 1))
        };
        Self {
            enable: Signal::default(),
            data: word(width + stored),
            checks: word(checks),
            covered: (0..checks).map(covered).map(Constant::new).collect(),
            _can_idle: can_idle(width),
        }
    }
}

#[exportable(inline)]
impl Logic for CheckBits {
    fn update(&mut self) {
        self.checks.next = Word::zero(self.checks.width());
        for (check, covered) in self.covered.iter().enumerate() {
            self.checks.next =
                self.checks.val().replace_bit(check, (self.data.val() & covered.val()).xor());
        }
        if self._can_idle && !self.enable.val() {
            self.checks.next = Word::zero(self.checks.width());
        }
    }
}
