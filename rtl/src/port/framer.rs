use flitforge_hdl::prelude::*;
use flitforge_spec::packet::{Class, LINE_FLITS, MAX_MASKED_FLITS, header};

use crate::common::BodyLength;
use crate::fields::{Flit, HeaderFields, InnerFields, Length, NO_KIND, RESPONSE};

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
    kind: Signal<Local, Bits<{ header::KIND.width }>>,
    length: Signal<Local, Length>,
    masked: Signal<Local, Bit>,
    body: BodyLength,
    bad_header: Signal<Local, Bit>,
    /// How many flits should follow this one.
    following: Signal<Local, Length>,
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

/// Finds the headers in a stream, and the packets that are malformed.
#[exportable]
impl Logic for Framer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, expecting, remaining);
        self.kind.next = self.flit.val().get_value_kind();
        self.length.next = self.flit.val().get_value_length();
        self.masked.next = self.flit.val().get_value_masked().any();
        self.body.header.next = self.flit.val().get_value_shape();

        self.bad_header.next = self._checks_link && self.flit.val().get_value_link().any();
        if self._for_requests {
            self.bad_header.next = self.bad_header.val()
                | (self.kind.val() == NO_KIND)
                | (self.kind.val() == RESPONSE)
                | (bit_cast_to(self.flit.val().get_value_line_offset(), header::LENGTH.width + 1)
                    + bit_cast_to(self.length.val(), header::LENGTH.width + 1)
                    > LINE_FLITS)
                | (self.masked.val()
                    & (self.body.only_asks.val()
                        | !self.length.val().any()
                        | (self.length.val().index() > MAX_MASKED_FLITS)));
        } else {
            self.bad_header.next = self.bad_header.val()
                | (self.kind.val() != RESPONSE)
                | (self.length.val().index() > LINE_FLITS)
                | self.masked.val();
        }

        self.is_header.next = self.expecting.q.val() == Expecting::Header;
        if !self.is_header.val() {
            self.following.next = self.remaining.q.val();
        } else {
            self.following.next = self.body.flits.val();
        }
        self.passes.next = self.valid.val() & (self.expecting.q.val() != Expecting::EndOfMalformed);
        self.malformed.next = (self.is_header.val() & self.bad_header.val())
            | (self.last.val() == self.following.val().any());

        if self.valid.val() {
            self.remaining.d.next = self.following.val() - 1;
            if self.last.val() {
                self.expecting.d.next = Expecting::Header;
            } else if self.malformed.val() | !self.passes.val() {
                self.expecting.d.next = Expecting::EndOfMalformed;
            } else {
                self.expecting.d.next = Expecting::Body;
            }
        }
    }
}
