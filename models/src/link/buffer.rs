//! Where the accepted packets of one class wait.

use std::collections::VecDeque;

use super::count::wrapped;
use crate::Packet;

/// Packets come in whole, and leave a flit at a time.
#[derive(Clone, Debug, Default)]
pub(super) struct Buffer {
    packets: VecDeque<Packet>,
    held: usize,
    taken_of_front: usize,
    taken: u64,
}

impl Buffer {
    /// How many flits it holds.
    pub(super) fn held(&self) -> usize {
        self.held
    }

    /// Its limit, if it has room for `size` flits.
    pub(super) fn limit(&self, size: usize) -> u16 {
        wrapped(size as u64 + self.taken)
    }

    pub(super) fn push(&mut self, packet: Packet) {
        self.held += packet.flits();
        self.packets.push_back(packet);
    }

    pub(super) fn front(&self) -> Option<&Packet> {
        self.packets.front()
    }

    /// Frees a flit of the oldest packet, and gives the packet with its last.
    pub(super) fn take_flit(&mut self) -> Option<Packet> {
        let flits = self.front()?.flits();
        self.held -= 1;
        self.taken += 1;
        self.taken_of_front = (self.taken_of_front + 1) % flits;
        if self.taken_of_front == 0 { self.packets.pop_front() } else { None }
    }
}
