use super::records::{
    Booking, Cycle, Era, FoldStep, Line, MemberCount, Opening, OpeningOut, Outcome, Request,
    StampSize,
};
use super::tally::LOOKUP_CYCLES;
use crate::alu::LATENCY;
use crate::common::Lowest;
use crate::memory::Fifo;
use crate::prelude::*;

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
    /// Asks the tally for the oldest request's answers.
    pub fetch: Signal<Out, Bit>,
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

    /// The header is issued. At least four cycles pass before the next.
    pub responds: Signal<Out, Bit>,
    pub timed_out: Signal<Out, Bit>,
    pub released: Signal<Out, Bit>,
    pub released_reduction: Signal<Out, Bit>,
    // A cycle later, from registers:
    pub step: Signal<Out, FoldStep>,
    pub line: Signal<Out, Line>,
    pub header: Signal<Out, Flit>,
    pub outcome: Signal<Out, Outcome>,
    pub freed_lines: Signal<Out, MemberCount>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,

    requests: Fifo<Request>,
    bookings: Fifo<Booking>,
    members: Fifo<Word>,
    verdicts: Fifo<StatusCode>,
    current_era: Reg<Era>,
    /// The oldest request, which has left those queues.
    is_active: Reg<Bit>,
    request: DataReg<Request>,
    booking: DataReg<Booking>,
    asked: DataReg<Word>,
    verdict: DataReg<StatusCode>,
    /// The steps until the tally shows all its answers.
    fetching: Reg<Bits<LOOKUP_CYCLES>>,
    age: DataReg<Cycle>,
    is_overdue: DataReg<Bit>,
    /// The members whose pass has not begun, the lowest of those, and whether that has answered.
    unfolded: DataReg<Word>,
    next_unfolded: DataReg<Word>,
    next_has_answered: Reg<Bit>,
    /// The passes that have not ended; and of the first of those, whether it is the request's first, and its line.
    passes: DataReg<MemberCount>,
    is_first: DataReg<Bit>,
    pass_line: DataReg<Line>,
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
    issued_step: Reg<FoldStep>,
    issued_line: DataReg<Line>,
    issued_header: DataReg<Summary>,
    /// For each of the last cycles: it was issued.
    header_age: Reg<Bits<3>>,
    last_outcome: Reg<Outcome>,
    last_freed: Reg<MemberCount>,
    _last_era: u64,
    _last_line: u64,
}

