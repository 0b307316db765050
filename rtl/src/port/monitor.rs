use crate::memory::{Countdown, PARTITIONS};
use crate::prelude::*;
use crate::registers::Counter;

const OWN_PARTITIONS: u64 = (1 << (PARTITIONS - 1)) - 1;

/// Counts what a port's memories report, and passes on the errors that software asks for.
#[derive(Default, LogicBlock, Simulate)]
pub struct Monitor {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// Of all the port's partitions, each from a register.
    pub health: Signal<In, Health>,
    /// Without `writers` and `stops`.
    pub injection: Signal<Out, Injection>,
    /// The same for the port's own memories.
    pub upset: Signal<Out, Upset>,

    countdown: Countdown,
    alarms: Reg<Bits<PARTITIONS>>,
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

        let access = self.access.val();
        let order = access.data;
        let waiting = Upset {
            first_bit: order.first_bit(),
            second_bit: order.second_bit(),
            memory: order.memory(),
            is_due: !order.skip().any(),
            part: order.part(),
        };
        self.countdown.order.next = Injection {
            waiting,
            is_next: order.skip() == 1,
            is_new: access.writes(number::ECC_INJECT),
            skips: order.skip(),
            ..Default::default()
        };
        share!(upset, has_writer = (health & WRITTEN).any() => countdown);

        self.alarms.d.next = (order.get_bits::<PARTITIONS>(0) & OWN_PARTITIONS)
            .only_if(access.writes(number::UPSET_INJECT));
        self.injection.next =
            Injection { alarms: self.alarms.q.val(), ..self.countdown.injection.val() };
    }
}
