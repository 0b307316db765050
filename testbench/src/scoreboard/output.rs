//! The packets that one output owes, and which of them a departing packet is.
//!
//! Order holds within a lane: the packets from one input, or the port's own refusals. A packet
//! that leaves must be the head of a lane. Nothing in it says which, and several heads may be
//! identical, so every possible reading is kept until later packets rule it out.

use std::collections::{BTreeMap, BTreeSet};
use std::{iter, mem};

use flitforge_spec::packet::Header;

use super::lanes::Lanes;
use super::{Expected, Seen};
use crate::stream::Stream;

/// Untangling an interleaving is NP-hard, so there has to be a limit.
const MOST_READINGS: usize = 1 << 12;

/// One explanation of what has left: how many packets of each lane are gone.
type Reading = BTreeMap<usize, usize>;

pub(super) enum Match {
    None,
    One(Expected),
    /// The packet was due. These are the packets that every reading now has as gone.
    Ambiguous(Vec<Expected>),
    Undecidable,
}

pub(super) struct Output {
    stream: Stream,
    /// By input port; the refusals come last.
    lanes: Lanes,
    /// By lane: when the packet that left last had come in.
    last_entered: Vec<u64>,
    /// Empty while there is no doubt.
    readings: BTreeSet<Reading>,
}

impl Output {
    pub fn new(stream: Stream, ports: usize) -> Self {
        let (lanes, last_entered) = (Lanes::new(ports + 1), vec![0; ports + 1]);
        Self { stream, lanes, last_entered, readings: BTreeSet::new() }
    }

    pub fn lanes(&self) -> impl Iterator<Item = impl Iterator<Item = &Expected>> {
        (0..self.lanes.len()).map(|lane| self.lanes.iter(lane))
    }

    /// The first packet of each lane that may begin with `header`, on any page.
    pub fn heads_like(&self, header: Header) -> impl Iterator<Item = &Expected> {
        self.lanes.that_may_begin_with(header).filter_map(|lane| self.lanes.iter(lane).next())
    }

    /// The lane of a packet that `is_wanted`, and how many are ahead of it, if all those `may_go`.
    pub fn find_behind(
        &self,
        is_wanted: impl Fn(&Expected) -> bool,
        may_go: impl Fn(&Expected) -> bool,
    ) -> Option<(usize, usize)> {
        (0..self.lanes.len()).filter(|_| self.readings.is_empty()).find_map(|lane| {
            let stop = |each: &&Expected| is_wanted(each) || !may_go(each);
            let (ahead, first) = self.lanes.iter(lane).enumerate().find(|(_, each)| stop(each))?;
            is_wanted(first).then_some((lane, ahead))
        })
    }

    /// Takes the first `packets` out of `lane`, unless it is in doubt what that holds.
    pub fn remove(&mut self, lane: usize, packets: usize) -> Vec<Expected> {
        let packets = if self.readings.is_empty() { packets } else { 0 };
        iter::from_fn(|| self.lanes.pop(lane)).take(packets).collect()
    }

    pub fn push(&mut self, expected: Expected) {
        self.lanes.push(self.lane_of(&expected), expected);
    }

    /// `expected` has not left after all, and is the first of its lane again.
    pub fn put_back(&mut self, expected: Expected) {
        let lane = self.lane_of(&expected);
        let later = Vec::from_iter(iter::from_fn(|| self.lanes.pop(lane)));
        iter::once(expected).chain(later).for_each(|each| self.lanes.push(lane, each));
    }

    /// Empties the lanes, unless it is in doubt what they hold.
    pub fn take_all(&mut self) -> Option<Vec<Expected>> {
        self.readings.is_empty().then(|| {
            let mut all = Vec::new();
            for lane in 0..self.lanes.len() {
                all.extend(iter::from_fn(|| self.lanes.pop(lane)));
            }
            all
        })
    }

    pub fn take(&mut self, seen: &Seen) -> Match {
        if self.readings.is_empty() {
            match self.first_two_fits(seen) {
                [None, _] => return Match::None,
                [Some(lane), None] => return self.lanes.pop(lane).map_or(Match::None, Match::One),
                [Some(_), Some(_)] => self.readings.insert(Reading::new()),
            };
        }
        let readings: BTreeSet<_> =
            self.readings.iter().flat_map(|reading| self.extend(reading, seen)).collect();
        match readings.len() {
            0 => Match::None,
            1..=MOST_READINGS => Match::Ambiguous(self.settle(readings)),
            _ => Match::Undecidable,
        }
    }

    /// Notes that `expected` has left. If a later packet of its lane already has, which a
    /// rerouted one can, returns when that came in.
    pub fn record_departure(&mut self, expected: &Expected) -> Option<u64> {
        let lane = self.lane_of(expected);
        let previous = mem::replace(&mut self.last_entered[lane], expected.entered);
        (previous > expected.entered).then_some(previous)
    }

    fn first_two_fits(&self, seen: &Seen) -> [Option<usize>; 2] {
        let mut lanes =
            self.lanes.that_may_begin_with(seen.header).filter(|&lane| self.fits(lane, 0, seen));
        [lanes.next(), lanes.next()]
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
                settled.extend(self.lanes.pop(lane));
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
        self.lanes.iter(lane).nth(position).is_some_and(|expected| seen.can_be(expected))
    }

    fn lane_of(&self, expected: &Expected) -> usize {
        let is_refusal = expected.input.class != self.stream.class;
        if is_refusal { self.lanes.len() - 1 } else { expected.input.port }
    }
}
