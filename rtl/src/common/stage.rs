use flitforge_hdl::prelude::*;

use super::{Beat, StreamIn, StreamOut};

/// Passes a stream on a cycle later, at a flit a cycle. Only `tready` goes through within the cycle.
#[derive(LogicBlock, Simulate)]
pub struct Stage {
    pub clock: Signal<In, ClockReset>,
    pub from: StreamIn,
    pub to: StreamOut,
    is_full: Reg<Bit>,
    beat: Reg<Beat>,
}

impl Default for Stage {
    fn default() -> Self {
        let (clock, from, to, is_full) = Default::default();
        Self { clock, from, to, is_full, beat: Reg::without_reset(Beat::default()) }
    }
}

/// A register in a stream.
#[exportable]
impl Logic for Stage {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_full, beat);
        self.to.tvalid.next = self.is_full.q.val();
        self.to.tdata.next = self.beat.q.val().flit;
        self.to.tlast.next = self.beat.q.val().last;
        self.to.tuser.next = self.beat.q.val().poison;
        self.from.tready.next = !self.is_full.q.val() | self.to.tready.val();
        if self.from.tready.val() {
            self.is_full.d.next = self.from.tvalid.val();
            self.beat.d.next.flit = self.from.tdata.val();
            self.beat.d.next.last = self.from.tlast.val();
            self.beat.d.next.poison = self.from.tuser.val();
        }
    }
}
