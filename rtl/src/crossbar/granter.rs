use super::crosspoints::{FromInputs, ToOutput};
use crate::common::NextInTurn;
use crate::prelude::*;

/// One output's part of the scheduler. It grants an input only if the longest packet would fit.
///
/// It learns whether a grant was taken only when the next is already out. So it repeats a grant for a
/// long packet until that is taken or withdrawn. After one for a lone flit it can go on at once.
#[derive(Default, LogicBlock, Simulate)]
pub struct Granter {
    pub clock: Signal<In, ClockReset>,
    pub inputs: FromInputs,
    /// The input that is reading a flit for this output, if any; and that flit is not the last.
    pub sender: Signal<Out, Word>,
    pub continues: Signal<Out, Bit>,
    /// A flit leaves the output's buffer.
    pub popped: Signal<In, Bit>,
    /// The buffer no longer matters, so nothing need wait for room in it.
    pub swallows: Signal<In, Bit>,
    next_in_turn: NextInTurn,
    grant: Reg<Word>,
    /// The inputs from the last cycle's grant on, and those after the last that accepted one.
    from_last_grant: DataReg<Word>,
    unserved: Reg<Word>,
    /// The last cycle's grant was for a lone flit.
    is_in_round: Reg<Bit>,
    was_asked: Reg<Bit>,
    was_refused: Reg<Bit>,
    sending: Reg<Word>,
    /// The flits that have been read and have not left.
    held: Reg<Word>,
    _spare_flits: usize,
}

impl Granter {
    pub fn new(ports: usize, buffer_flits: usize) -> Self {
        Self {
            inputs: ToOutput::new(ports).into(),
            sender: word(ports),
            next_in_turn: NextInTurn::new(ports),
            grant: Reg::zeroed(ports),
            from_last_grant: DataReg::data(ports),
            unserved: Reg::zeroed(ports),
            sending: Reg::zeroed(ports),
            held: Reg::zeroed(count_width(buffer_flits)),
            _spare_flits: buffer_flits - MAX_PACKET_FLITS,
            ..Self::default()
        }
    }
}

/// The grants of iSLIP. Those for lone flits form two rounds, in the even and in the odd cycles. Each moves
/// on only past an input that has accepted, which drives the outputs out of step.
#[exportable]
impl Logic for Granter {
    fn update(&mut self) {
        let grant = self.grant.q.val();
        let accepted = self.inputs.accepted.val();
        let lone = self.inputs.lone.val();
        let long = self.inputs.long.val();
        self.inputs.grant.next = grant;

        let sender = accepted | self.sending.q.val();
        self.sending.d.next = sender & self.inputs.busy.val();
        let continues = self.sending.d.next.any();
        let stays_taken = (sender & self.inputs.stays_busy.val()).any();
        self.sender.next = sender;
        self.continues.next = continues;

        let overdue = lone & long;
        let requests = ((lone | long) & !self.inputs.stays_busy.val()) | overdue;
        let is_asked = (grant & requests).any() & !continues;
        let repeats = (grant & requests & long).any() & !continues;
        self.was_asked.d.next = is_asked;
        self.was_refused.d.next = self.was_asked.q.val() & !accepted.any();

        // Another input goes first, since this one may have no second packet. After a refusal that
        // would only keep this output in step with its rival.
        let candidates = requests & !grant.only_if(!self.was_refused.q.val());
        self.next_in_turn.req.next = candidates;
        let beyond_last_grant = self.from_last_grant.q.val() & !accepted;
        if accepted.any() {
            self.unserved.d.next = beyond_last_grant;
        }
        // Outputs that went on from a refused long packet would all meet again at the next input.
        self.next_in_turn.ahead.next =
            if self.is_in_round.q.val() { beyond_last_grant } else { self.unserved.d.next };
        self.is_in_round.d.next = is_asked & !repeats;
        self.from_last_grant.d.next = grant;
        for step in 0..clog2(self.grant.width()) {
            self.from_last_grant.d.next |= self.from_last_grant.d.next << (1 << step);
        }

        // Up to two flits are not yet counted: one that is being read, and one that may be next.
        let held = self.held.q.val();
        let is_reading = sender.any();
        let may_read = continues | is_asked;
        let has_room = if is_reading & may_read {
            self._spare_flits > 1 && held < self._spare_flits.saturating_sub(1)
        } else if is_reading | may_read {
            self._spare_flits > 0 && held < self._spare_flits
        } else {
            held <= self._spare_flits
        };
        if is_reading & !self.popped.val() {
            self.held.d.next = held + 1;
        } else if self.popped.val() & !is_reading {
            self.held.d.next = held - 1;
        }

        let chooses = (has_room | self.swallows.val()) & !stays_taken & !repeats;
        let keeps = repeats | (chooses & !candidates.any());
        self.grant.d.next =
            self.next_in_turn.winner.val().only_if(chooses) | (grant & requests).only_if(keeps);

        self.from_last_grant.matters_if(true);
    }
}
