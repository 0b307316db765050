use super::line_offset::LineOffset;
use super::records::{
    Line, MEMBER_COUNT_BITS, MemberCount, Opening, OpeningOut, Payment, SLOT_BITS, Slot, StampSize,
    Unbooked,
};
use super::tally::LOOKUP_CYCLES;
use crate::alu::Position;
use crate::common::Population;
use crate::memory::Staged;
use crate::prelude::*;

/// What an answer to a slot's request must match, and where its data goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Expectation {
    stamp: StampField,
    sequence: Tag,
    length: Length,
    first_line: Line,
    tenant: Tenant,
}

// The stages after a flit's own cycle, in which a header's slot is read.
const LOADING: usize = 0;
const MATCHING: usize = 1;
const JUDGING: usize = LOOKUP_CYCLES - 1;

/// Takes answers at a flit a cycle, and never stalls. It stores the data of each in the line for its
/// member's rank, and reports it at its last flit: to the tally, or else as a stray.
///
/// The port where an answer came in has put the number of its member into `destination`.
#[derive(Default, LogicBlock, Simulate)]
pub struct Collector {
    pub clock: Signal<In, ClockReset>,
    pub opening: Opening,
    pub valid: Signal<In, Bit>,
    pub is_header: Signal<In, Bit>,
    pub beat: Signal<In, Beat>,

    // To and from the `Tally`:
    pub lookup: Signal<Out, Bit>,
    pub slot: Signal<Out, Slot>,
    pub was_waiting: Signal<In, Bit>,
    pub waits: Signal<In, Bit>,
    pub answered: Signal<In, Word>,
    pub record: Signal<Out, Bit>,
    /// As a set.
    pub member: Signal<Out, Word>,
    pub status: Signal<Out, StatusCode>,

    pub stray: Signal<Out, Bit>,
    pub unbooked: Signal<In, Unbooked>,
    pub odd_boot: Signal<In, Bit>,
    /// In the cycle after a stray, unless that is from before the last reset.
    pub payment: Signal<Out, Payment>,
    // From registers:
    pub store: Signal<Out, Bit>,
    pub line: Signal<Out, Line>,
    pub position: Signal<Out, Position>,
    pub data: Signal<Out, Flit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    // A slot is written well before it waits, so a read on the same edge is never used.
    expectations: Staged<Expectation>,
    asked: Staged<Word>,
    // By stage:
    has_flit: Reg<Bits<LOOKUP_CYCLES>>,
    has_header: Reg<Bits<LOOKUP_CYCLES>>,
    beats: Vec<DataReg<Beat>>,
    /// Of the answer that is being judged.
    is_expected: DataReg<Bit>,
    answer_member: DataReg<Word>,
    answer_status: DataReg<StatusCode>,
    first_line: DataReg<Line>,
    /// What it pays, if it turns out to be a stray.
    pledge: DataReg<Payment>,
    rank: Population,
    answer_rank: DataReg<MemberCount>,
    ranked_line: LineOffset,
    wanted: Reg<Bit>,
    paid: Reg<Payment>,
    storing: Reg<Bit>,
    stored_line: DataReg<Line>,
    stored_position: DataReg<Position>,
    stored_flit: DataReg<Flit>,
    _isolates: bool,
}

