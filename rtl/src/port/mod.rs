//! What a port does to a packet before the crossbar: check, route, and refuse.

mod framer;
mod ingress;
mod refusals;
mod registers;
mod verdict;

pub use framer::Framer;
pub use ingress::STAGES;
pub use refusals::Refusals;

use crate::ecc::{Health, Monitor, UPSET_BITS, Upset};
use crate::link::{LinkSide, PROGRESS_BITS};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;

use self::ingress::Ingress;
use self::registers::PortRegisters;
use crate::common::{Bypass, StreamIn, StreamOut};
use crate::crossbar::{EnqueueOut, MULTICAST_PACKETS, MulticastOut, PlaneSize};
use crate::fields::{HeaderFields, PortNumber};
use crate::groups::{Engine, Neighbour, Presence, Roll, StampSize};
use crate::isolation::{Border, IngressSide};
use crate::management::{Access, PortState, Reply, Seed};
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
    // One of each, in a chip with that feature:
    pub link: Vec<LinkSide>,
    pub multicast: Vec<MulticastOut>,
    pub presence: Vec<Signal<Out, Presence>>,
    pub roll: Vec<Roll>,
    pub state: Vec<Signal<Out, PortState>>,
    pub walker: Vec<WalkerClient>,
    engine: Vec<Engine>,
    border: Vec<Border>,
    monitor: Vec<Monitor>,
    /// For the requests, without a border.
    bypass: Vec<Bypass>,
    requests: Ingress,
    refusals: Refusals,
    responses: Ingress,
    registers: PortRegisters,
    neighbour: Signal<Local, Neighbour>,
    own_presence: Signal<Local, Presence>,
    _has_groups: bool,
    health: Signal<Local, Health>,
    _supervised: bool,
    _has_link: bool,
    _ecc: bool,
    _translates: bool,
}

impl Port {
    pub fn new(config: &Config) -> Self {
        let [engines, borders, tlbs, links, monitors] = [
            Feature::Groups,
            Feature::Supervision,
            Feature::Translation,
            Feature::Links,
            Feature::Ecc,
        ]
        .map(|feature| usize::from(config.has(feature)));
        Self {
            req_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Request)),
            rsp_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Response)),
            multicast: many(engines, || MulticastOut::new(config.ports())),
            presence: many(engines, Signal::default),
            roll: many(engines, || Roll::new(config.ports())),
            state: many(borders, Signal::default),
            walker: many(tlbs, WalkerClient::default),
            link: many(links, LinkSide::default),
            monitor: many(monitors, Monitor::new),
            engine: many(engines, || Engine::new(config, StampSize::FULL)),
            border: many(borders, || Border::new(config, Class::ALL.len() + engines)),
            bypass: many(1 - borders, Bypass::default),
            requests: Ingress::new(config, Class::Request),
            refusals: Refusals::new(config),
            responses: Ingress::new(config, Class::Response),
            registers: PortRegisters::new(1 + engines),
            _has_groups: engines > 0,
            _supervised: borders > 0,
            _has_link: links > 0,
            _ecc: monitors > 0,
            _translates: tlbs > 0,
            ..Self::default()
        }
    }
}

