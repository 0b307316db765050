use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::registers::Memory;

use super::ingress::STAGES;
use crate::common::{Fifo, StreamIn, StreamOut};
use crate::fields::{
    CUT_OFF, CauseCode, DENIED, EndpointId, Fault, HeaderFields, NO_ROUTE, RESPONSE, StatusCode,
    Tag, UNMAPPED, UNSUPPORTED, cause,
};

/// Room for all that the pipeline can hold, and as much again, so that refusals run at full rate.
const DEPTH: usize = 2 * (STAGES + 1);

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Refusal {
    requester: EndpointId,
    /// The destination, or a group request's stamp.
    target: EndpointId,
    for_group: Bit,
    stamped: Bit,
    tag: Tag,
    status: StatusCode,
}

/// Answers refused or returned requests, in their order. The answers take turns with the packets of
/// a stream of responses. One that cannot be corrected is dropped.
#[derive(Default, LogicBlock, Simulate)]
pub struct Refusals {
    pub clock: Signal<In, ClockReset>,
    /// There is room for one answer, and for as many more as an ingress has stages.
    pub has_room: Signal<Out, Bit>,
    /// A request to answer, unless it is malformed.
    pub fault: Signal<In, Fault>,
    /// If that is a group request, its answer repeats its stamp.
    pub stamps: Signal<In, Bit>,
    pub is_empty: Signal<Out, Bit>,
    /// An answer is ready and does not leave.
    pub is_stuck: Signal<Out, Bit>,
    pub responses: StreamIn,
    pub merged: StreamOut,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    waiting: Fifo<Refusal>,
    mid_packet: Reg<Bit>,
    has_priority: Reg<Bit>,
    cause: Signal<Local, CauseCode>,
    can_answer: Signal<Local, Bit>,
    is_refusal: Signal<Local, Bit>,
}

impl Refusals {
    pub fn new(config: &Config) -> Self {
        Self {
            waiting: Fifo::new(DEPTH, Protection::of(config, Memory::Refusals)),
            ..Self::default()
        }
    }
}

/// Makes the answers to refused requests, and puts them between the packets of a stream of responses.
#[exportable]
impl Logic for Refusals {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, mid_packet, has_priority);
        clock!(self, clock, waiting);
        self.waiting.upset.next = self.upset.val();
        self.health.next = self.waiting.health.val();
        self.cause.next = self.fault.val().cause;
        self.waiting.push.next = self.cause.val().any() & (self.cause.val() != cause::MALFORMED);
        self.waiting.tail.next.requester = self.fault.val().header.get_value_source();
        self.waiting.tail.next.target = self.fault.val().header.get_value_destination();
        self.waiting.tail.next.for_group = self.fault.val().header.get_value_kind() > RESPONSE;
        self.waiting.tail.next.stamped = self.stamps.val();
        self.waiting.tail.next.tag = self.fault.val().header.get_value_tag();
        if self.cause.val() == cause::NO_ROUTE {
            self.waiting.tail.next.status = NO_ROUTE.into();
        } else if self.cause.val() == cause::UNSUPPORTED {
            self.waiting.tail.next.status = UNSUPPORTED.into();
        } else if self.cause.val() == cause::CUT_OFF {
            self.waiting.tail.next.status = CUT_OFF.into();
        } else if (self.cause.val() == cause::UNMAPPED)
            | (self.cause.val() == cause::BAD_ENTRY)
            | (self.cause.val() == cause::WALK_ERROR)
            | (self.cause.val() == cause::WALK_TIMEOUT)
        {
            self.waiting.tail.next.status = UNMAPPED.into();
        } else {
            self.waiting.tail.next.status = DENIED.into();
        }
        self.is_empty.next = !self.waiting.level.val().any();
        self.has_room.next = self.waiting.level.val() < DEPTH - STAGES;

        // `tready` may not wait for `tvalid`, so it falls whenever an answer has priority.
        self.can_answer.next =
            self.waiting.valid.val() & !self.waiting.failed.val() & !self.mid_packet.q.val();
        self.responses.tready.next =
            self.merged.tready.val() & !(self.can_answer.val() & self.has_priority.q.val());
        self.is_refusal.next =
            self.can_answer.val() & (self.has_priority.q.val() | !self.responses.tvalid.val());
        self.waiting.ready.next =
            self.waiting.failed.val() | (self.is_refusal.val() & self.merged.tready.val());
        self.is_stuck.next = self.waiting.valid.val() & !self.waiting.ready.next;

        self.merged.tvalid.next = self.is_refusal.val() | self.responses.tvalid.val();
        self.merged.tlast.next = self.is_refusal.val() | self.responses.tlast.val();
        self.merged.tuser.next = !self.is_refusal.val() & self.responses.tuser.val();
        self.merged.tdata.next = self.responses.tdata.val();
        if self.is_refusal.val() {
            self.merged.tdata.next = 0.into();
            self.merged.tdata.next.set_value_kind(RESPONSE.into());
            self.merged.tdata.next.set_value_destination(self.waiting.head.val().requester);
            self.merged.tdata.next.set_value_source(self.waiting.head.val().target);
            if self.waiting.head.val().for_group {
                self.merged.tdata.next.set_value_source(self.waiting.head.val().requester);
            }
            if self.waiting.head.val().for_group & self.waiting.head.val().stamped {
                self.merged.tdata.next.set_value_stamped(true.into());
                self.merged.tdata.next.set_value_response_stamp(self.waiting.head.val().target);
            }
            self.merged.tdata.next.set_value_tag(self.waiting.head.val().tag);
            self.merged.tdata.next.set_value_status(self.waiting.head.val().status);
        }
        if self.merged.tvalid.val() {
            // What is on offer keeps its turn until it is taken.
            self.has_priority.d.next = self.is_refusal.val() ^ self.merged.tready.val();
            if self.merged.tready.val() {
                self.mid_packet.d.next = !self.merged.tlast.val();
            }
        }
    }
}
