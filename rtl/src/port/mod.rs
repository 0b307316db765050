//! What a port does to a packet before the crossbar: check, route, and refuse.

mod border;
mod findings;
mod ingress;
mod monitor;
mod refusals;
mod registers;
mod sides;
mod verdict;

use self::border::Border;
use self::findings::Findings;
use self::ingress::Ingress;
use self::monitor::Monitor;
use self::refusals::Refusals;
use self::registers::PortRegisters;
use crate::common::{Dozer, Skid};
use crate::crossbar::{EnqueueOut, MULTICAST_LEVEL_BITS, MULTICAST_LIMIT, PlaneSize};
use crate::groups::{Presence, ToEngine};
use crate::link::{LinkPins, ManagedLink, SkipPins};
use crate::management::PortState;
use crate::prelude::*;
use crate::registers::{Seed, Window};
use crate::translation::WalkerClient;

/// The cycles that an ingress takes to come to rest.
const SETTLING: usize = INGRESS_STAGES + 3;

/// A port is built as one value of a quarter megabyte, in copies that overrun a thread's usual stack.
pub fn with_room_for_a_port<T>(build: impl FnOnce() -> T) -> T {
    stacker::grow(32 << 20, build)
}

/// All that one port has outside the crossbar planes and its group engine.
#[derive(Default, LogicBlock, Simulate)]
pub struct Port {
    pub clock: Signal<In, ClockReset>,
    /// An input and not a constant, so that all ports are one module.
    pub number: Signal<In, PortNumber>,
    pub ready: Signal<In, Bit>,
    pub seed: Signal<In, Seed>,
    pub walk_timeout: Signal<In, Bits<32>>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// Either this or the four streams.
    pub pins: Option<LinkPins>,
    pub skip: Option<SkipPins>,
    pub req_in: Option<StreamIn>,
    pub rsp_in: Option<StreamIn>,
    pub req_out: Option<StreamOut>,
    pub rsp_out: Option<StreamOut>,
    pub req_enqueue: EnqueueOut,
    pub rsp_enqueue: EnqueueOut,
    pub req_from_plane: StreamIn,
    /// By way of the engine, if there is one.
    pub rsp_from_plane: StreamIn,
    /// To and from the partitions that hold its memories, of which it is one itself.
    pub injection: Signal<Out, Injection>,
    pub health: Signal<Out, Health>,
    pub other_healths: Vec<Signal<In, Health>>,
    pub chip_is_upset: Signal<In, Bit>,
    pub engine: Option<ToEngine>,
    /// The group requests in its input.
    pub multicast_level: Option<Signal<In, Word>>,
    pub presence: Option<Signal<Out, Presence>>,
    pub state: Option<Signal<Out, PortState>>,
    pub walker: Option<WalkerClient>,
    window: Window,
    link: Option<ManagedLink>,
    border: Option<Border>,
    monitor: Option<Monitor>,
    requests: Ingress,
    refusals: Refusals,
    responses: Ingress,
    requests_back: Skid,
    responses_back: Skid,
    registers: PortRegisters,
    reported: Reg<Health>,
    last_presence: Reg<Presence>,
    findings: Option<Findings>,
    lookout: Option<Lookout>,
    has_stopped: Reg<Bit>,
    /// For the two ingresses.
    dozers: Vec<Dozer>,
}

