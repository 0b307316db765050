use flitforge_spec::link::{CRC, CRC_POLYNOMIAL};

use crate::prelude::*;

pub const CRC_BITS: usize = CRC.width;
/// The bits so far modulo the polynomial, with the highest power in bit 0. A span's first are its
/// sequence, which the CRC's initial value inverts, so that is the remainder before its first word.
pub type Remainder = Bits<CRC_BITS>;
/// The remainder before a span that closes no packet.
pub const ONES: u64 = (1 << CRC_BITS) - 1;

/// Takes a CRC on by one word, within the cycle.
///
/// The usual register holds the remainder times x^32, and needs one XOR tree for a flit and another
/// for a checkpoint's 96 bits. This form has one tree for both, and no gate before it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Crc {
    pub earlier: Signal<In, Remainder>,
    pub data: Signal<In, Flit>,
    /// If `data` is a checkpoint: the `crc` that it must have, whichever it has.
    pub due: Signal<Out, Remainder>,
    /// If it is not: the remainder after it.
    pub later: Signal<Out, Remainder>,
    /// For each bit of the remainder, the bits of the dividend that flip it.
    taps: Vec<Constant<Word>>,
}

impl Crc {
    pub fn new() -> Self {
        let reflected = CRC_POLYNOMIAL.reverse_bits();
        let times_x = |r: &u32| Some((r >> 1) ^ ((r & 1) * reflected));
        let powers =
            Vec::from_iter(std::iter::successors(Some(reflected), times_x).take(FLIT_BITS));
        let taps = |of: usize| Word::from_bits(powers.iter().rev().map(|r| r >> of & 1 == 1));
        Self { taps: (0..CRC_BITS).map(taps).map(Constant::new).collect(), ..Self::default() }
    }
}

/// CRC-32C over a word at once, from bit 0. The word's top 32 bits are already a remainder.
#[exportable]
impl Logic for Crc {
    fn update(&mut self) {
        let dividend = (bit_cast_to(self.data.val(), FLIT_BITS) << CRC_BITS)
            | bit_cast_to(self.earlier.val(), FLIT_BITS);
        let mut reduced = Remainder::default();
        for (bit, taps) in self.taps.iter().enumerate() {
            reduced = reduced.replace_bit(bit, (dividend & taps.val()).xor());
        }
        self.due.next = !reduced;
        self.later.next = reduced ^ self.data.val().crc();
    }
}
