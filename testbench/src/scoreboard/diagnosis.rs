//! Names what went wrong when a packet leaves that was not due. The test fails whatever the name.

use flitforge_models::is_group_request;

use super::history::Event;
use super::overtaking::Overtaking;
use super::packets::first_difference;
use super::{Expected, Scoreboard, Seen};
use crate::Failure;
use crate::FailureKind::{Altered, Duplicated, Misrouted, Premature, Unexpected};
use crate::failure::Place;
use crate::stream::Stream;
use crate::verdict::Checked;

/// Headers that differ in more bits than this are different packets, unless the data agree.
const MOST_ALTERED_BITS: u32 = 8;
impl Scoreboard {
    /// `seen` was not due.
    pub(super) fn reject(&mut self, output: Stream, seen: &Seen, cycle: u64) -> Checked {
        match diagnose(self, output, seen, cycle) {
            Diagnosis::Certain(failure) => Err(failure.into()),
            Diagnosis::Overtaking(overtaking) => {
                self.overtaking = Some(overtaking);
                Ok(())
            }
        }
    }
}

enum Diagnosis {
    Certain(Failure),
    Overtaking(Overtaking),
}

fn diagnose(board: &Scoreboard, output: Stream, seen: &Seen, cycle: u64) -> Diagnosis {
    let actual = seen.to_packet();
    let certain = |kind, expected: String| {
        Diagnosis::Certain(Failure::new(kind, cycle, Place::Output(output), expected, &actual))
    };
    let about = |kind, before: &str, expected: &Expected, remark: &str| {
        let due = format!("{before}{}", board.as_due(output, expected, cycle));
        let failure =
            Failure::new(kind, cycle, Place::Output(output), due, format!("{actual}{remark}"));
        Diagnosis::Certain(failure.about(expected))
    };
    let altered = |expected: &Expected| {
        about(Altered, "", expected, &first_difference(&expected.packet, &actual))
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
                return about(Premature, "", head, &remark);
            }
        } else if lane.any(|later| seen.has_bits_of(&later.packet)) {
            let overtaken = board.as_due(output, head, cycle);
            return Diagnosis::Overtaking(Overtaking { output, cycle, overtaken, actual });
        }
    }
    let mut elsewhere = board.in_flight().filter(|&(stream, _)| stream != output);
    if let Some((stream, expected)) = elsewhere.find(|(_, each)| seen.has_bits_of(&each.packet)) {
        return about(Misrouted, &format!("on port {}: ", stream.port), expected, "");
    }

    let distance = |expected: &Expected| {
        let due =
            board.as_due(output, expected, cycle).translated.unwrap_or(expected.packet.header());
        (due.0 ^ actual.header().0).count_ones()
    };
    let has_body_of = |due: &Expected| !seen.body.is_empty() && seen.body == due.packet.body();
    let nearest = (board.in_flight().filter(|&(stream, _)| stream == output))
        .map(|(_, expected)| expected)
        .min_by_key(|expected| distance(expected));
    match (nearest, earlier) {
        (Some(same), _) if distance(same) == 0 && !seen.has_bits_of(&same.packet) => altered(same),
        (_, Some(&Event { stream, cycle, stopped: None, .. })) => {
            let port = stream.port;
            certain(Duplicated, format!("it only once; it left by port {port} at cycle {cycle}"))
        }
        (_, Some(&Event { stream, cycle, stopped: Some(outcome), .. })) => {
            let came = format!("it came in on port {} at cycle {cycle}", stream.port);
            certain(Misrouted, format!("nothing; {came}, to be {outcome}"))
        }
        (Some(near), None) if distance(near) <= MOST_ALTERED_BITS || has_body_of(near) => {
            altered(near)
        }
        (Some(far), None) => certain(Unexpected, format!("a packet that is due, like {far}")),
        (None, None) => certain(Unexpected, "nothing; no packet is due here".to_owned()),
    }
}
