use flitforge_hdl::prelude::*;

use super::ingress::STAGES;
use crate::common::{Fifo, StreamIn, StreamOut};
use crate::fields::{EndpointId, Flit, HeaderFields, RESPONSE, StatusCode, Tag};

/// Room for all that the pipeline can hold, and as much again, so that refusals run at full rate.
const DEPTH: usize = 2 * (STAGES + 1);

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Refusal {
    requester: EndpointId,
    responder: EndpointId,
    tag: Tag,
    status: StatusCode,
}

/// Answers a port's refused requests, in their order. The answers take turns with the packets of
/// the port's response stream.
#[derive(Default, LogicBlock, Simulate)]
pub struct Refusals {
    pub clock: Signal<In, ClockReset>,
    /// The request pipeline may take another flit.
    pub has_room: Signal<Out, Bit>,
    pub is_header: Signal<In, Bit>,
    pub flit: Signal<In, Flit>,
    /// Answers the request whose header came last, or comes now.
    pub refused: Signal<In, Bit>,
    pub status: Signal<In, StatusCode>,
    pub responses: StreamIn,
    /// Its flit may change before it is taken, which an [`Ingress`](super::Ingress) allows.
    pub merged: StreamOut,
    pub is_refusal: Signal<Out, Bit>,
    request: Reg<Refusal>,
    waiting: Fifo<Refusal>,
    mid_packet: Reg<Bit>,
    has_priority: Reg<Bit>,
    can_answer: Signal<Local, Bit>,
}

impl Refusals {
    pub fn new() -> Self {
        Self {
            request: Reg::without_reset(Refusal::default()),
            waiting: Fifo::new(DEPTH),
            ..Self::default()
        }
    }
}

/// Makes the answers to refused requests, and puts them between the packets of the response stream.
#[exportable]
impl Logic for Refusals {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, request, mid_packet, has_priority);
        clock!(self, clock, waiting);
        if self.is_header.val() {
            self.request.d.next.requester = self.flit.val().get_value_source();
            self.request.d.next.responder = self.flit.val().get_value_destination();
            self.request.d.next.tag = self.flit.val().get_value_tag();
            self.request.d.next.status = self.status.val();
        }
        self.waiting.push.next = self.refused.val();
        self.waiting.tail.next = self.request.d.next;
        self.has_room.next = self.waiting.level.val() < DEPTH - STAGES;

        // `tready` may not wait for `tvalid`, so it falls whenever an answer has priority.
        self.can_answer.next = self.waiting.valid.val() & !self.mid_packet.q.val();
        self.responses.tready.next =
            self.merged.tready.val() & !(self.can_answer.val() & self.has_priority.q.val());
        self.is_refusal.next =
            self.can_answer.val() & (self.has_priority.q.val() | !self.responses.tvalid.val());
        self.waiting.ready.next = self.is_refusal.val() & self.merged.tready.val();

        self.merged.tvalid.next = self.is_refusal.val() | self.responses.tvalid.val();
        self.merged.tlast.next = self.is_refusal.val() | self.responses.tlast.val();
        self.merged.tuser.next = !self.is_refusal.val() & self.responses.tuser.val();
        self.merged.tdata.next = self.responses.tdata.val();
        if self.is_refusal.val() {
            self.merged.tdata.next = 0.into();
            self.merged.tdata.next.set_value_kind(RESPONSE.into());
            self.merged.tdata.next.set_value_destination(self.waiting.head.val().requester);
            self.merged.tdata.next.set_value_source(self.waiting.head.val().responder);
            self.merged.tdata.next.set_value_tag(self.waiting.head.val().tag);
            self.merged.tdata.next.set_value_status(self.waiting.head.val().status);
        }
        if self.merged.tvalid.val() & self.merged.tready.val() {
            self.mid_packet.d.next = !self.merged.tlast.val();
            self.has_priority.d.next = !self.is_refusal.val();
        }
    }
}
