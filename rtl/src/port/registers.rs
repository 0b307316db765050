use crate::prelude::*;
use crate::registers::Counter;

/// The counters that every port has.
#[derive(Default, LogicBlock, Simulate)]
pub struct PortRegisters {
    pub clock: Signal<In, ClockReset>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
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
        share!(access, reply =>
            malformed_requests, malformed_responses, refused_requests, refused_responses);
        self.malformed_requests.events.next = self.malformed_request.val();
        self.malformed_responses.events.next = self.malformed_response.val();
        self.refused_requests.events.next = self.refused_request.val();
        connect!(self.refused_for_group => self.refused_requests.other_events);
        self.refused_responses.events.next = self.refused_response.val();
    }
}
