//! What is known of a graph beyond its gates, which can make a proof easier.

use super::{Lit, Sum};

#[derive(Clone, Default)]
pub struct Hints {
    /// Each after those that it takes.
    pub sums: Vec<Sum>,
    /// The conditions under which there is an X. Most can never be true, and then much logic goes with them.
    pub faults: Vec<Lit>,
}

impl Hints {
    /// For another graph, which has copies of some signals.
    pub fn copied(&self, copy: impl Fn(Lit) -> Option<Lit>) -> Self {
        let faults = self.faults.iter().filter_map(|&fault| copy(fault));
        let mut faults = Vec::from_iter(faults.filter(|fault| fault.constant().is_none()));
        faults.sort_unstable();
        faults.dedup();
        Self { sums: self.sums.iter().filter_map(|sum| sum.copied(&copy)).collect(), faults }
    }

    pub fn extend(&mut self, others: Self) {
        self.sums.extend(others.sums);
        self.faults.extend(others.faults);
    }
}
