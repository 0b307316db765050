use flitforge_spec::registers::fields;

use super::records::{Boot, Neighbour};
use crate::prelude::*;
use crate::registers::{Counter, Setting};

pub type Limit = Bits<{ fields::LIMIT.width }>;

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
            timeouts: Counter::new(number::GROUP_TIMEOUTS),
            strays: Counter::new(number::STRAY_ANSWERS),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Settings {
    fn update(&mut self) {
        share!(access, reply =>
            neighbour_setting, timeout_setting, limit_setting, boot_setting, timeouts, strays);
        let neighbour = self.neighbour_setting.value.val();
        self.neighbour.next.member = neighbour.member();
        self.neighbour.next.valid = neighbour.valid().any();
        self.neighbour.next.is_switch = neighbour.switch().any();
        self.timeout.next = self.timeout_setting.value.val();
        self.has_set_timeout.d.next |= self.access.val().writes(number::GROUP_TIMEOUT);
        self.timeout_is_set.next = self.has_set_timeout.q.val();
        self.limit.next = self.limit_setting.value.val().limit();
        self.boot.next = self.boot_setting.value.val().boot_number();
        self.timeouts.events.next = self.timed_out.val();
        self.strays.events.next = self.stray.val();
    }
}
