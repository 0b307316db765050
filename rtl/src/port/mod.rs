//! What a port does to a packet before the crossbar: check, route, and refuse.

mod border;
mod ingress;
mod monitor;
mod refusals;
mod registers;
mod sides;
mod verdict;

use self::border::Border;
use self::ingress::Ingress;
use self::monitor::Monitor;
use self::refusals::Refusals;
use self::registers::PortRegisters;
use crate::crossbar::{EnqueueOut, MULTICAST_PACKETS, MulticastOut, PlaneSize};
use crate::groups::{Engine, Presence, Roll, RollOut, StampSize};
use crate::link::LinkSide;
use crate::management::PortState;
use crate::prelude::*;
use crate::registers::Seed;
use crate::translation::WalkerClient;

/// All that one port has outside the crossbar planes and its link.
#[derive(Default, LogicBlock, Simulate)]
pub struct Port {
    pub clock: Signal<In, ClockReset>,
    /// An input and not a constant, so that all ports are one module.
    pub number: Signal<In, PortNumber>,
    pub ready: Signal<In, Bit>,
    pub seed: Signal<In, Seed>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub req_in: StreamIn,
    pub rsp_in: StreamIn,
    pub req_enqueue: EnqueueOut,
    pub rsp_enqueue: EnqueueOut,
    pub req_from_plane: StreamIn,
    pub rsp_from_plane: StreamIn,
    pub req_out: StreamOut,
    pub rsp_out: StreamOut,
    /// To and from its memories in the planes.
    pub upset: Signal<Out, Upset>,
    pub plane_health: Signal<In, Health>,
    pub link: Option<LinkSide>,
    pub multicast: Option<MulticastOut>,
    pub presence: Option<Signal<Out, Presence>>,
    pub roll: Option<Roll>,
    pub state: Option<Signal<Out, PortState>>,
    pub walker: Option<WalkerClient>,
    engine: Option<Engine>,
    border: Option<Border>,
    monitor: Option<Monitor>,
    requests: Ingress,
    refusals: Refusals,
    responses: Ingress,
    registers: PortRegisters,
}

impl Port {
    pub fn new(config: &Config) -> Self {
        let (ports, groups) = (config.ports(), config.has(Feature::Groups));
        let supervised = config.has(Feature::Supervision);
        Self {
            req_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Request)),
            rsp_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Response)),
            multicast: groups.then(|| MulticastOut::new(ports)),
            presence: groups.then(Signal::default),
            roll: groups.then(|| RollOut::new(ports).into()),
            state: supervised.then(Signal::default),
            walker: config.has(Feature::Translation).then(WalkerClient::default),
            link: config.has(Feature::Links).then(LinkSide::default),
            monitor: config.has(Feature::Ecc).then(Monitor::new),
            engine: groups.then(|| Engine::new(config, StampSize::FULL)),
            border: supervised.then(|| Border::new(config, Class::ALL.len() + usize::from(groups))),
            requests: Ingress::new(config, Class::Request),
            refusals: Refusals::new(config),
            responses: Ingress::new(config, Class::Response),
            registers: PortRegisters::new(groups),
            ..Self::default()
        }
    }
}

