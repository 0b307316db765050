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

pub struct Trial<'a> {
    pub config: &'a Config,
    pub model: &'a VerilatorModel,
    pub test: Test,
    pub seed: u64,
    /// For one run, which a mutant can keep from ending.
    pub patience: Duration,
    pub deadline: Deadline,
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
        let end = Instant::now().checked_add(self.deadline.within(self.patience).remaining());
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

    /// Those of `mutants` that the test fails on.
    pub fn kills(&self, mutants: &[usize]) -> Result<Vec<usize>, Error> {
        if mutants.is_empty() || self.deadline.has_passed() {
            return Ok(Vec::new());
        }
        match (self.run(mutants)?.verdict, mutants) {
            (Verdict::Failed, &[mutant]) => Ok(vec![mutant]),
            (Verdict::Passed, _) | (_, [_]) => Ok(Vec::new()),
            _ => self.kills_in_failed(mutants),
        }
    }

    /// If the first half is innocent, the second need not be run as a whole.
    fn kills_in_failed(&self, mutants: &[usize]) -> Result<Vec<usize>, Error> {
        let (first, second) = mutants.split_at(mutants.len() / 2);
        let mut killed = self.kills(first)?;
        killed.extend(match killed.is_empty() && second.len() > 1 {
            true => self.kills_in_failed(second)?,
            false => self.kills(second)?,
        });
        Ok(killed)
    }
}
