use flitforge_hdl::prelude::*;
use flitforge_spec::link::COUNT_BITS;
use flitforge_spec::packet::MAX_PACKET_FLITS;

use super::records::{BEHIND, Count};
use crate::common::{Cursor, RingPosition};
use crate::ecc::{Health, Protected, Protection, Slot, Upset};

/// Keeps the flits that are not acknowledged, and offers them again after a rewind.
#[derive(Default, LogicBlock, Simulate)]
pub struct Replay {
    pub clock: Signal<In, ClockReset>,
    /// Forgets all, and counts from 0.
    pub restart: Signal<In, Bit>,
    /// A flit is sent for the first time. Not while `has_old`.
    pub keep: Signal<In, Bit>,
    pub fresh: Signal<In, Slot>,
    /// The longest packet would fit.
    pub has_room: Signal<Out, Bit>,
    pub heard: Signal<In, Bit>,
    pub heard_acknowledged: Signal<In, Count>,
    /// That acknowledges more than the last.
    pub progresses: Signal<Out, Bit>,
    /// Goes to the first flit that is not acknowledged. Not with `keep` or `resend`.
    pub rewind: Signal<In, Bit>,
    pub goes_back: Signal<Out, Bit>,
    pub has_old: Signal<Out, Bit>,
    pub old: Signal<Out, Slot>,
    /// `old` could not be corrected, and is zero.
    pub failed: Signal<Out, Bit>,
    pub resend: Signal<In, Bit>,
    /// The positions of the next flit on the wire, of the next new one, and of the first that is kept.
    pub position: Signal<Out, Count>,
    pub sent: Signal<Out, Count>,
    pub acknowledged: Signal<Out, Count>,
    pub upset: Signal<In, Upset>,
    pub health: Signal<Out, Health>,
    slots: Protected<Slot>,
    write_at: RingPosition,
    read_at: Cursor,
    next_position: Reg<Count>,
    next_new: Reg<Count>,
    first_kept: Reg<Count>,
    kept: Signal<Local, Count>,
    gain: Signal<Local, Count>,
    lead: Signal<Local, Count>,
    oldest: Signal<Local, Word>,
    _depth: usize,
}

impl Replay {
    pub fn new(depth: usize, protection: Protection) -> Self {
        Self {
            slots: Protected::new(depth, Slot::default(), protection),
            write_at: RingPosition::new(depth),
            read_at: Cursor::new(depth),
            _depth: depth,
            ..Self::default()
        }
    }
}

/// The buffer of go-back-N. Positions count flits, so an acknowledgement says directly where to go back to.
#[exportable]
impl Logic for Replay {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, next_position, next_new, first_kept);
        clock!(self, clock, slots, write_at, read_at);
        self.slots.upset.next = self.upset.val();
        self.health.next = self.slots.health.val();
        self.position.next = self.next_position.q.val();
        self.sent.next = self.next_new.q.val();
        self.acknowledged.next = self.first_kept.q.val();
        self.kept.next = self.sent.val() - self.acknowledged.val();
        self.has_room.next = self.kept.val().index() <= self._depth - MAX_PACKET_FLITS;

        self.slots.write.next = self.keep.val();
        self.slots.write_address.next = self.write_at.position.val();
        self.slots.write_data.next = self.fresh.val();
        self.write_at.advance.next = self.keep.val();
        self.next_new.d.next = self.sent.val() + self.keep.val();

        self.gain.next = self.heard_acknowledged.val() - self.acknowledged.val();
        self.progresses.next =
            self.heard.val() & self.gain.val().any() & (self.gain.val() <= self.kept.val());
        if self.progresses.val() {
            self.first_kept.d.next = self.heard_acknowledged.val();
        }

        self.oldest.next = bit_cast_to(self.write_at.position.val(), COUNT_BITS)
            - bit_cast_to(self.kept.val(), COUNT_BITS);
        if self.oldest.val().get_bit(BEHIND) {
            self.oldest.next = self.oldest.val() + self._depth;
        }
        self.read_at.jump.next = self.rewind.val();
        self.read_at.target.next = bit_cast_to(self.oldest.val(), Word::index_width(self._depth));
        self.read_at.advance.next = self.resend.val();
        // An acknowledgement can overtake a replay, and a rewind then goes forward.
        self.lead.next = self.position.val() - self.acknowledged.val();
        self.goes_back.next =
            self.rewind.val() & self.lead.val().any() & !self.lead.val().get_bit(BEHIND);
        self.next_position.d.next = self.position.val() + (self.keep.val() | self.resend.val());
        if self.rewind.val() {
            self.next_position.d.next = self.acknowledged.val();
        }

        self.has_old.next = self.position.val() != self.sent.val();
        self.slots.read.next = self.rewind.val() | self.resend.val();
        self.slots.read_address.next = self.read_at.coming.val();
        self.slots.needed.next = self.has_old.val();
        self.slots.in_use.next = self.has_old.val();
        self.old.next = self.slots.read_data.val();
        self.failed.next = self.slots.failed.val();

        if self.restart.val() {
            self.next_position.d.next = 0.into();
            self.next_new.d.next = 0.into();
            self.first_kept.d.next = 0.into();
        }
    }
}
