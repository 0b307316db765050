//! Runs a test against many mutants at once.
//!
//! If it passes with a whole group on, it finds none of them; otherwise the group is halved. A mutant
//! is killed only by a run of its own, so two that hide each other can only lower the score.

use std::path::Path;
use std::time::{Duration, Instant};

use flitforge_eda::Deadline;
use flitforge_spec::Config;
use flitforge_testbench::cosim::{self, TestReport};
use flitforge_testbench::run::{Launch, Setup};
use flitforge_testbench::sim::{Simulator, VerilatorModel};
use flitforge_testbench::{Test, Verdict};

use super::mutants::SELECTOR;
use crate::Error;

/// A lone mutant gets so many times the patience: it takes a test long to give up on a dead link.
const LAST_CHANCE: u32 = 8;

pub struct Trial<'a> {
    pub config: &'a Config,
    pub model: &'a VerilatorModel,
    pub test: Test,
    pub seed: u64,
    /// For one run, which a mutant can keep from ending.
    pub patience: Duration,
    pub deadline: Deadline,
}

/// The fates so far, which all trials share.
pub trait Tally {
    fn is_alive(&self, mutant: usize) -> bool;
    fn kill(&self, mutant: usize, test: &'static str);
}

struct Chip<'a> {
    model: &'a VerilatorModel,
    mutants: &'a [usize],
}

impl Launch for Chip<'_> {
    fn launch(
        &self,
        seed: u64,
        _: Option<&Path>,
    ) -> Result<Box<dyn Simulator>, flitforge_testbench::Error> {
        let mut simulator = self.model.start(seed, None)?;
        let selector = simulator.ports().iter().position(|port| port.name == SELECTOR);
        let words = simulator.value_mut(selector.expect("the design is instrumented"));
        self.mutants.iter().for_each(|mutant| words[mutant / 32] |= 1 << (mutant % 32));
        Ok(Box::new(simulator))
    }
}

impl Trial<'_> {
    pub fn run(&self, mutants: &[usize]) -> Result<TestReport, Error> {
        let patience =
            self.patience.saturating_mul(if mutants.len() == 1 { LAST_CHANCE } else { 1 });
        let end = Instant::now().checked_add(self.deadline.within(patience).remaining());
        let mut setup = Setup::default();
        setup.seed = self.seed;
        Ok(cosim::run_test(
            self.config,
            &self.test,
            &setup,
            &Chip { model: self.model, mutants },
            end,
        )?)
    }

    /// Tells `tally` those of `mutants` that the test fails on, and says whether they may explain a failure.
    pub fn try_all(&self, mutants: &[usize], tally: &impl Tally) -> Result<bool, Error> {
        // Another trial may have killed some meanwhile.
        let left = &*Vec::from_iter(mutants.iter().copied().filter(|&it| tally.is_alive(it)));
        if left.is_empty() || self.deadline.has_passed() {
            return Ok(left.len() < mutants.len());
        }
        match (self.run(left)?.verdict, left) {
            (Verdict::Passed, _) => return Ok(left.len() < mutants.len()),
            (Verdict::Failed, &[mutant]) => tally.kill(mutant, self.test.name()),
            (_, [_]) => {}
            _ => self.try_halves(left, tally)?,
        }
        Ok(true)
    }

    /// If the first half is innocent, the second need not be run as a whole.
    fn try_halves(&self, failed: &[usize], tally: &impl Tally) -> Result<(), Error> {
        let (first, second) = failed.split_at(failed.len() / 2);
        match self.try_all(first, tally)? || second.len() == 1 {
            true => self.try_all(second, tally).map(drop),
            false => self.try_halves(second, tally),
        }
    }
}
