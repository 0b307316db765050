use flitforge_hdl::prelude::*;
use flitforge_spec::link::RUN_WORDS;

use super::crc::Remainder;
use super::records::{ACKNOWLEDGED, Count, REQUEST_LIMIT, RESPONSE_LIMIT, Report, TopicCode};
use crate::common::{BodyLength, StreamIn, count_width};
use crate::ecc::Slot;
use crate::fields::{
    CheckpointFields, ControlFields, Flit, InnerFields, Length, LinkHeaderFields, SequenceFields,
};

const RUN: u64 = RUN_WORDS as u64;

/// Picks the word for each cycle that is no pause: the next flit of a packet, a word of a run, an old
/// packet, a new one, or else a control word.
///
/// The streams must carry well-formed packets with no gap, and `link` bits of zero.
#[derive(Default, LogicBlock, Simulate)]
pub struct Sender {
    pub clock: Signal<In, ClockReset>,
    pub pause: Signal<In, Bit>,
    pub requests: StreamIn,
    pub responses: StreamIn,
    /// A packet may begin: any, and a new one of each class.
    pub may_send: Signal<In, Bit>,
    pub may_request: Signal<In, Bit>,
    pub may_respond: Signal<In, Bit>,
    pub report: Signal<In, Report>,
    /// Starts a run once the packet under way has ended, and with `retry` goes back first.
    pub needs_run: Signal<In, Bit>,
    pub retry: Signal<In, Bit>,
    /// `chosen` is a checkpoint.
    pub between_packets: Signal<Out, Bit>,
    /// The flit on offer there is the rest of a packet, and has had its credit.
    pub continues_request: Signal<Out, Bit>,
    pub continues_response: Signal<Out, Bit>,
    /// What should be an old header is not: memory has failed, or the neighbour has lied.
    pub is_lost: Signal<Out, Bit>,

    // To and from the `Replay`:
    pub position: Signal<In, Count>,
    pub keep: Signal<Out, Bit>,
    pub fresh: Signal<Out, Slot>,
    pub rewind: Signal<Out, Bit>,
    pub has_old: Signal<In, Bit>,
    pub old: Signal<In, Slot>,
    pub old_failed: Signal<In, Bit>,
    pub resend: Signal<Out, Bit>,

    /// A header has its packet's sequence in `crc`, for the `Sealer`.
    pub chosen: Signal<Out, Flit>,
    body: BodyLength,
    remaining: Reg<Length>,
    /// The latest new packet is a response.
    responded: Reg<Bit>,
    poisoned: Reg<Bit>,
    run: Reg<Bits<{ count_width(RUN_WORDS) }>>,
    must_rewind: Reg<Bit>,
    /// Of the next header.
    topic: Reg<TopicCode>,
    sequence: Signal<Local, Remainder>,
    may_begin: Signal<Local, Bit>,
    has_request: Signal<Local, Bit>,
    has_response: Signal<Local, Bit>,
    responds: Signal<Local, Bit>,
    slot: Signal<Local, Slot>,
}

impl Sender {
    pub fn new() -> Self {
        Self { topic: Reg::new(ACKNOWLEDGED.into()), ..Self::default() }
    }
}

