use crate::ecc::{Health, Protected, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use super::line_offset::LineOffset;
use super::records::{
    Line, MEMBER_COUNT_BITS, MemberCount, Opening, Payment, SLOT_BITS, Slot, StampSize,
};
use crate::alu::Position;
use crate::common::{Beat, Population};
use crate::fields::{
    Flit, HeaderFields, InnerFields, Length, OK, POISONED, PORT_BITS, StampField, StampFields,
    StatusCode, TARGET_ERROR, Tag, Tenant,
};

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
    current: Reg<Beat>,
    answer_member: Reg<Word>,
    rank: Population,
    ranked_line: LineOffset,
    wanted: Reg<Bit>,
    /// What the answer pays, if it turns out to be a stray.
    pledge: Reg<Payment>,
    was_stray: Reg<Bit>,
    answer_status: Reg<StatusCode>,
    first_line: Reg<Line>,
    answer_rank: Reg<MemberCount>,
    next_position: Reg<Position>,
    _ports: usize,
    _slot_width: usize,
    _isolates: bool,
}

impl Collector {
    pub fn new(config: &Config, size: StampSize, protection: Protection) -> Self {
        let (ports, slots) = (config.ports(), size.slots);
        Self {
            opening: Opening::new(ports),
            answered: word(ports),
            member: word(Word::index_width(ports)),
            expectations: Protected::new(
                slots,
                Expectation::default(),
                protection.part("expectations"),
            ),
            asked: Protected::new(slots, Word::zero(ports), protection.part("asked")),
            current: Reg::without_reset(Beat::default()),
            answer_member: Reg::data(Word::index_width(ports)),
            rank: Population::new(ports),
            ranked_line: LineOffset::new(config.reduction_lines()),
            answer_status: Reg::without_reset(StatusCode::default()),
            first_line: Reg::without_reset(Line::default()),
            answer_rank: Reg::without_reset(MemberCount::default()),
            next_position: Reg::without_reset(Position::default()),
            _ports: ports,
            _slot_width: Word::index_width(slots),
            _isolates: config.has(Feature::Isolation),
            ..Self::default()
        }
    }
}

/// Matches answers with their requests, and stores their data in the order of the members.
#[exportable]
impl Logic for Collector {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_flit, has_header, current, answer_member, pledge, was_stray);
        dff_setup!(self, clock, wanted, answer_status, first_line, answer_rank, next_position);
        clock!(self, clock, expectations, asked);
        self.expectations.upset.next = self.upset.val();
        self.asked.upset.next = self.upset.val();
        self.health.next = self.expectations.health.val() | self.asked.health.val();

        self.expectations.write.next = self.opening.valid.val();
        self.expectations.write_address.next =
            bit_cast_to(self.opening.stamp.val().sequence, self._slot_width);
        self.expectations.write_data.next.stamp = self.opening.stamp.val().high;
        self.expectations.write_data.next.sequence = self.opening.stamp.val().sequence;
        self.expectations.write_data.next.length = self.opening.request.val().length;
        self.expectations.write_data.next.first_line = self.opening.booking.val().first_line;
        self.expectations.write_data.next.tenant = self.opening.addressing.val().tenant;
        self.asked.write.next = self.opening.valid.val();
        self.asked.write_address.next = self.expectations.write_address.next;
        self.asked.write_data.next = self.opening.members.val();

        // A header's first cycle looks up its slot.
        self.lookup.next = self.valid.val() & self.is_header.val();
        self.slot.next = self.beat.val().flit.get_value_tag().get_bits::<SLOT_BITS>(0);
        self.expectations.read.next = self.lookup.val();
        self.expectations.read_address.next = bit_cast_to(self.slot.val(), self._slot_width);
        self.asked.read.next = self.lookup.val();
        self.asked.read_address.next = self.expectations.read_address.next;
        self.has_flit.d.next = self.valid.val();
        self.has_header.d.next = self.lookup.val();
        if self.valid.val() {
            self.current.d.next = self.beat.val();
        }
        if self.lookup.val() {
            self.answer_member.d.next = bit_cast_to(
                self.beat.val().flit.get_value_destination(),
                Word::index_width(self._ports),
            );
        }

        // Its second judges it. The request may still time out before the answer's end.
        self.expectations.needed.next = self.has_header.q.val();
        self.expectations.in_use.next = self.has_header.q.val() & self.waits.val();
        self.asked.needed.next = self.has_header.q.val();
        self.asked.in_use.next = self.expectations.in_use.next;
        self.member.next = self.answer_member.q.val();
        self.rank.bits.next =
            self.asked.read_data.val() & !(!bit_cast_to(0, self._ports) << self.member.val());
        if self.has_header.q.val() {
            self.wanted.d.next = (self.current.q.val().flit.get_value_response_stamp()
                == self.expectations.read_data.val().stamp)
                & (self.current.q.val().flit.get_value_tag()
                    == self.expectations.read_data.val().sequence)
                & (!self._isolates
                    || self.current.q.val().flit.get_value_admitted_tenant()
                        == self.expectations.read_data.val().tenant)
                & (self.current.q.val().flit.get_value_destination().index() < self._ports)
                & (self.asked.read_data.val() & !self.answered.val())
                    .get_bit(self.member.val().index());
            self.answer_status.d.next = self.current.q.val().flit.get_value_status();
            if (self.answer_status.d.next == OK)
                & (self.current.q.val().flit.get_value_length()
                    != self.expectations.read_data.val().length)
            {
                self.answer_status.d.next = TARGET_ERROR.into();
            }
            self.first_line.d.next = self.expectations.read_data.val().first_line;
            self.answer_rank.d.next = self.rank.count.val().get_bits::<MEMBER_COUNT_BITS>(0);
            self.next_position.d.next = 0.into();
            self.pledge.d.next.valid = (self.current.q.val().flit.get_value_destination().index()
                < self._ports)
                & (self.current.q.val().flit.get_value_response_stamp().get_value_odd_boot().any()
                    == self.odd_boot.val());
            self.pledge.d.next.member = self.member.val().get_bits::<PORT_BITS>(0);
            if self._isolates {
                self.pledge.d.next.tenant = self.current.q.val().flit.get_value_admitted_tenant();
            }
        } else if self.has_flit.q.val() {
            self.next_position.d.next = self.next_position.q.val() + 1;
        }
        self.wanted.d.next = self.wanted.d.next & self.waits.val();

        self.store.next = self.has_flit.q.val()
            & !self.has_header.q.val()
            & self.wanted.d.next
            & (self.answer_status.q.val() == OK);
        self.ranked_line.first.next = self.first_line.q.val();
        self.ranked_line.offset.next = self.answer_rank.q.val();
        self.line.next = self.ranked_line.line.val();
        self.position.next = self.next_position.q.val();
        self.data.next = self.current.q.val().flit;

        self.record.next = self.has_flit.q.val() & self.current.q.val().last & self.wanted.d.next;
        self.stray.next = self.has_flit.q.val() & self.current.q.val().last & !self.wanted.d.next;
        self.was_stray.d.next = self.stray.val();
        self.payment.next = self.pledge.q.val();
        self.payment.next.valid = self.pledge.q.val().valid & self.was_stray.q.val();
        self.status.next = self.answer_status.d.next;
        if self.current.q.val().poison {
            self.status.next = POISONED.into();
        }
    }
}
