use flitforge_spec::registers::fields::SKIP;

use crate::prelude::*;

/// Holds the error that software has asked for, and counts the writes until it is due.
#[derive(Default, LogicBlock, Simulate)]
pub struct Countdown {
    pub clock: Signal<In, ClockReset>,
    /// It is taken if it `is_new`.
    pub order: Signal<In, Injection>,
    /// A memory that it names was written in the last cycle.
    pub has_writer: Signal<In, Bit>,
    /// From registers, and only what concerns that error but for its `writers`.
    pub injection: Signal<Out, Injection>,
    /// As it stands in this cycle.
    pub upset: Signal<Out, Upset>,

    wanted: Reg<Upset>,
    skips: Reg<Bits<{ SKIP.width }>>,
    is_next: Reg<Bit>,
    is_new: Reg<Bit>,
}

#[exportable]
impl Logic for Countdown {
    fn update(&mut self) {
        self.injection.next = Injection {
            waiting: self.wanted.q.val(),
            is_next: self.is_next.q.val(),
            is_new: self.is_new.q.val(),
            skips: self.skips.q.val(),
            ..Default::default()
        };
        let mut informed = self.injection.val();
        informed.writers = informed.writers.replace_bit(0, self.has_writer.val());
        self.upset.next = informed.upset();
        self.wanted.d.next = self.upset.val();
        if informed.has_write() {
            self.skips.d.next = self.skips.q.val() - 1;
            self.is_next.d.next = self.skips.q.val() == 2;
        }

        let order = self.order.val();
        self.is_new.d.next = order.is_new;
        if order.is_new {
            self.wanted.d.next = order.waiting;
            self.skips.d.next = order.skips;
            self.is_next.d.next = order.is_next;
        }
    }
}
