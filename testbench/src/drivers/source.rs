//! Drives one AXI4-Stream input.

use std::collections::VecDeque;

use flitforge_models::Packet;
use flitforge_spec::packet::{Header, MAX_PACKET_FLITS};
use rand::Rng;

use super::pace::Pace;
use crate::pins::Beat;
use crate::random::Random;

/// Drives one input with the packets that [`Bench::send`](crate::Bench::send) has queued.
#[derive(Default)]
pub struct Source {
    /// How often it leaves a gap.
    pub pace: Pace,
    /// On a stream: offers no flit of a packet after this many.
    pub stop_after: Option<usize>,
    /// Offers no new flit, whatever the pace.
    pub is_held: bool,
    queue: VecDeque<Packet>,
    /// The flit on the pins, which stays until it is taken.
    offer: Option<Beat>,
    next_flit: usize,
    pause: u32,
    header_taken: u64,
    flits_taken: u64,
}

impl Source {
    pub(crate) fn send(&mut self, packet: Packet) {
        self.queue.push_back(packet);
    }

    /// Packets that the chip has not yet taken in full.
    pub fn backlog(&self) -> usize {
        self.queue.len()
    }

    /// The flits that the chip has taken from it since the latest reset.
    pub fn flits_taken(&self) -> u64 {
        self.flits_taken
    }

    /// The packet of which a flit is on offer.
    pub(crate) fn offering(&self) -> Option<&Packet> {
        self.offer.and(self.queue.front())
    }

    /// Whether the packet under way has outgrown the longest.
    pub(crate) fn is_overlong(&self) -> bool {
        self.next_flit >= MAX_PACKET_FLITS
    }

    /// When the chip took the header of the packet that it has only a part of.
    pub(crate) fn began(&self) -> Option<u64> {
        (self.next_flit > 0).then_some(self.header_taken)
    }

    /// Forgets its packets. Returns the header of the one that it had begun, and when that was taken.
    pub(crate) fn restart(&mut self) -> Option<(Header, u64)> {
        let begun = self.queue.front().map(Packet::header).zip(self.began());
        *self = Self { pace: self.pace, flits_taken: self.flits_taken, ..Self::default() };
        begun
    }

    /// Behind a link: gives the next packet whole, and then pauses as it would have among its flits.
    pub(crate) fn hand_over(&mut self, is_wanted: bool, random: &mut Random) -> Option<Packet> {
        if self.pause > 0 || !is_wanted || self.is_held {
            self.pause = self.pause.saturating_sub(1);
            return None;
        }
        let packet = self.queue.pop_front()?;
        self.flits_taken += packet.flits() as u64;
        self.pause = (0..packet.flits()).map(|_| self.pace.pause(random)).sum();
        Some(packet)
    }

    /// What to drive in this cycle.
    pub(crate) fn drive(&mut self, random: &mut Random) -> Option<Beat> {
        if self.pause > 0 {
            self.pause -= 1;
        } else if let (None, Some(packet)) = (self.offer, self.queue.front())
            && !self.is_held
            && self.stop_after != Some(self.next_flit)
        {
            let data = match self.next_flit {
                0 => packet.header().0,
                flit => packet.body()[flit - 1],
            };
            let last = self.next_flit + 1 == packet.flits();
            // Before the last flit the chip must ignore `tuser`.
            let user = if last { packet.is_poisoned() } else { random.random() };
            self.offer = Some(Beat { data, last, user });
        }
        self.offer
    }

    /// The chip took the flit. After a packet's last, returns it and when its header was taken.
    pub(crate) fn taken(&mut self, cycle: u64, random: &mut Random) -> Option<(Packet, u64)> {
        let beat = self.offer.take()?;
        if self.next_flit == 0 {
            self.header_taken = cycle;
        }
        self.flits_taken += 1;
        self.pause = self.pace.pause(random);
        self.next_flit = if beat.last { 0 } else { self.next_flit + 1 };
        beat.last.then(|| self.queue.pop_front().map(|packet| (packet, self.header_taken)))?
    }
}
