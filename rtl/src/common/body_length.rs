use crate::prelude::*;

/// How many flits a header says will follow it, within the cycle. It stops at the most that fit.
#[derive(Default, LogicBlock, Simulate)]
pub struct BodyLength {
    pub header: Signal<In, Shape>,
    pub flits: Signal<Out, Length>,
    /// Its `length` is that of the response.
    pub only_asks: Signal<Out, Bit>,
}

#[exportable(inline)]
impl Logic for BodyLength {
    fn update(&mut self) {
        let header = self.header.val();
        let length = header.length();
        self.only_asks.next = (header.kind() == READ) | (header.kind() == LOAD_REDUCE);
        let has_mask = header.masked().any() & !length.all();
        self.flits.next =
            (if has_mask { length + 1 } else { length }).only_if(!self.only_asks.val());
    }
}
