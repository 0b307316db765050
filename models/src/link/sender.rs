//! Chooses each word that an end sends.

use std::collections::VecDeque;

use flitforge_spec::link::header::VALUE;
use flitforge_spec::link::{POISONED, RUN_WORDS};
use flitforge_spec::packet::{Class, Flit};

use super::window::Window;
use super::word::topic_after;
use super::{Control, sealed, sequence};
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
    /// Its sequence, and the flits after its header that have gone.
    covered: Vec<Flit>,
    goes_back: bool,
    run_left: usize,
    /// The class that goes first, as an index.
    turn: usize,
    /// The headers since the last control word.
    headers: usize,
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
            self.covered.push(flit);
            self.window.advance();
            return flit;
        }
        let poisoned = self.open.take().is_some_and(|packet| packet.is_poisoned());
        let closed = std::mem::take(&mut self.covered);
        sealed(&closed, POISONED.set(self.checkpoint(own, replay_flits), poisoned.into()))
    }

    fn next_of_body(&self) -> Option<Flit> {
        self.open.as_ref()?.body().get(self.covered.len() - 1).copied()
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
            self.headers = 0;
            return Control { position, ..own }.word();
        };
        let topic = topic_after(self.headers);
        self.headers += 1;
        self.covered.reserve(packet.flits());
        self.covered.push(sequence(position, topic));
        self.window.advance();
        packet.header().with(VALUE, own.value(topic).into()).0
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
