use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::Memory;

use super::layer::LinkLayer;
use super::outbox::Outbox;
use super::records::{Cycles, Events, LinkPins, Tries};
use crate::common::{StreamIn, StreamOut};
use crate::ecc::{CORRECTED, FAILED, Health, Protection, UPSET_BITS};

/// A [`LinkLayer`] between plain streams, for the other end of a cable. `docs/integration.md` has its ports.
#[derive(Default, LogicBlock, Simulate)]
pub struct Link {
    pub clock: Signal<In, ClockReset>,
    pub link: LinkPins,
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
    events: Reg<Events>,
    dropped: Reg<Bit>,
    health: Reg<Health>,
}

impl Link {
    pub fn new(config: &Config) -> Self {
        let protection = Protection::of(config, Memory::Outputs);
        Self {
            requests: Outbox::new(Class::Request, protection),
            responses: Outbox::new(Class::Response, protection),
            layer: LinkLayer::new(config),
            ..Self::default()
        }
    }
}

/// One end of a flitforge link, with AXI4-Stream in and out for each class.
#[exportable]
impl Logic for Link {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_been_up, events, dropped, health);
        clock!(self, clock, requests, responses, layer);
        LinkPins::link(&mut self.link, &mut self.layer.pins);
        StreamIn::link(&mut self.req_in, &mut self.requests.stream);
        StreamOut::join(&mut self.requests.out, &mut self.layer.req_to_send);
        StreamIn::link(&mut self.rsp_in, &mut self.responses.stream);
        StreamOut::join(&mut self.responses.out, &mut self.layer.rsp_to_send);
        StreamOut::link(&mut self.req_out, &mut self.layer.req_received);
        StreamOut::link(&mut self.rsp_out, &mut self.layer.rsp_received);
        self.layer.timeout.next = self.timeout.val();
        self.layer.most_tries.next = self.tries.val();
        self.layer.uses_fec.next = self.fec.val();
        self.layer.cut_off.next = self.cut_off.val();
        self.layer.filler.next = 0.into();
        self.layer.upset.next = bit_cast_to(0, UPSET_BITS).into();
        self.up.next = self.layer.progress.val().is_up;

        // The neighbour may have been reset, and would take an old answer for a new one.
        self.has_been_up.d.next = self.has_been_up.q.val() | self.up.val();
        self.requests.discards.next = false;
        self.responses.discards.next = self.has_been_up.q.val() & !self.up.val();
        self.layer.owes.next = self.has_been_up.q.val() & !self.responses.is_empty.val();

        self.dropped.d.next = self.requests.malformed.val() | self.responses.malformed.val();
        self.malformed.next = self.dropped.q.val();
        self.events.d.next = self.layer.events.val();
        self.crc_error.next = self.events.q.val().crc_error;
        self.replay.next = self.events.q.val().replay;
        self.fec_correction.next = self.events.q.val().fec_correction;
        self.health.d.next =
            self.requests.health.val() | self.responses.health.val() | self.layer.health.val();
        self.ecc_correction.next = (self.health.q.val() & CORRECTED).any();
        self.ecc_failure.next = (self.health.q.val() & FAILED).any();
    }
}
