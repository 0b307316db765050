use super::records::{MEMBER_COUNT_BITS, Opening, OpeningOut, Pick, SLOT_BITS, Unbooked};
use crate::memory::Fifo;
use crate::prelude::*;

/// Lets a load-reduce begin before there is a line for every member. It holds each member's copy back
/// until a line is free, in the order in which the answers are folded.
#[derive(Default, LogicBlock, Simulate)]
pub struct Rationer {
    pub clock: Signal<In, ClockReset>,
    pub opening: Opening,
    // From the walker, for a request that is rationed:
    pub has_pick: Signal<In, Bit>,
    pub pick: Signal<In, Pick>,
    pub walked: Signal<In, Bit>,
    pub outputs: Signal<In, Word>,
    // From and to the opener:
    pub has_line: Signal<In, Bit>,
    pub gives_line: Signal<Out, Bit>,
    pub gives_last: Signal<In, Bit>,
    /// From the cycle after `walked`.
    pub held_back: Signal<Out, Word>,
    pub is_giving: Signal<Out, Bit>,
    pub unbooked: Signal<Out, Unbooked>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    picks: Fifo<Pick>,
    giving: Reg<Bit>,
    waiting_outputs: Reg<Word>,
    waiting_members: Reg<Unbooked>,
}

impl Rationer {
    pub fn new(ports: usize, protection: Protection) -> Self {
        Self {
            opening: OpeningOut::new(ports).into(),
            outputs: word(ports),
            held_back: word(ports),
            picks: Fifo::new(ports, protection.part("picks")),
            waiting_outputs: Reg::zeroed(ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Rationer {
    fn update(&mut self) {
        share!(upset, health => picks);
        self.picks.push_if(self.has_pick.val(), self.pick.val());
        if self.opening.valid.val() {
            self.waiting_members.d.next = Unbooked {
                valid: self.opening.is_rationed.val(),
                slot: self.opening.stamp.val().sequence.get_bits::<SLOT_BITS>(0),
                first: 0.into(),
            };
        }
        if self.walked.val() {
            self.giving.d.next = true;
            self.waiting_outputs.d.next = self.outputs.val();
        }

        let next = self.picks.head.val();
        self.picks.ready.next = self.giving.q.val() & self.has_line.val();
        self.gives_line.next = self.picks.ready.next & self.picks.valid.val();
        if self.gives_line.val() {
            self.waiting_outputs.d.next =
                self.waiting_outputs.q.val().replace_bit(next.port.index(), false);
            self.waiting_members.d.next.first =
                bit_cast::<MEMBER_COUNT_BITS, PORT_BITS>(next.member) + 1;
        }
        if self.gives_last.val() {
            self.giving.d.next = false;
            self.waiting_members.d.next.valid = false;
        }
        self.held_back.next = self.waiting_outputs.q.val();
        self.is_giving.next = self.giving.q.val();
        self.unbooked.next = self.waiting_members.q.val();
    }
}
