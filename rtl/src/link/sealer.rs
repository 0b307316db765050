use super::crc::{Crc, ONES, Remainder};
use super::records::DOWN;
use crate::prelude::*;

/// Holds a word for one cycle that is no pause, and fills in the CRC if it is a checkpoint.
#[derive(Default, LogicBlock, Simulate)]
pub struct Sealer {
    pub clock: Signal<In, ClockReset>,
    pub pause: Signal<In, Bit>,
    /// In `crc`, a header has its packet's sequence for the next checkpoint, and a control word 0.
    pub plain: Signal<In, Flit>,
    pub is_checkpoint: Signal<In, Bit>,
    /// The word as it came, and with its CRC.
    pub unsealed: Signal<Out, Flit>,
    pub sealed: Signal<Out, Flit>,
    crc: Crc,
    held: Reg<Flit>,
    holds_checkpoint: Reg<Bit>,
    remainder: Reg<Remainder>,
}

impl Sealer {
    pub fn new() -> Self {
        let mut first = Flit::default();
        first.set_state(DOWN.into());
        Self {
            crc: Crc::new(),
            held: Reg::new(first),
            holds_checkpoint: Reg::new(true),
            remainder: Reg::new(ONES.into()),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Sealer {
    fn update(&mut self) {
        let held = self.held.q.val();
        let holds_checkpoint = self.holds_checkpoint.q.val();
        self.crc.earlier.next = self.remainder.q.val();
        self.crc.data.next = held;
        self.unsealed.next = held;
        self.sealed.next = held;
        self.sealed.next.set_crc(if holds_checkpoint { self.crc.due.val() } else { held.crc() });
        if !self.pause.val() {
            self.held.d.next = self.plain.val();
            self.holds_checkpoint.d.next = self.is_checkpoint.val();
            self.remainder.d.next =
                if holds_checkpoint { !held.crc() } else { self.crc.later.val() };
        }
    }
}
