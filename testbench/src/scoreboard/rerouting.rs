//! Packets whose route changed while they were on their way.
//!
//! A packet sees every write that ended before its header came in. It may or may not see a later
//! one, so it may leave by any output that the tables have given it since.

use flitforge_models::{Outcome, Switch};
use flitforge_spec::latency;

use super::output::Output;
use super::{Expected, Seen};
use crate::stream::{PerStream, Stream};
use crate::verdict::{Checked, Stop};

const UNDECIDABLE: Stop =
    Stop::Inconclusive("a table write left it open whether a packet must leave");

#[derive(Default)]
pub(super) struct Rerouting {
    superseded: Vec<Superseded>,
    undecided: Vec<Undecided>,
}

struct Superseded {
    model: Switch,
    /// The last cycle in which a header could come in and still see it.
    until: u64,
}

struct Undecided {
    expected: Expected,
    outputs: Vec<usize>,
}

impl Rerouting {
    pub fn in_flight(&self) -> impl Iterator<Item = (Stream, &Expected)> {
        (self.undecided.iter())
            .map(|each| (each.expected.input.at(each.outputs[0]), &each.expected))
    }

    pub fn candidates(&self, output: Stream) -> impl Iterator<Item = &Expected> {
        (self.undecided.iter())
            .filter(move |each| each.outputs.contains(&output.port))
            .map(|each| &each.expected)
            .filter(move |each| each.input.class == output.class)
    }

    pub fn has_history(&self) -> bool {
        !self.superseded.is_empty()
    }

    /// The tables before the latest that a packet whose header came in at cycle `began` may see.
    pub fn earlier_models(&self, began: u64) -> impl Iterator<Item = &Switch> {
        self.superseded.iter().filter(move |each| began <= each.until).map(|each| &each.model)
    }

    /// The outputs besides that of `outcome` that a packet just in may have been given.
    pub fn earlier_outputs(&self, expected: &Expected, outcome: Outcome) -> Checked<Vec<usize>> {
        let mut outputs = Vec::new();
        for model in self.earlier_models(expected.began) {
            match (decide(model, expected), outcome) {
                (earlier, now) if earlier == now => {}
                (Outcome::Forward(port), Outcome::Forward(_)) => outputs.push(port),
                _ => return Err(UNDECIDABLE),
            }
        }
        Ok(outputs)
    }

    pub fn hold(&mut self, expected: Expected, mut outputs: Vec<usize>, latest: usize) {
        outputs.push(latest);
        self.undecided.push(Undecided { expected, outputs });
    }

    /// Rerouted packets must differ from each other: the first that fits is taken.
    pub fn take(&mut self, output: Stream, seen: &Seen) -> Option<Expected> {
        let index = self.undecided.iter().position(|Undecided { expected, outputs }| {
            expected.input.class == output.class
                && seen.can_be(expected)
                && outputs.contains(&output.port)
        })?;
        Some(self.undecided.remove(index).expected)
    }

    /// `unjudged` has, for each link, when the oldest packet began that may not yet have been judged.
    pub fn begin_write(
        &mut self,
        unjudged: &[Option<u64>],
        before: Switch,
        after: &Switch,
        queues: &mut PerStream<Output>,
        cycle: u64,
    ) -> Checked {
        let is_judged = |packet: &Expected| match unjudged.get(packet.input.port) {
            Some(oldest) => oldest.is_none_or(|oldest| packet.began < oldest),
            None => packet.began + latency::ADMISSION <= cycle,
        };
        self.superseded.push(Superseded { model: before, until: u64::MAX });
        for Undecided { expected, outputs } in &mut self.undecided {
            let port = output_of(after, expected, is_judged(expected))?.unwrap_or(outputs[0]);
            if !outputs.contains(&port) {
                outputs.push(port);
            }
        }
        let streams: Vec<_> = queues.iter().map(|(stream, _)| stream).collect();
        for stream in streams {
            for expected in queues[stream].take_all().ok_or(UNDECIDABLE)? {
                let is_refusal = expected.input.class != stream.class;
                let port = if is_refusal {
                    None
                } else {
                    output_of(after, &expected, is_judged(&expected))?
                };
                let port = port.unwrap_or(stream.port);
                if port == stream.port {
                    queues[stream].push(expected);
                } else {
                    self.hold(expected, vec![stream.port], port);
                }
            }
        }
        Ok(())
    }

    pub fn end_write(&mut self, cycle: u64, oldest_header: Option<u64>) {
        self.superseded.retain_mut(|superseded| {
            superseded.until = superseded.until.min(cycle);
            oldest_header.is_some_and(|began| began <= superseded.until)
        });
    }
}

fn decide(model: &Switch, Expected { input, packet, .. }: &Expected) -> Outcome {
    model.decide(input.port, input.class, packet)
}

/// `None` if `model` would refuse it, but comes too late for that.
fn output_of(model: &Switch, expected: &Expected, is_judged: bool) -> Checked<Option<usize>> {
    match decide(model, expected) {
        Outcome::Forward(port) => Ok(Some(port)),
        _ if is_judged => Ok(None),
        _ => Err(UNDECIDABLE),
    }
}