impl Port {
    pub fn new(config: &Config) -> Self {
        let [groups, supervised, has_link] =
            [Feature::Groups, Feature::Supervision, Feature::Links].map(|each| config.has(each));
        // An input and an output of each plane; an engine and its folder.
        let others = 2 * Class::ALL.len() + 2 * usize::from(groups);
        let has_findings = config.has(Feature::Ecc) || config.has(Feature::SelfTest);
        Self {
            pins: has_link.then(LinkPins::default),
            req_in: (!has_link).then(StreamIn::default),
            rsp_in: (!has_link).then(StreamIn::default),
            req_out: (!has_link).then(StreamOut::default),
            rsp_out: (!has_link).then(StreamOut::default),
            req_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Request)),
            rsp_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Response)),
            other_healths: many(others, Signal::default),
            engine: groups.then(ToEngine::default),
            multicast_level: groups.then(|| word(MULTICAST_LEVEL_BITS)),
            presence: groups.then(Signal::default),
            state: supervised.then(Signal::default),
            walker: config.has(Feature::Translation).then(WalkerClient::default),
            link: has_link.then(|| ManagedLink::new(config)),
            border: supervised.then(|| Border::new(config, Class::ALL.len() + usize::from(groups))),
            monitor: config.has(Feature::Ecc).then(Monitor::new),
            requests: Ingress::new(config, Class::Request),
            refusals: Refusals::new(config),
            responses: Ingress::new(config, Class::Response),
            requests_back: Skid::new(),
            responses_back: Skid::new(),
            registers: PortRegisters::new(groups),
            skip: config.has(Feature::Skips).then(SkipPins::default),
            findings: has_findings.then(|| Findings::new(1 + others)),
            lookout: Lookout::of(config),
            dozers: many(
                if config.has(Feature::ClockGating) { Class::ALL.len() } else { 0 },
                || Dozer::new(SETTLING),
            ),

            ..Self::default()
        }
    }
}

