use crate::prelude::*;

/// Passes a stream on within the cycle, with a `tready` that comes from a register. So it keeps the one
/// flit that it has taken before it could know of a stall.
#[derive(Default, LogicBlock, Simulate)]
pub struct Skid {
    pub clock: Signal<In, ClockReset>,
    pub from: StreamIn,
    pub to: StreamOut,
    is_free: Reg<Bit>,
    kept: DataReg<Beat>,
}

impl Skid {
    pub fn new() -> Self {
        Self { is_free: Reg::new(true), ..Self::default() }
    }
}

#[exportable]
impl Logic for Skid {
    fn update(&mut self) {
        let is_free = self.is_free.q.val();
        self.from.tready.next = is_free;
        if is_free {
            self.kept.d.next = self.from.beat();
        }
        self.to.offer(self.from.tvalid.val() | !is_free, self.kept.d.next);
        self.is_free.d.next = !self.to.stalls();

        self.kept.matters_if(!is_free);
    }
}
