use flitforge_spec::link::{BLOCK_WORDS, UNLOCKING_BLOCKS};

use super::block::{DATA_WORDS, Place};
use super::scale::Scale;
use crate::memory::Store;
use crate::prelude::*;

/// Finds where blocks start, and gives out each one, corrected, while the next comes in. While it is not
/// enabled, it passes words on within the cycle.
///
/// An error `e` at place `i` gives the syndromes `e` and `e alpha^(31 - i)`. So the second, multiplied
/// by alpha with each word that goes out, meets the first times `alpha^31` just at that place.
#[derive(Default, LogicBlock, Simulate)]
pub struct FecDecoder {
    pub clock: Signal<In, ClockReset>,
    pub enabled: Signal<In, Bit>,
    /// This cycle has no word, and none is lost.
    pub skip: Signal<In, Bit>,
    pub coded_valid: Signal<In, Bit>,
    pub coded: Signal<In, Flit>,
    pub pause: Signal<Out, Bit>,
    pub valid: Signal<Out, Bit>,
    pub data: Signal<Out, Flit>,
    /// `data` is not what came in.
    pub corrects: Signal<Out, Bit>,
    pub health: Signal<Out, Health>,

    /// It has no ECC, since the CRC covers it.
    delay: Store,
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
}

impl FecDecoder {
    pub fn new(protection: Protection) -> Self {
        Self {
            delay: Store::new(BLOCK_WORDS, FLIT_BITS, protection),
            sum: Reg::zeroed(FLIT_BITS),
            weighted_sum: Reg::zeroed(FLIT_BITS),
            error: Reg::zeroed(FLIT_BITS),
            locator: Reg::zeroed(FLIT_BITS),
            weigh: Scale::new(1),
            step: Scale::new(1),
            at_first_place: Scale::new(BLOCK_WORDS - 1),
            ..Self::default()
        }
    }
}

/// Corrects one byte in each of a block's 16 codewords.
#[exportable]
impl Logic for FecDecoder {
    fn update(&mut self) {
        let enabled = self.enabled.val();
        let place = self.place.q.val();
        let locked = self.locked.q.val();
        let symbols =
            bit_cast_to(self.coded.val(), FLIT_BITS).only_if(enabled & self.coded_valid.val());
        let moves = enabled & !self.skip.val();
        share!(health, write = moves, write_address = place.into(), write_data = symbols => delay);
        share!(read = moves, read_address = (place + 1).into() => delay);

        self.at_first_place.factor.next = self.error.q.val();
        // The bytes whose error is at another place.
        let mut elsewhere = self.locator.q.val() ^ self.at_first_place.product.val();
        for halving in 0..3 {
            elsewhere |= elsewhere >> (1 << halving);
        }
        let lowest_bits = Word::new(u128::MAX / 0xff, FLIT_BITS);
        elsewhere &= lowest_bits;
        for doubling in 0..3 {
            elsewhere |= elsewhere << (1 << doubling);
        }
        let correction = self.error.q.val() & !elsewhere;

        self.pause.next = self.skip.val() | (enabled & locked & (place.index() >= DATA_WORDS));
        // The block that it held when it was disabled is gone, so that must count as a loss.
        self.valid.next = if enabled { locked } else { self.coded_valid.val() & !locked };
        self.data.next = if enabled {
            (self.delay.read_data.val() ^ correction).into()
        } else {
            self.coded.val()
        };
        self.corrects.next = enabled & locked & !self.pause.val() & correction.any();

        self.step.factor.next = self.locator.q.val();

        self.weigh.factor.next = self.weighted_sum.q.val();
        let new_sum = self.sum.q.val() ^ symbols;
        let new_weighted_sum = self.weigh.product.val() ^ symbols;
        let has_gap = self.lost_any.q.val() | !self.coded_valid.val();
        let is_clean = !new_sum.any() & !new_weighted_sum.any() & !has_gap;
        if moves | !enabled {
            self.locator.d.next = self.step.product.val();
            self.skipping.d.next = false;
            if place.all() {
                self.error.d.next = new_sum;
                self.locator.d.next = new_weighted_sum;
                self.locked.d.next = is_clean | (locked & !self.unclean_blocks.q.val().all());
                self.skipping.d.next = !self.locked.d.next;
                self.unclean_blocks.d.next = (self.unclean_blocks.q.val() + 1).only_if(!is_clean);
            }
            let goes_on = enabled & !place.all() & !self.skipping.q.val();
            self.place.d.next = (place + 1).only_if(goes_on);
            self.sum.d.next = new_sum.only_if(goes_on);
            self.weighted_sum.d.next = new_weighted_sum.only_if(goes_on);
            self.lost_any.d.next = has_gap & goes_on;
        }
        if !enabled {
            self.locked.d.next = false;
            self.locator.d.next = Word::zero(FLIT_BITS);
        }

        // A wrong syndrome is one more error for the CRC.
        self.sum.matters_if(false);
        self.weighted_sum.matters_if(false);
        self.error.matters_if(false);
        self.locator.matters_if(false);
    }
}
