use flitforge_hdl::prelude::*;

use crate::common::{BodyLength, StreamOut};
use crate::fields::{Flit, HeaderFields, InnerFields, Length};

/// A flit as a queue in front of a [`Salvage`] holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
pub struct Slot {
    pub flit: Flit,
    /// On any flit of a packet.
    pub poison: Bit,
    pub is_header: Bit,
}

/// Makes well-formed packets of what a queue gives, within the cycle, whatever errors have done to it.
///
/// A packet whose header is zero is dropped. Any other gets the length that its header says, with zeros
/// and the poison mark for flits that failed or never came. So the queue must have no gap within a packet.
#[derive(Default, LogicBlock, Simulate)]
pub struct Salvage {
    pub clock: Signal<In, ClockReset>,
    pub valid: Signal<In, Bit>,
    pub head: Signal<In, Slot>,
    /// `head` could not be corrected, and is zero.
    pub failed: Signal<In, Bit>,
    pub pop: Signal<Out, Bit>,
    pub out: StreamOut,
    body: BodyLength,
    remaining: Reg<Length>,
    poisoned: Reg<Bit>,
    following: Signal<Local, Length>,
    passes: Signal<Local, Bit>,
    poison: Signal<Local, Bit>,
}

/// Frames packets by their headers' lengths, since a mark on the last flit could be lost with that flit.
#[exportable]
impl Logic for Salvage {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, remaining, poisoned);
        self.body.header.next = self.head.val().flit.get_value_shape();
        self.out.tdata.next = self.head.val().flit;
        if self.remaining.q.val().any() {
            self.passes.next = self.valid.val() & !self.head.val().is_header;
            self.following.next = self.remaining.q.val() - 1;
            self.out.tvalid.next = true;
            self.pop.next = self.passes.val() & self.out.tready.val();
            if !self.passes.val() {
                self.out.tdata.next = 0.into();
            }
        } else {
            self.passes.next = self.valid.val()
                & self.head.val().is_header
                & self.head.val().flit.get_value_kind().any();
            self.following.next = self.body.flits.val();
            self.out.tvalid.next = self.passes.val();
            self.pop.next = self.valid.val() & (self.out.tready.val() | !self.passes.val());
        }
        self.poison.next =
            self.poisoned.q.val() | !self.passes.val() | self.failed.val() | self.head.val().poison;
        self.out.tlast.next = !self.following.val().any();
        self.out.tuser.next = self.out.tlast.val() & self.poison.val();
        if self.out.tvalid.val() & self.out.tready.val() {
            self.remaining.d.next = self.following.val();
            self.poisoned.d.next = self.poison.val() & !self.out.tlast.val();
        }
    }
}
