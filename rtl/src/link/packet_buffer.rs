use crate::common::{Cursor, RingPosition, Stage};
use crate::memory::{Salvage, Slot, Staged};
use crate::prelude::*;

/// A queue that offers only whole packets, four cycles after they are kept and without a gap. A packet
/// takes its room a flit at a time, and then keeps it or gives it all back.
#[derive(Default, LogicBlock, Simulate)]
pub struct PacketBuffer {
    pub clock: Signal<In, ClockReset>,
    /// Not while `is_full`, and not with `undo`.
    pub push: Signal<In, Bit>,
    pub tail: Signal<In, Slot>,
    /// The flits of earlier cycles end in a whole packet.
    pub keep: Signal<In, Bit>,
    /// Forgets the flits since the last `keep`.
    pub undo: Signal<In, Bit>,
    pub is_full: Signal<Out, Bit>,
    /// It has no whole packet, and no rest of one.
    pub is_empty: Signal<Out, Bit>,
    /// A flit gave its room back in the last cycle.
    pub popped: Signal<Out, Bit>,
    pub out: StreamOut,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    slots: Staged<Slot>,
    salvage: Salvage,
    leaving: Stage,
    write_at: Cursor,
    kept_at: Reg<Word>,
    read_at: RingPosition,
    /// The flits of whole packets, and the same with those of the packet under way.
    kept: Reg<Word>,
    used: Reg<Word>,
    /// The oldest flits: one has been read and not loaded, one has been loaded, and one has left.
    fetched: Reg<Bit>,
    offering: Reg<Bit>,
    has_popped: Reg<Bit>,
    _depth: usize,
}

impl PacketBuffer {
    pub fn new(depth: usize, protection: Protection) -> Self {
        Self {
            slots: Staged::new(depth, Slot::default(), protection),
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
        let fetched = self.fetched.q.val();
        let offering = self.offering.q.val();
        let has_popped = self.has_popped.q.val();
        let kept = self.kept.q.val();
        let used = self.used.q.val();
        self.is_full.next = used == self._depth;
        self.is_empty.next = !kept.any() & !self.keep.val() & !self.leaving.to.tvalid.val();

        self.slots.in_use.next = offering;
        share!(valid = offering, head = self.slots.read_data.val(), slots.failed => salvage);
        connect!(self.salvage.out => self.leaving.from);
        connect!(self.leaving.to => self.out);
        self.has_popped.d.next = self.salvage.pop.val();
        self.popped.next = has_popped;

        let may_load = self.salvage.pop.val() | !offering;
        let has_unread = kept > bit_cast_to(fetched, self.kept.width()) + offering + has_popped;
        let fetch = has_unread & (may_load | !fetched);
        self.slots.read_if(fetch, self.read_at.position.val());
        self.read_at.advance.next = fetch;
        self.fetched.d.next = fetch | (fetched & !may_load);
        self.slots.needed.next = fetched;
        self.slots.load.next = fetched & may_load;
        self.offering.d.next = fetched | !may_load;

        self.slots.write_if(self.push.val(), self.write_at.position.val(), self.tail.val());
        self.write_at.advance.next = self.push.val();
        self.write_at.jump.next = self.undo.val();
        self.write_at.target.next = self.kept_at.q.val();
        self.kept.d.next = kept - has_popped;
        self.used.d.next = if self.undo.val() {
            self.kept.d.next
        } else if self.push.val() {
            used + !has_popped
        } else {
            used - has_popped
        };
        if self.keep.val() {
            self.kept.d.next = used - has_popped;
            self.kept_at.d.next = self.write_at.position.val();
        }
    }
}
