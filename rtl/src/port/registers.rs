use flitforge_hdl::prelude::*;

use crate::fields::PortNumber;
use crate::management::{Access, Counter, Reply, number};

/// One port's window: the counters that every port has, and the way to its other registers.
#[derive(Default, LogicBlock, Simulate)]
pub struct PortRegisters {
    pub clock: Signal<In, ClockReset>,
    pub number: Signal<In, PortNumber>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// `access`, with `read` and `write` low unless it is for this port.
    pub own_access: Signal<Out, Access>,
    /// A table is being read, and needs a cycle without a lookup.
    pub reads_table: Signal<Out, Bit>,
    /// The reply for any register but these counters.
    pub other_reply: Signal<In, Reply>,
    pub malformed_request: Signal<In, Bit>,
    pub malformed_response: Signal<In, Bit>,
    pub refused_request: Vec<Signal<In, Bit>>,
    pub refused_response: Signal<In, Bit>,
    malformed_requests: Counter,
    malformed_responses: Counter,
    refused_requests: Counter,
    refused_responses: Counter,
    selected: Signal<Local, Bit>,
    _refusers: usize,
}

impl PortRegisters {
    /// `refusers` is how many blocks can refuse a request.
    pub fn new(refusers: usize) -> Self {
        Self {
            refused_request: many(refusers, Signal::default),
            malformed_requests: Counter::new(number::MALFORMED_REQUESTS, 1),
            malformed_responses: Counter::new(number::MALFORMED_RESPONSES, 1),
            refused_requests: Counter::new(number::REFUSED_REQUESTS, refusers),
            refused_responses: Counter::new(number::REFUSED_RESPONSES, 1),
            _refusers: refusers,
            ..Self::default()
        }
    }
}

/// One port's management registers.
#[exportable]
impl Logic for PortRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, malformed_requests, malformed_responses);
        clock!(self, clock, refused_requests, refused_responses);
        self.selected.next =
            self.access.val().all_ports | (self.access.val().port == self.number.val());
        self.own_access.next = self.access.val();
        self.own_access.next.read = self.access.val().read & self.selected.val();
        self.own_access.next.write = self.access.val().write & self.selected.val();
        self.reads_table.next = self.own_access.val().read
            & (self.access.val().register.index() >= number::FIRST_TABLE);

        self.malformed_requests.access.next = self.own_access.val();
        self.malformed_requests.events[0].next = self.malformed_request.val();
        self.malformed_responses.access.next = self.own_access.val();
        self.malformed_responses.events[0].next = self.malformed_response.val();
        self.refused_requests.access.next = self.own_access.val();
        for r in 0..self._refusers {
            self.refused_requests.events[r].next = self.refused_request[r].val();
        }
        self.refused_responses.access.next = self.own_access.val();
        self.refused_responses.events[0].next = self.refused_response.val();

        // A table's reply may last a cycle longer than the read.
        self.reply.next = 0.into();
        if self.own_access.val().read {
            self.reply.next = self.other_reply.val()
                | self.malformed_requests.reply.val()
                | self.malformed_responses.reply.val()
                | self.refused_requests.reply.val()
                | self.refused_responses.reply.val();
        }
    }
}
