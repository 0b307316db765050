use super::error_rate::ErrorRate;
use super::layer::LinkLayer;
use super::records::{LinkPins, LinkProgress, SkipPins};
use crate::prelude::*;
use crate::registers::{Counter, Setting};

/// The cycles from a request's leaving the link until its port says that it `owes`.
const HANDOVER: usize = INGRESS_STAGES + 3;

/// A [`LinkLayer`] with its registers, in front of one port of the switch.
#[derive(Default, LogicBlock, Simulate)]
pub struct ManagedLink {
    pub clock: Signal<In, ClockReset>,
    pub pins: LinkPins,
    pub skip: Option<SkipPins>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    pub cut_off: Signal<In, Bit>,
    /// The neighbour is a switch, and a request of its has yet to get its group response or refusal.
    pub owes: Signal<In, Bit>,
    pub stops: Signal<In, Bit>,
    pub has_stopped: Signal<In, Bit>,
    pub now: Signal<In, Time>,
    pub progress: Signal<Out, LinkProgress>,
    /// A packet waits for credit.
    pub starves: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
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
    // With FEC:
    mode: Option<Setting>,
    corrections: Option<Counter>,
    /// For each of the last cycles: the port owed, or was offered a request.
    owed: Reg<Bits<HANDOVER>>,
}

impl ManagedLink {
    pub fn new(config: &Config) -> Self {
        let has_fec = config.has(Feature::Fec);
        Self {
            skip: config.has(Feature::Skips).then(SkipPins::default),
            layer: LinkLayer::new(config),
            timeout: Setting::new(config, number::LINK_TIMEOUT),
            tries: Setting::new(config, number::LINK_TRIES),
            error_rate: ErrorRate::new(config),
            crc_errors: Counter::new(number::CRC_ERRORS),
            replays: Counter::new(number::REPLAYS),
            mode: has_fec.then(|| Setting::new(config, number::LINK_MODE)),
            corrections: has_fec.then(|| Counter::new(number::FEC_CORRECTIONS)),
            ..Self::default()
        }
    }
}

/// One port's link. It notes in each header when that came in, since a packet may wait here.
#[exportable]
impl Logic for ManagedLink {
    fn update(&mut self) {
        connect!(self.layer.pins => self.pins);
        connect!(self.skip => self.layer.skip);
        connect!(self.req_to_send => self.layer.req_to_send);
        connect!(self.rsp_to_send => self.layer.rsp_to_send);
        connect!(self.layer.req_received => self.req_received);
        connect!(self.layer.rsp_received => self.rsp_received);
        share!(upset, health, cut_off, stops, has_stopped, progress, starves => layer);
        let owes = self.owes.val() | self.layer.req_received.tvalid.val();
        self.owed.d.next = (self.owed.q.val() << 1).replace_bit(0, owes);
        self.layer.owes.next = self.owed.q.val().any();
        let mut stamped = Flit::default();
        stamped.set_arrival(self.now.val());
        self.layer.filler.next = stamped.link();

        share!(access, reply =>
            timeout, tries, error_rate, crc_errors, replays, mode, corrections);
        self.layer.timeout.next = self.timeout.value.val().cycles();
        self.layer.most_tries.next = self.tries.value.val().tries();
        self.layer.uses_fec.next = gather!(mode.value).any();
        let events = self.layer.events.val();
        self.error_rate.erred.next = events.crc_error;
        self.progress.next.is_noisy = self.error_rate.at_limit.val();
        self.crc_errors.events.next = events.crc_error;
        self.replays.events.next = events.replay;
        share!(events = events.fec_correction => corrections);
    }
}
