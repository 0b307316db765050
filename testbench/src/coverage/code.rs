//! Line and toggle coverage, from Verilator's points. The instances of a module count together.

use std::collections::BTreeMap;

use super::Tally;
use crate::sim::CodePoints;

/// A point's key has each of its fields as `\x01NAME\x02VALUE`.
fn field<'a>(key: &'a str, name: &str) -> &'a str {
    let mut fields = key.split('\x01').filter_map(|field| field.split_once('\x02'));
    fields.find(|&(found, _)| found == name).map_or("", |(_, value)| value)
}

fn place(key: &str) -> (&str, usize) {
    (field(key, "f").trim_start_matches("./"), field(key, "l").parse().unwrap_or(0))
}

/// Whether any instance hit each point of these kinds, by its place, column and name.
fn merged<'a>(
    points: &'a CodePoints,
    kinds: &[&str],
) -> BTreeMap<((&'a str, usize), &'a str, &'a str), bool> {
    let mut merged = BTreeMap::new();
    for (key, &is_hit) in points {
        if kinds.iter().any(|kind| field(key, "page").starts_with(kind)) {
            *merged.entry((place(key), field(key, "n"), field(key, "o"))).or_default() |= is_hit;
        }
    }
    merged
}

pub fn lines(points: &CodePoints) -> Tally {
    let mut lines = BTreeMap::new();
    for ((place, ..), is_hit) in merged(points, &["v_line", "v_branch"]) {
        *lines.entry(place).or_insert(true) &= is_hit;
    }
    let mut tally = Tally::default();
    lines
        .into_iter()
        .for_each(|((file, line), is_hit)| tally.add(is_hit, || format!("{file}:{line}")));
    tally
}

pub fn toggles(points: &CodePoints) -> Tally {
    let mut tally = Tally::default();
    for (((file, _), _, name), is_hit) in merged(points, &["v_toggle"]) {
        tally.add(is_hit, || format!("{file}: {name}"));
    }
    tally
}
