use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::{self, Register, Scope};

use super::access::NUMBER_BITS;
use super::{Seed, number};

/// The registers of the chip window. A read needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct ChipRegisters {
    pub clock: Signal<In, ClockReset>,
    pub register_number: Signal<In, Bits<NUMBER_BITS>>,
    pub write: Signal<In, Bit>,
    pub write_data: Signal<In, Bits<32>>,
    pub read_data: Signal<Out, Bits<32>>,
    pub ready: Signal<In, Bit>,
    pub seed: Signal<Out, Seed>,
    seed_low: Reg<Bits<32>>,
    seed_high: Reg<Bits<32>>,
    reset_values: Vec<Constant<Bits<32>>>,
    _count: usize,
}

impl ChipRegisters {
    pub fn new(config: &Config) -> Self {
        let reset = |register: &Register| register.reset.of(config).to_bits();
        let own = registers::ALL.iter().take_while(|register| register.scope == Scope::Chip);
        Self {
            seed_low: Reg::new(reset(&registers::HASH_SEED_LOW)),
            seed_high: Reg::new(reset(&registers::HASH_SEED_HIGH)),
            _count: own.clone().count(),
            reset_values: own.map(reset).map(Constant::new).collect(),
            ..Self::default()
        }
    }
}

/// The registers of the chip window. Most of them are constants.
#[exportable]
impl Logic for ChipRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, seed_low, seed_high);
        self.seed.next = bit_cast::<64, 32>(self.seed_low.q.val())
            | (bit_cast::<64, 32>(self.seed_high.q.val()) << 32);
        if self.write.val() & (self.register_number.val().index() == number::HASH_SEED_LOW) {
            self.seed_low.d.next = self.write_data.val();
        }
        if self.write.val() & (self.register_number.val().index() == number::HASH_SEED_HIGH) {
            self.seed_high.d.next = self.write_data.val();
        }

        match self.register_number.val().index() {
            number::STATUS => {
                self.read_data.next =
                    bits::<32>(0).replace_bit(registers::fields::READY.offset, self.ready.val());
            }
            number::HASH_SEED_LOW => self.read_data.next = self.seed_low.q.val(),
            number::HASH_SEED_HIGH => self.read_data.next = self.seed_high.q.val(),
            _ => {
                self.read_data.next = 0.into();
                for r in 0..self._count {
                    if self.register_number.val().index() == r {
                        self.read_data.next = self.reset_values[r].val();
                    }
                }
            }
        }
    }
}
