use crate::ecc::{Health, Protection, Upset};
use flitforge_hdl::prelude::*;
use flitforge_spec::packet::MAX_PACKET_FLITS;

use crate::common::{RingPosition, Table, count_width};

/// The unused slots of a buffer; all of them, after reset. A packet takes slots one at a time, and
/// then either keeps them or undoes every take at once.
#[derive(Default, LogicBlock, Simulate)]
pub struct FreeList {
    pub clock: Signal<In, ClockReset>,
    pub free: Signal<Out, Word>,
    /// The slot on offer, while `free` is not zero.
    pub slot: Signal<Out, Word>,
    pub take: Signal<In, Bit>,
    /// With `take`: the packet is complete, and keeps its slots.
    pub keep: Signal<In, Bit>,
    /// Without `take`: frees the slots taken since the last `keep`.
    pub undo: Signal<In, Bit>,
    /// Frees `returned`, which was kept.
    pub give: Signal<In, Bit>,
    pub returned: Signal<In, Word>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    ring: Table<Word>,
    count: Reg<Word>,
    take_at: Reg<Word>,
    lapped: Reg<Bit>,
    kept_at: Reg<Word>,
    kept_lapped: Reg<Bit>,
    tentative: Reg<Bits<{ count_width(MAX_PACKET_FLITS) }>>,
    give_at: RingPosition,
    _slots: usize,
}

impl FreeList {
    pub fn new(slots: usize, protection: Protection) -> Self {
        let (width, count) = (Word::index_width(slots), count_width(slots));
        Self {
            free: word(count),
            slot: word(width),
            returned: word(width),
            ring: Table::new(slots, Word::zero(width), protection),
            count: Reg::new(Word::new(slots as u128, count)),
            take_at: Reg::zeroed(width),
            kept_at: Reg::zeroed(width),
            give_at: RingPosition::new(slots),
            _slots: slots,
            ..Self::default()
        }
    }
}

/// The unused slots of a buffer, as a ring of their numbers. On the first lap a position stands for
/// the slot of the same number, so the RAM needs no filling after reset.
#[exportable]
impl Logic for FreeList {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, count, take_at, lapped, kept_at, kept_lapped, tentative);
        clock!(self, clock, ring, give_at);
        self.ring.upset.next = self.upset.val();
        self.health.next = self.ring.health.val();
        self.free.next = self.count.q.val();
        self.slot.next = self.take_at.q.val();
        if self.lapped.q.val() {
            self.slot.next = self.ring.read_data.val();
        }

        self.count.d.next = self.count.q.val() + self.give.val();
        if self.undo.val() {
            self.count.d.next =
                self.count.d.next + bit_cast_to(self.tentative.q.val(), count_width(self._slots));
            self.take_at.d.next = self.kept_at.q.val();
            self.lapped.d.next = self.kept_lapped.q.val();
            self.tentative.d.next = 0.into();
        } else if self.take.val() {
            self.count.d.next = self.count.q.val() - !self.give.val();
            self.tentative.d.next = self.tentative.q.val() + 1;
            self.take_at.d.next = self.take_at.q.val() + 1;
            if self.take_at.q.val() == self._slots - 1 {
                self.take_at.d.next = bit_cast_to(0, Word::index_width(self._slots));
                self.lapped.d.next = true;
            }
            if self.keep.val() {
                self.kept_at.d.next = self.take_at.d.next;
                self.kept_lapped.d.next = self.lapped.d.next;
                self.tentative.d.next = 0.into();
            }
        }
        self.ring.needed.next = self.lapped.q.val();
        self.ring.in_use.next = self.take.val() & self.lapped.q.val();
        self.ring.read.next = true;
        self.ring.read_address.next = self.take_at.d.next;

        self.ring.write.next = self.give.val();
        self.ring.write_address.next = self.give_at.position.val();
        self.ring.write_data.next = self.returned.val();
        self.give_at.advance.next = self.give.val();
    }
}
