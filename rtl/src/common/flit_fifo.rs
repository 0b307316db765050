use flitforge_hdl::prelude::*;

use super::{Beat, Fifo, StreamOut};
use crate::ecc::{Health, Protection, Salvage, Slot, Upset};

/// A [`Fifo`] of packets that are pushed without a gap, with a stream at its head. With ECC, they
/// pass a [`Salvage`], and `poison` counts on any flit.
#[derive(Default, LogicBlock, Simulate)]
pub struct FlitFifo {
    pub clock: Signal<In, ClockReset>,
    pub push: Signal<In, Bit>,
    pub tail: Signal<In, Beat>,
    pub popped: Signal<Out, Bit>,
    pub out: StreamOut,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    // Without ECC:
    beats: Vec<Fifo<Beat>>,
    // With it:
    slots: Vec<Fifo<Slot>>,
    salvage: Vec<Salvage>,
    mid_packet: Vec<Reg<Bit>>,
    beat: Signal<Local, Beat>,
    slot: Signal<Local, Slot>,
    _depth: usize,
    _salvages: bool,
}

impl FlitFifo {
    pub fn new(depth: usize, protection: Protection) -> Self {
        let coded = usize::from(protection.is_on());
        Self {
            beats: many(1 - coded, || Fifo::new(depth, Protection::NONE)),
            slots: many(coded, || Fifo::new(depth, protection)),
            salvage: many(coded, Salvage::default),
            mid_packet: many(coded, Reg::default),
            _depth: depth,
            _salvages: coded > 0,
            ..Self::default()
        }
    }
}

/// A queue of flits in front of a stream.
#[exportable("{}", self._depth)]
impl Logic for FlitFifo {
    #[hdl_gen]
    fn update(&mut self) {
        if self._salvages {
            self.mid_packet[0].clock.next = self.clock.val();
            self.mid_packet[0].d.next = self.push.val() & !self.tail.val().last;
            self.slot.next.flit = self.tail.val().flit;
            self.slot.next.poison = self.tail.val().poison;
            self.slot.next.is_header = !self.mid_packet[0].q.val();
            self.slots[0].clock.next = self.clock.val();
            self.slots[0].upset.next = self.upset.val();
            self.health.next = self.slots[0].health.val();
            self.slots[0].push.next = self.push.val();
            self.slots[0].tail.next = self.slot.val();
            self.salvage[0].clock.next = self.clock.val();
            self.salvage[0].valid.next = self.slots[0].valid.val();
            self.salvage[0].head.next = self.slots[0].head.val();
            self.salvage[0].failed.next = self.slots[0].failed.val();
            self.popped.next = self.salvage[0].pop.val();
            self.slots[0].ready.next = self.popped.val();
            StreamOut::link(&mut self.out, &mut self.salvage[0].out);
        } else {
            self.beats[0].clock.next = self.clock.val();
            self.beats[0].upset.next = self.upset.val();
            self.health.next = 0.into();
            self.beats[0].push.next = self.push.val();
            self.beats[0].tail.next = self.tail.val();
            self.beats[0].ready.next = self.out.tready.val();
            self.beat.next = self.beats[0].head.val();
            self.out.tvalid.next = self.beats[0].valid.val();
            self.out.tdata.next = self.beat.val().flit;
            self.out.tlast.next = self.beat.val().last;
            self.out.tuser.next = self.beat.val().poison;
            self.popped.next = self.out.tvalid.val() & self.out.tready.val();
        }
    }
}
