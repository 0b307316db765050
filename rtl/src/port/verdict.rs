use crate::groups::Neighbour;
use crate::prelude::*;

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
    /// There is a cause. This is known sooner than which.
    pub refuses: Signal<Out, Bit>,
    /// Means nothing for a group request.
    pub port: Signal<Out, Word>,
    _for_requests: bool,
    _has_groups: bool,
    _isolates: bool,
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
            ..Self::default()
        }
    }
}

/// The rows of the table of admission, in their order.
#[exportable("{}", if self._for_requests { "requests" } else { "responses" })]
impl Logic for Verdict {
    fn update(&mut self) {
        self.port.next = self.route.val();
        let mut has_port = self.has_route.val();
        if self._has_groups && !self._for_requests && self.concerns_group.val() {
            let home = self.header.val().response_stamp().home();
            self.port.next = bit_cast_to(home, self.port.width());
            has_port = self.neighbour.val().valid & (home.index() < self.partition.width());
        }
        let output = Word::new(1, self.partition.width()) << self.port.val();

        let early_cause = if self._isolates && self.sender_cause.val().any() {
            self.sender_cause.val()
        } else if !self._has_groups && self.concerns_group.val() {
            cause::UNSUPPORTED.into()
        } else {
            self.target_cause.val().only_if(self._isolates)
        };
        let needs_port = !(self._for_requests && self.concerns_group.val());
        let is_outside = self._isolates && !(self.partition.val() & output).any();
        self.refuses.next = early_cause.any() | (needs_port & (!has_port | is_outside));
        self.cause.next = if early_cause.any() | !needs_port {
            early_cause
        } else if !has_port {
            cause::NO_ROUTE.into()
        } else if is_outside {
            cause::PARTITION.into()
        } else {
            cause::NONE.into()
        };
    }
}
