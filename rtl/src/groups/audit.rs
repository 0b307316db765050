use flitforge_spec::packet::header::DESTINATION;

use crate::common::Lowest;

use crate::memory::Fifo;
use crate::prelude::*;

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
    /// A cycle later.
    pub fault: Signal<Out, Fault>,
    /// No request is without its response.
    pub idle: Signal<Out, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    headers: Fifo<Summary>,
    silent: Lowest,
    found: Reg<Fault>,
}

impl Audit {
    /// For so many `requests`, in the input and in slots.
    pub fn new(ports: usize, requests: usize, protection: Protection) -> Self {
        Self {
            headers: Fifo::new(requests + 1, protection.part("headers")),
            missing: word(ports),
            silent: Lowest::new(ports),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Audit {
    fn update(&mut self) {
        share!(upset, health => headers);
        self.headers.push_if(self.queued.val(), self.header.val());
        self.headers.ready.next = self.responds.val();
        self.idle.next = !self.headers.level.val().any();

        self.silent.bits.next = self.missing.val();
        let mut logged = self.headers.head.val();
        if self.timed_out.val() {
            logged.set_destination(self.silent.index.val().get_bits::<ID_BITS>(0));
        }
        let refusal: CauseCode = match self.status.val().to_u64() {
            DENIED => cause::PARTITION.into(),
            NO_ROUTE => cause::NO_ROUTE.into(),
            _ => cause::UNSUPPORTED.into(),
        };
        let cause = if self.timed_out.val() {
            cause::SILENT_MEMBER.into()
        } else {
            refusal.only_if(self.refused.val())
        };
        self.found.d.next = Fault { header: logged, cause };
        self.fault.next = self.found.q.val();

        self.found.matters_if(false);
    }
}
