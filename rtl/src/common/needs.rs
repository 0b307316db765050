use crate::prelude::*;

/// The right that a request needs, within the cycle.
#[derive(Default, LogicBlock, Simulate)]
pub struct Needs {
    pub kind: Signal<In, KindCode>,
    pub rights: Signal<Out, Rights>,
}

/// The low two bits of a request's kind are 1 to read, 2 to write and 3 for an atomic.
#[exportable(inline)]
impl Logic for Needs {
    fn update(&mut self) {
        self.rights.next = match self.kind.val().get_bits::<2>(0).index() {
            1 => 1.into(),
            2 => 2.into(),
            _ => 4.into(),
        };
    }
}
