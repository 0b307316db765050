use super::ageing::Ageing;
use super::multicast_bundles::{MulticastGrants, MulticastRequests};
use super::turns::Turns;
use crate::common::FastArbiter;
use crate::prelude::*;

/// What the scheduler and one input tell each other.
#[bundle]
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
    pub multicast: Option<MulticastGrants>,
    pub requests: Signal<Out, Word>,
    pub grants: Signal<In, Word>,
    pub accepted: Signal<Out, Word>,
    ageing: Ageing,
    arbiter: FastArbiter,
    turns: Option<Turns>,
}

impl Accepter {
    pub fn new(ports: usize, multicast: bool) -> Self {
        Self {
            side: InputSide::new(ports),
            multicast: multicast.then(|| MulticastRequests::new(ports).into()),
            requests: word(ports),
            grants: word(ports),
            accepted: word(ports),
            ageing: Ageing::new(ports),
            arbiter: FastArbiter::new(ports),
            turns: multicast.then(|| Turns::new(ports)),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Accepter {
    fn update(&mut self) {
        share!(epoch_ends, requests, side.busy => ageing);
        share!(side.occupied, grants => turns);
        let owed = if let Some(multicast) = &self.multicast {
            multicast.owed.val()
        } else {
            Word::zero(self.grants.width())
        };
        self.ageing.occupied.next = self.side.occupied.val() | owed;
        self.ageing.wanted.next = self.side.wanted.val() | owed;
        let is_idle = !self.side.busy.val() & !gather!(multicast.withdrawn);

        self.arbiter.req.next = self.grants.val().only_if(is_idle) & self.side.occupied.val();
        self.arbiter.ready.next = self.arbiter.valid.val();
        self.side.output.next = self.arbiter.index.val();
        self.side.output_set.next = self.arbiter.grant.val();
        self.accepted.next = self.arbiter.grant.val();
        if let (Some(multicast), Some(turns)) = (&mut self.multicast, &mut self.turns) {
            turns.wanted.next = self.side.wanted.val().only_if(is_idle);
            turns.owed.next = owed.only_if(is_idle);
            self.arbiter.req.next = self.grants.val() & turns.for_unicast.val();
            multicast.served.next = turns.multicast.val().only_if(turns.multicast_wins.val());
            if turns.multicast_wins.val() {
                self.arbiter.ready.next = false;
                self.accepted.next = turns.multicast.val();
            }
            turns.accepted.next = self.accepted.val();
        }
        self.side.start.next = self.arbiter.ready.next;
        self.ageing.served.next = self.accepted.val();
    }
}
