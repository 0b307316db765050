//! All that can be covered, in an order that lets the hits of separate runs be merged.

use flitforge_spec::Config;
use serde::{Deserialize, Serialize};

use super::{Coverage, Event, Events, Tally};
use crate::sim::CodePoints;

/// The names of a design's bins. They are numbered through the three lists, in this order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bins {
    /// With their groups.
    functional: Vec<(String, String)>,
    /// A line's name stands once for each of its statements and branches.
    lines: Vec<String>,
    toggles: Vec<String>,
}

impl Bins {
    pub(crate) fn new(config: &Config, code: Option<&CodePoints>) -> Self {
        let events = Event::all(config).into_iter();
        let points = |toggles| {
            code.into_iter()
                .flat_map(|code| code.keys())
                .filter(move |point| point.is_toggle == toggles)
        };
        Self {
            functional: events.map(|event| (event.group().into(), event.to_string())).collect(),
            lines: points(false).map(|point| format!("{}:{}", point.file, point.line)).collect(),
            toggles: points(true).map(|point| format!("{}: {}", point.file, point.name)).collect(),
        }
    }

    /// The numbers of the bins that were reached, in rising order.
    pub(crate) fn hits(config: &Config, seen: &Events, code: Option<&CodePoints>) -> Vec<usize> {
        let events = Event::all(config).into_iter().map(|event| seen.contains(&event));
        let points = |toggles| {
            code.into_iter().flatten().filter(move |(point, _)| point.is_toggle == toggles)
        };
        let all = events.chain(points(false).chain(points(true)).map(|(_, &is_hit)| is_hit));
        all.enumerate().filter_map(|(bin, is_hit)| is_hit.then_some(bin)).collect()
    }

    /// The coverage of one run.
    pub(crate) fn of_run(config: &Config, seen: &Events, code: Option<&CodePoints>) -> Coverage {
        let hits = Self::hits(config, seen, code);
        Self::new(config, code).coverage(|bin| hits.binary_search(&bin).is_ok())
    }

    /// Counts the bins, by their numbers.
    pub fn coverage(&self, is_hit: impl Fn(usize) -> bool) -> Coverage {
        let (mut coverage, mut hits) = (Coverage::default(), (0..).map(is_hit));
        for ((group, name), is_hit) in self.functional.iter().zip(&mut hits) {
            for tally in
                [&mut coverage.functional, coverage.groups.entry(group.clone()).or_default()]
            {
                tally.add(is_hit, || format!("{group}: {name}"));
            }
        }
        for points in self.lines.chunk_by(|a, b| a == b) {
            let missed = hits.by_ref().take(points.len()).filter(|is_hit| !is_hit).count();
            coverage.line.get_or_insert_with(Tally::default).add(missed == 0, || points[0].clone());
        }
        for (name, is_hit) in self.toggles.iter().zip(hits) {
            coverage.toggle.get_or_insert_with(Tally::default).add(is_hit, || name.clone());
        }
        coverage
    }
}
