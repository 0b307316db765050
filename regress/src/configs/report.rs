//! What came of the configurations.

use std::fmt;

use flitforge_testbench::Verdict;
use serde::Serialize;

use crate::junit;
use crate::shard::Shard;

/// The result of a run. It serialises to the JSON of `regress --configs`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Passed`].
    pub passed: bool,
    /// The worst of the configurations'.
    pub verdict: Verdict,
    /// The one shard that this is about, unless it is about all.
    pub shard: Option<Shard>,
    /// The pairs of extremes that a chip can have.
    pub pairs: usize,
    /// Those that are in a configuration which passed.
    pub pairs_passed: usize,
    /// In the order in which they ran.
    pub configurations: Vec<Configuration>,
}

/// One configuration's regression.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Configuration {
    /// What selects it on a command line.
    pub arguments: String,
    /// What came of it.
    #[serde(flatten)]
    pub run: crate::summary::Report,
}

impl Report {
    pub(super) fn new(
        configurations: Vec<Configuration>,
        pairs: usize,
        open: usize,
        shard: Shard,
    ) -> Self {
        let verdict = configurations
            .iter()
            .map(|each| each.run.verdict)
            .max()
            .unwrap_or(Verdict::Inconclusive);
        let shard = Some(shard).filter(|&shard| shard != Shard::WHOLE);
        Self {
            passed: verdict == Verdict::Passed,
            verdict,
            shard,
            pairs,
            pairs_passed: pairs - open,
            configurations,
        }
    }

    /// As a JUnit XML document, with a suite for each configuration.
    pub fn to_junit(&self) -> String {
        junit::document(
            self.configurations.iter().map(|each| each.run.junit_suite(each.arguments.clone())),
        )
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.run.cases, self.arguments.replace("--set ", ""))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for problem in self.configurations.iter().flat_map(|each| &each.run.problems) {
            writeln!(f, "{}, seed {}: {problem}\n", problem.test, problem.seed)?;
        }
        let Self { verdict, pairs, pairs_passed, configurations, .. } = self;
        let passed = configurations.iter().filter(|each| each.run.passed).count();
        write!(f, "{verdict}: {passed} of {} configurations passed, ", configurations.len())?;
        write!(f, "which have {pairs_passed} of the {pairs} pairs of extremes")?;
        self.shard.iter().try_for_each(|shard| write!(f, "; shard {shard}"))
    }
}
