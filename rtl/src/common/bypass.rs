use flitforge_hdl::prelude::*;

use super::{StreamIn, StreamOut};

/// Passes a stream straight on, in the place of a part that this chip lacks.
#[derive(Default, LogicBlock, Simulate)]
pub struct Bypass {
    pub from: StreamIn,
    pub to: StreamOut,
}

/// Only wires.
#[exportable]
impl Logic for Bypass {
    #[hdl_gen]
    fn update(&mut self) {
        self.to.tvalid.next = self.from.tvalid.val();
        self.from.tready.next = self.to.tready.val();
        self.to.tdata.next = self.from.tdata.val();
        self.to.tlast.next = self.from.tlast.val();
        self.to.tuser.next = self.from.tuser.val();
    }
}
