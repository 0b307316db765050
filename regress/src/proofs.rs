//! Proofs as cases of a regression.

use std::time::Duration;

use flitforge_eda::Deadline;
use flitforge_testbench::run::Effort;
use flitforge_verification::prove;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::options::Options;

/// One built-in proof at one size.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Proof {
    pub name: String,
    pub size: String,
}

impl Proof {
    /// Those that `options` ask for.
    pub fn select(options: &Options) -> Result<Vec<Self>, Error> {
        let Some(filter) = &options.proofs else { return Ok(Vec::new()) };
        if options.setup.engine.folder().is_some() || options.suite.is_some() {
            let problem = "the proofs are about the generated chip, and say nothing of other Verilog \
                           or other tests: run `flitforge prove` by itself";
            return Err(Error::BadInput(problem.into()));
        }
        let mut selection = prove::Options::default();
        (selection.filter, selection.quick) =
            (Some(filter.clone()), options.setup.effort == Effort::Quick);
        let selected = prove::names_and_sizes(&selection)?.into_iter();
        Ok(selected.map(|(name, size)| Self { name, size }).collect())
    }

    /// What stands for a test's name in its case. No test's name has a space.
    pub fn title(&self) -> String {
        format!("proof {} {}", self.name, self.size).trim_end().into()
    }

    pub fn replay(&self) -> String {
        let filter = format!("{} {}", self.name, self.size);
        format!("flitforge prove --test {}", shlex::try_quote(&filter).unwrap_or_default())
    }

    /// How it ended, why unless it is proved, and after how long.
    pub fn run(&self, deadline: Deadline) -> Result<(prove::Outcome, String, Duration), Error> {
        let report = prove::run_one(&self.name, &self.size, deadline)?;
        Ok((
            report.result,
            report.reason.unwrap_or_default(),
            Duration::from_secs_f64(report.seconds),
        ))
    }
}
