use crate::common::BodyLength;
use crate::prelude::*;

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
}

/// Frames packets by their headers' lengths, since a mark on the last flit could be lost with that flit.
#[exportable]
impl Logic for Salvage {
    fn update(&mut self) {
        let head = self.head.val();
        self.body.header.next = head.flit.shape();
        let mid_packet = self.remaining.q.val().any();
        let passes = self.valid.val()
            & if mid_packet { !head.is_header } else { head.is_header & head.flit.kind().any() };
        let following = if mid_packet { self.remaining.q.val() - 1 } else { self.body.flits.val() };
        let poison = self.poisoned.q.val() | !passes | self.failed.val() | head.poison;
        let last = !following.any();
        let flit = head.flit.only_if(passes | !mid_packet);
        self.out.offer(mid_packet | passes, Beat { flit, last, poison: last & poison });
        self.pop.next = if mid_packet {
            passes & self.out.tready.val()
        } else {
            self.valid.val() & (self.out.tready.val() | !passes)
        };
        if self.out.moves() {
            self.remaining.d.next = following;
            self.poisoned.d.next = poison & !last;
        }
    }
}
