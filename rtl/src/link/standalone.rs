use super::layer::LinkLayer;
use super::outbox::Outbox;
use super::records::{Cycles, LinkPins, SkipPins, Tries};
use crate::prelude::*;

/// A [`LinkLayer`] between plain streams, for the other end of a cable. `docs/integration.md` has its ports.
#[derive(Default, LogicBlock, Simulate)]
pub struct Link {
    pub clock: Signal<In, ClockReset>,
    pub link: LinkPins,
    pub skip: Option<SkipPins>,
    pub req_in: StreamIn,
    pub rsp_in: StreamIn,
    pub req_out: StreamOut,
    pub rsp_out: StreamOut,
    pub timeout: Signal<In, Cycles>,
    pub tries: Signal<In, Tries>,
    pub fec: Signal<In, Bit>,
    pub cut_off: Signal<In, Bit>,
    pub up: Signal<Out, Bit>,
    pub malformed: Signal<Out, Bit>,
    pub crc_error: Signal<Out, Bit>,
    pub replay: Signal<Out, Bit>,
    pub fec_correction: Signal<Out, Bit>,
    pub ecc_correction: Signal<Out, Bit>,
    pub ecc_failure: Signal<Out, Bit>,
    requests: Outbox,
    responses: Outbox,
    layer: LinkLayer,
    has_been_up: Reg<Bit>,
    dropped: Reg<Bit>,
    health: Reg<Health>,
}

impl Link {
    pub fn new(config: &Config) -> Self {
        let protection = Protection::of(config, Memory::Outputs);
        Self {
            requests: Outbox::new(Class::Request, protection),
            responses: Outbox::new(Class::Response, protection),
            skip: config.has(Feature::Skips).then(SkipPins::default),
            layer: LinkLayer::new(config),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Link {
    fn update(&mut self) {
        connect!(self.layer.pins => self.link);
        connect!(self.skip => self.layer.skip);
        share!(stops = false, has_stopped = false => layer);
        connect!(self.req_in => self.requests.stream);
        connect!(self.requests.out => self.layer.req_to_send);
        connect!(self.rsp_in => self.responses.stream);
        connect!(self.responses.out => self.layer.rsp_to_send);
        connect!(self.layer.req_received => self.req_out);
        connect!(self.layer.rsp_received => self.rsp_out);
        share!(timeout, cut_off, filler = 0.into(), upset = Upset::default() => layer);
        self.layer.most_tries.next = self.tries.val();
        self.layer.uses_fec.next = self.fec.val();
        self.up.next = self.layer.progress.val().is_up;

        self.has_been_up.d.next |= self.up.val();
        self.requests.discards.next = false;
        // The neighbour may have been reset, and would take an old answer for a new one.
        self.responses.discards.next = self.has_been_up.q.val() & !self.up.val();
        self.layer.owes.next = self.has_been_up.q.val() & !self.responses.is_empty.val();

        self.dropped.d.next = gather!(requests.malformed, responses.malformed);
        self.malformed.next = self.dropped.q.val();
        let events = self.layer.events.val();
        self.crc_error.next = events.crc_error;
        self.replay.next = events.replay;
        self.fec_correction.next = events.fec_correction;
        self.health.d.next = gather!(requests.health, responses.health, layer.health);
        self.ecc_correction.next = (self.health.q.val() & CORRECTED).any();
        self.ecc_failure.next = (self.health.q.val() & FAILED).any();
    }
}
