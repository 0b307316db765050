use flitforge_spec::registers::fields::{ERRORS, SPAN};

use crate::prelude::*;
use crate::registers::Setting;

/// Holds a link's errors against `LINK_ERROR_LIMIT`, in windows that each begin with an error.
#[derive(Default, LogicBlock, Simulate)]
pub struct ErrorRate {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub erred: Signal<In, Bit>,
    /// That error has brought its window to the limit.
    pub at_limit: Signal<Out, Bit>,
    limit: Setting,
    /// The cycles since the window opened, or 0.
    age: Reg<Bits<{ 1 << SPAN.width }>>,
    /// The errors that it lacks for a fault, or 0 if it can have none.
    lacking: Reg<Bits<{ ERRORS.width }>>,
}

impl ErrorRate {
    pub fn new(config: &Config) -> Self {
        Self { limit: Setting::new(config, number::LINK_ERROR_LIMIT), ..Self::default() }
    }
}

#[exportable]
impl Logic for ErrorRate {
    fn update(&mut self) {
        share!(access, reply => limit);
        let erred = self.erred.val();
        let age = self.age.q.val();
        let is_open = age.any() & !age.get_bit(self.limit.value.val().span().index());
        let to_go = if is_open { self.lacking.q.val() } else { self.limit.value.val().errors() };
        self.at_limit.next = erred & (to_go == 1);
        self.lacking.d.next = if erred & to_go.any() { to_go - 1 } else { to_go };
        let older =
            (age + 1).only_if(is_open) | bits::<{ 1 << SPAN.width }>(1).only_if(erred & !is_open);
        self.age.d.next = older.only_if(!self.access.val().writes(number::LINK_ERROR_LIMIT));
    }
}
