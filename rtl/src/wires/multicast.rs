use crate::crossbar::{MULTICAST_LEVEL_BITS, MulticastIn, MulticastOut};
use crate::prelude::*;

/// Delays what an engine and its input tell each other by a cycle, in each direction.
#[derive(Default, LogicBlock, Simulate)]
pub struct MulticastStage {
    pub clock: Signal<In, ClockReset>,
    pub from: MulticastIn,
    pub to: MulticastOut,

    ticket: Reg<Bit>,
    outputs: DataReg<Word>,
    stamp: DataReg<Stamp>,
    held_back: Reg<Word>,
    halted: Reg<Bit>,
    level: Reg<Word>,
    leaves: Reg<Bit>,
}

impl MulticastStage {
    pub fn new(ports: usize) -> Self {
        Self {
            from: MulticastOut::new(ports).into(),
            to: MulticastOut::new(ports),
            outputs: DataReg::data(ports),
            held_back: Reg::zeroed(ports),
            level: Reg::zeroed(MULTICAST_LEVEL_BITS),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for MulticastStage {
    fn update(&mut self) {
        self.ticket.d.next = self.from.ticket.val();
        self.outputs.d.next = self.from.outputs.val();
        self.stamp.d.next = self.from.stamp.val();
        self.held_back.d.next = self.from.held_back.val();
        self.halted.d.next = self.from.halted.val();
        self.level.d.next = self.to.level.val();
        self.leaves.d.next = self.to.leaves.val();

        self.to.ticket.next = self.ticket.q.val();
        self.to.outputs.next = self.outputs.q.val();
        self.to.stamp.next = self.stamp.q.val();
        self.to.held_back.next = self.held_back.q.val();
        self.to.halted.next = self.halted.q.val();
        self.from.level.next = self.level.q.val();
        self.from.leaves.next = self.leaves.q.val();

        self.outputs.matters_if(self.ticket.q.val());
        self.stamp.matters_if(self.ticket.q.val());
    }
}
