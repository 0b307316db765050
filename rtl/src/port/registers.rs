use crate::prelude::*;
use crate::registers::Counter;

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
    pub refused_request: Signal<In, Bit>,
    pub refused_for_group: Option<Signal<In, Bit>>,
    pub refused_response: Signal<In, Bit>,
    malformed_requests: Counter,
    malformed_responses: Counter,
    refused_requests: Counter,
    refused_responses: Counter,
}

impl PortRegisters {
    pub fn new(has_groups: bool) -> Self {
        Self {
            refused_for_group: has_groups.then(Signal::default),
            malformed_requests: Counter::new(number::MALFORMED_REQUESTS),
            malformed_responses: Counter::new(number::MALFORMED_RESPONSES),
            refused_requests: Counter::new(number::REFUSED_REQUESTS).with_other_events(has_groups),
            refused_responses: Counter::new(number::REFUSED_RESPONSES),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for PortRegisters {
    fn update(&mut self) {
        let access = self.access.val();
        let own = access.enabled_if(access.all_ports | (access.port == self.number.val()));
        self.own_access.next = own;
        self.reads_table.next = own.read & (access.register.index() >= number::FIRST_TABLE);

        share!(access = own => malformed_requests, malformed_responses);
        share!(access = own => refused_requests, refused_responses);
        self.malformed_requests.events.next = self.malformed_request.val();
        self.malformed_responses.events.next = self.malformed_response.val();
        self.refused_requests.events.next = self.refused_request.val();
        connect!(self.refused_for_group => self.refused_requests.other_events);
        self.refused_responses.events.next = self.refused_response.val();
        let counted = gather!(malformed_requests.reply, malformed_responses.reply)
            | gather!(refused_requests.reply, refused_responses.reply);
        // A table's reply may last a cycle longer than the read.
        self.reply.next = (self.other_reply.val() | counted).only_if(own.read);
    }
}
