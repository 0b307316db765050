use flitforge_spec::registers::fields::{FIRST_BIT, MEMORY, PART};

use crate::prelude::*;

/// The errors that software wants in the word that one RAM is storing, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Injector {
    /// Constants that name the RAM.
    pub memory: Signal<In, Bits<{ MEMORY.width }>>,
    pub part: Signal<In, Bits<{ PART.width }>>,
    pub upset: Signal<In, Upset>,
    pub write: Signal<In, Bit>,
    pub errors: Signal<Out, Word>,
    pub health: Signal<Out, Health>,
}

impl Injector {
    pub fn new(stored_bits: usize) -> Self {
        Self { errors: word(stored_bits), ..Self::default() }
    }
}

#[exportable(inline)]
impl Logic for Injector {
    fn update(&mut self) {
        let width = self.errors.width();
        let upset = self.upset.val();
        let is_named = (upset.memory == self.memory.val())
            & (!upset.part.any() | (upset.part == self.part.val()));
        let flips = (Word::new(1, width) << bit_cast_to(upset.first_bit, FIRST_BIT.width))
            | (Word::new(1, width) << bit_cast_to(upset.second_bit, FIRST_BIT.width));
        self.errors.next = flips.only_if(is_named & upset.is_due);
        self.health.next = bits::<HEALTH_BITS>(WRITTEN).only_if(self.write.val() & is_named);
    }
}
