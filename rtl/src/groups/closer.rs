use super::line_offset::LineOffset;
use super::records::{
    Booking, Cycle, Era, FoldStep, Line, MemberCount, Opening, OpeningOut, Request, StampSize,
};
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
    _last_era: u64,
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
            unfolded: Reg::new(Word::ones(ports)),
            next_member: Lowest::new(ports),
            ranked_line: LineOffset::new(config.reduction_lines()),
            _last_era: size.last_era,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Closer {
    fn update(&mut self) {
        share!(upset, health => requests, bookings, members, verdicts);
        share!(push = self.opening.valid.val() => requests, bookings, members);
        self.requests.tail.next = self.opening.request.val();
        self.bookings.tail.next = self.opening.booking.val();
        self.members.tail.next = self.opening.members.val();
        self.verdicts.push_if(self.walked.val(), self.walk_status.val());
        self.walks.next = self.verdicts.level.val();

        let request = self.requests.head.val();
        let booking = self.bookings.head.val();
        let verdict = self.verdicts.head.val();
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
        self.next_member.bits.next = self.members.head.val() & self.unfolded.q.val();
        // A load-reduce has a line for each member, and any other request has no passes.
        let is_last = self.rank.q.val() + 1 >= booking.lines;
        let between_passes = self.verdicts.valid.val() & !beat.any();
        let responds =
            between_passes & is_certain & (is_last | !has_data) & !responded & self.has_room.val();
        let mid_pass = beat.any() | responded;
        let next_has_answered = (self.answered.val() & self.next_member.one_hot.val()).any();
        let passing = mid_pass | (between_passes & has_data & !is_last & next_has_answered);
        // A short pass is padded, since the ALU must have a total before it takes the next operand.
        // So only the last can end as it starts, and that follows the header.
        let pass_ends =
            mid_pass & (beat + 1 >= request.length) & (is_last | (beat.index() >= LATENCY - 1));
        self.responds.next = responds;
        self.released.next = (responds & !has_data) | (pass_ends & is_last);

        self.is_same.d.next = self.members.valid.val() & !self.released.val();
        if self.members.valid.val() {
            self.last_missing.d.next = self.members.head.val() & !self.answered.val();
            self.last_tenant.d.next = booking.tenant;
        }
        self.is_waiting.next = self.is_same.q.val();
        self.missing.next = self.last_missing.q.val();
        self.tenant.next = self.last_tenant.q.val();
        self.is_complete.d.next = self.is_same.d.next & !self.last_missing.d.next.any();
        let age = self.cycle.val() + 1 - booking.cycle;
        let is_overdue = self.timeout.val().any()
            & !self.is_patient.val()
            & (age >= bit_cast::<33, 32>(self.timeout.val()));
        let lacks_only_suspects = !(self.missing.val() & !self.suspects.val()).any();
        // An answer that was taken may be the last, which `is_complete` must have time to show.
        self.has_expired.d.next = self.is_same.q.val()
            & self.is_same.d.next
            & !self.gains_answer.val()
            & (is_overdue | lacks_only_suspects);

        self.responded.d.next = (responded | responds) & !self.released.val();
        if pass_ends {
            self.beat.d.next = 0.into();
        } else if passing {
            self.beat.d.next = beat + 1;
        }
        if self.released.val() {
            self.unfolded.d.next = Word::ones(self.unfolded.width());
            self.rank.d.next = 0.into();
        } else if pass_ends {
            self.unfolded.d.next = self.next_member.above.val();
            self.rank.d.next += 1;
        }
        share!(ready = self.released.val() => requests, bookings, members, verdicts);
        self.released_reduction.next = request.is_reduction;
        self.released_lines.next = booking.lines;

        self.ranked_line.first.next = booking.first_line;
        self.ranked_line.offset.next = self.rank.q.val();
        self.line.next = self.ranked_line.line.val();
        self.step.next = FoldStep {
            valid: responds | (passing & (beat < request.length)),
            is_header: responds,
            is_stored: !responds & (self.answers_status.val() == OK),
            first: !self.rank.q.val().any(),
            last: is_last,
            position: beat.get_bits::<4>(0),
            operation: request.operation,
            data_type: request.data_type,
        };

        self.header.next = 0.into();
        self.header.next.set_kind(RESPONSE.into());
        self.header.next.set_destination(request.source);
        self.header.next.set_source(request.source);
        self.header.next.set_tag(request.tag);
        self.header.next.set_status(status);
        self.header.next.set_length(request.length.only_if(has_data));
        self.header.next.set_stamped(booking.for_switch.into());
        self.header.next.set_response_stamp(request.stamp.only_if(booking.for_switch));

        self.shunned.next = responds & (verdict == TIMEOUT);
        self.refused.next = responds & (verdict != OK) & !self.shunned.val();
        self.timed_out.next = responds & (verdict == OK) & !is_complete;
        self.era.next = self.current_era.q.val();
        if self.timed_out.val() & (booking.era == self.era.val()) {
            self.current_era.d.next = (self.era.val() + 1) & self._last_era;
        }
    }
}