/// One port. Its refusals go straight to its output. In its input's buffer they would make it take
/// responses only while its neighbour does, and two switches could then wait for each other.
#[exportable]
impl Logic for Port {
    fn update(&mut self) {
        self.upset.next = gather!(monitor.upset);
        share!(upset => requests, refusals, responses, engine, border);
        share!(number => requests, responses, registers, engine);
        share!(seed => requests, responses, engine);
        share!(access, reply => registers);
        let own_access = self.registers.own_access.val();
        share!(access = own_access => engine, border, monitor, link);
        self.registers.other_reply.next =
            gather!(requests.table_reply, engine.reply, border.reply, monitor.reply)
                | gather!(link.reply);
        let health = self.plane_health.val()
            | gather!(requests.health, refusals.health, responses.health)
            | gather!(engine.health, border.health)
            | gather!(link.health);
        share!(health = health => monitor);

        let neighbour = gather!(engine.neighbour);
        let faces_switch = neighbour.valid & neighbour.is_switch;
        share!(neighbour = neighbour => requests, responses);
        self.requests.tables.next = own_access;
        self.requests.open.next =
            self.ready.val() & self.refusals.has_room.val() & !self.registers.reads_table.val();
        connect!(self.requests.enqueue => self.req_enqueue);
        self.refusals.fault.next = self.requests.fault.val();
        self.refusals.stamps.next = faces_switch;
        // The two classes have copies of the same tables, so reading one of them is enough.
        self.responses.tables.next = Access { read: false, ..own_access };
        self.responses.open.next = self.ready.val();
        connect!(self.responses.enqueue => self.rsp_enqueue);

        self.registers.malformed_request.next = self.requests.malformed.val();
        self.registers.malformed_response.next = self.responses.malformed.val();
        self.registers.refused_request.next = self.requests.refused.val();
        self.registers.refused_response.next = self.responses.refused.val();

        let mut owes_nothing = self.refusals.is_empty.val();
        if let Some(engine) = &mut self.engine {
            engine.is_header.next = self.requests.is_header.val();
            engine.flit.next = self.requests.enqueue.flit.val();
            engine.queued.next = self.requests.for_group.val();
            engine.header.next = self.requests.fault.val().header;
            self.requests.open.next &=
                gather!(multicast.level) < MULTICAST_PACKETS - INGRESS_STAGES;
            owes_nothing &= engine.idle.val();
            connect!(engine.refused => self.registers.refused_for_group);
            connect!(self.roll => engine.roll);
            connect!(engine.multicast => self.multicast);
            connect!(self.rsp_from_plane => engine.from_plane);
            connect!(engine.rsp_out => self.refusals.responses);
        } else {
            connect!(self.rsp_from_plane => self.refusals.responses);
        }

        if let Some(border) = &mut self.border {
            connect!(self.req_in => border.req_in);
            connect!(border.req_inward => self.requests.stream);
            connect!(border.req_ingress => self.requests.border);
            connect!(self.req_from_plane => border.req_outward);
            connect!(border.req_out => self.req_out);
            connect!(self.rsp_in => border.rsp_in);
            connect!(border.rsp_inward => self.responses.stream);
            connect!(border.rsp_ingress => self.responses.border);
            connect!(self.refusals.merged => border.rsp_outward);
            connect!(border.rsp_out => self.rsp_out);
            connect!(border.state => self.state);
            connect!(border.walker => self.walker);

            border.faults[0].next = self.requests.fault.val();
            border.faults[1].next = self.responses.fault.val();
            if let Some(engine) = &self.engine {
                border.faults[2].next = engine.fault.val();
            }
            border.owes_nothing.next = owes_nothing;
            border.responses_move.next = !self.rsp_from_plane.stalls();
            border.reduces.next = gather!(engine.reduced);
            border.port_health.next = gather!(monitor.reported);
            border.starves.next = gather!(link.starves);
            border.link.next = gather!(link.progress);
        } else {
            connect!(self.req_in => self.requests.stream);
            connect!(self.rsp_in => self.responses.stream);
            connect!(self.req_from_plane => self.req_out);
            connect!(self.refusals.merged => self.rsp_out);
        }
        share!(cut_off = gather!(border.cut_off), now = gather!(border.now) => link);
        share!(upset = self.upset.val(), owes = faces_switch & !owes_nothing => link);

        if let Some(presence) = &mut self.presence {
            let is_down = gather!(border.is_down);
            let gets_answer =
                self.responses.is_header.val() & self.responses.enqueue.flit.val().stamped().any();
            presence.next = Presence {
                neighbour,
                is_down,
                is_empty: gather!(border.has_no_request),
                is_blocked: !is_down & self.rsp_in.stalls(),
                is_busy: !is_down & (gets_answer | self.req_out.stalls()),
            };
        }
    }
}
