use flitforge_spec::registers::fields::{MEMORY, PART};

use super::check_bits::{CheckBits, check_width};
use super::corrector::Corrector;
use super::injector::Injector;
use crate::prelude::*;

/// The code around one RAM, which corrects one error and detects two. A read takes two steps, each
/// within the cycle, so a register may stand between them.
#[derive(Default, LogicBlock, Simulate)]
pub struct Codec {
    pub clock: Signal<In, ClockReset>,
    /// Constants that name the RAM.
    pub memory: Signal<In, Bits<{ MEMORY.width }>>,
    pub part: Signal<In, Bits<{ PART.width }>>,
    pub write: Signal<In, Bit>,
    pub write_data: Signal<In, Word>,
    /// What the RAM is to store, and what it has given back.
    pub coded: Signal<Out, Word>,
    pub stored: Signal<In, Word>,
    /// Without it, the syndrome of a wide word is zero.
    pub needed: Signal<In, Bit>,
    pub stored_syndrome: Signal<Out, Word>,
    /// Another word is on the next two from the next cycle on.
    pub read: Signal<In, Bit>,
    pub uncorrected: Signal<In, Word>,
    pub syndrome: Signal<In, Word>,
    pub read_data: Signal<Out, Word>,
    pub in_use: Signal<In, Bit>,
    pub corrected: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    encoder: CheckBits,
    injector: Injector,
    parities: CheckBits,
    corrector: Corrector,
    unreported: Reg<Bit>,
}

impl Codec {
    pub fn new(width: usize) -> Self {
        Self {
            write_data: word(width),
            coded: word(width + check_width(width)),
            stored: word(width + check_width(width)),
            stored_syndrome: word(check_width(width)),
            uncorrected: word(width),
            syndrome: word(check_width(width)),
            read_data: word(width),
            encoder: CheckBits::new(width),
            injector: Injector::new(width + check_width(width)),
            parities: CheckBits::syndrome(width),
            corrector: Corrector::new(width),
            ..Self::default()
        }
    }
}

/// An extended Hamming code. It also stores the errors that software asks for, and reports each
/// read once.
#[exportable("{}", self.write_data.width())]
impl Logic for Codec {
    fn update(&mut self) {
        let width = self.coded.width();
        share!(memory, part, upset, write => injector);
        self.encoder.enable.next = self.write.val();
        self.encoder.data.next = self.write_data.val();
        let checks = bit_cast_to(self.encoder.checks.val(), width) << self.write_data.width();
        let code_word = bit_cast_to(self.write_data.val(), width) | checks;
        self.coded.next = code_word ^ self.injector.errors.val();

        self.parities.enable.next = self.needed.val();
        self.parities.data.next = self.stored.val();
        self.stored_syndrome.next = self.parities.checks.val();
        share!(uncorrected, syndrome => corrector);
        self.read_data.next = self.corrector.data.val();
        self.corrected.next = self.in_use.val() & self.corrector.corrected.val();
        self.failed.next = self.in_use.val() & self.corrector.failed.val();

        let unreported = self.unreported.q.val();
        self.unreported.d.next = self.read.val() | (unreported & !self.in_use.val());
        self.health.next = self.injector.health.val()
            | bits::<HEALTH_BITS>(CORRECTED).only_if(unreported & self.corrected.val())
            | bits::<HEALTH_BITS>(FAILED).only_if(unreported & self.failed.val());
    }
}
