//! What a port does to a packet before the crossbar: check, route, and refuse.

mod framer;
mod ingress;
mod refusals;
mod registers;

use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::Class;

use self::ingress::{Ingress, STAGES};
use self::refusals::Refusals;
use self::registers::PortRegisters;
use crate::common::{StreamIn, StreamOut};
use crate::crossbar::{EnqueueOut, MULTICAST_PACKETS, MulticastOut, PlaneSize};
use crate::fields::PortNumber;
use crate::groups::Engine;
use crate::management::{Access, Seed};

/// All that one port has outside the crossbar planes.
#[derive(Default, LogicBlock, Simulate)]
pub struct Port {
    pub clock: Signal<In, ClockReset>,
    /// An input and not a constant, so that all ports are one module.
    pub number: Signal<In, PortNumber>,
    pub ready: Signal<In, Bit>,
    pub seed: Signal<In, Seed>,
    pub access: Signal<In, Access>,
    /// Both are zero unless this port is being read.
    pub reply_data: Signal<Out, Bits<32>>,
    pub reply_done: Signal<Out, Bit>,
    pub req_in: StreamIn,
    pub rsp_in: StreamIn,
    pub req_enqueue: EnqueueOut,
    pub rsp_enqueue: EnqueueOut,
    // One of each, in a chip with groups:
    pub multicast: Vec<MulticastOut>,
    pub rsp_from_plane: Vec<StreamIn>,
    pub rsp_out: Vec<StreamOut>,
    engine: Vec<Engine>,
    requests: Ingress,
    refusals: Refusals,
    responses: Ingress,
    registers: PortRegisters,
    _has_groups: bool,
}

impl Port {
    pub fn new(config: &Config) -> Self {
        let engines = usize::from(config.groups() > 0);
        Self {
            req_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Request)),
            rsp_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Response)),
            requests: Ingress::new(config, Class::Request),
            refusals: Refusals::new(),
            responses: Ingress::new(config, Class::Response),
            multicast: many(engines, || MulticastOut::new(config.ports())),
            rsp_from_plane: many(engines, StreamIn::default),
            rsp_out: many(engines, StreamOut::default),
            engine: many(engines, || Engine::new(config)),
            registers: PortRegisters::new(1 + engines),
            _has_groups: engines > 0,
            ..Self::default()
        }
    }
}

/// One port. Its answers to refused requests join the responses that come in.
#[exportable]
impl Logic for Port {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, requests, refusals, responses, registers);

        StreamIn::link(&mut self.req_in, &mut self.requests.stream);
        EnqueueOut::link(&mut self.req_enqueue, &mut self.requests.enqueue);
        self.requests.open.next =
            self.ready.val() & self.refusals.has_room.val() & !self.registers.reads_routes.val();
        self.requests.turn_back.next = false;
        self.requests.number.next = self.number.val();
        self.requests.seed.next = self.seed.val();
        self.requests.tables.next = self.registers.own_access.val();

        self.refusals.is_header.next = self.requests.is_header.val();
        self.refusals.flit.next = self.requests.enqueue.flit.val();
        self.refusals.refused.next = self.requests.refused.val();
        self.refusals.status.next = self.requests.status.val();
        StreamIn::link(&mut self.rsp_in, &mut self.refusals.responses);
        StreamOut::join(&mut self.refusals.merged, &mut self.responses.stream);

        EnqueueOut::link(&mut self.rsp_enqueue, &mut self.responses.enqueue);
        self.responses.open.next = self.ready.val();
        self.responses.turn_back.next = self.refusals.is_refusal.val();
        self.responses.number.next = self.number.val();
        self.responses.seed.next = self.seed.val();
        // The two classes have copies of the same tables, so reading one of them is enough.
        self.responses.tables.next = self.registers.own_access.val();
        self.responses.tables.next.read = false;

        self.registers.number.next = self.number.val();
        self.registers.access.next = self.access.val();
        self.reply_data.next = self.registers.reply.val().data;
        self.reply_done.next = self.registers.reply.val().done;
        self.registers.other_reply.next = self.requests.table_reply.val();
        self.registers.malformed_request.next = self.requests.malformed.val();
        self.registers.malformed_response.next = self.responses.malformed.val();
        self.registers.refused_request[0].next = self.requests.refused.val();
        self.registers.refused_response.next = self.responses.refused.val();

        self.responses.neighbour.next.member = 0.into();
        self.responses.neighbour.next.valid = false;
        self.responses.neighbour.next.is_switch = false;
        self.requests.neighbour.next = self.responses.neighbour.next;
        if self._has_groups {
            self.engine[0].clock.next = self.clock.val();
            self.engine[0].number.next = self.number.val();
            self.engine[0].seed.next = self.seed.val();
            self.engine[0].access.next = self.registers.own_access.val();
            if !self.requests.table_reply.val().done {
                self.registers.other_reply.next = self.engine[0].reply.val();
            }
            self.registers.refused_request[1].next = self.engine[0].refused.val();
            self.responses.neighbour.next = self.engine[0].neighbour.val();

            self.engine[0].is_header.next = self.requests.is_header.val();
            self.engine[0].flit.next = self.requests.enqueue.flit.val();
            self.engine[0].queued.next = self.requests.for_group.val();
            self.requests.open.next = self.requests.open.next
                & (self.multicast[0].level.val() < MULTICAST_PACKETS - STAGES);
            MulticastOut::link(&mut self.multicast[0], &mut self.engine[0].multicast);
            StreamIn::link(&mut self.rsp_from_plane[0], &mut self.engine[0].from_plane);
            StreamOut::link(&mut self.rsp_out[0], &mut self.engine[0].rsp_out);
        }
    }
}
