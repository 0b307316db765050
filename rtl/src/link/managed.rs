use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use super::error_rate::ErrorRate;
use super::layer::LinkLayer;
use super::records::{LinkPins, LinkProgress};
use crate::common::{StreamIn, StreamOut};
use crate::ecc::{Health, Upset};
use crate::fields::{Flit, HeaderFields, InnerFields, TableFields, Time};
use crate::management::{Access, Counter, Reply, Setting, number};
use crate::port::STAGES;

/// The cycles from a request's leaving the link until its port says that it `owes`.
const HANDOVER: usize = STAGES + 1;

/// What a link and its port tell each other, besides the flits.
#[derive(Default, LogicInterface, Pins)]
#[join = "LinkSide"]
pub struct PortSide {
    /// With `read` and `write` low unless it is for this port.
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub cut_off: Signal<In, Bit>,
    /// The neighbour is a switch, and a request of its has yet to get its group response or refusal.
    pub owes: Signal<In, Bit>,
    pub now: Signal<In, Time>,
    pub progress: Signal<Out, LinkProgress>,
    /// A packet waits for credit.
    pub starves: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
}

/// The other end of `PortSide`.
#[derive(Default, LogicInterface, Pins)]
#[join = "PortSide"]
pub struct LinkSide {
    pub access: Signal<Out, Access>,
    pub reply: Signal<In, Reply>,
    pub cut_off: Signal<Out, Bit>,
    pub owes: Signal<Out, Bit>,
    pub now: Signal<Out, Time>,
    pub progress: Signal<In, LinkProgress>,
    pub starves: Signal<In, Bit>,
    pub upset: Signal<Out, Upset>,
    pub health: Signal<In, Health>,
}

/// A [`LinkLayer`] with its registers, in front of one port of the switch.
#[derive(Default, LogicBlock, Simulate)]
pub struct ManagedLink {
    pub clock: Signal<In, ClockReset>,
    pub pins: LinkPins,
    pub port: PortSide,
    pub req_to_send: StreamIn,
    pub rsp_to_send: StreamIn,
    pub req_received: StreamOut,
    pub rsp_received: StreamOut,
    layer: LinkLayer,
    timeout: Setting,
    tries: Setting,
    error_rate: ErrorRate,
    crc_errors: Counter,
    replays: Counter,
    // One of each, in a chip with FEC:
    mode: Vec<Setting>,
    corrections: Vec<Counter>,
    /// For each of the last cycles: the port owed, or was offered a request.
    owed: Reg<Bits<HANDOVER>>,
    stamped: Signal<Local, Flit>,
    _has_fec: bool,
}

impl ManagedLink {
    pub fn new(config: &Config) -> Self {
        let has_fec = config.has(Feature::Fec);
        Self {
            layer: LinkLayer::new(config),
            timeout: Setting::new(config, number::LINK_TIMEOUT),
            tries: Setting::new(config, number::LINK_TRIES),
            error_rate: ErrorRate::new(config),
            crc_errors: Counter::new(number::CRC_ERRORS, 1),
            replays: Counter::new(number::REPLAYS, 1),
            mode: many(has_fec.into(), || Setting::new(config, number::LINK_MODE)),
            corrections: many(has_fec.into(), || Counter::new(number::FEC_CORRECTIONS, 1)),
            _has_fec: has_fec,
            ..Self::default()
        }
    }
}

/// One port's link. It notes in each header when that came in, since a packet may wait here.
#[exportable]
impl Logic for ManagedLink {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, owed);
        clock!(self, clock, layer, timeout, tries, error_rate, crc_errors, replays);
        LinkPins::link(&mut self.pins, &mut self.layer.pins);
        StreamIn::link(&mut self.req_to_send, &mut self.layer.req_to_send);
        StreamIn::link(&mut self.rsp_to_send, &mut self.layer.rsp_to_send);
        StreamOut::link(&mut self.req_received, &mut self.layer.req_received);
        StreamOut::link(&mut self.rsp_received, &mut self.layer.rsp_received);
        self.layer.cut_off.next = self.port.cut_off.val();
        self.owed.d.next = (self.owed.q.val() << 1)
            .replace_bit(0, self.port.owes.val() | self.layer.req_received.tvalid.val());
        self.layer.owes.next = self.owed.q.val().any();
        self.port.progress.next = self.layer.progress.val();
        self.port.starves.next = self.layer.starves.val();
        self.layer.upset.next = self.port.upset.val();
        self.port.health.next = self.layer.health.val();
        self.stamped.next = 0.into();
        self.stamped.next.set_value_arrival(self.port.now.val());
        self.layer.filler.next = self.stamped.val().get_value_link();

        self.timeout.access.next = self.port.access.val();
        self.layer.timeout.next = self.timeout.value.val().get_value_cycles();
        self.tries.access.next = self.port.access.val();
        self.layer.most_tries.next = self.tries.value.val().get_value_tries();
        self.error_rate.access.next = self.port.access.val();
        self.error_rate.error.next = self.layer.events.val().crc_error;
        self.port.progress.next.is_noisy = self.error_rate.at_limit.val();
        self.crc_errors.access.next = self.port.access.val();
        self.crc_errors.events[0].next = self.layer.events.val().crc_error;
        self.replays.access.next = self.port.access.val();
        self.replays.events[0].next = self.layer.events.val().replay;
        self.port.reply.next = self.timeout.reply.val()
            | self.tries.reply.val()
            | self.error_rate.reply.val()
            | self.crc_errors.reply.val()
            | self.replays.reply.val();
        self.layer.uses_fec.next = false;
        if self._has_fec {
            self.mode[0].clock.next = self.clock.val();
            self.mode[0].access.next = self.port.access.val();
            self.layer.uses_fec.next = self.mode[0].value.val().any();
            self.corrections[0].clock.next = self.clock.val();
            self.corrections[0].access.next = self.port.access.val();
            self.corrections[0].events[0].next = self.layer.events.val().fec_correction;
            self.port.reply.next =
                self.port.reply.val() | self.mode[0].reply.val() | self.corrections[0].reply.val();
        }
    }
}
