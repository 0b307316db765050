use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use super::records::Cycle;
use crate::common::count_width;
use crate::crossbar::MULTICAST_PACKETS;

const WIDTH: usize = count_width(MULTICAST_PACKETS);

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
    pub cycle: Signal<Out, Cycle>,
    count: Reg<Cycle>,
    is_stopped: Reg<Bit>,
    without_ticket: Reg<Word>,
    /// The members that have been asked since the home last had no request.
    asked: Reg<Word>,
    copies_wait: Signal<Local, Bit>,
    _ports: usize,
    _isolates: bool,
}

impl Stopwatch {
    pub fn new(config: &Config) -> Self {
        let ports = config.ports();
        Self {
            addressed: word(ports),
            blocked: word(ports),
            level: word(WIDTH),
            without_ticket: Reg::zeroed(WIDTH),
            asked: Reg::zeroed(ports),
            _ports: ports,
            _isolates: config.has(Feature::Isolation),
            ..Self::default()
        }
    }
}

/// Counts the cycles that count toward a group request's time-out.
#[exportable]
impl Logic for Stopwatch {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count, is_stopped, without_ticket, asked);
        self.without_ticket.d.next =
            self.without_ticket.q.val() + self.queued.val() - self.ticket.val();
        self.copies_wait.next = self.level.val() > self.without_ticket.q.val();
        self.asked.d.next = bit_cast_to(0, self._ports);
        if self.has_requests.val() {
            self.asked.d.next = self.asked.q.val() | self.addressed.val();
        }

        self.is_stopped.d.next = self.output_stalls.val();
        if self._isolates {
            // Behind a trunk, the cause may be another tenant's.
            if self.copies_wait.val() & (self.faces_switch.val() | self.awaits_switch.val()) {
                self.is_stopped.d.next = true;
            }
            // Not where tenants share the home: a member could hold it by blocking itself.
            if (self.asked.q.val() & self.blocked.val()).any() & !self.faces_switch.val() {
                self.is_stopped.d.next = true;
            }
        }
        if !self.is_stopped.q.val() {
            self.count.d.next = self.count.q.val() + 1;
        }
        self.cycle.next = self.count.q.val();
    }
}
