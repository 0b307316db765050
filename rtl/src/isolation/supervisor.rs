use flitforge_hdl::prelude::*;
use flitforge_spec::Config;

use super::connection::{Connection, Stalls};
use super::drain::{Drain, Progress};
use super::fault_log::FaultLog;
use crate::fields::{Fault, Identity, TableFields, cause};
use crate::management::{Access, Counter, DONE, PortState, Reply, Setting, number};

/// What software sees of a port's isolation, other than its tables, and the commands that it gives.
#[derive(Default, LogicBlock, Simulate)]
pub struct Supervisor {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub state: Signal<Out, PortState>,
    pub identity: Signal<Out, Identity>,
    pub cut_off: Signal<Out, Bit>,
    pub holds_requests: Signal<Out, Bit>,
    pub holds_responses: Signal<Out, Bit>,

    pub faults: Vec<Signal<In, Fault>>,
    pub stalls: Signal<In, Stalls>,
    pub progress: Signal<In, Progress>,
    pub undelivered_request: Signal<In, Bit>,
    pub undelivered_response: Signal<In, Bit>,
    pub invalidating: Signal<In, Bit>,
    pub sweeping: Signal<In, Bit>,

    identity_setting: Setting,
    connection: Connection,
    drain: Drain,
    log: FaultLog,
    undelivered_requests: Counter,
    undelivered_responses: Counter,
    stall: Signal<Local, Fault>,
    _sources: usize,
}

impl Supervisor {
    /// `sources` is how many blocks report faults.
    pub fn new(config: &Config, sources: usize) -> Self {
        Self {
            faults: many(sources, Signal::default),
            identity_setting: Setting::new(config, number::IDENTITY),
            connection: Connection::new(config),
            drain: Drain::new(config),
            log: FaultLog::new(config, sources + 1),
            undelivered_requests: Counter::new(number::UNDELIVERED_REQUESTS, 1),
            undelivered_responses: Counter::new(number::UNDELIVERED_RESPONSES, 1),
            _sources: sources,
            ..Self::default()
        }
    }
}

/// A port's identity, cut-off, drain and fault log.
#[exportable]
impl Logic for Supervisor {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, identity_setting, connection, drain, log);
        clock!(self, clock, undelivered_requests, undelivered_responses);
        self.identity_setting.access.next = self.access.val();
        self.identity.next.endpoint = self.identity_setting.value.val().get_value_endpoint();
        self.identity.next.open = self.identity_setting.value.val().get_value_open().any();
        self.identity.next.is_trunk = self.identity_setting.value.val().get_value_trunk().any();

        self.connection.access.next = self.access.val();
        self.connection.stalls.next = self.stalls.val();
        self.cut_off.next = self.connection.cut_off.val();

        self.drain.start.next = self.access.val().write
            & (self.access.val().register.index() == number::CONTROL)
            & self.access.val().data.get_value_drain().any();
        self.drain.progress.next = self.progress.val();
        self.holds_requests.next = self.drain.holds_requests.val();
        self.holds_responses.next = self.drain.holds_responses.val();

        self.log.access.next = self.access.val();
        self.stall.next.header = 0.into();
        self.stall.next.cause = cause::NONE.into();
        if self.connection.timed_out.val() {
            self.stall.next.cause = cause::STALL.into();
        }
        self.log.faults[0].next = self.stall.val();
        for s in 0..self._sources {
            self.log.faults[s + 1].next = self.faults[s].val();
        }

        self.undelivered_requests.access.next = self.access.val();
        self.undelivered_requests.events[0].next = self.undelivered_request.val();
        self.undelivered_responses.access.next = self.access.val();
        self.undelivered_responses.events[0].next = self.undelivered_response.val();

        self.state.next.has_fault = self.log.has_fault.val();
        self.state.next.interrupts = self.log.interrupts.val();
        self.state.next.draining = self.drain.draining.val();
        self.state.next.invalidating = self.invalidating.val();
        self.state.next.sweeping = self.sweeping.val();

        self.reply.next = self.identity_setting.reply.val()
            | self.connection.reply.val()
            | self.log.reply.val()
            | self.undelivered_requests.reply.val()
            | self.undelivered_responses.reply.val();
        if self.access.val().read & (self.access.val().register.index() == number::PORT_STATUS) {
            self.reply.next = DONE.into();
            self.reply.next.set_value_cut_off(self.cut_off.val().into());
            self.reply.next.set_value_draining(self.drain.draining.val().into());
            self.reply.next.set_value_invalidating(self.invalidating.val().into());
        }
    }
}
