use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use super::stall_timer::StallTimer;
use crate::fields::TableFields;
use crate::management::{Access, DONE, Reply, Setting, number};

// A port's streams, as the bits of a set.
pub const REQ_IN: usize = 0;
pub const RSP_IN: usize = 1;
pub const REQ_OUT: usize = 2;
pub const RSP_OUT: usize = 3;
const STREAMS: usize = 4;

/// What a port's neighbour does with each stream in this cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Conduct {
    pub stalls: Bits<STREAMS>,
    /// Those stalls for which the chip may be to blame.
    pub excuses: Bits<STREAMS>,
    pub moves: Bits<STREAMS>,
}

/// Whether a port is cut off, by software, by a stall, or for good by an error that halts a part of it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Connection {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub is_trunk: Signal<In, Bit>,
    pub conduct: Signal<In, Conduct>,
    pub halted: Signal<In, Bit>,
    pub cut_off: Signal<Out, Bit>,
    /// A stall cuts the port off at the next edge.
    pub timed_out: Signal<Out, Bit>,
    /// Software says that the neighbour of a port which is cut off has been reset.
    pub connects: Signal<Out, Bit>,
    setting: Setting,
    is_set: Reg<Bit>,
    timers: Vec<StallTimer>,
    is_cut_off: Reg<Bit>,
    limit: Signal<Local, Bits<32>>,
    _isolates: bool,
}

impl Connection {
    pub fn new(config: &Config) -> Self {
        Self {
            setting: Setting::new(config, number::STALL_TIMEOUT),
            timers: many(STREAMS, StallTimer::default),
            _isolates: config.has(Feature::Isolation),
            ..Self::default()
        }
    }
}

/// Cuts a port off. Each stream has a timer of its own, so that stalls in turn do not add up.
#[exportable]
impl Logic for Connection {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_set, is_cut_off);
        clock!(self, clock, setting);
        self.setting.access.next = self.access.val();
        if self.access.val().write & (self.access.val().register.index() == number::STALL_TIMEOUT) {
            self.is_set.d.next = true;
        }
        self.limit.next = self.setting.value.val();
        if self.is_trunk.val() & !self.is_set.q.val() {
            self.limit.next = 0.into();
        }
        self.reply.next = 0.into();
        if (self.setting.reply.val() & DONE).any() {
            self.reply.next = bit_cast::<33, 32>(self.limit.val()) | DONE;
        }

        self.timed_out.next = false;
        for s in 0..STREAMS {
            self.timers[s].clock.next = self.clock.val();
            self.timers[s].limit.next = self.limit.val();
            self.timers[s].faces_endpoint.next = self._isolates && !self.is_trunk.val();
            self.timers[s].cut_off.next = self.is_cut_off.q.val();
            self.timers[s].stalled.next = self.conduct.val().stalls.get_bit(s);
            self.timers[s].excused.next = self.conduct.val().excuses.get_bit(s);
            self.timers[s].relieved.next = false;
            self.timers[s].is_busy.next = self.conduct.val().moves.replace_bit(s, false).any();
            self.timed_out.next = self.timed_out.val() | self.timers[s].expired.val();
        }
        self.timers[REQ_OUT].relieved.next = self.conduct.val().moves.get_bit(RSP_IN);

        self.connects.next = false;
        if self.access.val().write & (self.access.val().register.index() == number::CONTROL) {
            self.connects.next =
                self.is_cut_off.q.val() & self.access.val().data.get_value_connect().any();
            self.is_cut_off.d.next = self.access.val().data.get_value_cut_off().any()
                | (self.is_cut_off.q.val() & !self.connects.val());
        }
        if self.timed_out.val() | self.halted.val() {
            self.is_cut_off.d.next = true;
        }
        self.cut_off.next = self.is_cut_off.q.val();
    }
}
