use flitforge_hdl::prelude::*;
use flitforge_spec::registers::fields::{MEMORY, PART};

use super::{CORRECTED, FAILED, Health, Upset, WRITTEN};

/// Stands between one RAM and its port's [`Monitor`](super::Monitor), within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Reporter {
    pub clock: Signal<In, ClockReset>,
    /// Constants that name the RAM.
    pub memory: Signal<In, Bits<{ MEMORY.width }>>,
    pub part: Signal<In, Bits<{ PART.width }>>,
    pub write: Signal<In, Bit>,
    pub upset: Signal<In, Upset>,
    /// The word that is being written must get the error.
    pub strikes: Signal<Out, Bit>,
    pub read: Signal<In, Bit>,
    pub in_use: Signal<In, Bit>,
    /// What the decoder makes of the word that was read, and the same if that is `in_use`.
    pub has_one_error: Signal<In, Bit>,
    pub has_two_errors: Signal<In, Bit>,
    pub corrected: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    pub health: Signal<Out, Health>,
    unreported: Reg<Bit>,
    is_named: Signal<Local, Bit>,
}

/// Says when a RAM is to store an injected error, and reports each of its reads once.
#[exportable]
impl Logic for Reporter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unreported);
        self.is_named.next = (self.upset.val().memory == self.memory.val())
            & (!self.upset.val().part.any() | (self.upset.val().part == self.part.val()));
        self.strikes.next = self.is_named.val() & self.upset.val().is_due;
        self.health.next = 0.into();
        if self.write.val() & self.is_named.val() {
            self.health.next = WRITTEN.into();
        }

        self.corrected.next = self.in_use.val() & self.has_one_error.val();
        self.failed.next = self.in_use.val() & self.has_two_errors.val();
        self.unreported.d.next = self.read.val() | (self.unreported.q.val() & !self.in_use.val());
        if self.unreported.q.val() & self.corrected.val() {
            self.health.next = self.health.val() | CORRECTED;
        }
        if self.unreported.q.val() & self.failed.val() {
            self.health.next = self.health.val() | FAILED;
        }
    }
}
