use super::records::{Addressing, Request};

use crate::memory::Fifo;
use crate::prelude::*;
use crate::registers::Seed;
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
    last_request: DataReg<Request>,
    last_addressing: DataReg<Addressing>,
    has_header: Reg<Bit>,
    was_queued: Reg<Bit>,
    requests: Fifo<Request>,
    addressings: Fifo<Addressing>,
}

impl Intake {
    pub fn new(depth: usize, protection: Protection) -> Self {
        Self {
            spray: SprayHash::new(Class::Request),
            requests: Fifo::new(depth, protection.part("waiting")),
            addressings: Fifo::new(depth, protection.part("addressings")),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Intake {
    fn update(&mut self) {
        share!(upset, health, ready, push = self.was_queued.q.val() => requests, addressings);
        self.was_queued.d.next = self.queued.val();
        share!(seed, header = self.flit.val() => spray);
        if self.is_header.val() {
            let header = self.flit.val();
            let is_reduction = header.kind() == LOAD_REDUCE;
            self.last_request.d.next = Request {
                source: header.source(),
                tag: header.tag(),
                stamp: header.request_stamp(),
                is_reduction,
                length: header.length().only_if(is_reduction),
                operation: header.operation(),
                data_type: header.data_type(),
            };
            let hash = self.spray.hash.val().get_bits::<HASH_BITS>(0);
            self.last_addressing.d.next =
                Addressing { group: header.group(), hash, tenant: header.admitted_tenant() };
        }
        self.requests.tail.next = self.last_request.q.val();
        self.addressings.tail.next = self.last_addressing.q.val();

        self.valid.next = self.requests.valid.val();
        self.request.next = self.requests.head.val();
        self.addressing.next = self.addressings.head.val();

        self.has_header.d.next =
            self.is_header.val() | (self.has_header.q.val() & !self.was_queued.q.val());
        self.last_request.matters_if(self.has_header.q.val());
        self.last_addressing.matters_if(self.has_header.q.val());
    }
}
