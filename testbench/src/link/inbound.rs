//! What the chip's receiver must make of the words at its pins, errors and all.

use std::collections::VecDeque;

use flitforge_models::link::{Checkpoint, Decoder, Receiver, Word, class_of};
use flitforge_spec::latency;
use flitforge_spec::link::Topic;
use flitforge_spec::packet::Class;

use super::counts::{feedback, is_ahead};
use crate::allowance;
use crate::scoreboard::Expected;
use crate::stream::Stream;

#[derive(Default)]
pub(crate) struct Inbound {
    receiver: Receiver,
    pub decoder: Option<Decoder>,
    /// When the header of the packet under way came.
    began: Option<u64>,
    /// The accepted packets that are not yet certain, each with the position after it.
    held: VecDeque<(Expected, u16)>,
    /// The position after the last certain one.
    certain: u16,
    /// The latest values that the chip has heard, in the order of [`Topic::ALL`].
    pub heard: [u16; 3],
    pub errors: u64,
    /// The most stages that the user may have added at the pins, in and out together.
    stages: u64,
}

impl Inbound {
    pub fn new(added_latency: u64) -> Self {
        Self { stages: added_latency, ..Self::default() }
    }

    /// A quick acknowledgement shows that added stages are elsewhere. A packet may then have its
    /// effects as soon as ever, and so must not be held for longer.
    pub fn note_acknowledged(&mut self, position: u16, cycle: u64) {
        if let Some((packet, _)) = self.held.iter().find(|(_, end)| *end == position) {
            self.stages =
                self.stages.min((cycle - packet.entered).saturating_sub(latency::LINK_PINS));
        }
    }

    pub fn watch(&mut self, word: Word, port: usize, is_up: bool, cycle: u64) {
        let Some(word) = self.decoder.as_mut().map_or(Some(word), |decoder| decoder.step(word))
        else {
            return;
        };
        let heard = self.receiver.step(word, is_up);
        self.errors += u64::from(heard.error);
        if let Some((packet, began)) = heard.accepted.zip(self.began) {
            let input = Stream { class: class_of(packet.header()), port };
            self.held.push_back((
                Expected::new(packet, input, began, cycle),
                self.receiver.acknowledged(),
            ));
        }
        if heard.error || heard.checkpoint.is_some() {
            self.began =
                matches!(heard.checkpoint, Some(Checkpoint::Header { .. })).then_some(cycle);
        }
        if let Some(checkpoint) = heard.checkpoint.filter(|_| is_up) {
            for (topic, value) in feedback(checkpoint) {
                let heard = &mut self.heard[topic as usize - Topic::Acknowledged as usize];
                *heard = if is_ahead(value, *heard) { value } else { *heard };
            }
        }
    }

    /// The position after all that has been accepted.
    pub fn accepted(&self) -> u16 {
        self.receiver.acknowledged()
    }

    pub fn is_aligned(&self) -> bool {
        self.receiver.is_aligned()
    }

    /// The next packet that the chip has surely accepted by `cycle`.
    pub fn release(&mut self, cycle: u64) -> Option<Expected> {
        self.held.front().filter(|(packet, _)| {
            packet.entered + allowance::OUTAGE_SHOWS + self.stages <= cycle
        })?;
        let (packet, end) = self.held.pop_front()?;
        self.certain = end;
        Some(packet)
    }

    pub fn held_flits(&self, class: Class) -> u16 {
        let held = self.held.iter().filter(|(each, _)| each.input.class == class);
        held.map(|(each, _)| each.packet.flits() as u16).sum()
    }

    /// When the oldest packet began that has not been released.
    pub fn oldest(&self) -> Option<u64> {
        self.held.front().map(|(packet, _)| packet.began).or(self.began)
    }

    /// The chip is down, and has accepted up to `acknowledged`. Says whether that can be.
    pub fn end(&mut self, acknowledged: u16) -> bool {
        self.held.retain(|&(_, end)| !is_ahead(end, acknowledged));
        self.held.back().map_or(self.certain, |&(_, end)| end) == acknowledged
    }

    pub fn restart(&mut self) {
        self.receiver.restart();
        (self.certain, self.heard) = Default::default();
    }
}
