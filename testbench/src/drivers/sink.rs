//! Takes from one AXI4-Stream output, and checks its handshake.

use flitforge_spec::packet::{Flit, Header, MAX_PACKET_FLITS};

use super::pace::Pace;
use super::remnant::{Remnant, Violation};
use crate::pins::Beat;
use crate::random::Random;
use crate::scoreboard::Seen;

/// Takes from one output.
#[derive(Default)]
pub struct Sink {
    /// How often it pushes back.
    pub pace: Pace,
    /// Keeps `tready` low, whatever the pace.
    pub stalled: bool,
    ready: bool,
    pause: u32,
    /// The flit that was offered in the last cycle and not taken.
    waiting: Option<Beat>,
    /// When the packet under way was first offered.
    offered: Option<u64>,
    header_taken: u64,
    flits: Vec<Flit>,
    flits_taken: u64,
    remnant: Remnant,
}

impl Sink {
    /// The flits that it has taken since the latest reset.
    pub fn flits_taken(&self) -> u64 {
        self.flits_taken
    }

    /// Whether the chip has begun a packet here and not ended it.
    pub(crate) fn is_busy(&self) -> bool {
        self.offered.is_some()
    }

    /// The flits taken of the packet under way.
    pub(crate) fn partial(&self) -> &[Flit] {
        if self.is_busy() { &self.flits } else { &[] }
    }

    /// The port is cut off. Returns what it has taken of the packet under way.
    pub(crate) fn cut_short(&mut self) -> Option<Seen<'_>> {
        self.remnant = Remnant::new(self.partial(), self.waiting);
        self.waiting = None;
        let (offered, (&header, body)) = self.offered.take().zip(self.flits.split_first())?;
        let taken = self.header_taken;
        Some(Seen {
            header: Header(header),
            translated: None,
            body,
            poisoned: false,
            offered,
            taken,
        })
    }

    pub(crate) fn has_remnant(&self) -> bool {
        !self.remnant.is_over()
    }

    pub(crate) fn end_remnant(&mut self) {
        self.remnant.end();
    }

    /// As [`Remnant::sample`].
    pub(crate) fn sample_remnant(
        &mut self,
        beat: Option<Beat>,
        may_drop: bool,
    ) -> Result<bool, Violation> {
        self.remnant.sample(beat, self.ready, may_drop)
    }

    /// `tready` for this cycle, which is low if it `must_wait`.
    pub(crate) fn drive(&mut self, random: &mut Random, must_wait: bool) -> bool {
        self.ready = self.has_rested(random)
            && !self.stalled
            && !must_wait
            && (self.pace != Pace::Wary || self.waiting.is_some() || self.has_remnant());
        self.ready
    }

    /// Behind a link that has a flit for it: whether it takes that in this cycle.
    pub(crate) fn is_ready_behind_link(&mut self, random: &mut Random) -> bool {
        self.has_rested(random) && !self.stalled
    }

    pub(crate) fn count_flit(&mut self) {
        self.flits_taken += 1;
    }

    fn has_rested(&mut self, random: &mut Random) -> bool {
        let rested = self.pause == 0;
        self.pause = if rested { self.pace.pause(random) } else { self.pause - 1 };
        rested
    }

    /// Takes in what the chip drove in `cycle`, and returns the packet that it ends.
    pub(crate) fn sample(
        &mut self,
        beat: Option<Beat>,
        cycle: u64,
    ) -> Result<Option<Seen<'_>>, Violation> {
        if let Some(waiting) = self.waiting.take().filter(|&waiting| beat != Some(waiting)) {
            return Err(Violation {
                expected: format!("tvalid=1 {waiting}, held until it is taken"),
                actual: beat.map_or("tvalid=0".to_owned(), |beat| format!("tvalid=1 {beat}")),
            });
        }
        let Some(beat) = beat else {
            return Ok(None);
        };
        if beat.user && !beat.last {
            let expected = "tuser=0 before the last flit".to_owned();
            return Err(Violation { expected, actual: beat.to_string() });
        }
        let offered = *self.offered.get_or_insert_with(|| {
            self.flits.clear();
            cycle
        });
        if !self.ready {
            self.waiting = Some(beat);
            return Ok(None);
        }
        if self.flits.is_empty() {
            self.header_taken = cycle;
        }
        self.flits.push(beat.data);
        self.flits_taken += 1;
        // A packet that outgrows the longest is wrong already, and its end may never come.
        if !beat.last && self.flits.len() <= MAX_PACKET_FLITS {
            return Ok(None);
        }
        self.offered = None;
        let (header, body) = (Header(self.flits[0]), &self.flits[1..]);
        Ok(Some(Seen {
            header,
            translated: None,
            body,
            poisoned: beat.user,
            offered,
            taken: self.header_taken,
        }))
    }
}
