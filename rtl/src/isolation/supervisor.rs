use super::flush::Flush;
use crate::ecc::{FAILED, HALTED, Health};
use crate::link::LinkProgress;
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use super::connection::{Conduct, Connection};
use super::drain::{Drain, Progress};
use super::fault_log::FaultLog;
use crate::fields::{Fault, Identity, TableFields, cause};
use crate::management::{Access, Counter, DONE, PortState, Reply, Setting, number};

/// A link that fails, a word that cannot be corrected, a noisy link, and a stall.
const OWN_FAULTS: usize = 4;

/// What software sees of a port's state and faults, and the commands that it gives.
#[derive(Default, LogicBlock, Simulate)]
pub struct Supervisor {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub state: Signal<Out, PortState>,
    pub identity: Signal<Out, Identity>,
    pub cut_off: Signal<Out, Bit>,
    /// Software says that the neighbour has been reset.
    pub connects: Signal<Out, Bit>,
    pub holds_requests: Signal<Out, Bit>,
    pub holds_responses: Signal<Out, Bit>,

    pub faults: Vec<Signal<In, Fault>>,
    pub conduct: Signal<In, Conduct>,
    pub progress: Signal<In, Progress>,
    pub undelivered_request: Signal<In, Bit>,
    pub undelivered_response: Signal<In, Bit>,
    pub invalidating: Signal<In, Bit>,
    pub refuses_invalidation: Signal<In, Bit>,
    // Zero in a chip without links, or without ECC:
    pub link: Signal<In, LinkProgress>,
    pub health: Signal<In, Health>,

    /// One, in a chip with isolation.
    identity_setting: Vec<Setting>,
    /// With links: for a drain, and for an invalidation.
    flushes: Vec<Flush>,
    connection: Connection,
    drain: Drain,
    log: FaultLog,
    undelivered_requests: Counter,
    undelivered_responses: Counter,
    own_fault: Signal<Local, Fault>,
    identity_value: Signal<Local, Bits<32>>,
    _sources: usize,
    _isolates: bool,
    _has_link: bool,
}

impl Supervisor {
    /// `sources` is how many blocks report faults.
    pub fn new(config: &Config, sources: usize) -> Self {
        let (isolates, has_link) = (config.has(Feature::Isolation), config.has(Feature::Links));
        Self {
            faults: many(sources, Signal::default),
            identity_setting: many(isolates.into(), || Setting::new(config, number::IDENTITY)),
            flushes: many(if has_link { 2 } else { 0 }, Flush::default),
            _isolates: isolates,
            _has_link: has_link,
            connection: Connection::new(config),
            drain: Drain::new(config),
            log: FaultLog::new(config, sources + OWN_FAULTS),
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
        clock!(self, clock, connection, drain, log);
        clock!(self, clock, undelivered_requests, undelivered_responses);
        self.identity_value.next = 0.into();
        self.reply.next = 0.into();
        if self._isolates {
            self.identity_setting[0].clock.next = self.clock.val();
            self.identity_setting[0].access.next = self.access.val();
            self.identity_value.next = self.identity_setting[0].value.val();
            self.reply.next = self.identity_setting[0].reply.val();
        }
        self.identity.next.endpoint = self.identity_value.val().get_value_endpoint();
        self.identity.next.open = self.identity_value.val().get_value_open().any();
        self.identity.next.is_trunk = self.identity_value.val().get_value_trunk().any();

        self.connection.access.next = self.access.val();
        self.connection.is_trunk.next = self.identity.val().is_trunk;
        self.connection.conduct.next = self.conduct.val();
        self.connection.halted.next = (self.health.val() & HALTED).any();
        self.cut_off.next = self.connection.cut_off.val();
        self.connects.next = self.connection.connects.val();

        self.drain.start.next = self.access.val().write
            & (self.access.val().register.index() == number::CONTROL)
            & self.access.val().data.get_value_drain().any();
        self.drain.progress.next = self.progress.val();
        self.holds_requests.next = self.drain.holds_requests.val();
        self.holds_responses.next = self.drain.holds_responses.val();

        self.log.access.next = self.access.val();
        self.own_fault.next.header = 0.into();
        self.own_fault.next.cause = cause::NONE.into();
        for f in 0..self._sources + OWN_FAULTS {
            self.log.faults[f].next = self.own_fault.val();
        }
        self.own_fault.next.cause = cause::LINK_DOWN.into();
        if self.link.val().fails {
            self.log.faults[0].next = self.own_fault.val();
        }
        self.own_fault.next.cause = cause::UNCORRECTABLE.into();
        if (self.health.val() & FAILED).any() {
            self.log.faults[1].next = self.own_fault.val();
        }
        self.own_fault.next.cause = cause::LINK_ERRORS.into();
        if self.link.val().is_noisy {
            self.log.faults[2].next = self.own_fault.val();
        }
        for s in 0..self._sources {
            self.log.faults[s + OWN_FAULTS - 1].next = self.faults[s].val();
        }
        // A stall is known late in the cycle, and the log's last source has the shortest path.
        self.own_fault.next.cause = cause::STALL.into();
        if self.connection.timed_out.val() {
            self.log.faults[self._sources + OWN_FAULTS - 1].next = self.own_fault.val();
        }

        self.undelivered_requests.access.next = self.access.val();
        self.undelivered_requests.events[0].next = self.undelivered_request.val();
        self.undelivered_responses.access.next = self.access.val();
        self.undelivered_responses.events[0].next = self.undelivered_response.val();

        self.state.next.has_fault = self.log.has_fault.val();
        self.state.next.interrupts = self.log.interrupts.val();
        self.state.next.draining = self.drain.draining.val();
        self.state.next.invalidating = self.invalidating.val();
        self.state.next.refuses_invalidation = self.refuses_invalidation.val();
        if self._has_link {
            for f in 0..2 {
                self.flushes[f].clock.next = self.clock.val();
                self.flushes[f].progress.next = self.link.val();
            }
            self.flushes[0].busy.next = self.drain.draining.val();
            self.state.next.draining = self.flushes[0].unfinished.val();
            self.flushes[1].busy.next = self.invalidating.val();
            self.state.next.invalidating = self.flushes[1].unfinished.val();
        }

        self.reply.next = self.reply.val()
            | self.connection.reply.val()
            | self.log.reply.val()
            | self.undelivered_requests.reply.val()
            | self.undelivered_responses.reply.val();
        if self.access.val().read & (self.access.val().register.index() == number::PORT_STATUS) {
            self.reply.next = DONE.into();
            self.reply.next.set_value_cut_off(self.cut_off.val().into());
            self.reply.next.set_value_draining(self.state.val().draining.into());
            self.reply.next.set_value_invalidating(self.state.val().invalidating.into());
            self.reply.next.set_value_link_up(self.link.val().is_up.into());
        }
    }
}
