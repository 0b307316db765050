use crate::common::BodyLength;
use crate::prelude::*;

/// Passes a stream to the pins, within the cycle. When a cut-off silences that stream, it keeps to
/// AXI4-Stream in its place: it holds the offered flit, and ends the packet with zeros and poison.
#[derive(Default, LogicBlock, Simulate)]
pub struct Remnant {
    pub clock: Signal<In, ClockReset>,
    /// While it is high, `from` offers nothing.
    pub cut_off: Signal<In, Bit>,
    /// The neighbour has been reset, so it has nothing left to give.
    pub discard: Signal<In, Bit>,
    pub from: StreamIn,
    pub pins: StreamOut,
    is_stalled: Reg<Bit>,
    stalled: DataReg<Beat>,
    /// The flits that have still to follow a header that was taken.
    to_come: Reg<Length>,
    body: BodyLength,
}

#[exportable]
impl Logic for Remnant {
    fn update(&mut self) {
        let to_come = self.to_come.q.val();
        let is_stalled = self.is_stalled.q.val();
        self.from.tready.next = self.pins.tready.val();
        let beat = if !self.cut_off.val() {
            self.from.beat()
        } else if is_stalled {
            self.stalled.q.val()
        } else {
            Beat { flit: self.from.tdata.val(), last: to_come == 1, poison: to_come == 1 }
        };
        let valid =
            if self.cut_off.val() { is_stalled | to_come.any() } else { self.from.tvalid.val() };
        self.pins.offer(valid, beat);

        self.stalled.d.next = beat;
        self.is_stalled.d.next = self.pins.stalls() & !self.discard.val();
        self.body.header.next = beat.flit.shape();
        if self.discard.val() | (self.pins.moves() & beat.last) {
            self.to_come.d.next = 0.into();
        } else if self.pins.moves() {
            self.to_come.d.next = if to_come.any() { to_come - 1 } else { self.body.flits.val() };
        }

        self.stalled.matters_if(is_stalled);
    }
}
