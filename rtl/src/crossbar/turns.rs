use crate::prelude::*;

/// Splits an input's grants between its unicast queues and its multicast packet, so that they take
/// turns: for an output that both want, and when each has a grant of its own.
#[derive(Default, LogicBlock, Simulate)]
pub struct Turns {
    pub clock: Signal<In, ClockReset>,
    /// The outputs that unicast packets ask for, and later in the cycle those that they still have.
    pub wanted: Signal<In, Word>,
    pub occupied: Signal<In, Word>,
    /// The outputs that are owed the multicast packet.
    pub owed: Signal<In, Word>,
    pub grants: Signal<In, Word>,
    pub multicast_wins: Signal<Out, Bit>,
    /// The grants that it would take, all at once.
    pub multicast: Signal<Out, Word>,
    /// The outputs whose grants unicast may take. Its arbiter need not wait for the winner.
    pub for_unicast: Signal<Out, Word>,
    pub accepted: Signal<In, Word>,
    /// The outputs that were last given a unicast packet.
    multicast_is_due: Reg<Word>,
    multicast_goes_first: Reg<Bit>,
}

impl Turns {
    pub fn new(outputs: usize) -> Self {
        Self {
            wanted: word(outputs),
            occupied: word(outputs),
            owed: word(outputs),
            grants: word(outputs),
            multicast: word(outputs),
            for_unicast: word(outputs),
            accepted: word(outputs),
            multicast_is_due: Reg::zeroed(outputs),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Turns {
    fn update(&mut self) {
        let for_multicast = self.owed.val() & (self.multicast_is_due.q.val() | !self.wanted.val());
        let left_to_unicast = self.wanted.val() & !for_multicast;
        let has_unicast = (self.grants.val() & left_to_unicast).any();
        self.multicast.next = self.grants.val() & for_multicast;
        self.for_unicast.next = left_to_unicast & self.occupied.val();
        self.multicast_wins.next =
            self.multicast.val().any() & (self.multicast_goes_first.q.val() | !has_unicast);
        if self.multicast_wins.val() {
            self.multicast_goes_first.d.next = false;
            self.multicast_is_due.d.next &= !self.multicast.val();
        } else {
            self.multicast_goes_first.d.next |= has_unicast;
            self.multicast_is_due.d.next |= self.accepted.val();
        }
    }
}
