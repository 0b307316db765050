use flitforge_hdl::prelude::*;

use crate::fields::{KindCode, Rights};

/// The right that a request needs, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Needs {
    pub kind: Signal<In, KindCode>,
    pub rights: Signal<Out, Rights>,
}

/// The low two bits of a request's kind are 1 to read, 2 to write and 3 for an atomic.
#[exportable]
impl Logic for Needs {
    #[hdl_gen]
    fn update(&mut self) {
        match self.kind.val().get_bits::<2>(0).index() {
            1 => self.rights.next = 1.into(),
            2 => self.rights.next = 2.into(),
            _ => self.rights.next = 4.into(),
        }
    }
}
