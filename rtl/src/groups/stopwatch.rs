use flitforge_hdl::prelude::*;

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
    /// What holds up a copy may be another tenant's doing.
    pub is_shared: Signal<In, Bit>,
    pub queued: Signal<In, Bit>,
    pub ticket: Signal<In, Bit>,
    /// The requests in the input with copies still to send.
    pub level: Signal<In, Word>,
    pub cycle: Signal<Out, Cycle>,
    count: Reg<Cycle>,
    is_stopped: Reg<Bit>,
    without_ticket: Reg<Word>,
}

impl Stopwatch {
    pub fn new() -> Self {
        Self { level: word(WIDTH), without_ticket: Reg::zeroed(WIDTH), ..Self::default() }
    }
}

/// Counts the cycles that count toward a group request's time-out.
#[exportable]
impl Logic for Stopwatch {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count, is_stopped, without_ticket);
        self.without_ticket.d.next =
            self.without_ticket.q.val() + self.queued.val() - self.ticket.val();
        self.is_stopped.d.next = self.output_stalls.val()
            | (self.is_shared.val() & (self.level.val() > self.without_ticket.q.val()));
        if !self.is_stopped.q.val() {
            self.count.d.next = self.count.q.val() + 1;
        }
        self.cycle.next = self.count.q.val();
    }
}
