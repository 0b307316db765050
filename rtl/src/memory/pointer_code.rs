use crate::prelude::*;

/// A code that corrects one error and detects two with few gates in a row, each step within the cycle.
///
/// Each data bit counts in a pair of check bits of its own, and in the top one. So it is wrong if both of
/// that pair are.
#[derive(Default, LogicBlock, Simulate)]
pub struct PointerCode {
    pub write_data: Signal<In, Word>,
    pub coded: Signal<Out, Word>,
    pub stored: Signal<In, Word>,
    /// Junk if it has two errors.
    pub read_data: Signal<Out, Word>,
    pub stored_syndrome: Signal<Out, Word>,
    /// What that says.
    pub syndrome: Signal<In, Word>,
    pub corrected: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    /// For each check bit, the data bits that count in it.
    covered: Vec<Constant<Word>>,
}

impl PointerCode {
    pub fn new(width: usize) -> Self {
        let pairs = (1..).flat_map(|high| (0..high).map(move |low| [low, high]));
        let pairs = Vec::from_iter(pairs.take(width));
        let top = pairs[width - 1][1] + 1;
        let covered =
            |check| Word::from_bits(pairs.iter().map(|pair| check == top || pair.contains(&check)));
        let checks = top + 1;
        Self {
            write_data: word(width),
            coded: word(width + checks),
            stored: word(width + checks),
            read_data: word(width),
            stored_syndrome: word(checks),
            syndrome: word(checks),
            covered: (0..checks).map(covered).map(Constant::new).collect(),
            ..Self::default()
        }
    }
}

#[exportable("{}", self.write_data.width())]
impl Logic for PointerCode {
    fn update(&mut self) {
        let (width, checks) = (self.write_data.width(), self.syndrome.width());
        let uncorrected = bit_cast_to(self.stored.val(), width);
        self.coded.next = bit_cast_to(self.write_data.val(), width + checks);
        self.stored_syndrome.next = Word::zero(checks);
        let mut flips = Word::ones(width);
        for (check, covered) in self.covered.iter().enumerate() {
            let parity = (self.write_data.val() & covered.val()).xor();
            self.coded.next = self.coded.val().replace_bit(width + check, parity);
            let is_off =
                (uncorrected & covered.val()).xor() ^ self.stored.val().get_bit(width + check);
            self.stored_syndrome.next = self.stored_syndrome.val().replace_bit(check, is_off);
            if check < checks - 1 {
                flips &= !covered.val().only_if(!is_off);
            }
        }
        self.read_data.next = uncorrected ^ flips;
        self.corrected.next = self.syndrome.val().xor();
        self.failed.next = self.syndrome.val().any() & !self.corrected.val();
    }
}
