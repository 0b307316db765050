use flitforge_hdl::prelude::*;
use flitforge_spec::link::{ALIGNING_WORDS, COUNT_BITS};
use flitforge_spec::packet::{LINE_FLITS, header::LENGTH};

use super::crc::{Crc, ONES, Remainder};
use super::records::{
    ACKNOWLEDGED, Count, Heard, LinkBits, REQUEST_LIMIT, RESPONSE_LIMIT, Report, TopicCode, UP,
};
use crate::common::{BodyLength, count_width};
use crate::ecc::Slot;
use crate::fields::{
    CheckpointFields, ControlFields, Flit, HeaderFields, InnerFields, Length, LinkHeaderFields,
    RESPONSE, SequenceFields,
};

const LENGTH_BITS: usize = LENGTH.width;

/// Judges each word in the cycle that it is shown. It pushes a flit when the next word comes, so that
/// a packet's last goes with the verdict of its checkpoint.
#[derive(Default, LogicBlock, Simulate)]
pub struct Receiver {
    pub clock: Signal<In, ClockReset>,
    /// There is no word in this cycle, and none is lost.
    pub pause: Signal<In, Bit>,
    pub valid: Signal<In, Bit>,
    pub data: Signal<In, Flit>,
    pub is_up: Signal<In, Bit>,
    /// Acknowledges from 0 again.
    pub restart: Signal<In, Bit>,
    /// What takes the place of a header's `link` bits.
    pub filler: Signal<In, LinkBits>,
    pub is_aligned: Signal<Out, Bit>,
    pub error: Signal<Out, Bit>,
    pub acknowledged: Signal<Out, Count>,
    /// The last cycle's checkpoint.
    pub heard: Signal<Out, Heard>,
    pub news: Signal<Out, Report>,

    // To and from the `PacketBuffer` that `is_response` picks:
    pub is_response: Signal<Out, Bit>,
    pub push: Signal<Out, Bit>,
    pub tail: Signal<Out, Slot>,
    pub keep: Signal<Out, Bit>,
    pub undo: Signal<Out, Bit>,
    pub is_full: Signal<In, Bit>,

    crc: Crc,
    body: BodyLength,
    aligned: Reg<Bit>,
    /// While it is not aligned: the good control words in a row.
    streak: Reg<Bits<{ count_width(ALIGNING_WORDS) }>>,
    remaining: Reg<Length>,
    remainder: Reg<Remainder>,
    /// Of the next packet on the wire, and of the next that it needs.
    position: Reg<Count>,
    needed: Reg<Count>,
    /// Of the next header.
    topic: Reg<TopicCode>,
    /// `held` is a flit of the packet that it needs.
    wanted: Reg<Bit>,
    held: Reg<Slot>,
    holds_response: Reg<Bit>,
    last_heard: Reg<Heard>,
    last_news: Reg<Report>,
    is_checkpoint: Signal<Local, Bit>,
    is_control: Signal<Local, Bit>,
    is_good: Signal<Local, Bit>,
    stripped: Signal<Local, Flit>,
    sequence: Signal<Local, Remainder>,
}

impl Receiver {
    pub fn new() -> Self {
        Self {
            crc: Crc::new(),
            remainder: Reg::new(ONES.into()),
            topic: Reg::new(ACKNOWLEDGED.into()),
            held: Reg::without_reset(Slot::default()),
            last_news: Reg::without_reset(Report::default()),
            ..Self::default()
        }
    }
}

