use flitforge_hdl::prelude::*;

/// Splits an input's grants between its unicast queues and its multicast packet, so that they take
/// turns: for an output that both want, and when each has a grant of its own.
#[derive(Default, LogicBlock, Simulate)]
pub struct Turns {
    pub clock: Signal<In, ClockReset>,
    /// The outputs that have a unicast packet waiting.
    pub occupied: Signal<In, Word>,
    /// The outputs that are owed the multicast packet.
    pub owed: Signal<In, Word>,
    pub grants: Signal<In, Word>,
    pub multicast_wins: Signal<Out, Bit>,
    /// If so, the grants that it takes, all at once.
    pub multicast: Signal<Out, Word>,
    /// The grants of which unicast would take one. Its arbiter need not wait for the winner.
    pub unicast: Signal<Out, Word>,
    pub accepted: Signal<In, Word>,
    /// The outputs that were last given a unicast packet.
    multicast_is_due: Reg<Word>,
    multicast_goes_first: Reg<Bit>,
    for_multicast: Signal<Local, Word>,
    _outputs: usize,
}

impl Turns {
    pub fn new(outputs: usize) -> Self {
        Self {
            occupied: word(outputs),
            owed: word(outputs),
            grants: word(outputs),
            multicast: word(outputs),
            unicast: word(outputs),
            accepted: word(outputs),
            multicast_is_due: Reg::zeroed(outputs),
            _outputs: outputs,
            ..Self::default()
        }
    }
}

/// Lets an input's unicast and multicast packets take turns.
#[exportable]
impl Logic for Turns {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, multicast_is_due, multicast_goes_first);
        self.for_multicast.next =
            self.owed.val() & (self.multicast_is_due.q.val() | !self.occupied.val());
        self.multicast.next = self.grants.val() & self.for_multicast.val();
        self.unicast.next = self.grants.val() & (self.occupied.val() & !self.for_multicast.val());
        self.multicast_wins.next = self.multicast.val().any()
            & (self.multicast_goes_first.q.val() | !self.unicast.val().any());
        if self.multicast_wins.val() {
            self.multicast_goes_first.d.next = false;
        } else {
            self.multicast.next = bit_cast_to(0, self._outputs);
            self.multicast_goes_first.d.next =
                self.multicast_goes_first.q.val() | self.unicast.val().any();
        }
        self.multicast_is_due.d.next =
            (self.multicast_is_due.q.val() | self.accepted.val()) & !self.multicast.val();
    }
}
