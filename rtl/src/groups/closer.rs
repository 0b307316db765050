use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::Config;

use super::line_offset::LineOffset;
use super::records::{
    Booking, Cycle, Era, FoldStep, Line, MemberCount, Opening, Request, StampSize,
};
use crate::alu::LATENCY;
use crate::common::{Fifo, Lowest, count_width};
use crate::fields::{
    Flit, HeaderFields, Length, OK, RESPONSE, StatusCode, TIMEOUT, Tenant, UNSUPPORTED,
};

/// Brings the oldest request to its end. It has each member's answer folded as soon as that and all
/// lower members' are in, and issues the response's header once the status is certain: for a good
/// load-reduce, just before the last member, whose pass gives the data.
#[derive(Default, LogicBlock, Simulate)]
pub struct Closer {
    pub clock: Signal<In, ClockReset>,
    pub opening: Opening,
    /// The walker is done with the next request.
    pub walked: Signal<In, Bit>,
    pub walk_status: Signal<In, StatusCode>,
    /// How many requests that hold a slot it is done with.
    pub walks: Signal<Out, Word>,
    pub cycle: Signal<In, Cycle>,
    pub timeout: Signal<In, Bits<32>>,
    pub era: Signal<Out, Era>,
    pub answered: Signal<In, Word>,
    /// `answered` is about to change.
    pub gains_answer: Signal<In, Bit>,
    pub answers_status: Signal<In, StatusCode>,
    /// The longest response would fit.
    pub has_room: Signal<In, Bit>,
    /// The oldest request was the same in the last cycle. It then lacked the answers of `missing`.
    pub is_waiting: Signal<Out, Bit>,
    pub missing: Signal<Out, Word>,
    pub tenant: Signal<Out, Tenant>,
    pub suspects: Signal<In, Word>,
    /// It must not time out yet.
    pub is_patient: Signal<In, Bit>,

    pub step: Signal<Out, FoldStep>,
    pub line: Signal<Out, Line>,
    pub header: Signal<Out, Flit>,
    /// The header is issued.
    pub responds: Signal<Out, Bit>,
    pub refused: Signal<Out, Bit>,
    /// It was refused for a suspect, which does not count as `refused`.
    pub shunned: Signal<Out, Bit>,
    pub timed_out: Signal<Out, Bit>,
    pub released: Signal<Out, Bit>,
    pub released_reduction: Signal<Out, Bit>,
    pub released_lines: Signal<Out, MemberCount>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    requests: Fifo<Request>,
    bookings: Fifo<Booking>,
    members: Fifo<Word>,
    verdicts: Fifo<StatusCode>,
    current_era: Reg<Era>,
    unfolded: Reg<Word>,
    rank: Reg<MemberCount>,
    /// The cycle within a member's pass; 0 between passes.
    beat: Reg<Length>,
    responded: Reg<Bit>,
    /// The oldest request was the same in the last cycle, and its time was then about to run out.
    has_expired: Reg<Bit>,
    /// It was the same in the last cycle, and all its members had answered.
    is_complete: Reg<Bit>,
    is_same: Reg<Bit>,
    last_missing: Reg<Word>,
    last_tenant: Reg<Tenant>,
    next_member: Lowest,
    ranked_line: LineOffset,
    status: Signal<Local, StatusCode>,
    is_overdue: Signal<Local, Bit>,
    is_certain: Signal<Local, Bit>,
    has_data: Signal<Local, Bit>,
    is_last: Signal<Local, Bit>,
    between_passes: Signal<Local, Bit>,
    mid_pass: Signal<Local, Bit>,
    passing: Signal<Local, Bit>,
    pass_ends: Signal<Local, Bit>,
    _ports: usize,
    _last_era: u64,
}

impl Closer {
    pub fn new(config: &Config, size: StampSize, protection: Protection) -> Self {
        let (ports, slots) = (config.ports(), size.slots);
        Self {
            opening: Opening::new(ports),
            answered: word(ports),
            walks: word(count_width(slots)),
            missing: word(ports),
            suspects: word(ports),
            last_missing: Reg::zeroed(ports),
            requests: Fifo::new(slots, protection.part("requests")),
            bookings: Fifo::new(slots, protection.part("bookings")),
            members: Fifo::of_words(slots, ports, protection.part("members")),
            verdicts: Fifo::new(slots, protection.part("verdicts")),
            unfolded: Reg::new(Word::ones(ports)),
            next_member: Lowest::new(ports),
            ranked_line: LineOffset::new(config.reduction_lines()),
            _ports: ports,
            _last_era: size.last_era,
            ..Self::default()
        }
    }
}

