use flitforge_hdl::prelude::*;
use flitforge_spec::link::{BLOCK_WORDS, UNLOCKING_BLOCKS};
use flitforge_spec::packet::FLIT_BITS;

use super::scale::Scale;
use super::{DATA_WORDS, Place};
use crate::fields::Flit;

/// Finds where blocks start, and gives out each one, corrected, while the next comes in. While it is not
/// enabled, it passes words on within the cycle.
///
/// An error *e* at place *i* gives the syndromes *e* and *e* α^(31 − *i*). So the second, multiplied by α
/// with each word that goes out, meets the first times α^31 just at that place.
#[derive(Default, LogicBlock, Simulate)]
pub struct FecDecoder {
    pub clock: Signal<In, ClockReset>,
    pub enabled: Signal<In, Bit>,
    pub coded_valid: Signal<In, Bit>,
    pub coded: Signal<In, Flit>,
    pub pause: Signal<Out, Bit>,
    pub valid: Signal<Out, Bit>,
    pub data: Signal<Out, Flit>,
    /// `data` is not what came in.
    pub corrects: Signal<Out, Bit>,

    /// It has no ECC, since the CRC covers it.
    delay: Ram<Word>,
    place: Reg<Place>,
    skipping: Reg<Bit>,
    locked: Reg<Bit>,
    unclean_blocks: Reg<Bits<{ clog2(UNLOCKING_BLOCKS) }>>,
    lost_any: Reg<Bit>,
    /// The syndromes of the block that comes in, and of the one that goes out.
    sum: Reg<Word>,
    weighted_sum: Reg<Word>,
    error: Reg<Word>,
    locator: Reg<Word>,
    weigh: Scale,
    step: Scale,
    at_first_place: Scale,
    /// The lowest bit of each byte.
    lanes: Vec<Constant<Word>>,
    symbols: Signal<Local, Word>,
    elsewhere: Signal<Local, Word>,
    correction: Signal<Local, Word>,
    is_clean: Signal<Local, Bit>,
}

impl FecDecoder {
    pub fn new() -> Self {
        Self {
            delay: Ram::new(BLOCK_WORDS, Word::zero(FLIT_BITS)),
            sum: Reg::zeroed(FLIT_BITS),
            weighted_sum: Reg::zeroed(FLIT_BITS),
            error: Reg::zeroed(FLIT_BITS),
            locator: Reg::zeroed(FLIT_BITS),
            weigh: Scale::new(1),
            step: Scale::new(1),
            at_first_place: Scale::new(BLOCK_WORDS - 1),
            lanes: vec![Constant::new(Word::new(u128::MAX / 0xff, FLIT_BITS))],
            ..Self::default()
        }
    }
}

/// Corrects one byte in each of a block's 16 codewords.
#[exportable]
impl Logic for FecDecoder {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, place, skipping, locked, unclean_blocks, lost_any);
        dff_setup!(self, clock, sum, weighted_sum, error, locator);
        clock!(self, clock, delay);
        self.symbols.next = bit_cast_to(0, FLIT_BITS);
        if self.enabled.val() & self.coded_valid.val() {
            self.symbols.next = bit_cast_to(self.coded.val(), FLIT_BITS);
        }
        self.delay.write.next = self.enabled.val();
        self.delay.write_address.next = self.place.q.val().into();
        self.delay.write_data.next = self.symbols.val();
        self.delay.read.next = self.enabled.val();
        self.delay.read_address.next = (self.place.q.val() + 1).into();

        self.at_first_place.factor.next = self.error.q.val();
        self.elsewhere.next = self.locator.q.val() ^ self.at_first_place.product.val();
        for halving in 0..3 {
            self.elsewhere.next = self.elsewhere.val() | (self.elsewhere.val() >> (1 << halving));
        }
        self.elsewhere.next = self.elsewhere.val() & self.lanes[0].val();
        for doubling in 0..3 {
            self.elsewhere.next = self.elsewhere.val() | (self.elsewhere.val() << (1 << doubling));
        }
        self.correction.next = self.error.q.val() & !self.elsewhere.val();

        self.pause.next = false;
        // The block that it held is gone, so that must count as a loss.
        self.valid.next = self.coded_valid.val() & !self.locked.q.val();
        self.data.next = self.coded.val();
        self.corrects.next = false;
        if self.enabled.val() {
            self.pause.next = self.locked.q.val() & (self.place.q.val().index() >= DATA_WORDS);
            self.valid.next = self.locked.q.val();
            self.data.next =
                (self.delay.read_data.val() ^ self.correction.val()).get_bits::<FLIT_BITS>(0);
            self.corrects.next =
                self.locked.q.val() & !self.pause.val() & self.correction.val().any();
        }

        self.step.factor.next = self.locator.q.val();
        self.locator.d.next = self.step.product.val();
        self.weigh.factor.next = self.weighted_sum.q.val();
        self.sum.d.next = self.sum.q.val() ^ self.symbols.val();
        self.weighted_sum.d.next = self.weigh.product.val() ^ self.symbols.val();
        self.lost_any.d.next = self.lost_any.q.val() | !self.coded_valid.val();
        self.is_clean.next =
            !self.sum.d.next.any() & !self.weighted_sum.d.next.any() & !self.lost_any.d.next;
        self.place.d.next = self.place.q.val() + 1;
        self.skipping.d.next = false;
        if self.place.q.val().all() {
            self.error.d.next = self.sum.d.next;
            self.locator.d.next = self.weighted_sum.d.next;
            self.locked.d.next =
                self.is_clean.val() | (self.locked.q.val() & !self.unclean_blocks.q.val().all());
            self.skipping.d.next = !self.locked.d.next;
            self.unclean_blocks.d.next = self.unclean_blocks.q.val() + 1;
            if self.is_clean.val() {
                self.unclean_blocks.d.next = 0.into();
            }
        }
        if self.place.q.val().all() | self.skipping.q.val() | !self.enabled.val() {
            self.place.d.next = 0.into();
            self.sum.d.next = bit_cast_to(0, FLIT_BITS);
            self.weighted_sum.d.next = bit_cast_to(0, FLIT_BITS);
            self.lost_any.d.next = false;
        }
        if !self.enabled.val() {
            self.locked.d.next = false;
            self.locator.d.next = bit_cast_to(0, FLIT_BITS);
        }
    }
}
