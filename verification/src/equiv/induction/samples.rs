//! States of the miter that the relation must allow, 64 to a sample.

use super::problem::Induction;
use crate::solve::Explorer;

const MOST_ROUNDS: usize = 300;

/// Where a sample is from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A run from power-up.
    Run,
    /// A step from a state that a guess allowed. It may be a state that no run has.
    Guess,
    /// The same, when there was no guess left to mend but that partners are equal.
    LastResort,
}

pub struct Samples {
    /// By latch, and then by sample. A last one stands for the constant 0.
    latches: Vec<Vec<u64>>,
    pub origins: Vec<Origin>,
}

impl Samples {
    /// `None` if an output differs in one of them.
    pub fn of_random_runs(
        &Induction { miter, goal, settling, deadline, .. }: &Induction,
    ) -> Option<Self> {
        let mut explorer = Explorer::new(&miter.machine, settling);
        let deadline = deadline.within(deadline.remaining() / 8);
        let may_start = |round| round < MOST_ROUNDS && !deadline.has_passed();
        if explorer.run(goal, Explorer::patience(&miter.machine), may_start).is_some() {
            return None;
        }
        let mut samples = Self {
            latches: vec![Vec::new(); miter.machine.latches.len() + 1],
            origins: Vec::new(),
        };
        explorer.states().for_each(|state| samples.add(&state, Origin::Run));
        Some(samples)
    }

    pub fn add(&mut self, state: &[u64], origin: Origin) {
        let words = state.iter().chain([&0]);
        self.latches.iter_mut().zip(words).for_each(|(latch, &word)| latch.push(word));
        self.origins.push(origin);
    }

    pub fn keep_runs(&mut self) {
        for latch in &mut self.latches {
            let mut origins = self.origins.iter();
            latch.retain(|_| origins.next() == Some(&Origin::Run));
        }
        self.origins.retain(|&origin| origin == Origin::Run);
    }

    pub fn count(&self) -> usize {
        self.origins.len()
    }

    /// The place of the constant 0 among the latches.
    pub fn zero(&self) -> usize {
        self.latches.len() - 1
    }

    pub fn of(&self, latch: usize) -> &[u64] {
        &self.latches[latch]
    }

    /// Whether exactly one of them is set, in all samples.
    pub fn are_one_hot(&self, latches: &[usize]) -> bool {
        (0..self.count()).all(|at| {
            let mut words = latches.iter().map(|&latch| self.of(latch)[at]);
            words.try_fold(0, |set, word| (set & word == 0).then_some(set | word)) == Some(!0)
        })
    }

    /// Whether `ours` is the inverse of `theirs`, if it is that or equal wherever `unknown` is 0.
    pub fn relation(
        &self,
        ours: usize,
        unknown: usize,
        theirs: usize,
        skips: Option<Origin>,
    ) -> Option<bool> {
        let words =
            self.of(ours).iter().zip(self.of(theirs)).zip(self.of(unknown)).zip(&self.origins);
        let words = words.filter(|(_, origin)| Some(**origin) != skips).map(|(words, _)| words);
        let mut fit = Fit::default();
        let mut words = words.map(|((ours, theirs), unknown)| (ours ^ theirs, !unknown));
        words.all(|(differs, known)| fit.allows(differs, known)).then_some(fit.has_differed)
    }
}

/// How two signals have related so far.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    pub has_agreed: bool,
    pub has_differed: bool,
}

impl Fit {
    /// Whether they are still always equal, or always opposite.
    pub fn allows(&mut self, differs: u64, counts: u64) -> bool {
        self.has_agreed |= !differs & counts != 0;
        self.has_differed |= differs & counts != 0;
        !(self.has_agreed && self.has_differed)
    }
}
