//! What a sender has sent since the link came up, and what it may send.

use std::collections::VecDeque;

use flitforge_spec::packet::Class;

use super::count::{ahead_of, wrapped};
use crate::Packet;

/// Credits and the replay buffer. Its counts are totals, which do not wrap.
#[derive(Clone, Debug, Default)]
pub(super) struct Window {
    limits: [u64; 2],
    begun: [u64; 2],
    /// Of the next flit to be sent.
    position: u64,
    /// The furthest that `position` has been.
    sent: u64,
    acknowledged: u64,
    /// The packets that are not wholly acknowledged, each with its header's position.
    kept: VecDeque<(u64, Packet)>,
    /// The rest of a replay. Headers cannot skip positions, so acknowledgements leave it alone.
    again: VecDeque<Packet>,
}

impl Window {
    /// The position of the next flit to be sent.
    pub(super) fn position(&self) -> u16 {
        wrapped(self.position)
    }

    /// The flits of packets that have been begun, less those acknowledged.
    pub(super) fn unacknowledged(&self) -> usize {
        (self.end() - self.acknowledged) as usize
    }

    pub(super) fn credits(&self, class: Class) -> usize {
        (self.limits[class as usize] - self.begun[class as usize]) as usize
    }

    pub(super) fn hear_limit(&mut self, class: Class, heard: u16) {
        let limit = &mut self.limits[class as usize];
        *limit = ahead_of(*limit, heard).unwrap_or(*limit);
    }

    /// Heeds an `acknowledged`, and says whether it moved on.
    pub(super) fn hear_acknowledged(&mut self, heard: u16) -> bool {
        let Some(total) = ahead_of(self.acknowledged, heard).filter(|&total| total <= self.sent)
        else {
            return false;
        };
        self.acknowledged = total;
        while self.kept.front().is_some_and(|(at, packet)| at + packet.flits() as u64 <= total) {
            self.kept.pop_front();
        }
        true
    }

    /// Spends credit on a new packet, and keeps it.
    pub(super) fn begin(&mut self, class: Class, packet: Packet) {
        let at = self.end();
        self.begun[class as usize] += packet.flits() as u64;
        self.kept.push_back((at, packet));
    }

    /// Counts a flit as sent.
    pub(super) fn advance(&mut self) {
        self.position += 1;
        self.sent = self.sent.max(self.position);
    }

    /// Goes back to the first packet that is not wholly acknowledged.
    pub(super) fn go_back(&mut self) {
        self.position = self.kept.front().map_or(self.end(), |&(at, _)| at);
        self.again = self.kept.iter().map(|(_, packet)| packet.clone()).collect();
    }

    /// The next packet of a replay.
    pub(super) fn repeat(&mut self) -> Option<Packet> {
        self.again.pop_front()
    }

    /// The position of the next new packet.
    fn end(&self) -> u64 {
        self.begun.iter().sum()
    }
}
