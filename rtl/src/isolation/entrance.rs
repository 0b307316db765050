use flitforge_hdl::prelude::*;
use flitforge_spec::packet::MAX_PACKET_FLITS;

use crate::common::{StreamIn, StreamOut, count_width};

/// Passes an incoming stream on, within the cycle, unless the port is cut off. It then ends a packet
/// that has begun with a flit of its own.
#[derive(Default, LogicBlock, Simulate)]
pub struct Entrance {
    pub clock: Signal<In, ClockReset>,
    pub cut_off: Signal<In, Bit>,
    pub pins: StreamIn,
    pub inward: StreamOut,
    /// The flit on `inward` is that last one, and makes its packet malformed.
    pub aborts: Signal<Out, Bit>,
    /// The neighbour has begun a packet and does not go on, or does not end it.
    pub stalled: Signal<Out, Bit>,
    /// Of the packet under way, up to as many as the longest has.
    flits: Reg<Bits<{ count_width(MAX_PACKET_FLITS) }>>,
    /// Outlasts a short cut-off, if the ingress is full.
    aborting: Reg<Bit>,
    connected: Signal<Local, Bit>,
    overlong: Signal<Local, Bit>,
}

/// Where a stream comes into a port.
#[exportable]
impl Logic for Entrance {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flits, aborting);
        self.aborts.next = self.aborting.q.val() | (self.cut_off.val() & self.flits.q.val().any());
        self.connected.next = !self.cut_off.val() & !self.aborting.q.val();
        self.pins.tready.next = self.connected.val() & self.inward.tready.val();
        self.inward.tvalid.next =
            self.aborts.val() | (self.connected.val() & self.pins.tvalid.val());
        self.inward.tlast.next = self.aborts.val() | self.pins.tlast.val();
        self.inward.tdata.next = self.pins.tdata.val();
        self.inward.tuser.next = self.pins.tuser.val();

        self.aborting.d.next = self.aborts.val() & !self.inward.tready.val();
        self.overlong.next = self.flits.q.val().index() == MAX_PACKET_FLITS;
        if self.inward.tvalid.val() & self.inward.tready.val() {
            if self.inward.tlast.val() {
                self.flits.d.next = 0.into();
            } else if !self.overlong.val() {
                self.flits.d.next = self.flits.q.val() + 1;
            }
        }
        self.stalled.next = self.connected.val()
            & self.flits.q.val().any()
            & (self.overlong.val() | !self.pins.tvalid.val());
    }
}
