use flitforge_spec::registers::EXCUSED_FLITS;

use crate::common::Timer;
use crate::prelude::*;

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
}

impl StallTimer {
    pub fn new() -> Self {
        Self { timer: Timer::new(), ..Self::default() }
    }
}

#[exportable]
impl Logic for StallTimer {
    fn update(&mut self) {
        share!(limit, expired => timer);
        let faces_endpoint = self.faces_endpoint.val();
        let spares = faces_endpoint & self.is_busy.val() & (self.spared.q.val() < PACKET_FLITS);
        let has_no_excuse = self.reliefs.q.val().index() == EXCUSED_FLITS;
        if faces_endpoint & self.relieved.val() & !has_no_excuse {
            self.reliefs.d.next += 1;
        }

        let is_moving = self.cut_off.val() | !self.stalled.val();
        let counts = !is_moving & (!self.excused.val() | has_no_excuse);
        let clears = self.cut_off.val() | !faces_endpoint | (self.to_clear.q.val() <= 1);
        self.timer.run.next = counts & !spares;
        self.timer.restart.next = is_moving & clears;
        if is_moving {
            self.spared.d.next = 0.into();
            self.reliefs.d.next = 0.into();
            self.to_clear.d.next = (self.to_clear.q.val() - 1).only_if(!clears);
        } else if counts & spares {
            self.spared.d.next += 1;
        } else if counts & !self.to_clear.q.val().any() {
            self.to_clear.d.next = PACKET_FLITS.into();
        }
    }
}
