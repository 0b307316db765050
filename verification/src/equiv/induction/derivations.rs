//! Registers that hold what the other side computes from its state, as after retiming or copying.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hypothesis::{Company, Derivation, Hypothesis};
use super::samples::{Fit, Samples};
use crate::equiv::model::Miter;
use crate::logic::{Lanes, Lit, Node, Trit};

/// The latches times the signals that are held against each other.
const MOST_PAIRS: usize = 200_000_000;
const MOST_CANDIDATES: usize = 4096;

pub struct Derivations<'a> {
    miter: &'a Miter,
    /// By side: the signals that depend on no input.
    signals: [Vec<Trit>; 2],
    /// By latch: the other side's signals that it may equal, and how many samples have been seen.
    candidates: FxHashMap<usize, (Vec<Candidate>, usize)>,
}

#[derive(Clone, Copy)]
struct Candidate {
    signal: Trit,
    fit: Fit,
    /// The lanes in which it was known.
    evidence: u32,
}

impl<'a> Derivations<'a> {
    pub fn new(miter: &'a Miter) -> Self {
        let graph = &miter.machine.graph;
        let mut sees_input = vec![false; graph.size()];
        miter.machine.inputs.iter().for_each(|input| sees_input[input.node()] = true);
        for (index, node) in graph.nodes().iter().enumerate() {
            if let Node::And(a, b) | Node::Xor(a, b) = node {
                sees_input[index] = sees_input[a.node()] || sees_input[b.node()];
            }
        }
        let signals = [0, 1].map(|side| {
            let mut seen = FxHashSet::from_iter([0]);
            let signals =
                miter.signals[side].iter().map(|&it| if side == 0 { it } else { it.value.into() });
            let is_of_state =
                |it: &Trit| !sees_input[it.value.node()] && !sees_input[it.unknown.node()];
            signals.filter(|it| is_of_state(it) && seen.insert(it.value.node())).collect()
        });
        Self { miter, signals, candidates: FxHashMap::default() }
    }

    pub fn forget(&mut self) {
        self.candidates.clear();
    }

    /// None of their signals depends on a latch that is derived.
    pub fn fitting(
        &mut self,
        samples: &Samples,
        hypothesis: &Hypothesis,
        company: &[Company],
    ) -> Vec<Derivation> {
        let tabled =
            FxHashSet::from_iter(hypothesis.tables.iter().flat_map(|table| &table.columns));
        let orphans = [1, 0].map(|side| {
            let is_orphan = |latch: &usize| {
                let Company { has_gold, has_gate, has_other } = company[*latch];
                has_gold != has_gate && !has_other && !tabled.contains(latch)
            };
            let latches = self.miter.rails[side].iter().map(|rails| rails.value).filter(is_orphan);
            Vec::from_iter(
                latches.take(MOST_PAIRS / (self.signals[1 - side].len() + 1)).map(|it| (it, side)),
            )
        });
        self.sift(samples, &orphans.concat());

        let (machine, mut derived) = (&self.miter.machine, Vec::<Derivation>::new());
        for orphans in orphans {
            let roots =
                Vec::from_iter(derived.iter().flat_map(|it| [it.signal.value, it.signal.unknown]));
            let is_used = machine.graph.cone(&roots, |_| None);
            let mut is_derived = vec![false; machine.graph.size()];
            let (mut used, earlier) =
                (FxHashSet::default(), FxHashSet::from_iter(derived.iter().map(|it| it.latch)));
            for (index, latch) in machine.latches.iter().enumerate() {
                used.extend(Some(hypothesis.source(index)).filter(|_| is_used[latch.state.node()]));
                is_derived[latch.state.node()] = earlier.contains(&hypothesis.source(index));
            }
            for (index, node) in machine.graph.nodes().iter().enumerate() {
                if let Node::And(a, b) | Node::Xor(a, b) = node {
                    is_derived[index] = is_derived[a.node()] || is_derived[b.node()];
                }
            }
            for (latch, _) in orphans.into_iter().filter(|(latch, _)| !used.contains(latch)) {
                let candidates = self.candidates[&latch].0.iter();
                let usable =
                    candidates.filter(|it| it.evidence > 0 && !is_derived[it.signal.value.node()]);
                derived.extend(usable.min_by_key(|it| Reverse(it.evidence)).map(|best| {
                    Derivation {
                        latch,
                        signal: if best.fit.has_differed { !best.signal } else { best.signal },
                    }
                }));
            }
        }
        derived
    }

    /// Holds the candidates of each latch, which comes with its side, against the samples that are new to it.
    fn sift(&mut self, samples: &Samples, orphans: &[(usize, usize)]) {
        let Miter { machine, rails, .. } = self.miter;
        let unknown_of =
            FxHashMap::from_iter(rails[0].iter().filter_map(|it| Some((it.value, it.unknown?))));
        let seen = |latch| {
            self.candidates
                .get(&latch)
                .map_or(0, |it| if it.0.is_empty() { usize::MAX } else { it.1 })
        };
        let first = orphans.iter().map(|&(latch, _)| seen(latch)).min().unwrap_or(usize::MAX);
        let mut values = machine.graph.values();
        // The latest samples are the most varied, so they leave the fewest candidates.
        for at in (first.min(samples.count())..samples.count()).rev() {
            let latches = machine.latches.iter().enumerate();
            latches.for_each(|(index, latch)| values.set(latch.state, samples.of(index)[at]));
            machine.graph.evaluate(&mut Lanes, &mut values);
            for &(latch, side) in orphans {
                let known = !unknown_of.get(&latch).map_or(0, |&it| samples.of(it)[at]);
                let survives = |candidate: &mut Candidate| {
                    let counts = known & !values.get(candidate.signal.unknown);
                    candidate.evidence += counts.count_ones();
                    candidate
                        .fit
                        .allows(samples.of(latch)[at] ^ values.get(candidate.signal.value), counts)
                };
                let (candidates, seen) = self.candidates.entry(latch).or_insert_with(|| {
                    let new = |&signal| Candidate { signal, fit: Fit::default(), evidence: 0 };
                    let all = self.signals[1 - side].iter().map(new);
                    (
                        all.filter(|it| it.signal.unknown != Lit::TRUE && survives(&mut { *it }))
                            .collect(),
                        0,
                    )
                });
                if at >= *seen {
                    candidates.retain_mut(survives);
                }
            }
        }
        for (latch, _) in orphans {
            let (candidates, seen) = self.candidates.entry(*latch).or_default();
            candidates.sort_by_key(|candidate| Reverse(candidate.evidence));
            candidates.truncate(MOST_CANDIDATES);
            candidates.shrink_to_fit();
            *seen = samples.count();
        }
    }
}