impl Collector {
    pub fn new(config: &Config, size: StampSize, protection: Protection) -> Self {
        let (ports, slots) = (config.ports(), size.slots);
        Self {
            opening: OpeningOut::new(ports).into(),
            answered: word(ports),
            member: word(ports),
            expectations: Staged::new(slots, Default::default(), protection.part("expectations")),
            asked: Staged::new(slots, Word::zero(ports), protection.part("asked")),
            beats: many(LOOKUP_CYCLES, DataReg::default),
            answer_member: DataReg::data(ports),
            rank: Population::new(ports),
            ranked_line: LineOffset::new(config.reduction_lines()),
            _isolates: config.has(Feature::Isolation),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Collector {
    fn update(&mut self) {
        share!(upset, health, write = self.opening.valid.val() => expectations, asked);
        let (ports, slot_width) = (self.answered.width(), self.asked.read_address.width());
        let stamp = self.opening.stamp.val();
        share!(write_address = bit_cast_to(stamp.sequence, slot_width) => expectations, asked);
        self.expectations.write_data.next = Expectation {
            stamp: stamp.high,
            sequence: stamp.sequence,
            length: self.opening.request.val().length,
            first_line: self.opening.booking.val().first_line,
            tenant: self.opening.addressing.val().tenant,
        };
        self.asked.write_data.next = self.opening.members.val();

        self.lookup.next = self.valid.val() & self.is_header.val();
        self.slot.next = self.beat.val().flit.tag().get_bits::<SLOT_BITS>(0);
        share!(read = self.lookup.val() => expectations, asked);
        share!(read_address = bit_cast_to(self.slot.val(), slot_width) => expectations, asked);
        let has_flit = self.has_flit.q.val();
        let has_header = self.has_header.q.val();
        self.has_flit.d.next = (has_flit << 1).replace_bit(LOADING, self.valid.val());
        self.has_header.d.next = (has_header << 1).replace_bit(LOADING, self.lookup.val());
        if self.valid.val() {
            self.beats[LOADING].d.next = self.beat.val();
        }
        for stage in MATCHING..=JUDGING {
            self.beats[stage].d.next = self.beats[stage - 1].q.val();
        }
        let loads = has_header.get_bit(LOADING);
        share!(needed = loads, load = loads => expectations, asked);

        let header = self.beats[MATCHING].q.val().flit;
        let number = header.destination().get_bits::<PORT_BITS>(0);
        let member = Word::new(1, ports) << bit_cast_to(number, PORT_BITS);
        let asked = self.asked.read_data.val();
        share!(in_use = has_header.get_bit(MATCHING) & self.was_waiting.val() => expectations, asked);
        self.rank.bits.next = asked & !(Word::ones(ports) << bit_cast_to(number, PORT_BITS));
        if has_header.get_bit(MATCHING) {
            let expected = self.expectations.read_data.val();
            let unbooked = self.unbooked.val();
            let is_member = header.destination().index() < ports;
            let has_stamp =
                (header.response_stamp() == expected.stamp) & (header.tag() == expected.sequence);
            let has_tenant = !self._isolates || header.admitted_tenant() == expected.tenant;
            // Such a member has had no copy, and its line still holds another's answer.
            let lacks_line = unbooked.valid
                & (bit_cast_to(header.tag(), slot_width) == bit_cast_to(unbooked.slot, slot_width))
                & (bit_cast::<MEMBER_COUNT_BITS, PORT_BITS>(number) >= unbooked.first);
            let is_asked = is_member & (asked & member).any() & !lacks_line;
            self.is_expected.d.next = self.was_waiting.val() & has_stamp & has_tenant & is_asked;
            self.answer_member.d.next = member;
            let has_wrong_length = (header.status() == OK) & (header.length() != expected.length);
            self.answer_status.d.next =
                if has_wrong_length { TARGET_ERROR.into() } else { header.status() };
            self.first_line.d.next = expected.first_line;
            let is_of_this_boot = header.response_stamp().odd_boot().any() == self.odd_boot.val();
            self.pledge.d.next = Payment {
                valid: is_member & is_of_this_boot,
                member: number,
                tenant: header.admitted_tenant().only_if(self._isolates),
            };
        }

        // The request may still time out before the answer's end.
        let current = self.beats[JUDGING].q.val();
        let is_header = has_header.get_bit(JUDGING);
        self.member.next = self.answer_member.q.val();
        if is_header {
            let is_second = (self.answered.val() & self.member.val()).any();
            self.wanted.d.next = self.is_expected.q.val() & !is_second;
            self.answer_rank.d.next = self.rank.count.val().get_bits::<MEMBER_COUNT_BITS>(0);
        }
        self.wanted.d.next &= self.waits.val();
        let is_wanted = self.wanted.d.next;
        let ends = has_flit.get_bit(JUDGING) & current.last;
        self.record.next = ends & is_wanted;
        self.stray.next = ends & !is_wanted;
        self.status.next =
            if current.poison { POISONED.into() } else { self.answer_status.q.val() };
        let pledge = self.pledge.q.val();
        self.paid.d.next = pledge.only_if(self.stray.val());
        self.payment.next = self.paid.q.val();

        let has_data = has_flit.get_bit(JUDGING) & !is_header;
        self.ranked_line.first.next = self.first_line.q.val();
        self.ranked_line.offset.next = self.answer_rank.q.val();
        self.storing.d.next = has_data & is_wanted & (self.answer_status.q.val() == OK);
        if is_header {
            self.stored_position.d.next = !Position::default();
        } else if has_data {
            self.stored_line.d.next = self.ranked_line.line.val();
            self.stored_position.d.next += 1;
            self.stored_flit.d.next = current.flit;
        }
        self.store.next = self.storing.q.val();
        self.line.next = self.stored_line.q.val();
        self.position.next = self.stored_position.q.val();
        self.data.next = self.stored_flit.q.val();

        for (stage, beat) in self.beats.iter().enumerate() {
            beat.matters_if(has_flit.get_bit(stage));
        }
        let may_count = if is_header { self.is_expected.q.val() } else { self.wanted.q.val() };
        self.rank.in_use.next = is_header & may_count;
        self.is_expected.matters_if(is_header);
        self.answer_member.matters_if(may_count);
        self.answer_status.matters_if(may_count);
        self.first_line.matters_if(may_count);
        self.answer_rank.matters_if(self.wanted.q.val());
        self.pledge.matters_if(has_flit.get_bit(JUDGING));
        self.stored_line.matters_if(self.storing.q.val());
        self.stored_position.matters_if(self.storing.q.val());
        self.stored_flit.matters_if(self.storing.q.val());
    }
}
