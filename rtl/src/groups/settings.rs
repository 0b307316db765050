use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::{GROUP_TIMEOUT, fields};

use crate::common::Counter;
use crate::fields::{PortNumber, TableFields};
use crate::management::{Access, Reply, number};

pub type Limit = Bits<{ fields::LIMIT.width }>;

/// The member that a port leads to.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Neighbour {
    pub member: PortNumber,
    pub valid: Bit,
    pub is_switch: Bit,
}

/// An engine's registers, other than its tables. A read needs no clock.
#[derive(Default, LogicBlock, Simulate)]
pub struct Settings {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub neighbour: Signal<Out, Neighbour>,
    pub timeout: Signal<Out, Bits<32>>,
    pub limit: Signal<Out, Limit>,
    pub timed_out: Signal<In, Bit>,
    pub stray: Signal<In, Bit>,
    neighbour_value: Reg<Neighbour>,
    timeout_value: Reg<Bits<32>>,
    limit_value: Reg<Limit>,
    timeouts: Counter,
    strays: Counter,
    data: Signal<Local, Bits<32>>,
}

impl Settings {
    pub fn new(config: &Config) -> Self {
        Self {
            timeout_value: Reg::new(GROUP_TIMEOUT.reset.of(config).to_bits()),
            timeouts: Counter::new(1),
            strays: Counter::new(1),
            ..Self::default()
        }
    }
}

/// A port's registers for group requests.
#[exportable]
impl Logic for Settings {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, neighbour_value, timeout_value, limit_value);
        clock!(self, clock, timeouts, strays);
        self.neighbour.next = self.neighbour_value.q.val();
        self.timeout.next = self.timeout_value.q.val();
        self.limit.next = self.limit_value.q.val();
        self.timeouts.events[0].next = self.timed_out.val();
        self.strays.events[0].next = self.stray.val();

        self.data.next = 0.into();
        self.reply.next.done = self.access.val().read;
        match self.access.val().register.index() {
            number::GROUP_TIMEOUTS => self.data.next = self.timeouts.count.val(),
            number::STRAY_ANSWERS => self.data.next = self.strays.count.val(),
            number::NEIGHBOUR => {
                self.data.next.set_value_member(self.neighbour_value.q.val().member);
                self.data.next.set_value_valid(self.neighbour_value.q.val().valid.into());
                self.data.next.set_value_switch(self.neighbour_value.q.val().is_switch.into());
                if self.access.val().write {
                    self.neighbour_value.d.next.member = self.access.val().data.get_value_member();
                    self.neighbour_value.d.next.valid =
                        self.access.val().data.get_value_valid().any();
                    self.neighbour_value.d.next.is_switch =
                        self.access.val().data.get_value_switch().any();
                }
            }
            number::GROUP_TIMEOUT => {
                self.data.next = self.timeout_value.q.val();
                if self.access.val().write {
                    self.timeout_value.d.next = self.access.val().data;
                }
            }
            number::REDUCTION_LIMIT => {
                self.data.next.set_value_limit(self.limit_value.q.val());
                if self.access.val().write {
                    self.limit_value.d.next = self.access.val().data.get_value_limit();
                }
            }
            _ => self.reply.next.done = false,
        }
        self.reply.next.data = self.data.val();
    }
}
