use flitforge_spec::packet::MAX_MASKED_FLITS;

use super::body_length::BodyLength;
use crate::prelude::*;

const END_BITS: usize = header::LENGTH.width + 1;

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Expecting {
    Header,
    Body,
    EndOfMalformed,
}

/// Follows the packets of a stream, and judges each flit in the cycle that it is shown. It reports a
/// malformed packet once, at the first flit that gives it away, and swallows the rest.
#[derive(Default, LogicBlock, Simulate)]
pub struct Framer {
    pub clock: Signal<In, ClockReset>,
    pub valid: Signal<In, Bit>,
    pub flit: Signal<In, Flit>,
    pub last: Signal<In, Bit>,
    /// The flit is valid and not swallowed.
    pub passes: Signal<Out, Bit>,
    pub is_header: Signal<Out, Bit>,
    pub malformed: Signal<Out, Bit>,
    expecting: Reg<Expecting>,
    remaining: Reg<Length>,
    body: BodyLength,
    _for_requests: bool,
    _checks_link: bool,
}

impl Framer {
    /// Behind a link, a header's `link` bits are the chip's own.
    pub fn new(class: Class, is_behind_link: bool) -> Self {
        Self {
            _for_requests: class == Class::Request,
            _checks_link: !is_behind_link,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Framer {
    fn update(&mut self) {
        let flit = self.flit.val();
        let masked = flit.masked().any();
        self.body.header.next = flit.shape();
        let mut bad_header = self._checks_link && flit.link().any();
        if self._for_requests {
            let end =
                bit_cast_to(flit.line_offset(), END_BITS) + bit_cast_to(flit.length(), END_BITS);
            let takes_no_mask = self.body.only_asks.val()
                | !flit.length().any()
                | (flit.length().index() > MAX_MASKED_FLITS);
            bad_header |= (flit.kind() == NO_KIND)
                | (flit.kind() == RESPONSE)
                | (end > LINE_FLITS)
                | (masked & takes_no_mask);
        } else {
            bad_header |= (flit.kind() != RESPONSE) | (flit.length().index() > LINE_FLITS) | masked;
        }

        self.is_header.next = self.expecting.q.val() == Expecting::Header;
        // How many flits should follow this one.
        let following =
            if self.is_header.val() { self.body.flits.val() } else { self.remaining.q.val() };
        self.passes.next = self.valid.val() & (self.expecting.q.val() != Expecting::EndOfMalformed);
        self.malformed.next =
            (self.is_header.val() & bad_header) | (self.last.val() == following.any());
        if self.valid.val() {
            self.remaining.d.next = following - 1;
            self.expecting.d.next = if self.last.val() {
                Expecting::Header
            } else if self.malformed.val() | !self.passes.val() {
                Expecting::EndOfMalformed
            } else {
                Expecting::Body
            };
        }
    }
}
