use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::fields::{ADDRESS_HIGH, ADDRESS_LOW, CAUSES};

use crate::fields::{Fault, HeaderFields, LogFields, cause};
use crate::management::{Access, DONE, Reply, Setting, number};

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
    is_empty: Signal<Local, Bit>,
    fault: Signal<Local, Fault>,
    _sources: usize,
}

impl FaultLog {
    pub fn new(config: &Config, sources: usize) -> Self {
        Self {
            faults: many(sources, Signal::default),
            enabled: Setting::new(config, number::INTERRUPT_ENABLE),
            _sources: sources,
            ..Self::default()
        }
    }
}

/// A port's fault log.
#[exportable]
impl Logic for FaultLog {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, causes, first);
        clock!(self, clock, enabled);
        self.enabled.access.next = self.access.val();
        self.has_fault.next = self.first.q.val().cause.any();
        self.interrupts.next =
            (self.causes.q.val() & self.enabled.value.val().get_bits::<CAUSE_BITS>(0)).any();

        self.is_empty.next = !self.has_fault.val();
        if self.access.val().write & (self.access.val().register.index() == number::FAULT_CAUSES) {
            self.causes.d.next =
                self.causes.q.val() & !self.access.val().data.get_bits::<CAUSE_BITS>(0);
            if self.access.val().data.get_bit(self.first.q.val().cause.index()) {
                self.first.d.next.cause = cause::NONE.into();
                self.first.d.next.header = 0.into();
                self.is_empty.next = true;
            }
        }
        for s in 0..self._sources {
            self.fault.next = self.faults[s].val();
            if self.fault.val().cause.any() {
                self.causes.d.next =
                    self.causes.d.next | (bits::<CAUSE_BITS>(1) << self.fault.val().cause);
                if self.is_empty.val() {
                    self.is_empty.next = false;
                    self.first.d.next = self.fault.val();
                }
            }
        }

        self.reply.next = DONE.into();
        match self.access.val().register.index() {
            number::FAULT => {
                self.reply.next.set_value_logged_cause(self.first.q.val().cause);
                self.reply.next.set_value_logged_kind(self.first.q.val().header.get_value_kind());
                self.reply
                    .next
                    .set_value_logged_source(self.first.q.val().header.get_value_source());
                self.reply.next.set_value_logged_destination(
                    self.first.q.val().header.get_value_destination(),
                );
            }
            number::FAULT_ADDRESS_LOW => self.reply.next.set_value_logged_address_low(
                self.first.q.val().header.get_value_address().get_bits::<LOW_BITS>(0),
            ),
            number::FAULT_ADDRESS_HIGH => self.reply.next.set_value_logged_address_high(
                self.first.q.val().header.get_value_address().get_bits::<HIGH_BITS>(LOW_BITS),
            ),
            number::FAULT_CAUSES => {
                self.reply.next = bit_cast::<33, CAUSE_BITS>(self.causes.q.val()) | DONE;
            }
            _ => self.reply.next = self.enabled.reply.val(),
        }
        if !self.access.val().read {
            self.reply.next = 0.into();
        }
    }
}
