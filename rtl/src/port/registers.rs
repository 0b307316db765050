use flitforge_hdl::prelude::*;

use crate::common::Counter;
use crate::fields::PortNumber;
use crate::management::{Access, Reply, number};

/// One port's window: its counters, and the way to its tables.
#[derive(Default, LogicBlock)]
pub struct PortRegisters {
    pub clock: Signal<In, ClockReset>,
    pub number: Signal<In, PortNumber>,
    pub access: Signal<In, Access>,
    pub reply: Signal<Out, Reply>,
    /// `access`, with `read` and `write` low unless it is for one of this port's tables.
    pub tables: Signal<Out, Access>,
    pub table_reply: Signal<In, Reply>,
    pub malformed_request: Signal<In, Bit>,
    pub malformed_response: Signal<In, Bit>,
    pub refused_request: Signal<In, Bit>,
    pub refused_response: Signal<In, Bit>,
    malformed_requests: Counter,
    malformed_responses: Counter,
    refused_requests: Counter,
    refused_responses: Counter,
    selected: Signal<Local, Bit>,
    for_table: Signal<Local, Bit>,
}

/// One port's management registers.
#[exportable]
impl Logic for PortRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            malformed_requests,
            malformed_responses,
            refused_requests,
            refused_responses
        );
        self.malformed_requests.increment.next = self.malformed_request.val();
        self.malformed_responses.increment.next = self.malformed_response.val();
        self.refused_requests.increment.next = self.refused_request.val();
        self.refused_responses.increment.next = self.refused_response.val();

        self.selected.next =
            self.access.val().all_ports | (self.access.val().port == self.number.val());
        self.for_table.next = (self.access.val().register.index() == number::ROUTE)
            | (self.access.val().register.index() == number::PORT_LIST);
        self.tables.next = self.access.val();
        self.tables.next.read = self.access.val().read & self.selected.val() & self.for_table.val();
        self.tables.next.write =
            self.access.val().write & self.selected.val() & self.for_table.val();

        self.reply.next.done = self.access.val().read & self.selected.val();
        self.reply.next.data = 0.into();
        if self.access.val().read & self.selected.val() {
            match self.access.val().register.index() {
                number::MALFORMED_REQUESTS => {
                    self.reply.next.data = self.malformed_requests.count.val()
                }
                number::MALFORMED_RESPONSES => {
                    self.reply.next.data = self.malformed_responses.count.val()
                }
                number::REFUSED_REQUESTS => {
                    self.reply.next.data = self.refused_requests.count.val()
                }
                number::REFUSED_RESPONSES => {
                    self.reply.next.data = self.refused_responses.count.val()
                }
                _ => self.reply.next = self.table_reply.val(),
            }
        }
    }
}
