//! Reads the words that the chip sends, at its pins, before any cable can harm them.

use flitforge_models::Packet;
use flitforge_models::link::{Checkpoint, Decoder, Encoder, Receiver, Word, class_of};
use flitforge_spec::link::State;
use flitforge_spec::packet::Class;

use super::conduct::Conduct;
use super::counts::{distance, is_ahead};

const WELL_FORMED: &str =
    "a flit, its block's parity, or a checkpoint whose CRC covers the right sequence";

pub(crate) struct Outbound {
    receiver: Receiver,
    /// Only finds the parity words. Its corrections would come a block late.
    decoder: Option<Decoder>,
    /// Says what they must be.
    encoder: Encoder,
    /// Its words mean nothing yet, after a reset or a change of FEC.
    is_settling: bool,
    pub state: State,
    /// When the header of the packet under way came, and the position of the next flit.
    began: u64,
    position: u16,
    /// By class: the flits of new packets since the link came up.
    pub sent: [u16; 2],
    pub replays: u64,
    pub conduct: Conduct,
}

/// What one word has shown.
#[derive(Default)]
pub(crate) struct Shown {
    /// A packet has ended for the first time. With it, the cycle of its header.
    pub packet: Option<(Packet, u64)>,
    pub checkpoint: Option<Checkpoint>,
    /// What should have come instead.
    pub broken_rule: Option<&'static str>,
    /// The chip has gone from down to ready.
    pub restarts: bool,
}

impl Outbound {
    pub fn new(added_latency: u64) -> Self {
        let (receiver, decoder, encoder, began, position, sent, replays) = Default::default();
        Self {
            receiver,
            decoder,
            encoder,
            is_settling: true,
            state: State::Down,
            began,
            position,
            sent,
            replays,
            conduct: Conduct::new(added_latency),
        }
    }

    pub fn set_fec(&mut self, is_on: bool) {
        (self.decoder, self.is_settling) = (is_on.then(Decoder::default), true);
        self.receiver.step(None, true);
    }

    /// Says that a change of FEC is about to begin.
    pub fn unsettle(&mut self) {
        self.is_settling = true;
    }

    pub fn is_settled(&self) -> bool {
        !self.is_settling
    }

    /// The position after all that has been sent.
    pub fn sent_in_all(&self) -> u16 {
        self.receiver.acknowledged()
    }

    pub fn watch(&mut self, word: Word, cycle: u64) -> Shown {
        let is_data = self.decoder.as_mut().map_or(Some(true), |decoder| {
            let is_data = decoder.next_is_data();
            decoder.step(word);
            is_data
        });
        let is_wrong = match is_data {
            None => {
                self.encoder = Encoder::default();
                true
            }
            Some(_) => Some(self.encoder.step(|| word.unwrap_or(0))) != word,
        };
        if is_data != Some(true) {
            let broken_rule = (is_wrong && !self.is_settling).then_some(WELL_FORMED);
            return Shown { broken_rule, ..Shown::default() };
        }
        let was_aligned = self.receiver.is_aligned();
        let heard = self.receiver.step(word, true);
        self.is_settling &= was_aligned || !self.receiver.is_aligned();
        let mut shown = Shown {
            packet: heard.accepted.map(|packet| (packet, self.began)),
            checkpoint: heard.checkpoint,
            broken_rule: (heard.error && !self.is_settling).then_some(WELL_FORMED),
            restarts: false,
        };
        if let Some((packet, _)) = &shown.packet {
            let sent = &mut self.sent[class_of(packet.header()) as usize];
            *sent = distance(0, *sent + packet.flits() as u16);
        }
        match heard.checkpoint {
            Some(Checkpoint::Header { position, .. }) => {
                (self.began, self.position) = (cycle, distance(0, position + 1))
            }
            Some(Checkpoint::Control(control)) => {
                shown.restarts = self.state == State::Down && control.state != State::Down;
                if !shown.restarts && is_ahead(self.position, control.position) {
                    self.replays += 1;
                    self.conduct.note_replay();
                }
                (self.state, self.position) = (control.state, control.position);
            }
            None if was_aligned && !heard.error => self.position = distance(0, self.position + 1),
            None => {}
        }
        if self.is_settling {
            self.conduct.restart();
        } else if let Some(checkpoint) = heard.checkpoint {
            shown.broken_rule = shown.broken_rule.or(self.conduct.watch(checkpoint, cycle));
        }
        if shown.restarts {
            self.receiver.restart();
            self.sent = [0; Class::ALL.len()];
        }
        shown
    }
}