/// One port. Its refusals go straight to its output. In its input's buffer they would make it take
/// responses only while its neighbour does, and two switches could then wait for each other.
#[exportable]
impl Logic for Port {
    fn update(&mut self) {
        let has_stopped = self.lookout.is_some() && self.has_stopped.q.val();
        self.injection.next = Injection { stops: has_stopped, ..gather!(monitor.injection) };
        let upset = gather!(monitor.upset);
        share!(upset = upset => requests, refusals, responses, border);
        share!(number => requests, responses, window);
        share!(seed => requests, responses);
        share!(access, reply => window);
        let access = self.window.own_access.val();
        share!(access = access => registers, border, monitor, findings);
        self.window.own_reply.next = gather!(
            registers.reply,
            requests.table_reply,
            border.reply,
            monitor.reply,
            findings.reply
        );
        self.reported.d.next =
            gather!(requests.health, refusals.health, responses.health, border.health);
        share!(provoked = self.injection.val().alarms.get_bit(0) => lookout);
        self.health.next = self.reported.q.val().replace_bit(UPSET_BIT, gather!(lookout.is_upset));
        let health = self.health.val() | gather!(other_healths);
        share!(health = health => monitor);
        if let Some(findings) = &mut self.findings {
            findings.chip_is_upset.next = self.chip_is_upset.val();
            findings.healths[0].next = self.health.val();
            for (other, health) in self.other_healths.iter().enumerate() {
                findings.healths[1 + other].next = health.val();
            }
        }
        // After an upset in any of its partitions, nothing that the port holds can be trusted.
        let stops = self.lookout.is_some()
            && gather!(lookout.alarm) | health.get_bit(UPSET_BIT) | self.chip_is_upset.val();
        self.has_stopped.d.next |= stops;
        let neighbour = gather!(engine.neighbour);
        let faces_switch = neighbour.valid & neighbour.is_switch;
        share!(neighbour = neighbour => requests, responses);

        // A table that is being read needs a cycle without a lookup.
        let reads_table = access.read & (access.register.index() >= number::FIRST_TABLE);
        self.requests.tables.next = access;
        self.requests.open.next = self.ready.val() & self.refusals.has_room.val() & !reads_table;
        connect!(self.requests.enqueue => self.req_enqueue);
        self.refusals.fault.next = self.requests.fault.val();
        self.refusals.stamps.next = faces_switch;
        // The two classes have copies of the same tables, so reading one of them is enough.
        self.responses.tables.next = Access { read: false, ..access };
        self.responses.open.next = self.ready.val();
        connect!(self.responses.enqueue => self.rsp_enqueue);
        connect!(self.req_from_plane => self.requests_back.from);
        connect!(self.rsp_from_plane => self.responses_back.from);
        connect!(self.responses_back.to => self.refusals.responses);

        self.registers.malformed_request.next = self.requests.malformed.val();
        self.registers.malformed_response.next = self.responses.malformed.val();
        self.registers.refused_request.next = self.requests.refused.val();
        self.registers.refused_response.next = self.responses.refused.val();

        let mut owes_nothing = self.refusals.is_empty.val();
        let mut responses_move = !self.responses_back.to.stalls();
        if let (Some(engine), Some(level)) = (&mut self.engine, &self.multicast_level) {
            engine.is_header.next = self.requests.is_header.val();
            engine.flit.next = self.requests.enqueue.flit.val();
            engine.queued.next = self.requests.enqueue.awaits_ticket.val();
            engine.header.next = self.requests.fault.val().header;
            self.requests.open.next &= level.val() < MULTICAST_LIMIT;
            owes_nothing &= engine.idle.val();
            responses_move &= engine.responses_move.val();
            connect!(engine.refused => self.registers.refused_for_group);
        }

        if let Some(border) = &mut self.border {
            connect!(border.req_inward => self.requests.stream);
            connect!(border.req_ingress => self.requests.border);
            connect!(self.requests_back.to => border.req_outward);
            connect!(border.rsp_inward => self.responses.stream);
            connect!(border.rsp_ingress => self.responses.border);
            connect!(self.refusals.merged => border.rsp_outward);
            connect!(border.state => self.state);
            connect!(border.walker => self.walker);
            border.faults[0].next = self.requests.fault.val();
            border.faults[1].next = self.responses.fault.val();
            if let Some(engine) = &self.engine {
                border.faults[2].next = engine.fault.val();
            }
            border.walk_timeout.next = self.walk_timeout.val();
            border.owes_nothing.next = owes_nothing;
            border.responses_move.next = responses_move;
            border.reduces.next = gather!(engine.reduced);
            border.port_health.next = health;
            border.has_stopped.next = has_stopped;
            if let Some(link) = &mut self.link {
                connect!(link.pins => self.pins);
                connect!(self.skip => link.skip);
                link.stops.next = stops | has_stopped;
                link.has_stopped.next = has_stopped;
                connect!(link.req_received => border.req_in);
                connect!(link.rsp_received => border.rsp_in);
                connect!(border.req_out => link.req_to_send);
                connect!(border.rsp_out => link.rsp_to_send);
                link.access.next = access;
                link.upset.next = upset;
                link.cut_off.next = border.cut_off.val();
                link.now.next = border.now.val();
                link.owes.next = faces_switch & !owes_nothing;
                self.window.own_reply.next |= link.reply.val();
                self.reported.d.next |= link.health.val();
            } else {
                connect!(self.req_in => border.req_in);
                connect!(self.rsp_in => border.rsp_in);
                connect!(border.req_out => self.req_out);
                connect!(border.rsp_out => self.rsp_out);
                if let (Some(requests), Some(responses)) = (&mut self.req_out, &mut self.rsp_out) {
                    // A flit that is on offer cannot be taken back.
                    requests.tuser.next |= stops & requests.tlast.val();
                    responses.tuser.next |= stops & responses.tlast.val();
                }
            }
            border.starves.next = gather!(link.starves);
            border.link.next = gather!(link.progress);
        } else {
            connect!(self.req_in => self.requests.stream);
            connect!(self.rsp_in => self.responses.stream);
            connect!(self.requests_back.to => self.req_out);
            connect!(self.refusals.merged => self.rsp_out);
        }

        if let Some(presence) = &mut self.presence {
            let is_down = gather!(border.is_down);
            let gets_answer =
                self.responses.is_header.val() & self.responses.enqueue.flit.val().stamped().any();
            let mut refuses_response = self.responses.stream.stalls();
            let mut request_waits = self.requests_back.to.stalls();
            if let Some(border) = &self.border {
                refuses_response = border.rsp_in.stalls();
                request_waits = border.req_out.stalls();
            }
            self.last_presence.d.next = Presence {
                neighbour,
                is_down,
                is_empty: gather!(border.has_no_request),
                is_blocked: !is_down & refuses_response,
                is_busy: !is_down & (gets_answer | request_waits),
            }
            .only_if(!has_stopped);
            presence.next = self.last_presence.q.val();
        }

        if !self.dozers.is_empty() {
            let is_managed = access.read | access.write | access.clear;
            self.dozers[0].is_busy.next = self.requests.stream.tvalid.next | is_managed;
            self.dozers[1].is_busy.next = self.responses.stream.tvalid.next | is_managed;
            self.requests.clock.next = self.clock.val().gated(self.dozers[0].runs.val());
            self.responses.clock.next = self.clock.val().gated(self.dozers[1].runs.val());
        }
    }
}
