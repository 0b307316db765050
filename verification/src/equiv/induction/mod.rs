//! Proves two circuits equal by guessing how their states relate, and weakening the guess until it
//! follows from itself.
//!
//! The guess is always the strongest that fits all states seen so far. Where one step from a state
//! that fits it can lead to one that does not, that state is added. A bad guess can only cost the
//! proof: nothing is believed until a solver has shown the base case and the step.

mod derivations;
mod fitting;
mod frame;
mod hypothesis;
mod problem;
mod samples;
mod speculation;
mod tables;

use std::cell::LazyCell;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;

use self::derivations::Derivations;
use self::frame::{Frame, Probe, Stage};
use self::hypothesis::Hypothesis;
pub use self::problem::Induction;
use self::samples::{Origin, Samples};
use super::model::Partner;
use crate::Error;

impl Induction<'_> {
    /// Whether it has shown that no output ever differs. It gives up once `is_over` is set.
    pub fn proves(&self, is_over: &AtomicBool) -> Result<bool, Error> {
        let Some(mut samples) = Samples::of_random_runs(self) else { return Ok(false) };
        // Any two registers that never change look alike.
        let has_changed = |it: &Partner| {
            samples
                .relation(
                    self.miter.rails[1][it.register].value,
                    samples.zero(),
                    samples.zero(),
                    None,
                )
                .is_none()
        };
        let partners = self
            .partners
            .iter()
            .map(|it| Some(it.filter(|it| it.is_namesake || has_changed(it))?.register));
        let (mut derivations, mut partners) =
            (Derivations::new(self.miter), Vec::from_iter(partners));
        self.drop_refuted(&mut partners, &samples);
        self.drop_one_hot(&mut partners, &samples);
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(0);
        while !self.deadline.has_passed() && !is_over.load(Ordering::Relaxed) {
            let hypothesis = Hypothesis::fitting(self, &partners, &samples, &mut derivations);
            match self.first_flaw(&hypothesis, random)? {
                None => return Ok(true),
                Some((Probe::Breaks(states), origin)) => {
                    states.iter().for_each(|it| samples.add(it, origin))
                }
                Some(_) => break,
            }
            // What followed from false partners says nothing.
            if self.drop_refuted(&mut partners, &samples) && self.is_modest {
                samples.keep_runs();
                derivations.forget();
            }
        }
        Ok(false)
    }

    /// Whether it has dropped any. In a recoded word a bit may be equal by chance, so a whole word goes.
    fn drop_refuted(&self, partners: &mut [Option<usize>], samples: &Samples) -> bool {
        let ([gold, gate], registers) = (&self.miter.rails, &self.circuits[0].registers);
        let skips = self.is_modest.then_some(Origin::Guess);
        let is_refuted = |&index: &usize| {
            let (ours, unknown) =
                (gold[index].value, gold[index].unknown.unwrap_or(samples.zero()));
            partners[index]
                .is_some_and(|it| samples.relation(ours, unknown, gate[it].value, skips).is_none())
        };
        let refuted = Vec::from_iter((0..partners.len()).filter(is_refuted));
        let words = FxHashSet::from_iter(refuted.iter().filter_map(|&index| registers[index].word));
        let in_words = (0..partners.len())
            .filter(|&it| registers[it].word.is_some_and(|word| words.contains(&word)));
        refuted.iter().copied().chain(in_words).for_each(|index| partners[index] = None);
        !refuted.is_empty()
    }

    /// A word that was made one-hot looks like its partners, some of them inverted, until it changes.
    fn drop_one_hot(&self, partners: &mut [Option<usize>], samples: &Samples) {
        let [gold, gate] = &self.miter.rails;
        for bits in tables::words(&self.circuits[0]).filter(|bits| bits.len() > 1) {
            let pairs =
                bits.iter().filter_map(|&bit| Some((gold[bit], gate[partners[bit]?].value)));
            let is_inverted = pairs.clone().any(|(ours, theirs)| {
                let unknown = ours.unknown.unwrap_or(samples.zero());
                samples.relation(ours.value, unknown, theirs, None) == Some(true)
            });
            if is_inverted && samples.are_one_hot(&Vec::from_iter(pairs.map(|pair| pair.1))) {
                bits.into_iter().for_each(|bit| partners[bit] = None);
            }
        }
    }

    /// Guesses are mended before the rest is looked at, since a wrong one allows states in which
    /// even right claims fail.
    fn first_flaw(
        &self,
        hypothesis: &Hypothesis,
        random: &mut impl Rng,
    ) -> Result<Option<(Probe, Origin)>, Error> {
        let start = &LazyCell::new(
            Box::new(|| Frame::of_start(self, hypothesis)) as Box<dyn Fn() -> Frame>
        );
        let has_unknowns = hypothesis.unknowns.iter().any(Option::is_some);
        let [definite, step] = &[true, false].map(|it| {
            LazyCell::new(
                Box::new(move || Frame::of_step(self, hypothesis, it)) as Box<dyn Fn() -> Frame>
            )
        });
        // A state without X shows best how the sides relate.
        let first = [(false, Stage::Guesses), (true, Stage::Constants)]
            .map(|(solves, stage)| (definite, stage, solves, Origin::Guess));
        let checks = [
            (start, Stage::Guesses, false, Origin::Run),
            (step, Stage::Guesses, false, Origin::Guess),
            (step, Stage::Constants, true, Origin::Guess),
            (step, Stage::Guesses, true, Origin::Guess),
            (step, Stage::Rest, false, Origin::LastResort),
            (start, Stage::Guesses, true, Origin::Run),
            (start, Stage::Rest, true, Origin::Run),
            (step, Stage::Rest, true, Origin::LastResort),
        ];
        for (frame, stage, solves, origin) in
            first.into_iter().filter(|_| has_unknowns).chain(checks)
        {
            match if solves {
                frame.solve(stage, self, random)?
            } else {
                frame.simulate(stage, random)
            } {
                Probe::Holds => {}
                flaw => return Ok(Some((flaw, origin))),
            }
        }
        Ok(None)
    }
}
