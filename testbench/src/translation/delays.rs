//! The cycles in which a miss at one port had reason to wait.

use std::ops::Range;

#[derive(Default)]
pub(super) struct Delays(Vec<Range<u64>>);

impl Delays {
    /// `cycles` starts no earlier than any that was added before.
    pub fn add(&mut self, cycles: Range<u64>) {
        match self.0.last_mut() {
            Some(last) if cycles.start <= last.end => last.end = last.end.max(cycles.end),
            _ => self.0.push(cycles),
        }
    }

    pub fn within(&self, span: Range<u64>) -> u64 {
        let recent = self.0.iter().rev().take_while(|each| each.end > span.start);
        recent.map(|each| each.end.min(span.end).saturating_sub(each.start.max(span.start))).sum()
    }
}
