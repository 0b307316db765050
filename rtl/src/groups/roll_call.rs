use super::records::Neighbour;
use crate::prelude::*;

/// What a port knows of the member that it leads to.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Presence {
    pub neighbour: Neighbour,
    /// The port is cut off, or its link is not up.
    pub is_down: Bit,
    /// No request is in its output.
    pub is_empty: Bit,
    /// The chip refuses a response of the neighbour's.
    pub is_blocked: Bit,
    /// An answer comes in, or the neighbour holds up a request.
    pub is_busy: Bit,
}

/// Sets of members, as they were two cycles ago.
#[bundle(Roll)]
pub struct RollOut {
    /// All their ports are down and empty.
    pub gone: Signal<Out, Word>,
    /// The endpoints whose answers cannot come in.
    pub blocked: Signal<Out, Word>,
    pub switches: Signal<Out, Word>,
    pub busy: Signal<Out, Word>,
    /// A port that faces a switch has just gone down.
    pub trunk_fails: Signal<Out, Bit>,
}

impl RollOut {
    pub fn new(members: usize) -> Self {
        Self {
            gone: word(members),
            blocked: word(members),
            switches: word(members),
            busy: word(members),
            ..Self::default()
        }
    }
}

/// Turns what each port knows of its neighbour into what every home must know of the members.
#[derive(Default, LogicBlock, Simulate)]
pub struct RollCall {
    pub clock: Signal<In, ClockReset>,
    pub ports: Vec<Signal<In, Presence>>,
    pub roll: RollOut,
    pub is_upset: Signal<Out, Bit>,
    gone: Reg<Word>,
    blocked: Reg<Word>,
    switches: Reg<Word>,
    busy: Reg<Word>,
    trunks_up: Reg<Word>,
    trunk_fails: Reg<Bit>,
    lookout: Option<Lookout>,
}

impl RollCall {
    pub fn new(ports: usize, lookout: Option<Lookout>) -> Self {
        Self {
            lookout,
            ports: many(ports, Signal::default),
            roll: RollOut::new(ports),
            gone: Reg::zeroed(ports),
            blocked: Reg::zeroed(ports),
            switches: Reg::zeroed(ports),
            busy: Reg::zeroed(ports),
            trunks_up: Reg::zeroed(ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for RollCall {
    fn update(&mut self) {
        let mut known = Word::zero(self.ports.len());
        let mut reachable = known;
        self.switches.d.next = known;
        self.busy.d.next = known;
        self.blocked.d.next = known;
        for (p, presence) in self.ports.iter().enumerate() {
            let port = presence.val();
            let neighbour = port.neighbour;
            let member =
                Word::zero(self.ports.len()).replace_bit(neighbour.member.index(), neighbour.valid);
            known |= member;
            reachable |= member.only_if(!port.is_down | !port.is_empty);
            self.blocked.d.next |= member.only_if(port.is_blocked);
            self.switches.d.next |= member.only_if(neighbour.is_switch);
            self.busy.d.next |= member.only_if(port.is_busy | port.is_blocked);
            let is_up = neighbour.valid & neighbour.is_switch & !port.is_down;
            self.trunks_up.d.next = self.trunks_up.d.next.replace_bit(p, is_up);
        }
        self.blocked.d.next &= !self.switches.d.next;
        self.gone.d.next = known & !reachable;
        self.trunk_fails.d.next = (self.trunks_up.q.val() & !self.trunks_up.d.next).any();

        self.roll.gone.next = self.gone.q.val();
        self.roll.blocked.next = self.blocked.q.val();
        self.roll.switches.next = self.switches.q.val();
        self.roll.busy.next = self.busy.q.val();
        self.roll.trunk_fails.next = self.trunk_fails.q.val();

        share!(provoked = false, is_upset => lookout);
    }
}
