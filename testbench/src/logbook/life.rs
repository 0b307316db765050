//! Picks the events that explain a failure.

use flitforge_models::{Outcome, Stamp, is_group_request};
use flitforge_spec::packet::header::{ADDRESS, SOURCE, STAMPED, TAG};
use flitforge_spec::packet::{Class, FLIT_BYTES, Kind};
use flitforge_spec::pages::{ENTRY_BYTES, PageSize, TABLE_ENTRIES};
use flitforge_spec::registers::{CONTROL, INVALIDATE, OFFSET};

use super::event::entry_text;
use super::{Arrival, Departure, Event, Happening, Logbook};
use crate::Failure;
use crate::failure::Subject;
use crate::stream::Stream;

/// Of a longer life, the middle is left out.
const MOST_LINES: usize = 32;
/// Of a failure that is about no packet.
const LATEST_EVENTS: usize = 6;
/// Lines up with the text of an event.
const INDENT: &str = "                        ";

impl Logbook<'_> {
    /// A line for each event in the life of the failure's packet, or else for the latest at its port.
    pub fn life(&self, failure: &Failure) -> Vec<String> {
        let at_fault = self.recent.iter().rposition(|event| {
            matches!(event.what, Happening::Departure(_))
                && event.cycle == failure.cycle
                && event.place() == (failure.interface, failure.port)
        });
        let leaving = at_fault.and_then(|at| departure(&self.recent[at]));
        let subject = failure.subject.or(leaving.map(|it| Subject::Like(it.packet.header)));
        let found = subject.and_then(|subject| self.find(subject));
        let Some((start, arrival)) = found.or_else(|| self.request_behind(leaving?)) else {
            return self.latest_at(failure);
        };

        let mut chosen = self.sequel(start, arrival);
        chosen.extend([start].into_iter().chain(at_fault));
        chosen.extend(self.walks_for(arrival, failure));
        chosen.sort_unstable();
        chosen.dedup();
        let mut lines = Vec::new();
        for at in chosen {
            lines.push(self.recent[at].text(self.config));
            let entries = arrival.entries.iter().filter(|_| at == start);
            let entries = entries.map(|&(address, value)| entry_text(self.config, address, value));
            lines.extend(entries.map(|entry| format!("{INDENT}by {entry}")));
        }
        if let Some(excess @ 2..) = lines.len().checked_sub(MOST_LINES) {
            let middle = MOST_LINES / 2..MOST_LINES / 2 + excess;
            lines.splice(middle, [format!("{INDENT}({excess} more lines)")]);
        }
        lines
    }

    fn find(&self, subject: Subject) -> Option<(usize, &Arrival)> {
        let mut events = self.recent.iter().enumerate().rev();
        events.find_map(|(at, event)| match (&event.what, subject) {
            (Happening::Arrival(it), Subject::Entered(input, began)) => {
                ((it.input, it.began) == (input, began)).then_some((at, it))
            }
            // An access port replaces the source.
            (Happening::Arrival(it), Subject::Like(header)) => {
                (it.packet.header.with(SOURCE, 0) == header.with(SOURCE, 0)).then_some((at, it))
            }
            (Happening::Departure(it), Subject::Like(header)) if it.packet.header == header => {
                it.origin.and_then(|(input, began, _)| self.find(Subject::Entered(input, began)))
            }
            _ => None,
        })
    }

    /// A response that never came in is the chip's own, to a request from that port.
    fn request_behind(&self, response: &Departure) -> Option<(usize, &Arrival)> {
        let (Stream { class, port }, tag) = (response.output, response.packet.header.get(TAG));
        let mut events = self.recent.iter().enumerate().rev().filter(|_| class == Class::Response);
        events.find_map(|(at, event)| match &event.what {
            Happening::Arrival(it) if it.input == Stream::request(port) => {
                (it.packet.header.get(TAG) == tag).then_some((at, it))
            }
            _ => None,
        })
    }

    /// What has left for it, the answers to its copies, and what software and links did to its way.
    fn sequel(&self, start: usize, arrival: &Arrival) -> Vec<usize> {
        let offset = |address: u32| OFFSET.get(address.into()) as u32;
        let mut offsets = Vec::from_iter(arrival.entries.iter().map(|entry| offset(entry.0)));
        offsets.extend([CONTROL.offset, INVALIDATE.offset]);
        let (mut stamp, mut has_ended, mut chosen) = (None, false, Vec::new());
        for (at, event) in self.recent.iter().enumerate().skip(start + 1) {
            let belongs = match &event.what {
                Happening::Departure(Departure {
                    packet, origin: Some((input, began, _)), ..
                }) if (*input, *began) == (arrival.input, arrival.began) => {
                    has_ended = !is_group_request(packet.header);
                    stamp = (!has_ended).then(|| Stamp::of(packet.header));
                    true
                }
                Happening::Arrival(Arrival { packet, .. }) => {
                    let header = packet.header;
                    let is_answer =
                        header.kind() == Some(Kind::Response) && header.get(STAMPED) == 1;
                    is_answer && stamp == Some(Stamp::of(header))
                }
                Happening::Access(it) => {
                    !has_ended && it.is_write && offsets.contains(&offset(it.address))
                }
                Happening::Connection { .. } | Happening::Reset => !has_ended,
                _ => false,
            };
            chosen.extend(belongs.then_some(at));
        }
        chosen
    }

    /// The latest walk for its page, at the port where it was due or has failed.
    fn walks_for(&self, arrival: &Arrival, failure: &Failure) -> Vec<usize> {
        let port = match arrival.outcome {
            _ if arrival.input.class == Class::Response => None,
            Some(Outcome::Forward(port)) => Some(port),
            _ => failure.port,
        };
        let address = arrival.packet.header.get(ADDRESS) * FLIT_BYTES as u64;
        let (mut latest, mut first) = (Vec::new(), None);
        for (at, event) in self.recent.iter().enumerate() {
            let Happening::Walk(reply) = &event.what else { continue };
            if Some(reply.port) != port {
                continue;
            }
            let size = if reply.is_second { PageSize::Small } else { PageSize::Large };
            let index = |number: u64| number % TABLE_ENTRIES as u64;
            let fits =
                index(reply.address / ENTRY_BYTES as u64) == index(address >> size.offset_bits());
            if !reply.is_second {
                first = fits.then_some(at);
            }
            if fits && first.is_some() && (reply.is_second || !reply.leads_on()) {
                latest = Vec::from_iter(first.into_iter().chain([at]));
            }
        }
        latest
    }

    fn latest_at(&self, failure: &Failure) -> Vec<String> {
        let is_near = |event: &&Event| {
            let is_read = matches!(&event.what, Happening::Access(access) if !access.is_write);
            let is_there =
                failure.port.is_none() || event.place().1.is_none_or(|it| Some(it) == failure.port);
            event.cycle <= failure.cycle && is_there && (!is_read || event.cycle == failure.cycle)
        };
        let latest = Vec::from_iter(self.recent.iter().rev().filter(is_near).take(LATEST_EVENTS));
        latest.into_iter().rev().map(|event| event.text(self.config)).collect()
    }
}

fn departure(event: &Event) -> Option<&Departure> {
    if let Happening::Departure(departure) = &event.what { Some(departure) } else { None }
}