/// One port. Its refusals go straight to its output. In its input's buffer they would make it take
/// responses only while its neighbour does, and two switches could then wait for each other.
#[exportable]
impl Logic for Port {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, requests, refusals, responses, registers);
        self.upset.next = bit_cast_to(0, UPSET_BITS).into();
        if self._ecc {
            self.upset.next = self.monitor[0].upset.val();
        }
        self.requests.upset.next = self.upset.val();
        self.refusals.upset.next = self.upset.val();
        self.responses.upset.next = self.upset.val();
        self.health.next = self.plane_health.val()
            | self.requests.health.val()
            | self.refusals.health.val()
            | self.responses.health.val();

        EnqueueOut::link(&mut self.req_enqueue, &mut self.requests.enqueue);
        self.requests.open.next =
            self.ready.val() & self.refusals.has_room.val() & !self.registers.reads_table.val();
        self.requests.number.next = self.number.val();
        self.requests.seed.next = self.seed.val();
        self.requests.tables.next = self.registers.own_access.val();

        self.refusals.fault.next = self.requests.fault.val();

        EnqueueOut::link(&mut self.rsp_enqueue, &mut self.responses.enqueue);
        self.responses.open.next = self.ready.val();
        self.responses.number.next = self.number.val();
        self.responses.seed.next = self.seed.val();
        // The two classes have copies of the same tables, so reading one of them is enough.
        self.responses.tables.next = self.registers.own_access.val();
        self.responses.tables.next.read = false;

        self.registers.number.next = self.number.val();
        self.registers.access.next = self.access.val();
        self.reply.next = self.registers.reply.val();
        self.registers.other_reply.next = self.requests.table_reply.val();
        self.registers.malformed_request.next = self.requests.malformed.val();
        self.registers.malformed_response.next = self.responses.malformed.val();
        self.registers.refused_request[0].next = self.requests.refused.val();
        self.registers.refused_response.next = self.responses.refused.val();

        self.neighbour.next.member = 0.into();
        self.neighbour.next.valid = false;
        self.neighbour.next.is_switch = false;
        if self._has_groups {
            self.engine[0].clock.next = self.clock.val();
            self.engine[0].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.engine[0].health.val();
            self.engine[0].number.next = self.number.val();
            self.engine[0].seed.next = self.seed.val();
            self.engine[0].access.next = self.registers.own_access.val();
            self.registers.other_reply.next =
                self.registers.other_reply.next | self.engine[0].reply.val();
            self.registers.refused_request[1].next = self.engine[0].refused.val();
            self.neighbour.next = self.engine[0].neighbour.val();
            Roll::link(&mut self.roll[0], &mut self.engine[0].roll);

            self.engine[0].is_header.next = self.requests.is_header.val();
            self.engine[0].flit.next = self.requests.enqueue.flit.val();
            self.engine[0].queued.next = self.requests.for_group.val();
            self.engine[0].header.next = self.requests.fault.val().header;
            self.requests.open.next = self.requests.open.next
                & (self.multicast[0].level.val() < MULTICAST_PACKETS - STAGES);
            MulticastOut::link(&mut self.multicast[0], &mut self.engine[0].multicast);
            StreamIn::link(&mut self.rsp_from_plane, &mut self.engine[0].from_plane);
            StreamOut::join(&mut self.engine[0].rsp_out, &mut self.refusals.responses);
        } else {
            StreamIn::link(&mut self.rsp_from_plane, &mut self.refusals.responses);
        }
        self.requests.neighbour.next = self.neighbour.val();
        self.responses.neighbour.next = self.neighbour.val();
        self.refusals.stamps.next = self.neighbour.val().valid & self.neighbour.val().is_switch;

        if self._supervised {
            self.border[0].clock.next = self.clock.val();
            self.border[0].access.next = self.registers.own_access.val();
            self.registers.other_reply.next =
                self.registers.other_reply.next | self.border[0].reply.val();
            self.border[0].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.border[0].health.val();
            self.border[0].reduces.next = self._has_groups && self.engine[0].reduced.val();
            self.border[0].starves.next = self._has_link && self.link[0].starves.val();
            self.border[0].port_health.next = 0.into();
            self.border[0].link.next = bit_cast_to(0, PROGRESS_BITS).into();
            self.state[0].next = self.border[0].state.val();
            if self._translates {
                WalkerClient::link(&mut self.walker[0], &mut self.border[0].walker[0]);
            }

            StreamIn::link(&mut self.req_in, &mut self.border[0].req_in);
            StreamOut::join(&mut self.border[0].req_inward, &mut self.requests.stream);
            IngressSide::join(&mut self.border[0].req_ingress, &mut self.requests.border[0]);
            self.border[0].faults[0].next = self.requests.fault.val();
            StreamIn::link(&mut self.req_from_plane, &mut self.border[0].req_outward);
            StreamOut::link(&mut self.req_out, &mut self.border[0].req_out);

            StreamIn::link(&mut self.rsp_in, &mut self.border[0].rsp_in);
            StreamOut::join(&mut self.border[0].rsp_inward, &mut self.responses.stream);
            IngressSide::join(&mut self.border[0].rsp_ingress, &mut self.responses.border[0]);
            self.border[0].faults[1].next = self.responses.fault.val();
            self.border[0].owes_nothing.next = self.refusals.is_empty.val();
            if self._has_groups {
                self.border[0].faults[2].next = self.engine[0].fault.val();
                self.border[0].owes_nothing.next =
                    self.refusals.is_empty.val() & self.engine[0].idle.val();
            }
            StreamOut::join(&mut self.refusals.merged, &mut self.border[0].rsp_outward);
            self.border[0].responses_move.next =
                !self.rsp_from_plane.tvalid.val() | self.rsp_from_plane.tready.val();
            StreamOut::link(&mut self.rsp_out, &mut self.border[0].rsp_out);
        } else {
            StreamIn::link(&mut self.req_in, &mut self.requests.stream);
            StreamIn::link(&mut self.rsp_in, &mut self.responses.stream);
            StreamIn::link(&mut self.req_from_plane, &mut self.bypass[0].from);
            StreamOut::link(&mut self.req_out, &mut self.bypass[0].to);
            StreamOut::link(&mut self.rsp_out, &mut self.refusals.merged);
        }

        if self._has_groups {
            self.own_presence.next.neighbour = self.neighbour.val();
            self.own_presence.next.is_down = self._supervised && self.border[0].is_down.val();
            self.own_presence.next.is_busy = !self.own_presence.val().is_down
                & ((self.responses.is_header.val()
                    & self.responses.enqueue.flit.val().get_value_stamped().any())
                    | (self.req_out.tvalid.val() & !self.req_out.tready.val()));
            self.own_presence.next.is_blocked = !self.own_presence.val().is_down
                & self.rsp_in.tvalid.val()
                & !self.rsp_in.tready.val();
            self.own_presence.next.is_empty =
                self._supervised && self.border[0].has_no_request.val();
            self.presence[0].next = self.own_presence.val();
        }
        if self._has_link {
            self.link[0].access.next = self.registers.own_access.val();
            self.registers.other_reply.next =
                self.registers.other_reply.next | self.link[0].reply.val();
            self.link[0].cut_off.next = self.border[0].cut_off.val();
            self.link[0].owes.next = self.refusals.stamps.next & !self.border[0].owes_nothing.next;
            self.link[0].now.next = self.border[0].now.val();
            self.border[0].link.next = self.link[0].progress.val();
            self.link[0].upset.next = self.upset.val();
            self.health.next = self.health.val() | self.link[0].health.val();
        }
        if self._ecc {
            self.monitor[0].clock.next = self.clock.val();
            self.monitor[0].access.next = self.registers.own_access.val();
            self.registers.other_reply.next =
                self.registers.other_reply.next | self.monitor[0].reply.val();
            self.monitor[0].health.next = self.health.val();
            self.border[0].port_health.next = self.monitor[0].reported.val();
        }
    }
}
