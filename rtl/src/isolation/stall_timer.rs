use flitforge_hdl::prelude::*;
use flitforge_spec::packet::MAX_PACKET_FLITS;
use flitforge_spec::registers::EXCUSED_FLITS;

use crate::common::{Timer, count_width};

const PACKET_FLITS: u64 = MAX_PACKET_FLITS as u64;

type Flits = Bits<{ count_width(MAX_PACKET_FLITS) }>;

/// Times the stalls of one stream. Those of an endpoint add up over as many flits as the longest
/// packet has, so that it cannot hold a trunk by crawling.
#[derive(Default, LogicBlock, Simulate)]
pub struct StallTimer {
    pub clock: Signal<In, ClockReset>,
    pub limit: Signal<In, Bits<32>>,
    pub faces_endpoint: Signal<In, Bit>,
    pub cut_off: Signal<In, Bit>,
    pub stalled: Signal<In, Bit>,
    /// This stall does not count, unless an endpoint has been `relieved` often enough to go on.
    pub excused: Signal<In, Bit>,
    pub relieved: Signal<In, Bit>,
    /// A flit moves on another of the port's streams.
    pub is_busy: Signal<In, Bit>,
    pub expired: Signal<Out, Bit>,
    timer: Timer,
    /// The cycles without a stall that must still pass before the count starts again; 0 if it is 0.
    to_clear: Reg<Flits>,
    /// Since the last such cycle, the stalls in which the neighbour was busy.
    spared: Reg<Flits>,
    reliefs: Reg<Bits<{ count_width(EXCUSED_FLITS) }>>,
    spares: Signal<Local, Bit>,
    has_no_excuse: Signal<Local, Bit>,
}

/// One stream's stall time-out.
#[exportable]
impl Logic for StallTimer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, to_clear, spared, reliefs);
        clock!(self, clock, timer);
        self.spares.next =
            self.faces_endpoint.val() & self.is_busy.val() & (self.spared.q.val() < PACKET_FLITS);
        self.has_no_excuse.next = self.reliefs.q.val().index() == EXCUSED_FLITS;
        if self.faces_endpoint.val() & self.relieved.val() & !self.has_no_excuse.val() {
            self.reliefs.d.next = self.reliefs.q.val() + 1;
        }
        self.timer.limit.next = self.limit.val();
        self.timer.run.next = false;
        self.timer.restart.next = false;
        if self.cut_off.val() | !self.stalled.val() {
            self.spared.d.next = 0.into();
            self.reliefs.d.next = 0.into();
            self.to_clear.d.next = self.to_clear.q.val() - 1;
            if self.cut_off.val() | !self.faces_endpoint.val() | (self.to_clear.q.val() <= 1) {
                self.to_clear.d.next = 0.into();
                self.timer.restart.next = true;
            }
        } else if !self.excused.val() | self.has_no_excuse.val() {
            if self.spares.val() {
                self.spared.d.next = self.spared.q.val() + 1;
            } else {
                self.timer.run.next = true;
                if !self.to_clear.q.val().any() {
                    self.to_clear.d.next = PACKET_FLITS.into();
                }
            }
        }
        self.expired.next = self.timer.expired.val();
    }
}
