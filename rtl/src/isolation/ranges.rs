use flitforge_spec::registers::fields::{ATOMIC, FRAME};

use crate::prelude::*;
use crate::registers::ManagedTable;

/// A base, a limit and rights for each destination, or for each group.
#[derive(Default, LogicBlock, Simulate)]
pub struct Ranges {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub lookup: Signal<In, Bit>,
    pub index: Signal<In, Bits<{ header::DESTINATION.width }>>,
    // Two cycles after a lookup:
    pub frame: Signal<In, Bits<{ FRAME.width }>>,
    pub needs: Signal<In, Rights>,
    pub cause: Signal<Out, CauseCode>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    bases: ManagedTable<Bits<{ FRAME.width }>>,
    limits: ManagedTable<Bits<{ ATOMIC.offset + ATOMIC.width }>>,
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
    fn update(&mut self) {
        share!(access, reply, upset, health, lookup, index = self.index.val().into() => bases, limits);
        let frame = self.frame.val();
        let limit = self.limits.entry.val();
        // Zero denies in every other table, but as a base it would allow more.
        let is_outside =
            self.bases.failed.val() | (frame < self.bases.entry.val()) | (frame > limit.frame());
        self.cause.next = if is_outside {
            cause::RANGE.into()
        } else if (self.needs.val() & !limit.range_rights()).any() {
            cause::PERMISSION.into()
        } else {
            cause::NONE.into()
        };
    }
}
