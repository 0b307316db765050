use flitforge_hdl::prelude::*;

use super::ageing::Ageing;
use super::multicast_bundles::MulticastGrants;
use super::turns::Turns;
use crate::common::FastArbiter;

/// What the scheduler and one input tell each other.
#[derive(Default, LogicInterface, Pins)]
pub struct InputSide {
    pub occupied: Signal<In, Word>,
    /// The same, earlier in the cycle. It may still have the output of the last cycle's start, which
    /// costs nothing: this input is now that output's last choice.
    pub wanted: Signal<In, Word>,
    pub busy: Signal<In, Bit>,
    /// Starts a unicast packet, for `output`.
    pub start: Signal<Out, Bit>,
    pub output: Signal<Out, Word>,
    /// The same output as a set, which is known earlier.
    pub output_set: Signal<Out, Word>,
}

impl InputSide {
    pub fn new(ports: usize) -> Self {
        Self {
            occupied: word(ports),
            wanted: word(ports),
            output: word(Word::index_width(ports)),
            output_set: word(ports),
            ..Self::default()
        }
    }
}

/// One input's part of the scheduler. If the input is idle, it accepts one grant in round-robin
/// order, or else all those for its multicast packet.
#[derive(Default, LogicBlock, Simulate)]
pub struct Accepter {
    pub clock: Signal<In, ClockReset>,
    pub epoch_ends: Signal<In, Bit>,
    pub side: InputSide,
    /// One, if the plane has multicast.
    pub multicast: Vec<MulticastGrants>,
    pub requests: Signal<Out, Word>,
    pub grants: Signal<In, Word>,
    pub accepted: Signal<Out, Word>,
    ageing: Ageing,
    arbiter: FastArbiter,
    turns: Vec<Turns>,
    is_idle: Signal<Local, Bit>,
    offers: Signal<Local, Word>,
    _ports: usize,
    _multicast: usize,
}

impl Accepter {
    pub fn new(ports: usize, multicast: bool) -> Self {
        Self {
            side: InputSide::new(ports),
            multicast: many(multicast.into(), || MulticastGrants::new(ports)),
            requests: word(ports),
            grants: word(ports),
            accepted: word(ports),
            ageing: Ageing::new(ports),
            arbiter: FastArbiter::new(ports),
            turns: many(multicast.into(), || Turns::new(ports)),
            _ports: ports,
            _multicast: multicast.into(),
            ..Self::default()
        }
    }
}

/// One input's part of the scheduler: it requests outputs, and accepts grants.
#[exportable]
impl Logic for Accepter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ageing, arbiter);
        self.ageing.epoch_ends.next = self.epoch_ends.val();
        self.ageing.occupied.next = self.side.occupied.val();
        self.ageing.wanted.next = self.side.wanted.val();
        self.ageing.busy.next = self.side.busy.val();
        self.is_idle.next = !self.side.busy.val();
        for m in 0..self._multicast {
            self.ageing.occupied.next = self.side.occupied.val() | self.multicast[m].owed.val();
            self.ageing.wanted.next = self.side.wanted.val() | self.multicast[m].owed.val();
            self.is_idle.next = !self.side.busy.val() & !self.multicast[m].withdrawn.val();
        }
        self.requests.next = self.ageing.requests.val();

        self.offers.next = bit_cast_to(0, self._ports);
        if self.is_idle.val() {
            self.offers.next = self.grants.val();
        }
        self.arbiter.req.next = self.offers.val() & self.side.occupied.val();
        self.arbiter.ready.next = self.arbiter.valid.val();
        self.side.output.next = self.arbiter.index.val();
        self.side.output_set.next = self.arbiter.grant.val();
        self.accepted.next = self.arbiter.grant.val();
        for m in 0..self._multicast {
            self.turns[m].clock.next = self.clock.val();
            self.turns[m].wanted.next = bit_cast_to(0, self._ports);
            self.turns[m].owed.next = bit_cast_to(0, self._ports);
            if self.is_idle.val() {
                self.turns[m].wanted.next = self.side.wanted.val();
                self.turns[m].owed.next = self.multicast[m].owed.val();
            }
            self.turns[m].grants.next = self.grants.val();
            self.turns[m].occupied.next = self.side.occupied.val();
            self.arbiter.req.next = self.grants.val() & self.turns[m].for_unicast.val();
            self.multicast[m].served.next = bit_cast_to(0, self._ports);
            if self.turns[m].multicast_wins.val() {
                self.arbiter.ready.next = false;
                self.accepted.next = self.turns[m].multicast.val();
                self.multicast[m].served.next = self.turns[m].multicast.val();
            }
            self.turns[m].accepted.next = self.accepted.val();
        }
        self.side.start.next = self.arbiter.ready.next;
        self.ageing.served.next = self.accepted.val();
    }
}
