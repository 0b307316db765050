use flitforge_spec::registers::COUNT_BITS;

use crate::prelude::*;

/// A count of up to two events a cycle, and its value at the last snapshot.
#[derive(Default, LogicBlock, Simulate)]
pub struct Count {
    pub clock: Signal<In, ClockReset>,
    pub events: Signal<In, Bits<2>>,
    pub snapshot: Signal<In, Bit>,
    pub shown: Signal<Out, Word>,
    running: Reg<Word>,
    copy: Reg<Word>,
}

impl Count {
    pub fn new() -> Self {
        Self {
            shown: word(COUNT_BITS),
            running: Reg::zeroed(COUNT_BITS),
            copy: Reg::zeroed(COUNT_BITS),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Count {
    fn update(&mut self) {
        self.running.d.next += bit_cast_to(self.events.val(), COUNT_BITS);
        if self.snapshot.val() {
            self.copy.d.next = self.running.q.val();
        }
        self.shown.next = self.copy.q.val();

        // A wrong count is no cause to halt a port.
        self.running.matters_if(false);
        self.copy.matters_if(false);
    }
}
