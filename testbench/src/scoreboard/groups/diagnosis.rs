//! Names what is wrong with a copy that was not due, and what a chip that stands still owes.

use flitforge_models::Stamp;

use super::Groups;
use super::request::Request;
use crate::Failure;
use crate::FailureKind::{Altered, Duplicated, Misrouted, Reordered, WrongStamp};
use crate::failure::Place;
use crate::pins::{has_bit, set_bits};
use crate::scoreboard::packets::first_difference;
use crate::scoreboard::{Overdue, Seen};
use crate::stream::Stream;

impl Groups {
    /// `None` if `seen` has nothing to do with any request in the chip. It `has_left_before` if a
    /// packet with its header has.
    pub fn diagnose_copy(
        &self,
        output: Stream,
        seen: &Seen,
        has_left_before: bool,
        cycle: u64,
    ) -> Option<Failure> {
        let (port, stamp, actual) = (output.port, Stamp::of(seen.header), seen.to_packet());
        let owed = (self.homes.get(stamp.home()))
            .and_then(|home| home.requests.iter().find(|each| has_bit(each.may_owe(), port)));
        let original = self.requests().find(|request| request.is_original_of(seen));
        let mut remark = String::new();
        let (kind, expected) = match (original, owed) {
            (Some(Request { asked, .. }), _) if asked.input.port != stamp.home() => {
                (WrongStamp, format!("home {} in the copies of {asked}", asked.input.port))
            }
            (Some(request), _) if has_bit(request.copied, port) => {
                (Duplicated, format!("only one copy here of {}", request.asked))
            }
            (Some(request), Some(first)) if has_bit(request.may_owe(), port) => {
                (Reordered, format!("first a copy, which is late or lost, of {}", first.asked))
            }
            (Some(request), _) => {
                let ports = Vec::from_iter(set_bits(request.may_owe() | request.copied));
                (Misrouted, format!("copies only on ports {ports:?} of {}", request.asked))
            }
            (None, Some(next)) if !has_left_before || next.stamp() == Some(stamp) => {
                remark = first_difference(&next.asked.packet, &actual);
                (Altered, format!("a copy of {}", next.asked))
            }
            (None, _) => return None,
        };
        let (place, actual) = (Place::Output(output), format!("{actual}{remark}"));
        Some(Failure::new(kind, cycle, place, expected, actual).about(&original.or(owed)?.asked))
    }

    /// For each port, what its oldest request is owed next, and where.
    pub fn overdue(&self) -> impl Iterator<Item = Overdue> {
        self.homes.iter().filter_map(|home| {
            let request @ Request { asked, .. } = home.requests.front()?;
            let ports =
                if request.may_be_complete() { request.must_owe() } else { request.may_owe() };
            Some(match set_bits(ports).next() {
                Some(port) => {
                    Overdue::new(Stream::request(port), format!("a copy of {asked}"), asked)
                }
                None => Overdue::new(
                    Stream::response(asked.input.port),
                    format!("the response to {asked}"),
                    asked,
                ),
            })
        })
    }

    pub(super) fn requests(&self) -> impl Iterator<Item = &Request> {
        self.homes.iter().flat_map(|home| &home.requests)
    }
}
