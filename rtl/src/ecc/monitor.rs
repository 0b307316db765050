use flitforge_hdl::prelude::*;
use flitforge_spec::registers::fields::SKIP;

use super::{CORRECTED, FAILED, Health, Upset, WRITTEN};
use crate::fields::TableFields;
use crate::management::{Access, Counter, Reply, number};

/// Counts what a port's memories report, and has them store the error that software asks for.
#[derive(Default, LogicBlock, Simulate)]
pub struct Monitor {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub health: Signal<In, Health>,
    /// The same, a cycle later.
    pub reported: Signal<Out, Health>,
    pub upset: Signal<Out, Upset>,
    gathered: Reg<Health>,
    wanted: Reg<Upset>,
    skips: Reg<Bits<{ SKIP.width }>>,
    /// A write is reported late in its cycle, so it is counted early in the next.
    was_written: Reg<Bit>,
    corrections: Counter,
    failures: Counter,
}

impl Monitor {
    pub fn new() -> Self {
        Self {
            corrections: Counter::new(number::ECC_CORRECTIONS, 1),
            failures: Counter::new(number::ECC_FAILURES, 1),
            ..Self::default()
        }
    }
}

/// A port's registers for ECC.
#[exportable]
impl Logic for Monitor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, gathered, wanted, skips, was_written);
        clock!(self, clock, corrections, failures);
        self.gathered.d.next = self.health.val();
        self.reported.next = self.gathered.q.val();
        self.corrections.access.next = self.access.val();
        self.corrections.events[0].next = (self.gathered.q.val() & CORRECTED).any();
        self.failures.access.next = self.access.val();
        self.failures.events[0].next = (self.gathered.q.val() & FAILED).any();
        self.reply.next = self.corrections.reply.val() | self.failures.reply.val();

        self.upset.next = self.wanted.q.val();
        if self.was_written.q.val() {
            self.skips.d.next = self.skips.q.val() - 1;
            self.upset.next.is_due = self.skips.q.val() == 1;
            if self.wanted.q.val().is_due {
                self.upset.next.memory = 0.into();
            }
        }
        self.wanted.d.next = self.upset.val();
        self.was_written.d.next = (self.health.val() & WRITTEN).any();
        if self.access.val().write & (self.access.val().register.index() == number::ECC_INJECT) {
            self.wanted.d.next.first_bit = self.access.val().data.get_value_first_bit();
            self.wanted.d.next.second_bit = self.access.val().data.get_value_second_bit();
            self.wanted.d.next.memory = self.access.val().data.get_value_memory();
            self.wanted.d.next.part = self.access.val().data.get_value_part();
            self.skips.d.next = self.access.val().data.get_value_skip();
            self.wanted.d.next.is_due = !self.skips.d.next.any();
            self.was_written.d.next = false;
        }
    }
}
