use flitforge_hdl::prelude::*;

use crate::fields::{HeaderFields, LOAD_REDUCE, Length, READ, Shape};

/// How many flits a header says will follow it, within the cycle. It stops at the most that fit.
#[derive(Default, LogicBlock, Simulate)]
pub struct BodyLength {
    pub header: Signal<In, Shape>,
    pub flits: Signal<Out, Length>,
    /// Its `length` is that of the response.
    pub only_asks: Signal<Out, Bit>,
}

/// The flits that follow a header.
#[exportable]
impl Logic for BodyLength {
    #[hdl_gen]
    fn update(&mut self) {
        self.only_asks.next = (self.header.val().get_value_kind() == READ)
            | (self.header.val().get_value_kind() == LOAD_REDUCE);
        self.flits.next = self.header.val().get_value_length();
        if self.only_asks.val() {
            self.flits.next = 0.into();
        } else if self.header.val().get_value_masked().any() & !self.flits.val().all() {
            self.flits.next = self.flits.val() + 1;
        }
    }
}
