use flitforge_spec::registers::fields::{ADDRESS_HIGH, ADDRESS_LOW, CAUSES};

use crate::prelude::*;
use crate::registers::Setting;

/// A bit for each cause's code, and for 0.
const CAUSE_BITS: usize = CAUSES.offset + CAUSES.width;
const LOW_BITS: usize = ADDRESS_LOW.width;
const HIGH_BITS: usize = ADDRESS_HIGH.width;

/// A port's first fault, the causes of all, and its share of the interrupt. A read needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct FaultLog {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub faults: Vec<Signal<In, Fault>>,
    pub has_fault: Signal<Out, Bit>,
    pub interrupts: Signal<Out, Bit>,
    enabled: Setting,
    causes: Reg<Bits<CAUSE_BITS>>,
    first: Reg<Fault>,
}

impl FaultLog {
    pub fn new(config: &Config, sources: usize) -> Self {
        Self {
            faults: many(sources, Signal::default),
            enabled: Setting::new(config, number::INTERRUPT_ENABLE),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for FaultLog {
    fn update(&mut self) {
        share!(access => enabled);
        let access = self.access.val();
        let first = self.first.q.val();
        let causes = self.causes.q.val();
        self.has_fault.next = first.cause.any();
        self.interrupts.next = (causes & self.enabled.value.val().get_bits::<CAUSE_BITS>(0)).any();

        let mut is_empty = !self.has_fault.val();
        if access.writes(number::FAULT_CAUSES) {
            self.causes.d.next &= !access.data.get_bits::<CAUSE_BITS>(0);
            if access.data.get_bit(first.cause.index()) {
                is_empty = true;
            }
        }
        // The lowest source's, picked by masks, since a chain of choices would be the chip's longest path.
        let mut lowest = Fault::default();
        let mut has_new = false;
        for source in &self.faults {
            let fault = source.val();
            lowest.header |= fault.header.only_if(fault.cause.any() & !has_new);
            lowest.cause |= fault.cause.only_if(!has_new);
            has_new |= fault.cause.any();
            self.causes.d.next |= (bits::<CAUSE_BITS>(1) << fault.cause).only_if(fault.cause.any());
        }
        if is_empty {
            self.first.d.next = lowest;
        }

        let mut answer: Reply = DONE.into();
        let address = first.header.address();
        match access.register.index() {
            number::FAULT => {
                answer.set_logged_cause(first.cause);
                answer.set_logged_kind(first.header.kind());
                answer.set_logged_source(first.header.source());
                answer.set_logged_destination(first.header.destination());
            }
            number::FAULT_ADDRESS_LOW => {
                answer.set_logged_address_low(address.get_bits::<LOW_BITS>(0))
            }
            number::FAULT_ADDRESS_HIGH => {
                answer.set_logged_address_high(address.get_bits::<HIGH_BITS>(LOW_BITS))
            }
            number::FAULT_CAUSES => answer |= bit_cast::<33, CAUSE_BITS>(causes),
            _ => answer = self.enabled.reply.val(),
        }
        self.reply.next = answer.only_if(access.read);

        self.first.matters_if(false);
    }
}
