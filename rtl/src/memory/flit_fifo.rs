use super::fifo::Fifo;
use super::salvage::{Salvage, Slot};
use crate::prelude::*;

/// A [`Fifo`] of packets that are pushed without a gap, with a stream at its head. With ECC, they
/// pass a [`Salvage`], and `poison` counts on any flit.
#[derive(Default, LogicBlock, Simulate)]
pub struct FlitFifo {
    pub clock: Signal<In, ClockReset>,
    pub push: Signal<In, Bit>,
    pub tail: Signal<In, Beat>,
    /// With ECC: `tail` is not to be trusted. It is poisoned, or its packet is dropped if it is the header.
    pub is_spoiled: Signal<In, Bit>,
    pub popped: Signal<Out, Bit>,
    pub out: StreamOut,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    // Without ECC:
    beats: Option<Fifo<Beat>>,
    // With it:
    slots: Option<Fifo<Slot>>,
    salvage: Option<Salvage>,
    mid_packet: Reg<Bit>,
}

impl FlitFifo {
    pub fn new(depth: usize, protection: Protection) -> Self {
        let ecc = protection.is_on();
        Self {
            beats: (!ecc).then(|| Fifo::new(depth, protection)),
            slots: ecc.then(|| Fifo::new(depth, protection)),
            salvage: ecc.then(Salvage::default),
            ..Self::default()
        }
    }
}

#[exportable(inline)]
impl Logic for FlitFifo {
    fn update(&mut self) {
        share!(upset, health => slots, beats);
        let tail = self.tail.val();
        if let (Some(slots), Some(salvage)) = (&mut self.slots, &mut self.salvage) {
            slots.push.next = self.push.val();
            slots.tail.next = Slot {
                flit: tail.flit,
                poison: tail.poison | self.is_spoiled.val(),
                is_header: !self.mid_packet.q.val() & !self.is_spoiled.val(),
            };
            self.mid_packet.d.next = self.push.val() & !tail.last;
            salvage.valid.next = slots.valid.val();
            salvage.head.next = slots.head.val();
            salvage.failed.next = slots.failed.val();
            slots.ready.next = salvage.pop.val();
            self.popped.next = salvage.pop.val();
            connect!(salvage.out => self.out);
        }
        share!(push, tail => beats);
        if let Some(beats) = &mut self.beats {
            beats.ready.next = self.out.tready.val();
            self.out.offer(beats.valid.val(), beats.head.val());
            self.popped.next = self.out.moves();
        }
    }
}
