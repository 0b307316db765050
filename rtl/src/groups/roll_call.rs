use flitforge_hdl::prelude::*;

use super::Neighbour;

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

/// Sets of members, as they were in the last cycle.
#[derive(Default, LogicInterface, Pins)]
pub struct Roll {
    /// All their ports are down and empty.
    pub gone: Signal<In, Word>,
    /// The endpoints whose answers cannot come in.
    pub blocked: Signal<In, Word>,
    pub switches: Signal<In, Word>,
    pub busy: Signal<In, Word>,
    /// A port that faces a switch has just gone down.
    pub trunk_fails: Signal<In, Bit>,
}

/// The other end of [`Roll`].
#[derive(Default, LogicInterface, Pins)]
#[join = "Roll"]
pub struct RollOut {
    pub gone: Signal<Out, Word>,
    pub blocked: Signal<Out, Word>,
    pub switches: Signal<Out, Word>,
    pub busy: Signal<Out, Word>,
    pub trunk_fails: Signal<Out, Bit>,
}

impl Roll {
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
    gone: Reg<Word>,
    blocked: Reg<Word>,
    switches: Reg<Word>,
    busy: Reg<Word>,
    trunks_up: Reg<Word>,
    trunk_fails: Reg<Bit>,
    port: Signal<Local, Presence>,
    neighbour: Signal<Local, Neighbour>,
    member: Signal<Local, Word>,
    known: Signal<Local, Word>,
    reachable: Signal<Local, Word>,
    _ports: usize,
}

impl RollCall {
    pub fn new(ports: usize) -> Self {
        Self {
            ports: many(ports, Signal::default),
            roll: RollOut {
                gone: word(ports),
                blocked: word(ports),
                switches: word(ports),
                busy: word(ports),
                ..RollOut::default()
            },
            gone: Reg::zeroed(ports),
            blocked: Reg::zeroed(ports),
            switches: Reg::zeroed(ports),
            busy: Reg::zeroed(ports),
            trunks_up: Reg::zeroed(ports),
            _ports: ports,
            ..Self::default()
        }
    }
}

/// Says which members are switches, which are busy, and which cannot be reached.
#[exportable]
impl Logic for RollCall {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, gone, blocked, switches, busy, trunks_up, trunk_fails);
        self.known.next = bit_cast_to(0, self._ports);
        self.reachable.next = bit_cast_to(0, self._ports);
        self.switches.d.next = bit_cast_to(0, self._ports);
        self.busy.d.next = bit_cast_to(0, self._ports);
        self.blocked.d.next = bit_cast_to(0, self._ports);
        for p in 0..self._ports {
            self.port.next = self.ports[p].val();
            self.neighbour.next = self.port.val().neighbour;
            self.member.next = bit_cast_to(0, self._ports)
                .replace_bit(self.neighbour.val().member.index(), self.neighbour.val().valid);
            self.known.next = self.known.val() | self.member.val();
            if self.port.val().is_blocked {
                self.blocked.d.next = self.blocked.d.next | self.member.val();
            }
            if !self.port.val().is_down | !self.port.val().is_empty {
                self.reachable.next = self.reachable.val() | self.member.val();
            }
            if self.neighbour.val().is_switch {
                self.switches.d.next = self.switches.d.next | self.member.val();
            }
            if self.port.val().is_busy | self.port.val().is_blocked {
                self.busy.d.next = self.busy.d.next | self.member.val();
            }
            self.trunks_up.d.next = self.trunks_up.d.next.replace_bit(
                p,
                self.neighbour.val().valid
                    & self.neighbour.val().is_switch
                    & !self.port.val().is_down,
            );
        }
        self.gone.d.next = self.known.val() & !self.reachable.val();
        self.trunk_fails.d.next = (self.trunks_up.q.val() & !self.trunks_up.d.next).any();

        self.roll.gone.next = self.gone.q.val();
        self.roll.blocked.next = self.blocked.q.val() & !self.switches.q.val();
        self.roll.switches.next = self.switches.q.val();
        self.roll.busy.next = self.busy.q.val();
        self.roll.trunk_fails.next = self.trunk_fails.q.val();
    }
}