/// Chooses each word of a link, and fills in all its fields but the CRC.
#[exportable]
impl Logic for Sender {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, remaining, responded, poisoned, run, must_rewind, topic);
        self.between_packets.next = !self.remaining.q.val().any();
        self.may_begin.next = self.may_send.val() & !self.run.q.val().any();
        self.has_request.next = self.requests.tvalid.val() & self.may_request.val();
        self.has_response.next = self.responses.tvalid.val() & self.may_respond.val();
        self.continues_request.next =
            !self.between_packets.val() & !self.has_old.val() & !self.responded.q.val();
        self.continues_response.next =
            !self.between_packets.val() & !self.has_old.val() & self.responded.q.val();
        self.is_lost.next =
            self.between_packets.val() & self.has_old.val() & !self.old.val().is_header;
        if self.between_packets.val() {
            self.responds.next =
                self.has_response.val() & !(self.responded.q.val() & self.has_request.val());
            self.keep.next =
                self.may_begin.val() & (self.has_request.val() | self.has_response.val());
            self.resend.next = self.may_begin.val() & !self.is_lost.val();
        } else {
            self.responds.next = self.responded.q.val();
            self.keep.next = true;
            self.resend.next = true;
        }
        self.keep.next = self.keep.val() & !self.has_old.val() & !self.pause.val();
        self.resend.next = self.resend.val() & self.has_old.val() & !self.pause.val();
        self.requests.tready.next = self.keep.val() & !self.responds.val();
        self.responses.tready.next = self.keep.val() & self.responds.val();

        self.fresh.next.is_header = self.between_packets.val();
        self.fresh.next.flit = self.requests.tdata.val();
        self.fresh.next.poison = self.requests.tlast.val() & self.requests.tuser.val();
        if self.responds.val() {
            self.fresh.next.flit = self.responses.tdata.val();
            self.fresh.next.poison = self.responses.tlast.val() & self.responses.tuser.val();
        }
        self.slot.next = self.fresh.val();
        if self.has_old.val() {
            self.slot.next = self.old.val();
        }
        self.body.header.next = self.slot.val().flit.get_value_shape();
        if self.keep.val() {
            self.responded.d.next = self.responds.val();
        }

        self.sequence.next = 0.into();
        self.sequence.next.set_value_sequence_position(self.position.val());
        self.sequence.next.set_value_sequence_topic(self.topic.q.val());
        self.chosen.next = self.slot.val().flit;
        if !self.keep.val() & !self.resend.val() {
            self.chosen.next = 0.into();
            self.chosen.next.set_value_state(self.report.val().state);
            self.chosen.next.set_value_requests(self.report.val().requests);
            self.chosen.next.set_value_position(self.position.val());
            self.chosen.next.set_value_acknowledged(self.report.val().acknowledged);
            self.chosen.next.set_value_request_limit(self.report.val().request_limit);
            self.chosen.next.set_value_response_limit(self.report.val().response_limit);
            if !self.pause.val() {
                self.topic.d.next = ACKNOWLEDGED.into();
            }
        } else if self.between_packets.val() {
            self.remaining.d.next = self.body.flits.val();
            self.chosen.next.set_value_crc(self.sequence.val());
            if self.topic.q.val() == ACKNOWLEDGED {
                self.chosen.next.set_value_value(self.report.val().acknowledged);
                self.topic.d.next = REQUEST_LIMIT.into();
            } else if self.topic.q.val() == REQUEST_LIMIT {
                self.chosen.next.set_value_value(self.report.val().request_limit);
                self.topic.d.next = RESPONSE_LIMIT.into();
            } else {
                self.chosen.next.set_value_value(self.report.val().response_limit);
                self.topic.d.next = ACKNOWLEDGED.into();
            }
        } else {
            self.remaining.d.next = self.remaining.q.val() - 1;
        }

        self.rewind.next = false;
        if self.between_packets.val() & !self.pause.val() {
            self.chosen.next.set_value_poisoned(self.poisoned.q.val().into());
            self.poisoned.d.next = false;
            self.rewind.next = self.must_rewind.q.val();
            self.must_rewind.d.next = false;
            if self.run.q.val().any() & !self.must_rewind.q.val() {
                self.run.d.next = self.run.q.val() - 1;
            }
        }
        if (self.keep.val() | self.resend.val()) & (self.slot.val().poison | self.old_failed.val())
        {
            self.poisoned.d.next = true;
        }
        if self.needs_run.val() | self.retry.val() {
            self.run.d.next = RUN.into();
        }
        if self.retry.val() {
            self.must_rewind.d.next = true;
        }
    }
}
