use super::records::Cycle;
use crate::crossbar::MULTICAST_LEVEL_BITS;
use crate::prelude::*;

/// The time by which a home's requests time out. It stands still while their members may be unable
/// to answer for a reason that is not theirs.
#[derive(Default, LogicBlock, Simulate)]
pub struct Stopwatch {
    pub clock: Signal<In, ClockReset>,
    /// Answers come in by the response output, and so wait with it.
    pub output_stalls: Signal<In, Bit>,
    pub faces_switch: Signal<In, Bit>,
    pub awaits_switch: Signal<In, Bit>,
    pub has_requests: Signal<In, Bit>,
    /// The members that get a copy, and those whose responses the chip refuses.
    pub addressed: Signal<In, Word>,
    pub blocked: Signal<In, Word>,
    pub queued: Signal<In, Bit>,
    pub ticket: Signal<In, Bit>,
    /// The requests in the input with copies still to send.
    pub level: Signal<In, Word>,
    /// The last of those to get its ticket waits for lines. Only older requests can give it any.
    pub is_rationed: Signal<In, Bit>,
    pub cycle: Signal<Out, Cycle>,
    count: Reg<Cycle>,
    is_stopped: Reg<Bit>,
    without_ticket: Reg<Word>,
    /// The members that have been asked since the home last had no request.
    asked: Reg<Word>,
    _isolates: bool,
}

impl Stopwatch {
    pub fn new(config: &Config) -> Self {
        let ports = config.ports();
        Self {
            addressed: word(ports),
            blocked: word(ports),
            level: word(MULTICAST_LEVEL_BITS),
            without_ticket: Reg::zeroed(MULTICAST_LEVEL_BITS),
            asked: Reg::zeroed(ports),
            _isolates: config.has(Feature::Isolation),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Stopwatch {
    fn update(&mut self) {
        let without_ticket = self.without_ticket.q.val();
        self.without_ticket.d.next = without_ticket + self.queued.val() - self.ticket.val();
        self.asked.d.next =
            (self.asked.q.val() | self.addressed.val()).only_if(self.has_requests.val());

        self.is_stopped.d.next = self.output_stalls.val();
        if self._isolates {
            let copies_wait = self.level.val() > without_ticket + self.is_rationed.val();
            // Behind a trunk, the cause may be another tenant's.
            let trunk_is_slow = copies_wait & (self.faces_switch.val() | self.awaits_switch.val());
            // Not where tenants share the home: a member could hold it by blocking itself.
            let member_is_blocked =
                (self.asked.q.val() & self.blocked.val()).any() & !self.faces_switch.val();
            self.is_stopped.d.next |= trunk_is_slow | member_is_blocked;
        }
        if !self.is_stopped.q.val() {
            self.count.d.next += 1;
        }
        self.cycle.next = self.count.q.val();
    }
}
