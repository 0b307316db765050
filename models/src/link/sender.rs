//! Chooses each word that an end sends.

use std::collections::VecDeque;

use flitforge_spec::link::header::{SEQUENCE, TOPIC, VALUE};
use flitforge_spec::link::{POISONED, RUN_WORDS, Topic};
use flitforge_spec::packet::{Class, Flit};

use super::window::Window;
use super::{Control, sealed};
use crate::Packet;

/// The queues, the packet under way and the runs.
#[derive(Clone, Debug, Default)]
pub(super) struct Sender {
    pub(super) queues: [VecDeque<Packet>; 2],
    pub(super) window: Window,
    pub(super) flits_begun: [u64; 2],
    pub(super) replays: u64,
    /// The packet that the next checkpoint closes.
    open: Option<Packet>,
    body_sent: usize,
    goes_back: bool,
    run_left: usize,
    /// The class that goes first, as an index.
    turn: usize,
    /// The next header's, as an index.
    topic: usize,
}

impl Sender {
    /// Whether a packet has flits still to be sent.
    pub(super) fn is_under_way(&self) -> bool {
        self.next_of_body().is_some()
    }

    /// Sends a whole run after the packet under way, even if it is in one now.
    pub(super) fn run(&mut self) {
        self.run_left = RUN_WORDS;
    }

    /// Goes back after the packet under way, and sends a run.
    pub(super) fn replay(&mut self) {
        self.goes_back = true;
        self.run();
    }

    /// Forgets all but the queues and the open packet. Without credit, it sends only control words.
    pub(super) fn stop(&mut self) {
        self.window = Window::default();
        self.goes_back = false;
    }

    /// The next word. `own` is what the end has to say, but for its position.
    pub(super) fn word(&mut self, own: Control, replay_flits: usize) -> Flit {
        if let Some(flit) = self.next_of_body() {
            self.body_sent += 1;
            self.window.advance();
            return flit;
        }
        let closed = self.open.take();
        let checkpoint = self.checkpoint(own, replay_flits);
        match closed {
            Some(packet) => {
                sealed(packet.body(), POISONED.set(checkpoint, packet.is_poisoned().into()))
            }
            None => sealed(&[], checkpoint),
        }
    }

    fn next_of_body(&self) -> Option<Flit> {
        self.open.as_ref()?.body().get(self.body_sent).copied()
    }

    /// Opens a packet if it may, and gives its header or else a control word.
    fn checkpoint(&mut self, own: Control, replay_flits: usize) -> Flit {
        if std::mem::take(&mut self.goes_back) {
            self.window.go_back();
            self.replays += 1;
        }
        if self.run_left > 0 {
            self.run_left -= 1;
        } else {
            self.open = self.window.repeat().or_else(|| self.begin(replay_flits));
        }
        let position = self.window.position();
        let Some(packet) = &self.open else {
            return Control { position, ..own }.word();
        };
        let topic = Topic::ALL[self.topic];
        self.topic = (self.topic + 1) % Topic::ALL.len();
        self.body_sent = 0;
        self.window.advance();
        let header = packet.header().with(SEQUENCE, position.into());
        header.with(TOPIC, topic.code()).with(VALUE, own.value(topic).into()).0
    }

    /// Takes a new packet from its queue, if there is credit for it and room to keep it.
    fn begin(&mut self, replay_flits: usize) -> Option<Packet> {
        let (class, flits) = [self.turn, 1 - self.turn].into_iter().find_map(|index| {
            let (class, flits) = (Class::ALL[index], self.queues[index].front()?.flits());
            (flits <= self.window.credits(class)).then_some((class, flits))
        })?;
        // The other class waits too, or its short packets could take all room as it came free.
        if self.window.unacknowledged() + flits > replay_flits {
            return None;
        }
        let packet = self.queues[class as usize].pop_front()?;
        self.turn = 1 - class as usize;
        self.flits_begun[class as usize] += flits as u64;
        self.window.begin(class, packet.clone());
        Some(packet)
    }
}
