//! The packets that one output owes, and which of them a departing packet is.
//!
//! Order holds within a lane: the packets from one input, or the port's own refusals. A packet
//! that leaves must be the head of a lane. Nothing in it says which, and several heads may be
//! identical, so every possible reading is kept until later packets rule it out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use flitforge_spec::packet::Header;

use super::{Expected, Seen};
use crate::stream::Stream;

/// Untangling an interleaving is NP-hard, so there has to be a limit.
const MOST_READINGS: usize = 1 << 12;

/// One explanation of what has left: how many packets of each lane are gone.
type Reading = BTreeMap<usize, usize>;

pub(super) enum Match {
    None,
    One(Expected),
    /// The packet was due, and `settled` are those that every reading now has as gone.
    Ambiguous {
        settled: Vec<Expected>,
    },
    Undecidable,
}

#[derive(Clone, Default)]
struct Lane {
    queue: VecDeque<Expected>,
    /// When the packet that left last had come in.
    last_entered: u64,
}

pub(super) struct Output {
    stream: Stream,
    /// By input port; the refusals come last.
    lanes: Vec<Lane>,
    /// A digest of each lane's first header, so that a search reads a few cache lines only.
    digests: Vec<u32>,
    /// Empty while there is no doubt.
    readings: BTreeSet<Reading>,
}

impl Output {
    pub fn new(stream: Stream, ports: usize) -> Self {
        let (lanes, digests) = (vec![Lane::default(); ports + 1], vec![0; ports + 1]);
        Self { stream, lanes, digests, readings: BTreeSet::new() }
    }

    pub fn lanes(&self) -> impl Iterator<Item = &VecDeque<Expected>> {
        self.lanes.iter().map(|lane| &lane.queue)
    }

    pub fn queued(&self) -> impl Iterator<Item = &Expected> {
        self.lanes().flatten()
    }

    pub fn push(&mut self, expected: Expected) {
        let lane = self.lane_of(&expected);
        let queue = &mut self.lanes[lane].queue;
        if queue.is_empty() {
            self.digests[lane] = digest(expected.packet.header());
        }
        queue.push_back(expected);
    }

    /// Empties the lanes, unless it is in doubt what they hold.
    pub fn take_all(&mut self) -> Option<Vec<Expected>> {
        let all = self.lanes.iter_mut().flat_map(|lane| lane.queue.drain(..));
        self.readings.is_empty().then(|| all.collect())
    }

    pub fn take(&mut self, seen: &Seen) -> Match {
        if self.readings.is_empty() {
            let wanted = digest(seen.header);
            let mut lanes = (self.digests.iter().enumerate())
                .filter(|&(lane, &digest)| digest == wanted && self.fits(lane, 0, seen));
            match (lanes.next(), lanes.next()) {
                (None, _) => return Match::None,
                (Some((lane, _)), None) => return Match::One(self.pop(lane)),
                _ => self.readings.insert(Reading::new()),
            };
        }
        let readings: BTreeSet<_> =
            self.readings.iter().flat_map(|reading| self.extend(reading, seen)).collect();
        match readings.len() {
            0 => Match::None,
            1..=MOST_READINGS => Match::Ambiguous { settled: self.settle(readings) },
            _ => Match::Undecidable,
        }
    }

    /// Notes that `expected` has left. If a later packet of its lane already has, which a
    /// rerouted one can, returns when that came in.
    pub fn record_departure(&mut self, expected: &Expected) -> Option<u64> {
        let lane = self.lane_of(expected);
        let previous = std::mem::replace(&mut self.lanes[lane].last_entered, expected.entered);
        (previous > expected.entered).then_some(previous)
    }

    /// Every way in which `reading` can go on with `seen`.
    fn extend(&self, reading: &Reading, seen: &Seen) -> impl Iterator<Item = Reading> {
        (0..self.lanes.len()).filter_map(|lane| {
            let gone = reading.get(&lane).copied().unwrap_or(0);
            self.fits(lane, gone, seen).then(|| {
                let mut longer = reading.clone();
                longer.insert(lane, gone + 1);
                longer
            })
        })
    }

    /// Removes the packets on which `readings` agree, and keeps what they do not agree on.
    fn settle(&mut self, readings: BTreeSet<Reading>) -> Vec<Expected> {
        let mut readings = Vec::from_iter(readings);
        let mut settled = Vec::new();
        for lane in 0..self.lanes.len() {
            while readings.iter().all(|reading| reading.contains_key(&lane)) {
                settled.push(self.pop(lane));
                for reading in &mut readings {
                    reading.entry(lane).and_modify(|gone| *gone -= 1);
                    reading.retain(|_, gone| *gone > 0);
                }
            }
        }
        self.readings = readings.into_iter().filter(|reading| !reading.is_empty()).collect();
        settled
    }

    fn fits(&self, lane: usize, position: usize, seen: &Seen) -> bool {
        self.lanes[lane].queue.get(position).is_some_and(|expected| seen.can_be(expected))
    }

    fn pop(&mut self, lane: usize) -> Expected {
        let queue = &mut self.lanes[lane].queue;
        let head = queue.pop_front().expect("only a lane with a fitting packet is popped");
        self.digests[lane] = queue.front().map_or(0, |next| digest(next.packet.header()));
        head
    }

    fn lane_of(&self, expected: &Expected) -> usize {
        let is_refusal = expected.input.class != self.stream.class;
        if is_refusal { self.lanes.len() - 1 } else { expected.input.port }
    }
}

fn digest(Header(bits): Header) -> u32 {
    (bits ^ bits >> 32 ^ bits >> 64) as u32
}
