//! What a port does to a packet before the crossbar: check, route, and refuse.

mod framer;
mod ingress;
mod refusals;
mod registers;
mod router;
mod spray_hash;

use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::Class;

use self::ingress::Ingress;
use self::refusals::Refusals;
use self::registers::PortRegisters;
use crate::common::{StreamIn, StreamOut};
use crate::crossbar::{EnqueueOut, PlaneSize};
use crate::fields::PortNumber;
use crate::management::{Access, Seed};

/// The input side of one port, for both classes.
#[derive(Default, LogicBlock)]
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
    requests: Ingress,
    refusals: Refusals,
    responses: Ingress,
    registers: PortRegisters,
}

impl Port {
    pub fn new(config: &Config) -> Self {
        Self {
            req_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Request)),
            rsp_enqueue: EnqueueOut::new(PlaneSize::of(config, Class::Response)),
            requests: Ingress::new(config, Class::Request),
            refusals: Refusals::new(),
            responses: Ingress::new(config, Class::Response),
            ..Self::default()
        }
    }
}

/// The input side of one port. Its answers to refused requests join the responses that come in.
#[exportable]
impl Logic for Port {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, requests, refusals, responses, registers);

        StreamIn::link(&mut self.req_in, &mut self.requests.stream);
        EnqueueOut::link(&mut self.req_enqueue, &mut self.requests.enqueue);
        self.requests.open.next =
            self.ready.val() & self.refusals.has_room.val() & !self.registers.tables.val().read;
        self.requests.turn_back.next = false;
        self.requests.number.next = self.number.val();
        self.requests.seed.next = self.seed.val();
        self.requests.tables.next = self.registers.tables.val();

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
        self.responses.tables.next = self.registers.tables.val();
        self.responses.tables.next.read = false;

        self.registers.number.next = self.number.val();
        self.registers.access.next = self.access.val();
        self.reply_data.next = self.registers.reply.val().data;
        self.reply_done.next = self.registers.reply.val().done;
        self.registers.table_reply.next = self.requests.table_reply.val();
        self.registers.malformed_request.next = self.requests.malformed.val();
        self.registers.malformed_response.next = self.responses.malformed.val();
        self.registers.refused_request.next = self.requests.refused.val();
        self.registers.refused_response.next = self.responses.refused.val();
    }
}
