use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::packet::Class;

use super::records::{Addressing, Request};
use crate::common::Fifo;
use crate::crossbar::MULTICAST_PACKETS;
use crate::fields::{Flit, HeaderFields, InnerFields, LOAD_REDUCE};
use crate::management::Seed;
use crate::routing::{HASH_BITS, SprayHash};

/// Keeps the header of each group request that is put into the port's buffer, until the engine has
/// room for it. The buffer's own limit on such requests keeps it from overflowing.
#[derive(Default, LogicBlock, Simulate)]
pub struct Intake {
    pub clock: Signal<In, ClockReset>,
    pub is_header: Signal<In, Bit>,
    pub flit: Signal<In, Flit>,
    pub seed: Signal<In, Seed>,
    /// The request whose header came last, or comes now, has been queued.
    pub queued: Signal<In, Bit>,
    pub valid: Signal<Out, Bit>,
    pub ready: Signal<In, Bit>,
    pub request: Signal<Out, Request>,
    pub addressing: Signal<Out, Addressing>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    spray: SprayHash,
    last_request: Reg<Request>,
    last_addressing: Reg<Addressing>,
    requests: Fifo<Request>,
    addressings: Fifo<Addressing>,
}

impl Intake {
    pub fn new(protection: Protection) -> Self {
        Self {
            spray: SprayHash::new(Class::Request),
            last_request: Reg::without_reset(Request::default()),
            last_addressing: Reg::without_reset(Addressing::default()),
            requests: Fifo::new(MULTICAST_PACKETS, protection.part("waiting")),
            addressings: Fifo::new(MULTICAST_PACKETS, protection.part("addressings")),
            ..Self::default()
        }
    }
}

/// A queue of the headers of a port's group requests.
#[exportable]
impl Logic for Intake {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, last_request, last_addressing);
        clock!(self, clock, requests, addressings);
        self.requests.upset.next = self.upset.val();
        self.addressings.upset.next = self.upset.val();
        self.health.next = self.requests.health.val() | self.addressings.health.val();
        self.spray.header.next = self.flit.val();
        self.spray.seed.next = self.seed.val();
        if self.is_header.val() {
            self.last_request.d.next.source = self.flit.val().get_value_source();
            self.last_request.d.next.tag = self.flit.val().get_value_tag();
            self.last_request.d.next.stamp = self.flit.val().get_value_request_stamp();
            self.last_request.d.next.is_reduction = self.flit.val().get_value_kind() == LOAD_REDUCE;
            self.last_request.d.next.length = 0.into();
            if self.flit.val().get_value_kind() == LOAD_REDUCE {
                self.last_request.d.next.length = self.flit.val().get_value_length();
            }
            self.last_request.d.next.operation = self.flit.val().get_value_operation();
            self.last_request.d.next.data_type = self.flit.val().get_value_type();
            self.last_addressing.d.next.group = self.flit.val().get_value_group();
            self.last_addressing.d.next.tenant = self.flit.val().get_value_admitted_tenant();
            self.last_addressing.d.next.hash = self.spray.hash.val().get_bits::<HASH_BITS>(0);
        }
        self.requests.push.next = self.queued.val();
        self.requests.tail.next = self.last_request.d.next;
        self.addressings.push.next = self.queued.val();
        self.addressings.tail.next = self.last_addressing.d.next;

        self.valid.next = self.requests.valid.val();
        self.requests.ready.next = self.ready.val();
        self.addressings.ready.next = self.ready.val();
        self.request.next = self.requests.head.val();
        self.addressing.next = self.addressings.head.val();
    }
}
