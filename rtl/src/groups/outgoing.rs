use crate::crossbar::MULTICAST_LEVEL_BITS;
use crate::prelude::*;

/// The members for which this home may still hold a copy. Such a copy could reach a member after its
/// reset, so the debt for it must stand. A member drops out some time after its last copy has left.
#[derive(Default, LogicBlock, Simulate)]
pub struct Outgoing {
    pub clock: Signal<In, ClockReset>,
    /// A request takes its slot, and later its place in the input is given up.
    pub opens: Signal<In, Bit>,
    pub leaves: Signal<In, Bit>,
    /// These may get a copy of a request that has a slot.
    pub addressed: Signal<In, Word>,
    pub members: Signal<Out, Word>,
    in_input: Reg<Word>,
    recent: Reg<Word>,
    older: Reg<Word>,
    /// The requests that must still leave before `older` may be forgotten.
    to_leave: Reg<Word>,
    /// After that, the cycles in which the last copy crosses to its output and shows there.
    crossing: Reg<Bits<4>>,
}

impl Outgoing {
    pub fn new(ports: usize) -> Self {
        Self {
            addressed: word(ports),
            members: word(ports),
            in_input: Reg::zeroed(MULTICAST_LEVEL_BITS),
            recent: Reg::zeroed(ports),
            older: Reg::zeroed(ports),
            to_leave: Reg::zeroed(MULTICAST_LEVEL_BITS),
            ..Self::default()
        }
    }
}

/// Remembers the members of the latest requests, in two generations.
#[exportable]
impl Logic for Outgoing {
    fn update(&mut self) {
        self.members.next = self.recent.q.val() | self.older.q.val();
        self.in_input.d.next = self.in_input.q.val() + self.opens.val() - self.leaves.val();
        self.recent.d.next |= self.addressed.val();
        if self.to_leave.q.val().any() {
            self.to_leave.d.next -= self.leaves.val();
        } else {
            self.crossing.d.next += 1;
            if self.crossing.q.val().all() {
                self.older.d.next = self.recent.q.val();
                self.recent.d.next = self.addressed.val();
                self.to_leave.d.next = self.in_input.d.next;
            }
        }
    }
}
