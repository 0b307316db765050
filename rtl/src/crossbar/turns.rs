use crate::prelude::*;

/// Has an input's unicast queues and its multicast packet take turns: for an output that both want,
/// and when each has a grant of its own.
#[derive(Default, LogicBlock, Simulate)]
pub struct Turns {
    pub clock: Signal<In, ClockReset>,
    /// The grants for each kind, while the input may take any.
    pub is_idle: Signal<In, Bit>,
    pub unicast_grants: Signal<In, Word>,
    pub multicast_grants: Signal<In, Word>,
    /// It takes all of its own at once.
    pub multicast_wins: Signal<Out, Bit>,
    pub unicast_taken: Signal<In, Word>,
    /// The outputs for which it is multicast's turn in the next cycle.
    pub multicast_is_due: Signal<Out, Word>,
    /// The outputs that were last given a unicast packet.
    had_unicast: Reg<Word>,
    multicast_goes_first: Reg<Bit>,
}

impl Turns {
    pub fn new(outputs: usize) -> Self {
        Self {
            unicast_grants: word(outputs),
            multicast_grants: word(outputs),
            unicast_taken: word(outputs),
            multicast_is_due: word(outputs),
            had_unicast: Reg::zeroed(outputs),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Turns {
    fn update(&mut self) {
        let has_unicast = self.unicast_grants.val().any();
        let wins = self.is_idle.val()
            & self.multicast_grants.val().any()
            & (self.multicast_goes_first.q.val() | !has_unicast);
        self.multicast_wins.next = wins;
        self.multicast_goes_first.d.next =
            !wins & (self.multicast_goes_first.q.val() | (self.is_idle.val() & has_unicast));
        self.had_unicast.d.next = self.unicast_taken.val()
            | (self.had_unicast.q.val() & !self.multicast_grants.val().only_if(wins));
        self.multicast_is_due.next = self.had_unicast.d.next;
    }
}