/// Frames and checks the words of a link, and accepts packets in their order.
#[exportable]
impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, aligned, streak, remaining, remainder, position, needed, topic);
        dff_setup!(self, clock, wanted, held, holds_response, last_heard, last_news);
        self.is_aligned.next = self.aligned.q.val();
        self.acknowledged.next = self.needed.q.val();
        self.heard.next = self.last_heard.q.val();
        self.news.next = self.last_news.q.val();

        self.is_checkpoint.next = !self.remaining.q.val().any();
        self.is_control.next = !self.data.val().get_value_kind().any();
        self.body.header.next = self.data.val().get_value_shape();
        self.stripped.next = self.data.val();
        self.stripped.next.set_value_link(self.filler.val());
        self.crc.earlier.next = self.remainder.q.val();
        self.crc.data.next = self.data.val();
        self.sequence.next = 0.into();
        self.sequence.next.set_value_sequence_position(self.position.q.val());
        self.sequence.next.set_value_sequence_topic(self.topic.q.val());
        if self.is_control.val() {
            self.is_good.next = self.data.val().get_value_state().any();
        } else {
            self.is_good.next =
                self.aligned.q.val() & (self.body.flits.val().index() <= LINE_FLITS);
        }
        self.is_good.next = self.valid.val()
            & (!self.is_checkpoint.val()
                | (self.is_good.val() & (self.data.val().get_value_crc() == self.crc.due.val())));
        self.error.next = !self.pause.val() & self.aligned.q.val() & !self.is_good.val();

        self.is_response.next = self.holds_response.q.val();
        self.tail.next = self.held.q.val();
        self.tail.next.poison =
            self.is_checkpoint.val() & self.data.val().get_value_poisoned().any();
        self.keep.next = self.is_checkpoint.val();
        self.push.next = self.wanted.q.val()
            & !self.pause.val()
            & self.is_good.val()
            & !self.is_full.val()
            & (self.is_up.val() | !self.is_checkpoint.val());
        self.undo.next = self.wanted.q.val() & !self.pause.val() & !self.push.val();
        if self.push.val() & self.keep.val() {
            self.needed.d.next = self.position.q.val();
        }

        self.last_heard.d.next.control = false;
        self.last_heard.d.next.acknowledged = false;
        self.last_heard.d.next.request_limit = false;
        self.last_heard.d.next.response_limit = false;
        if !self.pause.val() {
            self.wanted.d.next = self.push.val() & !self.keep.val();
            self.remainder.d.next = ONES.into();
            self.streak.d.next = 0.into();
            if !self.is_good.val() {
                self.aligned.d.next = false;
                self.remaining.d.next = 0.into();
            } else if !self.is_checkpoint.val() {
                self.remaining.d.next = self.remaining.q.val() - 1;
                self.remainder.d.next = self.crc.later.val();
                self.held.d.next.flit = self.data.val();
                self.held.d.next.is_header = false;
            } else if !self.is_control.val() {
                self.remaining.d.next = self.body.flits.val();
                self.remainder.d.next = !self.sequence.val();
                self.topic.d.next = self.topic.q.val() + 1;
                if self.topic.q.val() == RESPONSE_LIMIT {
                    self.topic.d.next = ACKNOWLEDGED.into();
                }
                self.position.d.next = self.position.q.val()
                    + bit_cast::<COUNT_BITS, LENGTH_BITS>(self.body.flits.val())
                    + 1;
                self.wanted.d.next = self.position.q.val() == self.needed.d.next;
                self.holds_response.d.next = self.data.val().get_value_kind() == RESPONSE;
                self.held.d.next.flit = self.stripped.val();
                self.held.d.next.is_header = true;
                self.last_heard.d.next.acknowledged = self.topic.q.val() == ACKNOWLEDGED;
                self.last_heard.d.next.request_limit = self.topic.q.val() == REQUEST_LIMIT;
                self.last_heard.d.next.response_limit = self.topic.q.val() == RESPONSE_LIMIT;
                self.last_news.d.next.acknowledged = self.data.val().get_value_value();
                self.last_news.d.next.request_limit = self.data.val().get_value_value();
                self.last_news.d.next.response_limit = self.data.val().get_value_value();
            } else if self.aligned.q.val() | (self.streak.q.val().index() == ALIGNING_WORDS - 1) {
                self.aligned.d.next = true;
                self.position.d.next = self.data.val().get_value_position();
                self.topic.d.next = ACKNOWLEDGED.into();
                self.last_heard.d.next.control = true;
                self.last_heard.d.next.acknowledged = self.data.val().get_value_state() == UP;
                self.last_heard.d.next.request_limit = self.data.val().get_value_state() == UP;
                self.last_heard.d.next.response_limit = self.data.val().get_value_state() == UP;
                self.last_news.d.next.state = self.data.val().get_value_state();
                self.last_news.d.next.requests = self.data.val().get_value_requests();
                self.last_news.d.next.acknowledged = self.data.val().get_value_acknowledged();
                self.last_news.d.next.request_limit = self.data.val().get_value_request_limit();
                self.last_news.d.next.response_limit = self.data.val().get_value_response_limit();
            } else {
                self.streak.d.next = self.streak.q.val() + 1;
            }
        }
        if self.restart.val() {
            self.needed.d.next = 0.into();
        }
    }
}
