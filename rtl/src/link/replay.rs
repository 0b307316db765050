use flitforge_spec::link::COUNT_BITS;

use super::records::{BEHIND, Count};
use crate::common::{Cursor, RingPosition};
use crate::memory::{Slot, Staged};
use crate::prelude::*;

/// Keeps the flits that are not acknowledged, and offers them again after a rewind.
#[derive(Default, LogicBlock, Simulate)]
pub struct Replay {
    pub clock: Signal<In, ClockReset>,
    /// Forgets all, and counts from 0.
    pub restart: Signal<In, Bit>,
    /// A flit is sent for the first time. Not while `has_old`.
    pub keep: Signal<In, Bit>,
    /// That flit, a cycle later.
    pub fresh: Signal<In, Slot>,
    /// The longest packet would fit.
    pub has_room: Signal<Out, Bit>,
    pub heard: Signal<In, Bit>,
    pub heard_acknowledged: Signal<In, Count>,
    /// The last cycle's acknowledged more than the one before.
    pub progresses: Signal<Out, Bit>,
    /// Goes to the first flit that is not acknowledged. Not with `keep` or `resend`.
    pub rewind: Signal<In, Bit>,
    /// The last cycle's rewind went back.
    pub goes_back: Signal<Out, Bit>,
    pub has_old: Signal<Out, Bit>,
    /// It `has_old`, and that is on `old`: from the fourth cycle after a rewind.
    pub shows_old: Signal<Out, Bit>,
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
    slots: Staged<Slot>,
    write_at: RingPosition,
    read_at: Cursor,
    next_position: Reg<Count>,
    next_new: Reg<Count>,
    first_kept: Reg<Count>,
    /// The flits from `position` to `sent`, and whether there are any.
    to_resend: Reg<Count>,
    is_behind: Reg<Bit>,
    is_roomy: Reg<Bit>,
    has_kept: Reg<Bit>,
    has_progressed: Reg<Bit>,
    went_back: Reg<Bit>,
    /// A rewind's steps, from bit 0: to find the flit, to read it, and to load it.
    seeking: Reg<Bits<3>>,
    _depth: usize,
}

impl Replay {
    pub fn new(depth: usize, protection: Protection) -> Self {
        Self {
            slots: Staged::new(depth, Slot::default(), protection),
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
        let keep = self.keep.val();
        let spare = self._depth - MAX_PACKET_FLITS;
        self.is_roomy.d.next = if keep { kept.index() < spare } else { kept.index() <= spare };
        self.has_room.next = self.is_roomy.q.val();
        self.has_kept.d.next = keep;
        self.slots.write_if(self.has_kept.q.val(), self.write_at.position.val(), self.fresh.val());
        self.write_at.advance.next = self.has_kept.q.val();
        if keep {
            self.next_new.d.next = sent + 1;
        }

        let gain = self.heard_acknowledged.val() - acknowledged;
        self.has_progressed.d.next = self.heard.val() & gain.any() & (gain <= kept);
        self.progresses.next = self.has_progressed.q.val();
        if self.has_progressed.d.next {
            self.first_kept.d.next = self.heard_acknowledged.val();
        }

        let rewind = self.rewind.val();
        let resend = self.resend.val();
        let to_resend = self.to_resend.q.val();
        // An acknowledgement can overtake a replay, and a rewind then goes forward.
        let lead = position - acknowledged;
        self.went_back.d.next = rewind & lead.any() & !lead.get_bit(BEHIND);
        self.goes_back.next = self.went_back.q.val();
        if rewind {
            self.next_position.d.next = acknowledged;
            self.to_resend.d.next = kept;
            self.is_behind.d.next = sent != acknowledged;
        } else if keep | resend {
            self.next_position.d.next = position + 1;
        }
        if resend {
            self.to_resend.d.next = to_resend - 1;
            self.is_behind.d.next = to_resend != 1;
        }
        self.has_old.next = self.is_behind.q.val();

        let seeking = self.seeking.q.val();
        self.seeking.d.next = (seeking << 1).replace_bit(0, rewind);
        let back = bit_cast_to(self.write_at.position.val(), COUNT_BITS)
            - bit_cast_to(to_resend, COUNT_BITS);
        let oldest = if back.get_bit(BEHIND) { back + self._depth } else { back };
        self.read_at.jump.next = seeking.get_bit(0);
        self.read_at.target.next = bit_cast_to(oldest, self.read_at.target.width());
        let reads = resend | (seeking >> 1).any();
        self.read_at.advance.next = reads;
        self.slots.read_if(reads, self.read_at.position.val());
        self.slots.needed.next = self.has_old.val();
        self.slots.load.next = resend | seeking.get_bit(2);
        self.shows_old.next = self.has_old.val() & !seeking.any();
        self.slots.in_use.next = self.shows_old.val();
        self.old.next = self.slots.read_data.val();

        if self.restart.val() {
            self.next_position.d.next = 0.into();
            self.next_new.d.next = 0.into();
            self.first_kept.d.next = 0.into();
            self.to_resend.d.next = 0.into();
            self.is_behind.d.next = false;
        }
    }
}
