//! The stamps of one home, in the order of their requests. They keep late and repeated answers out
//! of later requests only if the sequence number and the era step as they should.

use flitforge_models::Stamp;
use flitforge_spec::packet::header::TAG;
use flitforge_spec::packet::stamp::ERA;

use super::request::Request;
use crate::Failure;
use crate::FailureKind::WrongStamp;
use crate::failure::Place;
use crate::verdict::Checked;

#[derive(Default)]
pub(super) struct Stamps {
    previous: Option<Stamp>,
    /// Refused requests since then. Each may have used up a sequence number.
    refused: u64,
    /// When the first time-out of the previous stamp's era was offered.
    era_ended: Option<u64>,
    /// A request may have timed out unseen, or in an era that no copy showed.
    has_lost_track: bool,
}

impl Stamps {
    /// Checks the next request, whose copies and response have all left.
    pub fn check(&mut self, request: &Request, cycle: u64) -> Checked {
        let timed_out = request.response.and_then(|response| response.timed_out);
        self.has_lost_track |= timed_out.is_none_or(|late| late && request.stamp().is_none());
        let Some(stamp) = request.stamp() else {
            self.refused += 1;
            return Ok(());
        };
        if let Some(previous) = self.previous {
            if let Some(rule) = self.broken_rule(previous, stamp, request) {
                let expected =
                    format!("{rule} after {previous}, in the copies of {}", request.asked);
                let place = Place::Input(request.asked.input);
                return Err(Failure::new(WrongStamp, cycle, place, expected, stamp).into());
            }
            self.era_ended.take_if(|_| stamp.era() != previous.era());
        }
        let timeout = request.response.filter(|_| timed_out == Some(true));
        self.era_ended = self.era_ended.or(timeout.map(|response| response.offered));
        (self.previous, self.refused) = (Some(stamp), 0);
        Ok(())
    }

    fn broken_rule(&self, previous: Stamp, stamp: Stamp, request: &Request) -> Option<&str> {
        let skipped = stamp.sequence().wrapping_sub(previous.sequence() + 1) & TAG.max();
        let era_steps = stamp.era().wrapping_sub(previous.era()) & ERA.max();
        let may_step = self.era_ended.is_some();
        let must_step = may_step && self.era_ended < request.earliest_start;
        match era_steps {
            _ if skipped > self.refused => Some("the next sequence number"),
            _ if self.has_lost_track => None,
            0 if must_step => Some("the next era"),
            1.. if !may_step => Some("the same era"),
            2.. => Some("at most the next era"),
            _ => None,
        }
    }
}
