use crate::common::{Cursor, RingPosition};
use crate::memory::{Protected, Salvage, Slot};
use crate::prelude::*;

/// A queue that offers only whole packets, two cycles after their end and without a gap. A packet
/// takes its room a flit at a time, and then keeps it or gives it all back.
#[derive(Default, LogicBlock, Simulate)]
pub struct PacketBuffer {
    pub clock: Signal<In, ClockReset>,
    /// Not while `is_full`, and not with `undo`.
    pub push: Signal<In, Bit>,
    pub tail: Signal<In, Slot>,
    /// With `push`: the packet is complete.
    pub keep: Signal<In, Bit>,
    /// Forgets the flits since the last `keep`.
    pub undo: Signal<In, Bit>,
    pub is_full: Signal<Out, Bit>,
    /// It has no whole packet, and no rest of one.
    pub is_empty: Signal<Out, Bit>,
    pub popped: Signal<Out, Bit>,
    pub out: StreamOut,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    slots: Protected<Slot>,
    salvage: Salvage,
    write_at: Cursor,
    kept_at: Reg<Word>,
    read_at: RingPosition,
    /// The flits of whole packets, and the same with those of the packet under way.
    kept: Reg<Word>,
    used: Reg<Word>,
    offering: Reg<Bit>,
    _depth: usize,
}

impl PacketBuffer {
    pub fn new(depth: usize, protection: Protection) -> Self {
        Self {
            slots: Protected::new(depth, Slot::default(), protection),
            write_at: Cursor::new(depth),
            kept_at: Reg::zeroed(Word::index_width(depth)),
            read_at: RingPosition::new(depth),
            kept: Reg::zeroed(count_width(depth)),
            used: Reg::zeroed(count_width(depth)),
            _depth: depth,
            ..Self::default()
        }
    }
}

/// A queue of whole packets: a ring whose write position can go back.
#[exportable("{}", self._depth)]
impl Logic for PacketBuffer {
    fn update(&mut self) {
        share!(upset, health => slots);
        let offering = self.offering.q.val();
        let kept = self.kept.q.val();
        self.is_full.next = self.used.q.val() == self._depth;
        self.is_empty.next = !kept.any();

        self.slots.use_if(offering);
        share!(valid = offering, head = self.slots.read_data.val(), slots.failed => salvage);
        connect!(self.salvage.out => self.out);
        let popped = self.salvage.pop.val();
        self.popped.next = popped;
        let fetch = (kept - offering).any() & (popped | !offering);
        self.slots.read_if(fetch, self.read_at.position.val());
        self.read_at.advance.next = fetch;
        self.offering.d.next = fetch | (offering & !popped);

        self.slots.write_if(self.push.val(), self.write_at.position.val(), self.tail.val());
        self.write_at.advance.next = self.push.val();
        self.write_at.jump.next = self.undo.val();
        self.write_at.target.next = self.kept_at.q.val();
        self.kept.d.next = kept - popped;
        self.used.d.next = self.used.q.val() - popped + self.push.val();
        if self.undo.val() {
            self.used.d.next = self.kept.d.next;
        } else if self.push.val() & self.keep.val() {
            self.kept.d.next = self.used.d.next;
            self.kept_at.d.next = self.write_at.coming.val();
        }
    }
}
