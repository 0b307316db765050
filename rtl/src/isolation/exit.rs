use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;

use crate::common::{StreamIn, StreamOut};
use crate::fields::{Fault, HeaderFields, InnerFields, Time, cause};
use crate::translation::Translated;

/// Passes an outgoing stream to the pins, within the cycle. It swallows what cannot be delivered,
/// and hands back the header of each such request that has not begun to leave.
#[derive(Default, LogicBlock, Simulate)]
pub struct Exit {
    pub clock: Signal<In, ClockReset>,
    pub cut_off: Signal<In, Bit>,
    pub outward: StreamIn,
    /// With a header. It counts only for requests, in a chip with translation.
    pub translated: Signal<In, Translated>,
    pub pins: StreamOut,
    pub may_return: Signal<In, Bit>,
    pub returned: Signal<Out, Fault>,
    /// High with the last flit of each packet that did not leave whole.
    pub undelivered: Signal<Out, Bit>,
    /// A header leaves, which came in at `arrival`.
    pub departs: Signal<Out, Bit>,
    pub arrival: Signal<Out, Time>,
    mid_packet: Reg<Bit>,
    /// The rest of this packet is swallowed, even if the port is connected again.
    dropping: Reg<Bit>,
    drops: Signal<Local, Bit>,
    moves: Signal<Local, Bit>,
    _for_requests: bool,
    _translates: bool,
}

impl Exit {
    pub fn new(config: &Config, class: Class) -> Self {
        Self {
            _for_requests: class == Class::Request,
            _translates: config.has(Feature::Translation),
            ..Self::default()
        }
    }
}

/// Where a stream leaves a port.
#[exportable("{}", if self._for_requests { "requests" } else { "responses" })]
impl Logic for Exit {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, mid_packet, dropping);
        self.pins.tdata.next = self.outward.tdata.val();
        self.pins.tlast.next = self.outward.tlast.val();
        self.pins.tuser.next = self.outward.tuser.val();
        self.returned.next.header = self.outward.tdata.val().get_value_summary();
        self.returned.next.cause = cause::NONE.into();
        if !self.mid_packet.q.val() {
            self.pins.tdata.next.set_value_link(0.into());
        }
        if self._for_requests && !self.mid_packet.q.val() {
            if self._translates {
                self.pins.tdata.next.set_value_address_page(self.translated.val().page);
                self.returned.next.cause = self.translated.val().cause;
            }
            if self.cut_off.val() {
                self.returned.next.cause = cause::CUT_OFF.into();
            }
        }

        self.drops.next =
            self.cut_off.val() | self.dropping.q.val() | self.returned.val().cause.any();
        self.pins.tvalid.next = self.outward.tvalid.val() & !self.drops.val();
        if !self.pins.tvalid.val() {
            // Or the pins would show what is swallowed, and the last tenant's last flit.
            self.pins.tdata.next = 0.into();
            self.pins.tlast.next = false;
            self.pins.tuser.next = false;
        }
        self.outward.tready.next = self.pins.tready.val();
        if self.drops.val() {
            self.outward.tready.next = self.may_return.val() | !self.returned.val().cause.any();
        }
        self.moves.next = self.outward.tvalid.val() & self.outward.tready.val();
        if self.moves.val() {
            self.mid_packet.d.next = !self.outward.tlast.val();
        } else {
            self.returned.next.cause = cause::NONE.into();
        }
        self.departs.next = self.moves.val() & !self.mid_packet.q.val() & !self.drops.val();
        self.arrival.next = self.outward.tdata.val().get_value_arrival();
        self.dropping.d.next = self.mid_packet.d.next & self.drops.val();
        self.undelivered.next = self.moves.val() & self.outward.tlast.val() & self.drops.val();
    }
}
