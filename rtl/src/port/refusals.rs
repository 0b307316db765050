use crate::memory::Fifo;
use crate::prelude::*;

/// Room for all that the pipeline can hold, and as much again, so that refusals run at full rate.
const DEPTH: usize = 2 * (INGRESS_STAGES + 1);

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
}

impl Refusals {
    pub fn new(config: &Config) -> Self {
        Self {
            waiting: Fifo::new(DEPTH, Protection::of(config, Memory::Refusals)),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Refusals {
    fn update(&mut self) {
        share!(upset, health => waiting);
        let fault = self.fault.val();
        self.waiting.push.next = fault.cause.any() & (fault.cause != cause::MALFORMED);
        self.waiting.tail.next = Refusal {
            requester: fault.header.source(),
            target: fault.header.destination(),
            for_group: fault.header.kind() > RESPONSE,
            stamped: self.stamps.val(),
            tag: fault.header.tag(),
            status: match fault.cause.to_u64() {
                cause::NO_ROUTE => NO_ROUTE.into(),
                cause::UNSUPPORTED => UNSUPPORTED.into(),
                cause::CUT_OFF => CUT_OFF.into(),
                cause::UNMAPPED | cause::BAD_ENTRY | cause::WALK_ERROR | cause::WALK_TIMEOUT => {
                    UNMAPPED.into()
                }
                _ => DENIED.into(),
            },
        };
        self.is_empty.next = !self.waiting.level.val().any();
        self.has_room.next = self.waiting.level.val() < DEPTH - INGRESS_STAGES;

        let oldest = self.waiting.head.val();
        let mut answer = Flit::default();
        answer.set_kind(RESPONSE.into());
        answer.set_destination(oldest.requester);
        answer.set_source(if oldest.for_group { oldest.requester } else { oldest.target });
        answer.set_tag(oldest.tag);
        answer.set_status(oldest.status);
        answer.set_stamped((oldest.for_group & oldest.stamped).into());
        answer.set_response_stamp(oldest.target.only_if(oldest.for_group & oldest.stamped));

        let can_answer = self.waiting.valid.val() & !self.mid_packet.q.val();
        let has_priority = self.has_priority.q.val();
        // `tready` may not wait for `tvalid`, so it falls whenever an answer has priority.
        self.responses.tready.next = self.merged.tready.val() & !(can_answer & has_priority);
        let is_refusal = can_answer & (has_priority | !self.responses.tvalid.val());
        self.waiting.ready.next =
            self.waiting.failed.val() | (is_refusal & self.merged.tready.val());
        self.is_stuck.next = self.waiting.valid.val() & !self.waiting.ready.next;
        if is_refusal {
            // `failed` comes too late to choose the flit, so one that is dropped takes its turn too.
            self.merged.offer(
                !self.waiting.failed.val(),
                Beat { flit: answer, last: true, poison: false },
            );
        } else {
            self.merged.offer(self.responses.tvalid.val(), self.responses.beat());
        }
        if self.merged.tvalid.val() {
            // What is on offer keeps its turn until it is taken.
            self.has_priority.d.next = is_refusal ^ self.merged.tready.val();
        }
        if self.merged.moves() {
            self.mid_packet.d.next = !self.merged.tlast.val();
        }
    }
}
