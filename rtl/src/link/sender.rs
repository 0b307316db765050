use flitforge_spec::link::RUN_WORDS;

use super::crc::Remainder;
use super::records::{ACKNOWLEDGED, Count, REQUEST_LIMIT, RESPONSE_LIMIT, Report, TopicCode};
use crate::common::BodyLength;
use crate::memory::Slot;
use crate::prelude::*;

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
    /// In the last cycle, what should be an old header was not: memory has failed, or the neighbour has lied.
    pub is_lost: Signal<Out, Bit>,

    // To and from the `Replay`:
    pub position: Signal<In, Count>,
    pub keep: Signal<Out, Bit>,
    /// A cycle later: the marks of that flit.
    pub kept_poison: Signal<Out, Bit>,
    pub kept_header: Signal<Out, Bit>,
    pub rewind: Signal<Out, Bit>,
    pub has_old: Signal<In, Bit>,
    pub shows_old: Signal<In, Bit>,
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
    was_between_packets: DataReg<Bit>,
    was_lost: Reg<Bit>,
    /// Of the next header.
    topic: Reg<TopicCode>,
}

impl Sender {
    pub fn new() -> Self {
        Self { topic: Reg::new(ACKNOWLEDGED.into()), ..Self::default() }
    }
}

#[exportable]
impl Logic for Sender {
    fn update(&mut self) {
        let between_packets = !self.remaining.q.val().any();
        let has_old = self.has_old.val();
        let responded = self.responded.q.val();
        let has_word = !self.pause.val();
        self.between_packets.next = between_packets;
        self.continues_request.next = !between_packets & !has_old & !responded;
        self.continues_response.next = !between_packets & !has_old & responded;
        let is_lost = between_packets & self.shows_old.val() & !self.old.val().is_header;
        self.was_lost.d.next = is_lost;
        self.is_lost.next = self.was_lost.q.val();

        let may_begin = self.may_send.val() & !self.run.q.val().any();
        let has_request = self.requests.tvalid.val() & self.may_request.val();
        let has_response = self.responses.tvalid.val() & self.may_respond.val();
        let responds =
            if between_packets { has_response & !(responded & has_request) } else { responded };
        let has_new = !between_packets | (may_begin & (has_request | has_response));
        self.keep.next = has_word & !has_old & has_new;
        self.resend.next = has_word & has_old & (!between_packets | (may_begin & !is_lost));
        self.requests.tready.next = self.keep.val() & !responds;
        self.responses.tready.next = self.keep.val() & responds;
        if self.keep.val() {
            self.responded.d.next = responds;
        }

        let beat = if responds { self.responses.beat() } else { self.requests.beat() };
        self.was_between_packets.d.next = between_packets;
        self.kept_header.next = self.was_between_packets.q.val();
        self.kept_poison.next = self.poisoned.q.val();
        let fresh =
            Slot { flit: beat.flit, poison: beat.last & beat.poison, is_header: between_packets };
        let slot = if has_old { self.old.val() } else { fresh };
        self.body.header.next = slot.flit.shape();

        let sends = self.keep.val() | self.resend.val();
        let report = self.report.val();
        let topic = self.topic.q.val();
        self.chosen.next = slot.flit;
        if !sends {
            self.chosen.next = 0.into();
            self.chosen.next.set_state(report.state);
            self.chosen.next.set_requests(report.requests);
            self.chosen.next.set_position(self.position.val());
            self.chosen.next.set_acknowledged(report.acknowledged);
            self.chosen.next.set_request_limit(report.request_limit);
            self.chosen.next.set_response_limit(report.response_limit);
            if has_word {
                self.topic.d.next = ACKNOWLEDGED.into();
            }
        } else if between_packets {
            let mut sequence = Remainder::default();
            sequence.set_sequence_position(self.position.val());
            sequence.set_sequence_topic(topic);
            self.remaining.d.next = self.body.flits.val();
            self.chosen.next.set_crc(sequence);
            self.chosen.next.set_value(match topic.to_u64() {
                ACKNOWLEDGED => report.acknowledged,
                REQUEST_LIMIT => report.request_limit,
                _ => report.response_limit,
            });
            self.topic.d.next = match topic.to_u64() {
                ACKNOWLEDGED => REQUEST_LIMIT.into(),
                REQUEST_LIMIT => RESPONSE_LIMIT.into(),
                _ => ACKNOWLEDGED.into(),
            };
        } else {
            self.remaining.d.next -= 1;
        }

        let sends_checkpoint = between_packets & has_word;
        self.rewind.next = sends_checkpoint & self.must_rewind.q.val();
        if sends_checkpoint {
            self.chosen.next.set_poisoned(self.poisoned.q.val().into());
            self.poisoned.d.next = false;
            self.must_rewind.d.next = false;
            if self.run.q.val().any() & !self.must_rewind.q.val() {
                self.run.d.next -= 1;
            }
        }
        self.poisoned.d.next |= sends & (slot.poison | self.old_failed.val());
        self.must_rewind.d.next |= self.retry.val();
        if self.needs_run.val() | self.retry.val() {
            self.run.d.next = RUN.into();
        }

        self.was_between_packets.matters_if(true);
    }
}
