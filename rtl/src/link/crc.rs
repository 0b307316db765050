use flitforge_hdl::prelude::*;
use flitforge_spec::link::{CRC, CRC_POLYNOMIAL};
use flitforge_spec::packet::FLIT_BITS;

use crate::fields::Flit;

pub const CRC_BITS: usize = CRC.width;
pub type Remainder = Bits<CRC_BITS>;
/// The remainder before the first word, and what the last is XORed with.
pub const ONES: u64 = (1 << CRC_BITS) - 1;

/// Takes a CRC's remainder on by one word, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Crc {
    pub earlier: Signal<In, Remainder>,
    pub data: Signal<In, Flit>,
    pub later: Signal<Out, Remainder>,
    dividend: Signal<Local, Word>,
    /// For each bit of the remainder, the bits of the word that flip it.
    taps: Vec<Constant<Word>>,
}

impl Crc {
    pub fn new() -> Self {
        let times_x =
            |r: &u32| Some(((r << 1) ^ ((r >> (CRC_BITS - 1)) * CRC_POLYNOMIAL)) & ONES as u32);
        let powers =
            Vec::from_iter(std::iter::successors(Some(CRC_POLYNOMIAL), times_x).take(FLIT_BITS));
        // Bytes go in from the lowest, and each from its top bit.
        let remainder_of = |bit: usize| powers[FLIT_BITS - 1 - (bit ^ 7)];
        let taps =
            |of: usize| Word::from_bits((0..FLIT_BITS).map(|bit| remainder_of(bit) >> of & 1 == 1));
        Self { taps: (0..CRC_BITS).map(taps).map(Constant::new).collect(), ..Self::default() }
    }
}

/// CRC-24 over 128 bits at once. The old remainder counts like the word's first three bytes.
#[exportable]
impl Logic for Crc {
    #[hdl_gen]
    fn update(&mut self) {
        self.dividend.next = bit_cast_to(self.data.val(), FLIT_BITS)
            ^ bit_cast_to(
                (self.earlier.val() >> 16)
                    | (self.earlier.val() & 0xff00)
                    | (self.earlier.val() << 16),
                FLIT_BITS,
            );
        self.later.next = 0.into();
        for bit in 0..CRC_BITS {
            self.later.next = self
                .later
                .val()
                .replace_bit(bit, (self.dividend.val() & self.taps[bit].val()).xor());
        }
    }
}
