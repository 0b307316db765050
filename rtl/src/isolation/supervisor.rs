use super::connection::{Conduct, Connection};
use super::drain::{Drain, Progress};
use super::fault_log::FaultLog;
use super::flush::Flush;
use crate::link::LinkProgress;
use crate::management::PortState;
use crate::memory::DEFECT;
use crate::prelude::*;
use crate::registers::{Counter, Setting};

/// In the log, a link that fails, an upset or a word that cannot be corrected, and a noisy link come before the
/// other blocks' faults. A stall comes after them.
const FIRST_SOURCE: usize = 3;

/// A fault that concerns no packet.
fn own_fault(cause: u64) -> Fault {
    Fault { cause: cause.into(), ..Fault::default() }
}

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
    pub has_stopped: Signal<In, Bit>,

    identity_setting: Option<Setting>,
    /// With links: for a drain, and for an invalidation.
    flushes: Vec<Flush>,
    connection: Connection,
    drain: Drain,
    log: FaultLog,
    had_stopped: Reg<Bit>,
    undelivered_requests: Counter,
    undelivered_responses: Counter,
}

impl Supervisor {
    /// `sources` is how many blocks report faults.
    pub fn new(config: &Config, sources: usize) -> Self {
        let (isolates, has_link) = (config.has(Feature::Isolation), config.has(Feature::Links));
        Self {
            faults: many(sources, Signal::default),
            identity_setting: isolates.then(|| Setting::new(config, number::IDENTITY)),
            flushes: many(if has_link { 2 } else { 0 }, Flush::default),
            connection: Connection::new(config),
            drain: Drain::new(config),
            log: FaultLog::new(config, FIRST_SOURCE + sources + 1),
            undelivered_requests: Counter::new(number::UNDELIVERED_REQUESTS),
            undelivered_responses: Counter::new(number::UNDELIVERED_RESPONSES),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Supervisor {
    fn update(&mut self) {
        share!(access, reply =>
            identity_setting, connection, log, undelivered_requests, undelivered_responses);
        let access = self.access.val();
        let link = self.link.val();
        let identity = gather!(identity_setting.value);
        self.identity.next.endpoint = identity.endpoint();
        self.identity.next.open = identity.open().any();
        self.identity.next.is_trunk = identity.trunk().any();

        share!(conduct, cut_off, connects => connection);
        self.connection.is_trunk.next = self.identity.val().is_trunk;
        let has_stopped = self.has_stopped.val();
        self.connection.halted.next = has_stopped | (self.health.val() & HALTED).any();
        share!(progress, holds_requests, holds_responses => drain);
        self.drain.start.next = access.writes(number::CONTROL) & access.data.drain().any();
        self.undelivered_requests.events.next = self.undelivered_request.val();
        self.undelivered_responses.events.next = self.undelivered_response.val();

        let has_failed = (self.health.val() & FAILED).any();
        self.log.faults[0].next = own_fault(cause::LINK_DOWN).only_if(link.fails);
        self.had_stopped.d.next = has_stopped;
        self.log.faults[1].next = if has_stopped & !self.had_stopped.q.val() {
            own_fault(cause::UPSET)
        } else {
            own_fault(cause::UNCORRECTABLE).only_if(has_failed)
        };
        self.log.faults[2].next = own_fault(cause::LINK_ERRORS).only_if(link.is_noisy);
        for (source, fault) in self.faults.iter().enumerate() {
            self.log.faults[FIRST_SOURCE + source].next = fault.val();
        }
        // A stall is known late in the cycle, and the log's last source has the shortest path.
        self.log.faults[FIRST_SOURCE + self.faults.len()].next =
            own_fault(cause::STALL).only_if(self.connection.timed_out.val());

        self.state.next = PortState {
            has_fault: self.log.has_fault.val(),
            interrupts: self.log.interrupts.val(),
            draining: self.drain.draining.val(),
            invalidating: self.invalidating.val(),
            refuses_invalidation: self.refuses_invalidation.val() & !has_stopped,
            has_defect: (self.health.val() & DEFECT).any(),
        };
        share!(progress = link => flushes);
        if !self.flushes.is_empty() {
            self.flushes[0].busy.next = self.drain.draining.val();
            self.state.next.draining = self.flushes[0].unfinished.val();
            self.flushes[1].busy.next = self.invalidating.val();
            self.state.next.invalidating = self.flushes[1].unfinished.val();
        }

        // A port that has stopped gives nothing more, whatever its state may say.
        self.state.next.draining &= !has_stopped;
        self.state.next.invalidating &= !has_stopped;

        if access.reads(number::PORT_STATUS) {
            self.reply.next = DONE.into();
            self.reply.next.set_cut_off(self.cut_off.val().into());
            self.reply.next.set_draining(self.state.val().draining.into());
            self.reply.next.set_invalidating(self.state.val().invalidating.into());
            self.reply.next.set_link_up(link.is_up.into());
        }
    }
}
