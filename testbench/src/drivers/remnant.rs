//! What an output must still give of the packet that a cut-off has ended.

use std::collections::VecDeque;

use flitforge_models::body_flits;
use flitforge_spec::packet::{Flit, Header};

use crate::pins::Beat;

/// A broken rule of the handshake.
pub(crate) struct Violation {
    pub expected: String,
    pub actual: String,
}

#[derive(Default)]
pub(crate) struct Remnant {
    beats: VecDeque<Beat>,
    /// Software has dropped it, and `tvalid` has yet to fall.
    must_pause: bool,
}

impl Remnant {
    /// After the flits that were `taken`, and with one that is `waiting`.
    pub fn new(taken: &[Flit], waiting: Option<Beat>) -> Self {
        let header = taken.first().copied().or(waiting.map(|beat| beat.data));
        let flits = header.map_or(0, |header| 1 + body_flits(Header(header)));
        let zeros = (taken.len() + usize::from(waiting.is_some())..flits).map(|flit| Beat {
            data: 0,
            last: flit + 1 == flits,
            user: flit + 1 == flits,
        });
        Self { beats: waiting.into_iter().chain(zeros).collect(), must_pause: false }
    }

    pub fn is_over(&self) -> bool {
        self.beats.is_empty() && !self.must_pause
    }

    /// The write that drops it has ended.
    pub fn end(&mut self) {
        self.must_pause |= !self.beats.is_empty();
        self.beats.clear();
    }

    /// Takes in what the chip drove, and says whether the packet has now left.
    pub fn sample(
        &mut self,
        beat: Option<Beat>,
        is_ready: bool,
        may_drop: bool,
    ) -> Result<bool, Violation> {
        let due = self.beats.front().copied();
        self.must_pause = false;
        if beat.is_none() && may_drop {
            self.beats.clear();
        } else if beat != due {
            let show = |beat: Option<Beat>| {
                beat.map_or("tvalid=0".to_owned(), |beat| format!("tvalid=1 {beat}"))
            };
            return Err(Violation {
                expected: format!("{} after a cut-off", show(due)),
                actual: show(beat),
            });
        }
        Ok(is_ready && self.beats.pop_front().is_some_and(|beat| beat.last))
    }
}
