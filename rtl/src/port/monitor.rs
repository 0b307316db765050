use flitforge_spec::registers::fields::SKIP;

use crate::prelude::*;
use crate::registers::Counter;

/// Counts what a port's memories report, and has them store the error that software asks for.
#[derive(Default, LogicBlock, Simulate)]
pub struct Monitor {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// Of all the port's partitions, each from a register.
    pub health: Signal<In, Health>,
    /// Without its `writers`.
    pub injection: Signal<Out, Injection>,
    /// The same for the port's own memories.
    pub upset: Signal<Out, Upset>,
    wanted: Reg<Upset>,
    skips: Reg<Bits<{ SKIP.width }>>,
    is_next: Reg<Bit>,
    is_new: Reg<Bit>,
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
        let health = self.health.val();
        self.corrections.events.next = (health & CORRECTED).any();
        self.failures.events.next = (health & FAILED).any();

        self.injection.next = Injection {
            waiting: self.wanted.q.val(),
            is_next: self.is_next.q.val(),
            is_new: self.is_new.q.val(),
            writers: 0.into(),
        };
        let mut informed = self.injection.val();
        informed.writers = informed.writers.replace_bit(0, (health & WRITTEN).any());
        self.upset.next = informed.upset();
        self.wanted.d.next = self.upset.val();
        if informed.has_write() {
            self.skips.d.next = self.skips.q.val() - 1;
            self.is_next.d.next = self.skips.q.val() == 2;
        }

        self.is_new.d.next = self.access.val().writes(number::ECC_INJECT);
        if self.is_new.d.next {
            let order = self.access.val().data;
            self.wanted.d.next = Upset {
                first_bit: order.first_bit(),
                second_bit: order.second_bit(),
                memory: order.memory(),
                is_due: !order.skip().any(),
                part: order.part(),
            };
            self.skips.d.next = order.skip();
            self.is_next.d.next = order.skip() == 1;
        }
    }
}
