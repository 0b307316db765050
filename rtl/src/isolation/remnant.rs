use flitforge_hdl::prelude::*;

use crate::common::{Beat, BodyLength, StreamIn, StreamOut};
use crate::fields::{InnerFields, Length};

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
    stalled: Reg<Beat>,
    /// The flits that have still to follow a header that was taken.
    to_come: Reg<Length>,
    body: BodyLength,
    beat: Signal<Local, Beat>,
}

impl Remnant {
    pub fn new() -> Self {
        Self { stalled: Reg::without_reset(Beat::default()), ..Self::default() }
    }
}

/// Ends the packet that a cut-off has interrupted.
#[exportable]
impl Logic for Remnant {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_stalled, stalled, to_come);
        self.from.tready.next = self.pins.tready.val();
        self.pins.tvalid.next = self.from.tvalid.val();
        self.beat.next.flit = self.from.tdata.val();
        self.beat.next.last = self.from.tlast.val();
        self.beat.next.poison = self.from.tuser.val();
        if self.cut_off.val() {
            self.pins.tvalid.next = self.is_stalled.q.val() | self.to_come.q.val().any();
            self.beat.next.last = self.to_come.q.val() == 1;
            self.beat.next.poison = self.to_come.q.val() == 1;
            if self.is_stalled.q.val() {
                self.beat.next = self.stalled.q.val();
            }
        }
        self.pins.tdata.next = self.beat.val().flit;
        self.pins.tlast.next = self.beat.val().last;
        self.pins.tuser.next = self.beat.val().poison;

        self.stalled.d.next = self.beat.val();
        self.is_stalled.d.next = self.pins.tvalid.val() & !self.pins.tready.val();
        self.body.header.next = self.beat.val().flit.get_value_shape();
        if self.pins.tvalid.val() & self.pins.tready.val() {
            if self.beat.val().last {
                self.to_come.d.next = 0.into();
            } else if self.to_come.q.val().any() {
                self.to_come.d.next = self.to_come.q.val() - 1;
            } else {
                self.to_come.d.next = self.body.flits.val();
            }
        }
        if self.discard.val() {
            self.is_stalled.d.next = false;
            self.to_come.d.next = 0.into();
        }
    }
}
