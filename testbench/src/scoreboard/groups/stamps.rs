//! The stamps of one home, in the order of their requests. They keep repeated answers, and
//! those from before a reset, out of later requests only if they start and step as they should.

use flitforge_models::Stamp;
use flitforge_spec::packet::header::TAG;
use flitforge_spec::packet::stamp::ERA;

use super::request::{Ending, Request};
use crate::Failure;
use crate::FailureKind::WrongStamp;
use crate::failure::Place;
use crate::verdict::Checked;

pub(super) struct Stamps {
    first: Stamp,
    previous: Stamp,
    /// Refused requests since then. Each may have used up a sequence number.
    refused: u64,
    /// When the first time-out of the previous stamp's era was offered.
    era_ended: Option<u64>,
    /// A race may have been a time-out in that era.
    era_may_have_ended: bool,
    /// A request may have timed out unseen, or in an era that no copy showed.
    has_lost_track: bool,
}

impl Stamps {
    pub fn new(home: usize) -> Self {
        let first = Stamp::first(home, 0);
        let previous = first.after(0, TAG.max());
        Self {
            first,
            previous,
            refused: 0,
            era_ended: None,
            era_may_have_ended: false,
            has_lost_track: false,
        }
    }

    /// The stamp with which this boot begins.
    pub fn first(&self) -> Stamp {
        self.first
    }

    pub fn set_boot(&mut self, boot: u32) {
        let (eras, requests) = steps(self.first, self.previous);
        self.first = Stamp::first(self.first.home(), boot);
        self.previous = self.first.after(eras, requests);
    }

    /// Checks the next request, whose copies and response have all left.
    pub fn check(&mut self, request: &Request, cycle: u64) -> Checked {
        let ending = match &request.services[..] {
            [only] if only.is_shunned() && request.copied == 0 => Ending::Merged,
            _ => request.response.map_or(Ending::Unseen, |response| response.ending),
        };
        self.has_lost_track |=
            ending == Ending::Unseen || (ending != Ending::Merged && request.stamp().is_none());
        let Some(stamp) = request.stamp() else {
            self.refused += 1;
            return Ok(());
        };
        let previous = self.previous;
        if let Some(rule) = self.broken_rule(stamp, request) {
            let expected = format!("{rule} after {previous}, in the copies of {}", request.asked);
            let place = Place::Input(request.asked.input);
            return Err(Failure::new(WrongStamp, cycle, place, expected, stamp)
                .about(&request.asked)
                .into());
        }
        if stamp.era() != previous.era() {
            (self.era_ended, self.era_may_have_ended) = (None, false);
        }
        self.era_may_have_ended |= ending == Ending::Raced;
        let timeout = request.response.filter(|_| ending == Ending::TimedOut);
        self.era_ended = self.era_ended.or(timeout.map(|response| response.offered));
        (self.previous, self.refused) = (stamp, 0);
        Ok(())
    }

    fn broken_rule(&self, stamp: Stamp, request: &Request) -> Option<&str> {
        let (era_steps, skipped) = steps(self.previous.after(0, 1), stamp);
        let may_step = self.era_ended.is_some() || self.era_may_have_ended;
        let must_step = self.era_ended.is_some() && self.era_ended < request.earliest_start;
        match era_steps {
            _ if stamp.is_of_odd_boot() != self.first.is_of_odd_boot() => Some("the same boot"),
            _ if skipped > self.refused => Some("the next sequence number"),
            _ if self.has_lost_track => None,
            0 if must_step => Some("the next era"),
            1.. if !may_step => Some("the same era"),
            2.. => Some("at most the next era"),
            _ => None,
        }
    }
}

/// The eras and the requests from one stamp to another.
fn steps(from: Stamp, to: Stamp) -> (u64, u64) {
    let eras = to.era().wrapping_sub(from.era()) & ERA.max();
    (eras, to.sequence().wrapping_sub(from.sequence()) & TAG.max())
}
