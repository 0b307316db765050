use crate::prelude::*;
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

#[exportable("{}", if self._for_requests { "requests" } else { "responses" })]
impl Logic for Exit {
    fn update(&mut self) {
        let is_header = !self.mid_packet.q.val();
        let mut beat = self.outward.beat();
        let mut cause: CauseCode = cause::NONE.into();
        if is_header {
            beat.flit.set_link(0.into());
        }
        if self._for_requests && is_header {
            if self._translates {
                beat.flit.set_address_page(self.translated.val().page);
                cause = self.translated.val().cause;
            }
            if self.cut_off.val() {
                cause = cause::CUT_OFF.into();
            }
        }

        let drops = self.cut_off.val() | self.dropping.q.val() | cause.any();
        let is_shown = self.outward.tvalid.val() & !drops;
        // Or the pins would show what is swallowed, and the last tenant's last flit.
        let shown = beat.only_if(is_shown);
        self.pins.offer(is_shown, shown);
        self.outward.tready.next =
            if drops { self.may_return.val() | !cause.any() } else { self.pins.tready.val() };

        let moves = self.outward.moves();
        let header = self.outward.tdata.val();
        if moves {
            self.mid_packet.d.next = !beat.last;
        }
        let returns = self.outward.tvalid.val() & self.may_return.val();
        self.returned.next = Fault { header: header.summary(), cause: cause.only_if(returns) };
        self.departs.next = moves & is_header & !drops;
        self.arrival.next = header.arrival();
        self.dropping.d.next = self.mid_packet.d.next & drops;
        self.undelivered.next = moves & beat.last & drops;
    }
}