impl Closer {
    pub fn new(config: &Config, size: StampSize, protection: Protection) -> Self {
        let (ports, slots) = (config.ports(), size.slots);
        Self {
            opening: OpeningOut::new(ports).into(),
            answered: word(ports),
            walks: word(count_width(slots)),
            missing: word(ports),
            suspects: word(ports),
            last_missing: Reg::zeroed(ports),
            requests: Fifo::new(slots, protection.part("requests")),
            bookings: Fifo::new(slots, protection.part("bookings")),
            members: Fifo::of_words(slots, ports, protection.part("members")),
            verdicts: Fifo::new(slots, protection.part("verdicts")),
            asked: DataReg::data(ports),
            unfolded: DataReg::data(ports),
            next_unfolded: DataReg::data(ports),
            next_member: Lowest::new(ports),
            _last_line: config.reduction_lines() as u64 - 1,
            _last_era: size.last_era,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Closer {
    fn update(&mut self) {
        share!(upset, health => requests, bookings, members, verdicts);
        self.requests.push_if(self.opening.valid.val(), self.opening.request.val());
        self.members.push_if(self.opening.valid.val(), self.opening.members.val());
        self.bookings.push_if(self.opening.is_booked.val(), self.opening.booking.val());
        self.verdicts.push_if(self.walked.val(), self.walk_status.val());
        let is_active = self.is_active.q.val();
        self.walks.next = self.verdicts.level.val() + is_active;

        let request = self.request.q.val();
        let booking = self.booking.q.val();
        let verdict = self.verdict.q.val();
        let is_complete = self.is_complete.q.val();
        let status: StatusCode = if booking.unsupported {
            UNSUPPORTED.into()
        } else if verdict != OK {
            verdict
        } else if is_complete {
            self.answers_status.val()
        } else {
            TIMEOUT.into()
        };
        let is_certain =
            booking.unsupported | (verdict != OK) | is_complete | self.has_expired.q.val();
        let has_data = request.length.any() & (!is_certain | (status == OK));

        let beat = self.beat.q.val();
        let responded = self.responded.q.val();
        let is_informed = is_active & !self.fetching.q.val().any();
        // A load-reduce has a line for each member, and any other request has no passes.
        let is_last = self.passes.q.val() <= 1;
        let between_passes = is_informed & !beat.any();
        let responds =
            between_passes & is_certain & (is_last | !has_data) & !responded & self.has_room.val();
        let mid_pass = beat.any() | responded;
        let begins_pass = between_passes & has_data & !is_last & self.next_has_answered.q.val();
        let passing = mid_pass | begins_pass;
        // A short pass is padded, since the ALU must have a total before it takes the next operand.
        // So only the last can end as it starts, and that follows the header.
        let pass_ends =
            mid_pass & (beat + 1 >= request.length) & (is_last | (beat.index() >= LATENCY - 1));
        let released = (responds & !has_data) | (pass_ends & is_last);
        self.responds.next = responds;
        self.released.next = released;
        self.released_reduction.next = request.is_reduction;

        self.is_same.d.next = is_informed & !released;
        if is_active {
            self.last_missing.d.next = self.asked.q.val() & !self.answered.val();
            self.last_tenant.d.next = booking.tenant;
        }
        self.is_waiting.next = self.is_same.q.val();
        self.missing.next = self.last_missing.q.val();
        self.tenant.next = self.last_tenant.q.val();
        self.is_complete.d.next = is_active & !released & !self.last_missing.d.next.any();
        self.age.d.next = self.cycle.val() - booking.cycle;
        self.is_overdue.d.next =
            self.timeout.val().any() & (self.age.q.val() >= bit_cast::<33, 32>(self.timeout.val()));
        let lacks_only_suspects = !(self.missing.val() & !self.suspects.val()).any();
        // An answer that was taken may be the last, which `is_complete` must have time to show.
        self.has_expired.d.next = self.is_same.q.val()
            & self.is_same.d.next
            & !self.gains_answer.val()
            & ((self.is_overdue.q.val() & !self.is_patient.val()) | lacks_only_suspects);
        self.responded.d.next = (responded | responds) & !released;

        self.next_member.bits.next = self.unfolded.q.val();
        self.next_unfolded.d.next = self.next_member.one_hot.val();
        self.next_has_answered.d.next =
            self.is_same.d.next & (self.answered.val() & self.next_unfolded.q.val()).any();
        if begins_pass {
            self.unfolded.d.next &= !self.next_unfolded.q.val();
        }
        let pass_line = self.pass_line.q.val();
        if pass_ends {
            self.beat.d.next = 0.into();
            self.passes.d.next -= 1;
            self.is_first.d.next = false;
            self.pass_line.d.next = (pass_line + 1).only_if(pass_line != self._last_line);
        } else if passing {
            self.beat.d.next = beat + 1;
        }
        self.last_freed.d.next =
            if released { self.passes.q.val() } else { MemberCount::default() + pass_ends };
        self.freed_lines.next = self.last_freed.q.val();

        let may_begin = released | !is_active;
        let begins = may_begin & self.verdicts.valid.val() & self.bookings.valid.val();
        share!(ready = begins => requests, bookings, members, verdicts);
        self.is_active.d.next = begins | !may_begin;
        self.fetching.d.next = (self.fetching.q.val() << 1).replace_bit(0, begins);
        self.fetch.next = self.fetching.q.val().get_bit(0);
        if begins {
            self.request.d.next = self.requests.head.val();
            self.booking.d.next = self.bookings.head.val();
            self.asked.d.next = self.members.head.val();
            self.verdict.d.next = self.verdicts.head.val();
            self.unfolded.d.next = self.members.head.val();
            self.passes.d.next = self.bookings.head.val().lines;
            self.is_first.d.next = true;
            self.pass_line.d.next = self.bookings.head.val().first_line;
        }

        self.issued_step.d.next = FoldStep {
            valid: responds | (passing & (beat < request.length)),
            is_header: responds,
            is_stored: !responds & (self.answers_status.val() == OK),
            first: self.is_first.q.val(),
            last: is_last,
            position: beat.get_bits::<4>(0),
            operation: request.operation,
            data_type: request.data_type,
        }
        .only_if(is_active);
        self.step.next = self.issued_step.q.val();
        self.issued_line.d.next = pass_line;
        self.line.next = self.issued_line.q.val();

        let mut header = Summary::default();
        header.set_kind(RESPONSE.into());
        header.set_destination(request.source);
        header.set_source(request.source);
        header.set_tag(request.tag);
        header.set_status(status);
        header.set_length(request.length.only_if(has_data));
        header.set_stamped(booking.for_switch.into());
        header.set_response_stamp(request.stamp.only_if(booking.for_switch));
        if responds {
            self.issued_header.d.next = header;
        }
        self.header.next = 0.into();
        self.header.next.set_summary(self.issued_header.q.val());

        self.timed_out.next = responds & (verdict == OK) & !is_complete;
        self.last_outcome.d.next = Outcome {
            refused: responds & (verdict != OK) & (verdict != TIMEOUT),
            shunned: responds & (verdict == TIMEOUT),
            timed_out: self.timed_out.val(),
        };
        self.outcome.next = self.last_outcome.q.val();
        self.era.next = self.current_era.q.val();
        if self.timed_out.val() & (booking.era == self.era.val()) {
            self.current_era.d.next = (self.era.val() + 1) & self._last_era;
        }

        self.request.matters_if(is_active);
        self.booking.matters_if(is_active);
        self.asked.matters_if(is_active);
        self.verdict.matters_if(is_active);
        self.unfolded.matters_if(is_active);
        self.passes.matters_if(is_active);
        self.is_first.matters_if(is_active);
        self.pass_line.matters_if(is_active);
        self.age.matters_if(self.is_same.q.val());
        self.is_overdue.matters_if(self.is_same.q.val());
        self.next_unfolded.matters_if(is_informed);
        self.issued_line.matters_if(self.step.val().valid);
        self.header_age.d.next = (self.header_age.q.val() << 1).replace_bit(0, responds);
        self.issued_header.matters_if(self.header_age.q.val().any());
    }
}
