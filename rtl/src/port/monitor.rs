use flitforge_spec::registers::fields::SKIP;

use crate::prelude::*;
use crate::registers::Counter;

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
            corrections: Counter::new(number::ECC_CORRECTIONS),
            failures: Counter::new(number::ECC_FAILURES),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Monitor {
    fn update(&mut self) {
        share!(access, reply => corrections, failures);
        self.gathered.d.next = self.health.val();
        self.reported.next = self.gathered.q.val();
        self.corrections.events.next = (self.gathered.q.val() & CORRECTED).any();
        self.failures.events.next = (self.gathered.q.val() & FAILED).any();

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
        if self.access.val().writes(number::ECC_INJECT) {
            let order = self.access.val().data;
            self.wanted.d.next = Upset {
                first_bit: order.first_bit(),
                second_bit: order.second_bit(),
                memory: order.memory(),
                is_due: !order.skip().any(),
                part: order.part(),
            };
            self.skips.d.next = order.skip();
            self.was_written.d.next = false;
        }
    }
}
