use crate::prelude::*;

/// Passes a stream on a cycle later, at a flit a cycle. Only `tready` goes through within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Stage {
    pub clock: Signal<In, ClockReset>,
    pub from: StreamIn,
    pub to: StreamOut,
    is_full: Reg<Bit>,
    beat: DataReg<Beat>,
}

#[exportable]
impl Logic for Stage {
    fn update(&mut self) {
        self.to.offer(self.is_full.q.val(), self.beat.q.val());
        self.from.tready.next = !self.is_full.q.val() | self.to.tready.val();
        if self.from.tready.val() {
            self.is_full.d.next = self.from.tvalid.val();
            self.beat.d.next = self.from.beat();
        }

        self.beat.matters_if(self.is_full.q.val());
    }
}
