use flitforge_spec::packet::PATIENCE_FACTOR;

use crate::common::Timer;
use crate::prelude::*;

const FACTOR_BITS: usize = clog2(PATIENCE_FACTOR as usize);

/// Keeps the oldest request from timing out while it waits for a switch that is only busy. That
/// switch answers in order, so the delay may be another tenant's.
#[derive(Default, LogicBlock, Simulate)]
pub struct Patience {
    pub clock: Signal<In, ClockReset>,
    pub timeout: Signal<In, Bits<32>>,
    /// Low while `timeout` is as after reset, and so no longer than the other switch's own.
    pub minds_silence: Signal<In, Bit>,
    pub output_stalls: Signal<In, Bit>,
    /// Low for at least a cycle between two requests.
    pub is_waiting: Signal<In, Bit>,
    pub missing: Signal<In, Word>,
    pub has_ports: Signal<In, Bit>,
    pub released: Signal<In, Bit>,
    pub slots_held: Signal<In, Word>,
    pub switches: Signal<In, Word>,
    pub busy: Signal<In, Word>,
    pub trunk_fails: Signal<In, Bit>,
    pub lasts: Signal<Out, Bit>,
    silence: Timer,
    /// Runs in one cycle of [`PATIENCE_FACTOR`].
    total: Timer,
    phase: Reg<Bits<FACTOR_BITS>>,
    has_run_out: Reg<Bit>,
    /// How many of the requests were under way when a trunk failed, and may have lost a copy.
    exposed: Reg<Word>,
}

impl Patience {
    pub fn new(ports: usize, slots: usize) -> Self {
        Self {
            missing: word(ports),
            slots_held: word(count_width(slots)),
            switches: word(ports),
            busy: word(ports),
            silence: Timer::new(),
            total: Timer::new(),
            exposed: Reg::zeroed(count_width(slots)),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Patience {
    fn update(&mut self) {
        let is_waiting = self.is_waiting.val();
        let awaited = self.missing.val() & self.switches.val();
        share!(limit = self.timeout.val() => silence, total);
        self.silence.run.next = self.minds_silence.val() & !self.output_stalls.val();
        self.silence.restart.next = !is_waiting | (awaited & self.busy.val()).any();
        self.phase.d.next += 1;
        self.total.run.next = self.phase.q.val().all();
        self.total.restart.next = !is_waiting;
        self.has_run_out.d.next =
            is_waiting & (self.has_run_out.q.val() | gather!(silence.expired, total.expired));

        if self.trunk_fails.val() {
            self.exposed.d.next = self.slots_held.val();
        }
        if self.released.val() & self.exposed.d.next.any() {
            self.exposed.d.next -= 1;
        }
        self.lasts.next = awaited.any()
            & self.has_ports.val()
            & !self.has_run_out.q.val()
            & !self.exposed.q.val().any();
    }
}
