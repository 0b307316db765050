//! The bench's twins of the timers that cut a stalled port off.

use flitforge_spec::packet::MAX_PACKET_FLITS;

/// Sets of ports have bit `p` for port `p`.
#[derive(Default)]
pub(super) struct Stalls {
    /// By port: `STALL_TIMEOUT`, or 0.
    pub limits: Vec<u32>,
    pub access_ports: u128,
    /// By class: the inputs that are in mid-packet.
    pub begun: [u128; 2],
    /// Those of them whose packet has outgrown the longest.
    pub overlong: [u128; 2],
    /// Of the inputs by class, and then of the outputs.
    pub timers: [Timers; 4],
}

impl Stalls {
    /// `port` is cut off.
    pub fn forget(&mut self, port: usize) {
        self.begun = self.begun.map(|begun| begun & !(1 << port));
        for count in self.timers.iter_mut().filter_map(|timers| timers.counts.get_mut(port)) {
            *count = Count::default();
        }
    }
}

#[derive(Default)]
pub(super) struct Timers {
    /// The ports whose count is not as after a reset.
    pub running: u128,
    pub counts: Vec<Count>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Count {
    pub cycles: u32,
    /// Cycles without a stall, since `cycles` left zero.
    pub breaks: usize,
    /// Stalls since the last break in which the endpoint was busy.
    pub spared: usize,
    /// The response flits that the endpoint has sent since the last break.
    pub responses: usize,
}

impl Count {
    pub fn take_break(&mut self, is_access_port: bool) {
        (self.breaks, self.spared, self.responses) = (self.breaks + 1, 0, 0);
        if !is_access_port || self.cycles == 0 || self.breaks == MAX_PACKET_FLITS {
            *self = Self::default();
        }
    }

    /// Says whether the stall counts.
    pub fn stall(&mut self, may_be_spared: bool) -> bool {
        let is_spared = may_be_spared && self.spared < MAX_PACKET_FLITS;
        self.spared += usize::from(is_spared);
        self.cycles += u32::from(!is_spared);
        !is_spared
    }
}
