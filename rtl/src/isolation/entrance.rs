use crate::prelude::*;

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
}

#[exportable]
impl Logic for Entrance {
    fn update(&mut self) {
        let flits = self.flits.q.val();
        let aborts = self.aborting.q.val() | (self.cut_off.val() & flits.any());
        let connected = !self.cut_off.val() & !self.aborting.q.val();
        self.aborts.next = aborts;
        self.pins.tready.next = connected & self.inward.tready.val();
        let beat = Beat { last: aborts | self.pins.tlast.val(), ..self.pins.beat() };
        self.inward.offer(aborts | (connected & self.pins.tvalid.val()), beat);
        self.aborting.d.next = aborts & !self.inward.tready.val();

        let overlong = flits.index() == MAX_PACKET_FLITS;
        if self.inward.moves() & beat.last {
            self.flits.d.next = 0.into();
        } else if self.inward.moves() & !overlong {
            self.flits.d.next = flits + 1;
        }
        self.stalled.next = connected & flits.any() & (overlong | !self.pins.tvalid.val());
    }
}
