//! Names what went wrong when a packet leaves that was not due. The test fails whatever the name.

use std::collections::VecDeque;

use flitforge_models::{Outcome, Packet, is_group_request};
use flitforge_spec::packet::Header;

use super::{Expected, Scoreboard, Seen};
use crate::FailureKind::{Altered, Duplicated, Lost, Misrouted, Premature, Reordered, Unexpected};
use crate::failure::Place;
use crate::stream::Stream;
use crate::verdict::Checked;
use crate::{Failure, FailureKind};

/// Headers that differ in more bits than this are different packets, unless the data agree.
const MOST_ALTERED_BITS: u32 = 8;
const HISTORY_PER_PORT: usize = 64;

pub(super) enum Diagnosis {
    Certain(Failure),
    Overtaking(Overtaking),
}

pub(super) fn diagnose(board: &Scoreboard, output: Stream, seen: &Seen, cycle: u64) -> Diagnosis {
    let actual = seen.to_packet();
    let certain = |kind, expected: String, remark: &str| {
        let actual = format!("{actual}{remark}");
        Diagnosis::Certain(Failure::new(kind, cycle, Place::Output(output), expected, actual))
    };
    let altered = |expected: &Expected| {
        certain(Altered, expected.to_string(), &first_difference(&expected.packet, &actual))
    };

    let earlier = board.history.find(seen.header);
    if is_group_request(seen.header)
        && let Some(failure) = board.groups.diagnose_copy(output, seen, earlier.is_some(), cycle)
    {
        return Diagnosis::Certain(failure);
    }
    for mut lane in board.outputs[output].lanes() {
        let Some(head) = lane.next() else { continue };
        if seen.has_bits_of(&head.packet) {
            if head.entered >= seen.offered {
                let remark = format!(", offered from cycle {}", seen.offered);
                return certain(Premature, head.to_string(), &remark);
            }
        } else if lane.any(|later| seen.has_bits_of(&later.packet)) {
            let overtaken = head.clone();
            return Diagnosis::Overtaking(Overtaking { output, cycle, overtaken, actual });
        }
    }
    let mut elsewhere = board.in_flight().filter(|&(stream, _)| stream != output);
    if let Some((stream, expected)) = elsewhere.find(|(_, each)| seen.has_bits_of(&each.packet)) {
        return certain(Misrouted, format!("on port {}: {expected}", stream.port), "");
    }

    let distance = |expected: &Expected| (expected.packet.header().0 ^ seen.header.0).count_ones();
    let has_body_of = |due: &Expected| !seen.body.is_empty() && seen.body == due.packet.body();
    let nearest = (board.in_flight().filter(|&(stream, _)| stream == output))
        .map(|(_, expected)| expected)
        .min_by_key(|expected| distance(expected));
    match (nearest, earlier) {
        (Some(same), _) if distance(same) == 0 && !seen.has_bits_of(&same.packet) => altered(same),
        (_, Some(&Event { stream, cycle, stopped: None, .. })) => {
            let port = stream.port;
            certain(
                Duplicated,
                format!("it only once; it left by port {port} at cycle {cycle}"),
                "",
            )
        }
        (_, Some(&Event { stream, cycle, stopped: Some(outcome), .. })) => {
            let came = format!("it came in on port {} at cycle {cycle}", stream.port);
            certain(Misrouted, format!("nothing; {came}, to be {outcome}"), "")
        }
        (Some(near), None) if distance(near) <= MOST_ALTERED_BITS || has_body_of(near) => {
            altered(near)
        }
        (Some(far), None) => certain(Unexpected, format!("a packet that is due, like {far}"), ""),
        (None, None) => certain(Unexpected, "nothing; no packet is due here".to_owned(), ""),
    }
}

/// Where the bodies differ. The decoded headers speak for themselves.
pub(super) fn first_difference(expected: &Packet, actual: &Packet) -> String {
    let mut flits = (1..).zip(expected.body().iter().zip(actual.body()));
    match flits.find(|(_, (expected, actual))| expected != actual) {
        Some((index, (due, is))) => format!("; flit {index} is {is:#034x}, not {due:#034x}"),
        None => String::new(),
    }
}

/// A packet left before an earlier one. Only time tells whether that one is late or gone.
pub(super) struct Overtaking {
    output: Stream,
    cycle: u64,
    overtaken: Expected,
    actual: Packet,
}

impl Overtaking {
    /// Fails if `seen` is the overtaken packet.
    pub fn watch(&self, output: Stream, seen: &Seen) -> Checked {
        if !seen.has_bits_of(&self.overtaken.packet) {
            return Ok(());
        }
        let kind = if output == self.output { Reordered } else { Misrouted };
        let sequel = format!("left by port {} from cycle {}", output.port, seen.offered);
        Err(self.failure(kind, &sequel).into())
    }

    pub fn as_loss(&self) -> Failure {
        self.failure(Lost, "never left")
    }

    fn failure(&self, kind: FailureKind, sequel: &str) -> Failure {
        let actual = format!("{}, which came in later; the expected one {sequel}", self.actual);
        Failure::new(kind, self.cycle, Place::Output(self.output), &self.overtaken, actual)
    }
}

/// The latest packets that are no longer owed.
pub(super) struct History {
    events: VecDeque<Event>,
    length: usize,
}

struct Event {
    header: Header,
    stream: Stream,
    cycle: u64,
    /// Why it went no further than its input; `None` if it left by `stream`.
    stopped: Option<Outcome>,
}

impl History {
    pub fn new(ports: usize) -> Self {
        Self { events: VecDeque::new(), length: ports * HISTORY_PER_PORT }
    }

    pub fn left(&mut self, header: Header, output: Stream, cycle: u64) {
        self.push(Event { header, stream: output, cycle, stopped: None });
    }

    pub fn stopped(&mut self, header: Header, input: Stream, cycle: u64, outcome: Outcome) {
        self.push(Event { header, stream: input, cycle, stopped: Some(outcome) });
    }

    fn push(&mut self, event: Event) {
        if self.events.len() == self.length {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    fn find(&self, header: Header) -> Option<&Event> {
        self.events.iter().rev().find(|event| event.header == header)
    }
}
