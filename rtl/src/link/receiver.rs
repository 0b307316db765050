use flitforge_spec::link::{ALIGNING_WORDS, COUNT_BITS};
use flitforge_spec::packet::header::LENGTH;

use super::crc::{Crc, ONES, Remainder};
use super::records::{
    ACKNOWLEDGED, Count, Heard, LinkBits, REQUEST_LIMIT, RESPONSE_LIMIT, Report, TopicCode, UP,
};
use crate::common::BodyLength;
use crate::memory::Slot;
use crate::prelude::*;

const LENGTH_BITS: usize = LENGTH.width;

/// Judges each word in the cycle that it is shown. It pushes a flit when the next word comes, so that
/// a packet's last has the poison mark of its checkpoint. The verdict follows a cycle later.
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
    /// In the last cycle's word.
    pub error: Signal<Out, Bit>,
    pub acknowledged: Signal<Out, Count>,
    /// The last cycle's checkpoint.
    pub heard: Signal<Out, Heard>,
    pub news: Signal<Out, Report>,

    // To and from the `PacketBuffer` that `is_response` picks:
    pub is_response: Signal<Out, Bit>,
    pub push: Signal<Out, Bit>,
    pub tail: Signal<Out, Slot>,
    pub is_full: Signal<In, Bit>,
    /// A cycle later, to the one that `was_response` picks.
    pub was_response: Signal<Out, Bit>,
    pub keep: Signal<Out, Bit>,
    pub undo: Signal<Out, Bit>,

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
    held: DataReg<Slot>,
    holds_response: Reg<Bit>,
    held_response: DataReg<Bit>,
    has_accepted: Reg<Bit>,
    has_dropped: Reg<Bit>,
    has_erred: Reg<Bit>,
    last_heard: Reg<Heard>,
    last_news: DataReg<Report>,
}

impl Receiver {
    pub fn new() -> Self {
        Self {
            crc: Crc::new(),
            remainder: Reg::new(ONES.into()),
            topic: Reg::new(ACKNOWLEDGED.into()),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Receiver {
    fn update(&mut self) {
        let data = self.data.val();
        let aligned = self.aligned.q.val();
        let position = self.position.q.val();
        let topic = self.topic.q.val();
        let has_word = !self.pause.val();
        self.is_aligned.next = aligned;
        self.acknowledged.next = self.needed.q.val();
        self.heard.next = self.last_heard.q.val();
        self.news.next = self.last_news.q.val();

        let is_checkpoint = !self.remaining.q.val().any();
        let is_control = !data.kind().any();
        self.body.header.next = data.shape();
        let flits = self.body.flits.val();
        self.crc.earlier.next = self.remainder.q.val();
        self.crc.data.next = data;
        let is_well_formed =
            if is_control { data.state().any() } else { aligned & (flits.index() <= LINE_FLITS) };
        let has_good_crc = data.crc() == self.crc.due.val();
        let is_good = self.valid.val() & (!is_checkpoint | (is_well_formed & has_good_crc));
        self.has_erred.d.next = has_word & aligned & !is_good;
        self.error.next = self.has_erred.q.val();

        self.is_response.next = self.holds_response.q.val();
        self.tail.next =
            Slot { poison: is_checkpoint & data.poisoned().any(), ..self.held.q.val() };
        let is_due = self.wanted.q.val() & has_word;
        self.push.next = is_due & !self.is_full.val();
        let goes_on = self.push.val() & !is_checkpoint & self.valid.val();
        let may_accept = self.push.val() & is_checkpoint & self.is_up.val();
        self.has_accepted.d.next = may_accept & is_good;
        self.has_dropped.d.next = is_due & !goes_on & !self.has_accepted.d.next;
        self.held_response.d.next = self.is_response.val();
        self.was_response.next = self.held_response.q.val();
        self.keep.next = self.has_accepted.q.val();
        self.undo.next = self.has_dropped.q.val();
        if self.has_accepted.d.next {
            self.needed.d.next = position;
        }

        // These count only with `wanted` or `last_heard`, so they need not wait for the CRC.
        if has_word {
            self.held.d.next.flit = data;
            self.held.d.next.is_header = is_checkpoint;
            if is_checkpoint {
                self.held.d.next.flit.set_link(self.filler.val());
                self.holds_response.d.next = data.kind() == RESPONSE;
            }
        }
        self.last_news.d.next = Report {
            state: data.state(),
            requests: data.requests(),
            acknowledged: if is_control { data.acknowledged() } else { data.value() },
            request_limit: if is_control { data.request_limit() } else { data.value() },
            response_limit: if is_control { data.response_limit() } else { data.value() },
        };

        self.last_heard.d.next = Heard::default();
        if has_word {
            self.wanted.d.next = goes_on;
            self.remainder.d.next = ONES.into();
            self.streak.d.next = 0.into();
            if !is_checkpoint {
                self.remaining.d.next -= 1;
                self.remainder.d.next = self.crc.later.val();
            } else if !is_control {
                let mut sequence = Remainder::default();
                sequence.set_sequence_position(position);
                sequence.set_sequence_topic(topic);
                self.remaining.d.next = flits;
                self.remainder.d.next = !sequence;
                self.topic.d.next =
                    if topic == RESPONSE_LIMIT { ACKNOWLEDGED.into() } else { topic + 1 };
                self.position.d.next = position + bit_cast::<COUNT_BITS, LENGTH_BITS>(flits) + 1;
                let is_next = may_accept | (position == self.needed.q.val());
                self.wanted.d.next = is_next;
                self.last_heard.d.next.acknowledged = topic == ACKNOWLEDGED;
                self.last_heard.d.next.request_limit = topic == REQUEST_LIMIT;
                self.last_heard.d.next.response_limit = topic == RESPONSE_LIMIT;
            } else if aligned | (self.streak.q.val().index() == ALIGNING_WORDS - 1) {
                let up = data.state() == UP;
                self.aligned.d.next = true;
                self.position.d.next = data.position();
                self.topic.d.next = ACKNOWLEDGED.into();
                self.last_heard.d.next = Heard {
                    control: true,
                    acknowledged: up,
                    request_limit: up,
                    response_limit: up,
                };
            } else {
                self.streak.d.next = self.streak.q.val() + 1;
            }
            // A control word will give the position and the topic again.
            if !is_good {
                self.aligned.d.next = false;
                self.wanted.d.next = false;
                self.remaining.d.next = 0.into();
                self.remainder.d.next = ONES.into();
                self.streak.d.next = 0.into();
                self.last_heard.d.next = Heard::default();
            }
        }
        if self.restart.val() {
            self.needed.d.next = 0.into();
        }

        let heard = self.heard.val();
        self.last_news.matters_if(
            heard.control | heard.acknowledged | heard.request_limit | heard.response_limit,
        );
        self.held.matters_if(self.wanted.q.val());
        self.holds_response.matters_if(self.wanted.q.val());
        self.held_response.matters_if(self.keep.val() | self.undo.val());
        self.position.matters_if(aligned);
        self.topic.matters_if(aligned);
    }
}
