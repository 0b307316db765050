use flitforge_hdl::prelude::*;
use flitforge_spec::Config;

use crate::common::Timer;
use crate::fields::TableFields;
use crate::management::{Access, Reply, Setting, number};

/// In which ways a port's neighbour holds it up in this cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Stalls {
    pub req_in: Bit,
    pub rsp_in: Bit,
    pub req_out: Bit,
    pub rsp_out: Bit,
    /// The port refuses a response, so the neighbour may have no room for another request. Without
    /// this excuse, one slow endpoint could get others cut off.
    pub excused: Bit,
}

/// Whether a port is cut off, by software, by a stall, or for good by an error that halts a part of it.
#[derive(Default, LogicBlock, Simulate)]
pub struct Connection {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub stalls: Signal<In, Stalls>,
    pub halted: Signal<In, Bit>,
    pub cut_off: Signal<Out, Bit>,
    /// A stall cuts the port off at the next edge.
    pub timed_out: Signal<Out, Bit>,
    limit: Setting,
    timers: Vec<Timer>,
    is_cut_off: Reg<Bit>,
}

const STREAMS: usize = 4;

impl Connection {
    pub fn new(config: &Config) -> Self {
        Self {
            limit: Setting::new(config, number::STALL_TIMEOUT),
            timers: many(STREAMS, Timer::default),
            ..Self::default()
        }
    }
}

/// Cuts a port off. Each stream has a timer of its own, so that stalls in turn do not add up.
#[exportable]
impl Logic for Connection {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_cut_off);
        clock!(self, clock, limit);
        self.limit.access.next = self.access.val();
        self.reply.next = self.limit.reply.val();

        self.timers[0].run.next = self.stalls.val().req_in;
        self.timers[1].run.next = self.stalls.val().rsp_in;
        self.timers[2].run.next = self.stalls.val().rsp_out;
        self.timers[3].run.next = self.stalls.val().req_out;
        self.timed_out.next = false;
        for s in 0..STREAMS {
            self.timers[s].clock.next = self.clock.val();
            self.timers[s].limit.next = self.limit.value.val();
            self.timers[s].restart.next = !self.timers[s].run.next;
            self.timed_out.next = self.timed_out.val() | self.timers[s].expired.val();
        }
        self.timers[3].run.next = self.stalls.val().req_out & !self.stalls.val().excused;

        if self.access.val().write & (self.access.val().register.index() == number::CONTROL) {
            self.is_cut_off.d.next = self.access.val().data.get_value_cut_off().any()
                | (self.is_cut_off.q.val() & !self.access.val().data.get_value_connect().any());
        }
        if self.timed_out.val() | self.halted.val() {
            self.is_cut_off.d.next = true;
        }
        self.cut_off.next = self.is_cut_off.q.val();
    }
}