/// Decides the oldest group request's status, and steps through its members' answers in order.
#[exportable]
impl Logic for Closer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, current_era, unfolded, rank, beat, responded);
        dff_setup!(self, clock, has_expired, is_complete, is_same, last_missing, last_tenant);
        clock!(self, clock, requests, bookings, members, verdicts);
        self.requests.upset.next = self.upset.val();
        self.bookings.upset.next = self.upset.val();
        self.members.upset.next = self.upset.val();
        self.verdicts.upset.next = self.upset.val();
        self.health.next = self.requests.health.val()
            | self.bookings.health.val()
            | self.members.health.val()
            | self.verdicts.health.val();
        self.requests.push.next = self.opening.valid.val();
        self.requests.tail.next = self.opening.request.val();
        self.bookings.push.next = self.opening.valid.val();
        self.bookings.tail.next = self.opening.booking.val();
        self.members.push.next = self.opening.valid.val();
        self.members.tail.next = self.opening.members.val();
        self.verdicts.push.next = self.walked.val();
        self.verdicts.tail.next = self.walk_status.val();
        self.walks.next = self.verdicts.level.val();

        self.is_certain.next = true;
        if self.bookings.head.val().unsupported {
            self.status.next = UNSUPPORTED.into();
        } else if self.verdicts.head.val() != OK {
            self.status.next = self.verdicts.head.val();
        } else if self.is_complete.q.val() {
            self.status.next = self.answers_status.val();
        } else {
            self.status.next = TIMEOUT.into();
            self.is_certain.next = self.has_expired.q.val();
        }
        self.has_data.next = self.requests.head.val().length.any()
            & (!self.is_certain.val() | (self.status.val() == OK));

        self.next_member.bits.next = self.members.head.val() & self.unfolded.q.val();
        // A load-reduce has a line for each member, and any other request has no passes.
        self.is_last.next = self.rank.q.val() + 1 >= self.bookings.head.val().lines;
        self.between_passes.next = self.verdicts.valid.val() & !self.beat.q.val().any();
        self.responds.next = self.between_passes.val()
            & self.is_certain.val()
            & (self.is_last.val() | !self.has_data.val())
            & !self.responded.q.val()
            & self.has_room.val();
        self.mid_pass.next = self.beat.q.val().any() | self.responded.q.val();
        self.passing.next = self.mid_pass.val()
            | (self.between_passes.val()
                & self.has_data.val()
                & !self.is_last.val()
                & (self.answered.val() & self.next_member.one_hot.val()).any());

        // A short pass is padded, since the ALU must have a total before it takes the next operand.
        // So only the last can end as it starts, and that follows the header.
        self.pass_ends.next = self.mid_pass.val()
            & (self.beat.q.val() + 1 >= self.requests.head.val().length)
            & (self.is_last.val() | (self.beat.q.val().index() >= LATENCY - 1));
        self.released.next = (self.responds.val() & !self.has_data.val())
            | (self.pass_ends.val() & self.is_last.val());
        self.is_same.d.next = self.members.valid.val() & !self.released.val();
        if self.members.valid.val() {
            self.last_missing.d.next = self.members.head.val() & !self.answered.val();
            self.last_tenant.d.next = self.bookings.head.val().tenant;
        }
        self.is_waiting.next = self.is_same.q.val();
        self.missing.next = self.last_missing.q.val();
        self.tenant.next = self.last_tenant.q.val();
        self.is_complete.d.next = self.is_same.d.next & !self.last_missing.d.next.any();
        self.is_overdue.next = self.timeout.val().any()
            & !self.is_patient.val()
            & ((self.cycle.val() + 1) - self.bookings.head.val().cycle
                >= bit_cast::<33, 32>(self.timeout.val()));
        // An answer that was taken may be the last, which `is_complete` must have time to show.
        self.has_expired.d.next = self.is_same.q.val()
            & self.is_same.d.next
            & !self.gains_answer.val()
            & (self.is_overdue.val() | !(self.last_missing.q.val() & !self.suspects.val()).any());
        self.responded.d.next =
            (self.responded.q.val() | self.responds.val()) & !self.released.val();
        if self.pass_ends.val() {
            self.beat.d.next = 0.into();
        } else if self.passing.val() {
            self.beat.d.next = self.beat.q.val() + 1;
        }
        if self.released.val() {
            self.unfolded.d.next = !bit_cast_to(0, self._ports);
            self.rank.d.next = 0.into();
        } else if self.pass_ends.val() {
            self.unfolded.d.next = self.next_member.above.val();
            self.rank.d.next = self.rank.q.val() + 1;
        }
        self.requests.ready.next = self.released.val();
        self.bookings.ready.next = self.released.val();
        self.members.ready.next = self.released.val();
        self.verdicts.ready.next = self.released.val();
        self.released_reduction.next = self.requests.head.val().is_reduction;
        self.released_lines.next = self.bookings.head.val().lines;

        self.ranked_line.first.next = self.bookings.head.val().first_line;
        self.ranked_line.offset.next = self.rank.q.val();
        self.line.next = self.ranked_line.line.val();
        self.step.next.valid = self.responds.val()
            | (self.passing.val() & (self.beat.q.val() < self.requests.head.val().length));
        self.step.next.is_header = self.responds.val();
        self.step.next.is_stored = !self.responds.val() & (self.answers_status.val() == OK);
        self.step.next.first = !self.rank.q.val().any();
        self.step.next.last = self.is_last.val();
        self.step.next.position = self.beat.q.val().get_bits::<4>(0);
        self.step.next.operation = self.requests.head.val().operation;
        self.step.next.data_type = self.requests.head.val().data_type;

        self.header.next = 0.into();
        self.header.next.set_value_kind(RESPONSE.into());
        self.header.next.set_value_destination(self.requests.head.val().source);
        self.header.next.set_value_source(self.requests.head.val().source);
        self.header.next.set_value_tag(self.requests.head.val().tag);
        self.header.next.set_value_status(self.status.val());
        if self.has_data.val() {
            self.header.next.set_value_length(self.requests.head.val().length);
        }
        if self.bookings.head.val().for_switch {
            self.header.next.set_value_stamped(true.into());
            self.header.next.set_value_response_stamp(self.requests.head.val().stamp);
        }

        self.shunned.next = self.responds.val() & (self.verdicts.head.val() == TIMEOUT);
        self.refused.next =
            self.responds.val() & (self.verdicts.head.val() != OK) & !self.shunned.val();
        self.timed_out.next =
            self.responds.val() & (self.verdicts.head.val() == OK) & !self.is_complete.q.val();
        self.era.next = self.current_era.q.val();
        if self.timed_out.val() & (self.bookings.head.val().era == self.current_era.q.val()) {
            self.current_era.d.next = (self.current_era.q.val() + 1) & self._last_era;
        }
    }
}
