//! Gathers Verilator's coverage over all the simulations of a model.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// A statement, a branch or a toggle in the Verilog, in whichever instance of its module.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CodePoint {
    /// The Verilog file.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1.
    pub column: usize,
    /// Whether it counts changes of a bit.
    pub is_toggle: bool,
    /// The kind of branch, or the bit and its direction.
    pub name: String,
}

/// Whether each point was hit.
pub type CodePoints = BTreeMap<CodePoint, bool>;

/// Whether each counter was ever above zero. Every simulation has them in the same order.
#[derive(Debug, Default)]
pub(super) struct Collector(Mutex<Vec<bool>>);

impl Collector {
    pub fn add(&self, counts: impl ExactSizeIterator<Item = u32>) {
        let mut hits = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let counters = counts.len().max(hits.len());
        hits.resize(counters, false);
        hits.iter_mut().zip(counts).for_each(|(is_hit, count)| *is_hit |= count > 0);
    }

    /// `descriptions` has a line for each counter, as `add_point` in `cpp/shim.cpp` writes it.
    pub fn points(&self, descriptions: &str) -> CodePoints {
        let hits = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut merged = BTreeMap::<&str, bool>::new();
        for (counter, description) in descriptions.lines().enumerate() {
            *merged.entry(description).or_default() |= hits.get(counter) == Some(&true);
        }
        merged.into_iter().filter_map(|(text, is_hit)| Some((parse(text)?, is_hit))).collect()
    }
}

fn parse(description: &str) -> Option<CodePoint> {
    let [page, name, line, column, file] = Vec::from_iter(description.splitn(5, '\t'))[..] else {
        return None;
    };
    Some(CodePoint {
        file: file.trim_start_matches("./").to_owned(),
        line: line.parse().ok()?,
        column: column.parse().ok()?,
        is_toggle: page.starts_with("v_toggle"),
        name: name.to_owned(),
    })
}
