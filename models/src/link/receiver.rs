//! Finds the checkpoints among a cable's words, and accepts each packet once.

use flitforge_spec::link::header::VALUE;
use flitforge_spec::link::{ALIGNING_WORDS, POISONED};
use flitforge_spec::packet::header::LINK;
use flitforge_spec::packet::{Flit, Header};

use super::count::wrapped;
use super::word::{flits_after, topic_after};
use super::{Checkpoint, Control, Word, sealed, sequence};
use crate::Packet;

/// What one word meant to a [`Receiver`].
#[derive(Clone, Debug, Default)]
pub struct Heard {
    /// It was an error, and ended alignment.
    pub error: bool,
    /// The packet that it closed, if that is accepted: with its mark, and its `link` bits zero.
    pub accepted: Option<Packet>,
    /// What it says, if it is a good checkpoint that is acted on.
    pub checkpoint: Option<Checkpoint>,
}

/// Framing and acceptance, without buffers. It starts as after reset: not aligned.
#[derive(Clone, Debug, Default)]
pub struct Receiver {
    /// Control words in a row since the last error, up to as many as align it.
    aligning_words: usize,
    /// The position of the next header.
    position: u16,
    /// The headers since the last control word.
    headers: usize,
    acknowledged: u16,
    open: Option<Open>,
    /// The open packet's sequence, and its flits so far.
    covered: Vec<Flit>,
}

/// A packet that no checkpoint has closed yet.
#[derive(Clone, Copy, Debug)]
struct Open {
    header: Header,
    position: u16,
    body_flits: usize,
}

impl Receiver {
    /// Takes one word. A decoder's pause is none.
    pub fn step(&mut self, word: Word, is_up: bool) -> Heard {
        self.step_if(word, |_| is_up)
    }

    /// Starts `acknowledged` from 0, as an end does when it becomes ready. It stays aligned.
    pub fn restart(&mut self) {
        self.acknowledged = 0;
    }

    /// Whether it knows which word is the next checkpoint.
    pub fn is_aligned(&self) -> bool {
        self.aligning_words == ALIGNING_WORDS
    }

    /// The position of the next flit that it needs.
    pub fn acknowledged(&self) -> u16 {
        self.acknowledged
    }

    /// Takes one word. If that closes the packet that is needed, `accepts` has the last say.
    pub(super) fn step_if(&mut self, word: Word, accepts: impl FnOnce(&Packet) -> bool) -> Heard {
        if !self.is_aligned() {
            return Heard { checkpoint: self.align(word), ..Heard::default() };
        }
        let Some(word) = word else {
            return self.fail();
        };
        if self.open.is_some_and(|open| self.covered.len() < 1 + open.body_flits) {
            self.covered.push(word);
            return Heard::default();
        }
        let Some((checkpoint, body_flits)) = self.check(word) else {
            return self.fail();
        };
        let accepted = self.close(POISONED.get(word) == 1).filter(accepts);
        if accepted.is_some() {
            self.acknowledged = self.position;
        }
        match checkpoint {
            Checkpoint::Control(control) => self.count_from(control),
            Checkpoint::Header { header, position, feedback: (topic, _) } => {
                self.covered.push(sequence(position, topic));
                self.headers += 1;
                self.open = Some(Open { header, position, body_flits });
                self.position = wrapped(u64::from(position) + 1 + body_flits as u64);
            }
        }
        Heard { error: false, accepted, checkpoint: Some(checkpoint) }
    }

    /// Counts `word` towards alignment, and gives it if it is the last that is needed.
    fn align(&mut self, word: Word) -> Option<Checkpoint> {
        let control = word.filter(|&word| sealed(&[], word) == word).and_then(Control::of);
        self.aligning_words = if control.is_some() { self.aligning_words + 1 } else { 0 };
        let control = control.filter(|_| self.is_aligned())?;
        self.count_from(control);
        Some(Checkpoint::Control(control))
    }

    fn count_from(&mut self, control: Control) {
        (self.position, self.headers) = (control.position, 0);
    }

    /// What `word` says as the next checkpoint and how many flits follow it, unless it is an error.
    fn check(&self, word: Flit) -> Option<(Checkpoint, usize)> {
        if sealed(&self.covered, word) != word {
            return None;
        }
        if let Some(control) = Control::of(word) {
            return Some((Checkpoint::Control(control), 0));
        }
        let header = Header(word).with(LINK, 0);
        let body_flits = flits_after(header)?;
        let feedback = (topic_after(self.headers), VALUE.get(word) as u16);
        Some((Checkpoint::Header { header, position: self.position, feedback }, body_flits))
    }

    /// Ends the open packet, and gives it unless it is a repeat or follows a gap.
    fn close(&mut self, poisoned: bool) -> Option<Packet> {
        let needed = self.open.take().filter(|open| open.position == self.acknowledged);
        let packet = needed
            .map(|open| Packet::new(open.header, self.covered[1..].to_vec()).with_poison(poisoned));
        self.covered.clear();
        packet
    }

    fn fail(&mut self) -> Heard {
        self.aligning_words = 0;
        self.open = None;
        self.covered.clear();
        Heard { error: true, ..Heard::default() }
    }
}
