//! Line and toggle coverage, from Verilator's points.

use std::collections::BTreeMap;

use super::Tally;
use crate::sim::CodePoints;

pub fn lines(points: &CodePoints) -> Tally {
    let mut lines = BTreeMap::new();
    for (point, &is_hit) in points.iter().filter(|(point, _)| !point.is_toggle) {
        *lines.entry((&point.file, point.line)).or_insert(true) &= is_hit;
    }
    let mut tally = Tally::default();
    for ((file, line), is_hit) in lines {
        tally.add(is_hit, || format!("{file}:{line}"));
    }
    tally
}

pub fn toggles(points: &CodePoints) -> Tally {
    let mut tally = Tally::default();
    for (point, &is_hit) in points.iter().filter(|(point, _)| point.is_toggle) {
        tally.add(is_hit, || format!("{}: {}", point.file, point.name));
    }
    tally
}
