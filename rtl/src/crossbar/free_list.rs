use crate::common::RingPosition;
use crate::memory::PointerRam;
use crate::prelude::*;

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
    /// Keeps `free` at the number of slots from the next cycle on, whatever else happens.
    pub seems_empty: Signal<In, Bit>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    ring: PointerRam,
    /// The slot on offer is not the RAM's word, but this one.
    bypasses: Reg<Bit>,
    bypassed: Reg<Word>,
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
            ring: PointerRam::new(slots, width, protection),
            bypasses: Reg::new(true),
            bypassed: Reg::zeroed(width),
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
    fn update(&mut self) {
        share!(upset, health => ring);
        let take_at = self.take_at.q.val();
        let bypasses = self.bypasses.q.val();
        self.free.next = self.count.q.val();
        self.slot.next = if bypasses { self.bypassed.q.val() } else { self.ring.read_data.val() };

        self.count.d.next += self.give.val();
        if self.undo.val() {
            self.count.d.next += bit_cast_to(self.tentative.q.val(), self.count.width());
            self.take_at.d.next = self.kept_at.q.val();
            self.lapped.d.next = self.kept_lapped.q.val();
            self.tentative.d.next = 0.into();
        } else if self.take.val() {
            let wraps = take_at == self._slots - 1;
            self.count.d.next = self.count.q.val() - !self.give.val();
            self.tentative.d.next += 1;
            self.take_at.d.next = (take_at + 1).only_if(!wraps);
            self.lapped.d.next |= wraps;
            if self.keep.val() {
                self.kept_at.d.next = self.take_at.d.next;
                self.kept_lapped.d.next = self.lapped.d.next;
                self.tentative.d.next = 0.into();
            }
        }

        if self.seems_empty.val() {
            self.count.d.next = bit_cast_to(self._slots, self.count.width());
        }

        let give_at = self.give_at.position.val();
        self.ring.in_use.next = self.take.val() & !bypasses;
        // The word stays, unless it has moved or was being written.
        let reads = self.take.val() | self.undo.val() | (bypasses & self.lapped.q.val());
        share!(read = reads, read_address = self.take_at.d.next => ring);
        self.ring.write_if(self.give.val(), give_at, self.returned.val());
        self.give_at.advance.next = self.give.val();
        self.bypasses.d.next =
            !self.lapped.d.next | (self.give.val() & (give_at == self.take_at.d.next));
        self.bypassed.d.next =
            if self.lapped.d.next { self.returned.val() } else { self.take_at.d.next };
    }
}
