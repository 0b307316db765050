use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::fields;

use super::records::Boot;
use crate::fields::{PortNumber, TableFields};
use crate::management::{Access, Counter, Reply, Setting, number};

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
    pub timeout_is_set: Signal<Out, Bit>,
    pub limit: Signal<Out, Limit>,
    pub boot: Signal<Out, Boot>,
    pub timed_out: Signal<In, Bit>,
    pub stray: Signal<In, Bit>,
    neighbour_setting: Setting,
    timeout_setting: Setting,
    has_set_timeout: Reg<Bit>,
    limit_setting: Setting,
    boot_setting: Setting,
    timeouts: Counter,
    strays: Counter,
}

impl Settings {
    pub fn new(config: &Config) -> Self {
        Self {
            neighbour_setting: Setting::new(config, number::NEIGHBOUR),
            timeout_setting: Setting::new(config, number::GROUP_TIMEOUT),
            limit_setting: Setting::new(config, number::REDUCTION_LIMIT),
            boot_setting: Setting::new(config, number::BOOT),
            timeouts: Counter::new(number::GROUP_TIMEOUTS, 1),
            strays: Counter::new(number::STRAY_ANSWERS, 1),
            ..Self::default()
        }
    }
}

/// A port's registers for group requests.
#[exportable]
impl Logic for Settings {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_set_timeout);
        clock!(self, clock, neighbour_setting, timeout_setting, limit_setting, boot_setting);
        clock!(self, clock, timeouts, strays);
        self.neighbour_setting.access.next = self.access.val();
        self.timeout_setting.access.next = self.access.val();
        self.limit_setting.access.next = self.access.val();
        self.boot_setting.access.next = self.access.val();
        self.timeouts.access.next = self.access.val();
        self.strays.access.next = self.access.val();
        self.reply.next = self.neighbour_setting.reply.val()
            | self.timeout_setting.reply.val()
            | self.limit_setting.reply.val()
            | self.boot_setting.reply.val()
            | self.timeouts.reply.val()
            | self.strays.reply.val();

        self.neighbour.next.member = self.neighbour_setting.value.val().get_value_member();
        self.neighbour.next.valid = self.neighbour_setting.value.val().get_value_valid().any();
        self.neighbour.next.is_switch = self.neighbour_setting.value.val().get_value_switch().any();
        self.timeout.next = self.timeout_setting.value.val();
        if self.access.val().write & (self.access.val().register.index() == number::GROUP_TIMEOUT) {
            self.has_set_timeout.d.next = true;
        }
        self.timeout_is_set.next = self.has_set_timeout.q.val();
        self.limit.next = self.limit_setting.value.val().get_value_limit();
        self.boot.next = self.boot_setting.value.val().get_value_boot_number();
        self.timeouts.events[0].next = self.timed_out.val();
        self.strays.events[0].next = self.stray.val();
    }
}
