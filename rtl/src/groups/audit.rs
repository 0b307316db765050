use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::packet::header::DESTINATION;

use crate::common::{Fifo, Lowest};
use crate::crossbar::MULTICAST_PACKETS;
use crate::fields::{DENIED, Fault, HeaderFields, NO_ROUTE, StatusCode, Summary, cause};

const ID_BITS: usize = DESTINATION.width;

/// Keeps each group request's header until its response is issued, so that one which fails can
/// be logged in full.
#[derive(Default, LogicBlock, Simulate)]
pub struct Audit {
    pub clock: Signal<In, ClockReset>,
    pub queued: Signal<In, Bit>,
    pub header: Signal<In, Summary>,
    pub responds: Signal<In, Bit>,
    pub refused: Signal<In, Bit>,
    pub timed_out: Signal<In, Bit>,
    pub missing: Signal<In, Word>,
    pub status: Signal<In, StatusCode>,
    pub fault: Signal<Out, Fault>,
    /// No request is without its response.
    pub idle: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    headers: Fifo<Summary>,
    silent: Lowest,
    logged: Signal<Local, Summary>,
}

impl Audit {
    pub fn new(ports: usize, slots: usize, protection: Protection) -> Self {
        Self {
            headers: Fifo::new(MULTICAST_PACKETS + slots, protection.part("headers")),
            missing: word(ports),
            silent: Lowest::new(ports),
            ..Self::default()
        }
    }
}

/// Reports the group requests that their home refuses, and the members that let one time out.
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
        self.silent.bits.next = self.missing.val();
        self.logged.next = self.headers.head.val();
        self.logged.next.set_value_destination(self.silent.index.val().get_bits::<ID_BITS>(0));
        if self.timed_out.val() {
            self.fault.next.cause = cause::SILENT_MEMBER.into();
            self.fault.next.header = self.logged.val();
        } else if !self.refused.val() {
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
