use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::packet::GROUP_SLOTS;

use crate::common::Fifo;
use crate::crossbar::MULTICAST_PACKETS;
use crate::fields::{DENIED, Fault, NO_ROUTE, StatusCode, Summary, cause};

/// Keeps each group request's header until its response is issued, so that a refused one can be
/// logged in full.
#[derive(Default, LogicBlock, Simulate)]
pub struct Audit {
    pub clock: Signal<In, ClockReset>,
    pub queued: Signal<In, Bit>,
    pub header: Signal<In, Summary>,
    pub responds: Signal<In, Bit>,
    pub refused: Signal<In, Bit>,
    pub status: Signal<In, StatusCode>,
    pub fault: Signal<Out, Fault>,
    /// No request is without its response.
    pub idle: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    headers: Fifo<Summary>,
}

impl Audit {
    pub fn new(protection: Protection) -> Self {
        Self {
            headers: Fifo::new(MULTICAST_PACKETS + GROUP_SLOTS, protection.part("headers")),
            ..Self::default()
        }
    }
}

/// Reports the group requests that their home refuses.
#[exportable]
impl Logic for Audit {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, headers);
        self.headers.upset.next = self.upset.val();
        self.health.next = self.headers.health.val();
        self.headers.push.next = self.queued.val();
        self.headers.tail.next = self.header.val();
        self.headers.ready.next = self.responds.val();
        self.idle.next = !self.headers.level.val().any();

        self.fault.next.header = self.headers.head.val();
        if !self.refused.val() {
            self.fault.next.cause = cause::NONE.into();
        } else if self.status.val() == DENIED {
            self.fault.next.cause = cause::PARTITION.into();
        } else if self.status.val() == NO_ROUTE {
            self.fault.next.cause = cause::NO_ROUTE.into();
        } else {
            self.fault.next.cause = cause::UNSUPPORTED.into();
        }
    }
}
