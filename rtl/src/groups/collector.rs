use super::line_offset::LineOffset;
use super::records::{
    Line, MEMBER_COUNT_BITS, MemberCount, Opening, OpeningOut, Payment, SLOT_BITS, Slot, StampSize,
};
use crate::alu::Position;
use crate::common::Population;
use crate::memory::Protected;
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
    pub waits: Signal<In, Bit>,
    pub answered: Signal<In, Word>,
    pub record: Signal<Out, Bit>,
    pub member: Signal<Out, Word>,
    pub status: Signal<Out, StatusCode>,

    pub stray: Signal<Out, Bit>,
    pub odd_boot: Signal<In, Bit>,
    /// In the cycle after a stray, unless that is from before the last reset.
    pub payment: Signal<Out, Payment>,
    pub store: Signal<Out, Bit>,
    pub line: Signal<Out, Line>,
    pub position: Signal<Out, Position>,
    pub data: Signal<Out, Flit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    // A slot is written well before it waits, so a read on the same edge is never used.
    expectations: Protected<Expectation>,
    asked: Protected<Word>,
    has_flit: Reg<Bit>,
    has_header: Reg<Bit>,
    current: DataReg<Beat>,
    answer_member: DataReg<Word>,
    rank: Population,
    ranked_line: LineOffset,
    wanted: Reg<Bit>,
    /// What the answer pays, if it turns out to be a stray.
    pledge: Reg<Payment>,
    was_stray: Reg<Bit>,
    answer_status: DataReg<StatusCode>,
    first_line: DataReg<Line>,
    answer_rank: DataReg<MemberCount>,
    next_position: DataReg<Position>,
    _isolates: bool,
}

impl Collector {
    pub fn new(config: &Config, size: StampSize, protection: Protection) -> Self {
        let (ports, slots) = (config.ports(), size.slots);
        Self {
            opening: OpeningOut::new(ports).into(),
            answered: word(ports),
            member: word(Word::index_width(ports)),
            expectations: Protected::new(
                slots,
                Default::default(),
                protection.part("expectations"),
            ),
            asked: Protected::new(slots, Word::zero(ports), protection.part("asked")),
            answer_member: DataReg::data(Word::index_width(ports)),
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

        // A header's first cycle looks up its slot.
        self.lookup.next = self.valid.val() & self.is_header.val();
        self.slot.next = self.beat.val().flit.tag().get_bits::<SLOT_BITS>(0);
        share!(read = self.lookup.val() => expectations, asked);
        share!(read_address = bit_cast_to(self.slot.val(), slot_width) => expectations, asked);
        self.has_flit.d.next = self.valid.val();
        self.has_header.d.next = self.lookup.val();
        if self.valid.val() {
            self.current.d.next = self.beat.val();
        }
        if self.lookup.val() {
            self.answer_member.d.next =
                bit_cast_to(self.beat.val().flit.destination(), self.member.width());
        }

        // Its second judges it. The request may still time out before the answer's end.
        let has_header = self.has_header.q.val();
        let has_flit = self.has_flit.q.val();
        let current = self.current.q.val();
        let asked = self.asked.read_data.val();
        share!(needed = has_header, in_use = has_header & self.waits.val() => expectations, asked);
        self.member.next = self.answer_member.q.val();
        self.rank.bits.next = asked & !(Word::ones(ports) << self.member.val());
        if has_header {
            let header = current.flit;
            let expected = self.expectations.read_data.val();
            let is_member = header.destination().index() < ports;
            let has_stamp =
                (header.response_stamp() == expected.stamp) & (header.tag() == expected.sequence);
            let has_tenant = !self._isolates || header.admitted_tenant() == expected.tenant;
            let is_awaited = (asked & !self.answered.val()).get_bit(self.member.val().index());
            self.wanted.d.next = has_stamp & has_tenant & is_member & is_awaited;
            let has_wrong_length = (header.status() == OK) & (header.length() != expected.length);
            self.answer_status.d.next =
                if has_wrong_length { TARGET_ERROR.into() } else { header.status() };
            self.first_line.d.next = expected.first_line;
            self.answer_rank.d.next = self.rank.count.val().get_bits::<MEMBER_COUNT_BITS>(0);
            self.next_position.d.next = 0.into();
            let is_of_this_boot = header.response_stamp().odd_boot().any() == self.odd_boot.val();
            self.pledge.d.next.valid = is_member & is_of_this_boot;
            self.pledge.d.next.member = self.member.val().get_bits::<PORT_BITS>(0);
            if self._isolates {
                self.pledge.d.next.tenant = header.admitted_tenant();
            }
        } else if has_flit {
            self.next_position.d.next += 1;
        }
        self.wanted.d.next &= self.waits.val();

        let is_wanted = self.wanted.d.next;
        self.store.next = has_flit & !has_header & is_wanted & (self.answer_status.q.val() == OK);
        self.ranked_line.first.next = self.first_line.q.val();
        self.ranked_line.offset.next = self.answer_rank.q.val();
        self.line.next = self.ranked_line.line.val();
        self.position.next = self.next_position.q.val();
        self.data.next = current.flit;

        self.record.next = has_flit & current.last & is_wanted;
        self.stray.next = has_flit & current.last & !is_wanted;
        self.was_stray.d.next = self.stray.val();
        self.payment.next = self.pledge.q.val();
        self.payment.next.valid &= self.was_stray.q.val();
        self.status.next = if current.poison { POISONED.into() } else { self.answer_status.d.next };
    }
}
