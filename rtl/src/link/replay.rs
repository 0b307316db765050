use flitforge_spec::link::COUNT_BITS;

use super::records::{BEHIND, Count};
use crate::common::{Cursor, RingPosition};
use crate::memory::{Protected, Slot};
use crate::prelude::*;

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
    fn update(&mut self) {
        share!(upset, health, failed => slots);
        let position = self.next_position.q.val();
        let sent = self.next_new.q.val();
        let acknowledged = self.first_kept.q.val();
        let kept = sent - acknowledged;
        self.position.next = position;
        self.sent.next = sent;
        self.acknowledged.next = acknowledged;
        self.has_room.next = kept.index() <= self._depth - MAX_PACKET_FLITS;

        self.slots.write_if(self.keep.val(), self.write_at.position.val(), self.fresh.val());
        self.write_at.advance.next = self.keep.val();
        self.next_new.d.next = sent + self.keep.val();

        let gain = self.heard_acknowledged.val() - acknowledged;
        self.progresses.next = self.heard.val() & gain.any() & (gain <= kept);
        if self.progresses.val() {
            self.first_kept.d.next = self.heard_acknowledged.val();
        }

        let rewind = self.rewind.val();
        let back =
            bit_cast_to(self.write_at.position.val(), COUNT_BITS) - bit_cast_to(kept, COUNT_BITS);
        let oldest = if back.get_bit(BEHIND) { back + self._depth } else { back };
        self.read_at.jump.next = rewind;
        self.read_at.target.next = bit_cast_to(oldest, self.read_at.target.width());
        self.read_at.advance.next = self.resend.val();
        // An acknowledgement can overtake a replay, and a rewind then goes forward.
        let lead = position - acknowledged;
        self.goes_back.next = rewind & lead.any() & !lead.get_bit(BEHIND);
        self.next_position.d.next =
            if rewind { acknowledged } else { position + (self.keep.val() | self.resend.val()) };

        self.has_old.next = position != sent;
        self.slots.read_if(rewind | self.resend.val(), self.read_at.coming.val());
        self.slots.use_if(self.has_old.val());
        self.old.next = self.slots.read_data.val();
        if self.restart.val() {
            self.next_position.d.next = 0.into();
            self.next_new.d.next = 0.into();
            self.first_kept.d.next = 0.into();
        }
    }
}
