use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::fields::{ERRORS, SPAN};

use crate::fields::TableFields;
use crate::management::{Access, Reply, Setting, number};

/// Holds a link's errors against `LINK_ERROR_LIMIT`, in windows that each begin with an error.
#[derive(Default, LogicBlock, Simulate)]
pub struct ErrorRate {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub error: Signal<In, Bit>,
    /// The last cycle's error has brought its window to the limit.
    pub at_limit: Signal<Out, Bit>,
    limit: Setting,
    /// An error is known late in its cycle, so it is counted in the next.
    erred: Reg<Bit>,
    /// The cycles since the window opened, or 0.
    age: Reg<Bits<{ 1 << SPAN.width }>>,
    /// The errors that it lacks for a fault, or 0 if it can have none.
    lacking: Reg<Bits<{ ERRORS.width }>>,
    is_open: Signal<Local, Bit>,
}

impl ErrorRate {
    pub fn new(config: &Config) -> Self {
        Self { limit: Setting::new(config, number::LINK_ERROR_LIMIT), ..Self::default() }
    }
}

/// Says when a link has too many errors, at most once in a window.
#[exportable]
impl Logic for ErrorRate {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, erred, age, lacking);
        clock!(self, clock, limit);
        self.limit.access.next = self.access.val();
        self.reply.next = self.limit.reply.val();
        self.erred.d.next = self.error.val();

        self.is_open.next = self.age.q.val().any()
            & !self.age.q.val().get_bit(self.limit.value.val().get_value_span().index());
        if !self.is_open.val() {
            self.age.d.next = 0.into();
            self.lacking.d.next = self.limit.value.val().get_value_errors();
        }
        self.age.d.next = self.age.d.next + (self.is_open.val() | self.erred.q.val());
        self.at_limit.next = self.erred.q.val() & (self.lacking.d.next == 1);
        if self.erred.q.val() & self.lacking.d.next.any() {
            self.lacking.d.next = self.lacking.d.next - 1;
        }
        if self.access.val().write
            & (self.access.val().register.index() == number::LINK_ERROR_LIMIT)
        {
            self.age.d.next = 0.into();
        }
    }
}
