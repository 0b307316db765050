use flitforge_hdl::prelude::*;
use flitforge_spec::registers::COUNT_BITS;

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

/// A count that is wider than a register, and so is read from a copy.
#[exportable]
impl Logic for Count {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, running, copy);
        self.running.d.next = self.running.q.val() + bit_cast_to(self.events.val(), COUNT_BITS);
        if self.snapshot.val() {
            self.copy.d.next = self.running.q.val();
        }
        self.shown.next = self.copy.q.val();
    }
}
