use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

/// Watches all flip-flops of the partition that holds it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Lookout {
    pub clock: Signal<In, ClockReset>,
    /// Counts as a flip, from the next cycle on.
    pub provoked: Signal<In, Bit>,
    /// One is wrong in this cycle. That is known late.
    pub alarm: Signal<Out, Bit>,
    /// One has been wrong since reset.
    pub is_upset: Signal<Out, Bit>,

    sentinel: Sentinel,
    is_armed: Reg<Bit>,
    has_alarmed: Reg<Bit>,
    _is_prompt: bool,
}

impl Lookout {
    /// If `is_prompt`, `is_upset` rises with the alarm, and not from a register.
    pub fn new(is_prompt: bool) -> Self {
        Self { _is_prompt: is_prompt, ..Self::default() }
    }

    /// A chip with ECC has one in each partition.
    pub fn of(config: &Config) -> Option<Self> {
        config.has(Feature::Ecc).then(|| Self::new(false))
    }

    /// For a partition whose flits may be at the pins in the same cycle, as they are on streams.
    pub fn near_pins(config: &Config) -> Option<Self> {
        config.has(Feature::Ecc).then(|| Self::new(!config.has(Feature::Links)))
    }
}

#[exportable(inline)]
impl Logic for Lookout {
    fn update(&mut self) {
        self.sentinel.mismatch.next = false;
        self.is_armed.d.next = true;
        self.alarm.next = self.is_armed.q.val() & self.sentinel.alarm.val();
        self.has_alarmed.d.next |= self.alarm.val() | self.provoked.val();
        self.is_upset.next = self.has_alarmed.q.val() | (self._is_prompt && self.alarm.val());
    }
}
