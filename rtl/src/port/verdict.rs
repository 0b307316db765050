use flitforge_hdl::prelude::*;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;

use crate::fields::{CauseCode, HeaderFields, PortNumber, StampFields, Summary, cause};
use crate::groups::Neighbour;

/// Decides, within the cycle, where a well-formed packet goes or why it does not.
#[derive(Default, LogicBlock, Simulate)]
pub struct Verdict {
    pub header: Signal<In, Summary>,
    /// The header is a group request's, or an answer's.
    pub concerns_group: Signal<In, Bit>,
    pub neighbour: Signal<In, Neighbour>,
    pub has_route: Signal<In, Bit>,
    pub route: Signal<In, Word>,
    // From the admission, if there is one:
    pub sender_cause: Signal<In, CauseCode>,
    pub target_cause: Signal<In, CauseCode>,
    pub partition: Signal<In, Word>,
    pub cause: Signal<Out, CauseCode>,
    /// Means nothing for a group request.
    pub port: Signal<Out, Word>,
    home: Signal<Local, PortNumber>,
    has_port: Signal<Local, Bit>,
    _for_requests: bool,
    _has_groups: bool,
    _isolates: bool,
    _ports: usize,
}

impl Verdict {
    pub fn new(config: &Config, class: Class) -> Self {
        let ports = config.ports();
        Self {
            route: word(Word::index_width(ports)),
            partition: word(ports),
            port: word(Word::index_width(ports)),
            _for_requests: class == Class::Request,
            _has_groups: config.has(Feature::Groups),
            _isolates: config.has(Feature::Isolation),
            _ports: ports,
            ..Self::default()
        }
    }
}

/// The rows of the table of admission, in their order.
#[exportable("{}", if self._for_requests { "requests" } else { "responses" })]
impl Logic for Verdict {
    #[hdl_gen]
    fn update(&mut self) {
        self.port.next = self.route.val();
        self.has_port.next = self.has_route.val();
        self.home.next = self.header.val().get_value_response_stamp().get_value_home();
        if self._has_groups && !self._for_requests && self.concerns_group.val() {
            self.port.next = bit_cast_to(self.home.val(), Word::index_width(self._ports));
            self.has_port.next =
                self.neighbour.val().valid & (self.home.val().index() < self._ports);
        }

        if self._isolates && self.sender_cause.val().any() {
            self.cause.next = self.sender_cause.val();
        } else if !self._has_groups && self.concerns_group.val() {
            self.cause.next = cause::UNSUPPORTED.into();
        } else if self._isolates && self.target_cause.val().any() {
            self.cause.next = self.target_cause.val();
        } else if self._for_requests && self.concerns_group.val() {
            self.cause.next = cause::NONE.into();
        } else if !self.has_port.val() {
            self.cause.next = cause::NO_ROUTE.into();
        } else if self._isolates
            && !(self.partition.val() & (bit_cast_to(1, self._ports) << self.port.val())).any()
        {
            self.cause.next = cause::PARTITION.into();
        } else {
            self.cause.next = cause::NONE.into();
        }
    }
}
