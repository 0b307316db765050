use crate::ecc::{Health, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::header;
use flitforge_spec::registers::fields::{ATOMIC, FRAME};

use crate::fields::{CauseCode, InnerFields, Rights, TableFields, cause};
use crate::management::{Access, ManagedTable, Reply};

/// A base, a limit and rights for each destination, or for each group.
#[derive(Default, LogicBlock, Simulate)]
pub struct Ranges {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub lookup: Signal<In, Bit>,
    pub index: Signal<In, Bits<{ header::DESTINATION.width }>>,
    // In the cycle after a lookup:
    pub frame: Signal<In, Bits<{ FRAME.width }>>,
    pub needs: Signal<In, Rights>,
    pub cause: Signal<Out, CauseCode>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    bases: ManagedTable<{ FRAME.width }>,
    limits: ManagedTable<{ ATOMIC.offset + ATOMIC.width }>,
}

impl Ranges {
    /// The two registers are of [`number`](crate::management::number).
    pub fn new(config: &Config, base: usize, limit: usize, entries: usize) -> Self {
        Self {
            bases: ManagedTable::new(config, base, entries, header::DESTINATION.width),
            limits: ManagedTable::new(config, limit, entries, header::DESTINATION.width),
            ..Self::default()
        }
    }
}

/// Checks a request against its range. No request crosses a line, so its first frame is its only one.
#[exportable]
impl Logic for Ranges {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bases, limits);
        self.bases.upset.next = self.upset.val();
        self.limits.upset.next = self.upset.val();
        self.health.next = self.bases.health.val() | self.limits.health.val();
        self.bases.access.next = self.access.val();
        self.limits.access.next = self.access.val();
        self.reply.next = self.bases.reply.val() | self.limits.reply.val();
        self.bases.lookup.next = self.lookup.val();
        self.bases.index.next = self.index.val().into();
        self.limits.lookup.next = self.lookup.val();
        self.limits.index.next = self.index.val().into();

        // Zero denies in every other table, but as a base it would allow more.
        if self.bases.failed.val()
            | (self.frame.val() < self.bases.entry.val())
            | (self.frame.val() > self.limits.entry.val().get_value_frame())
        {
            self.cause.next = cause::RANGE.into();
        } else if (self.needs.val() & !self.limits.entry.val().get_value_range_rights()).any() {
            self.cause.next = cause::PERMISSION.into();
        } else {
            self.cause.next = cause::NONE.into();
        }
    }
}
