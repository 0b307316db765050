//! What came of the proofs.

use std::fmt;
use std::path::PathBuf;

use flitforge_testbench::Verdict;
use serde::{Deserialize, Serialize};

use crate::waves::Waves;

/// What came of one proof at one size.
pub(super) enum Finding {
    Proved,
    /// The assertions hold for this many cycles. The obstacle is those that fail from a state that
    /// may be unreachable.
    Bounded {
        cycles: usize,
        obstacle: Option<(String, Waves)>,
    },
    Unknown(String),
    Failed {
        why: String,
        waves: Option<Waves>,
    },
}

impl Finding {
    pub fn out_of_time() -> Self {
        Self::Unknown("the time limit was reached".into())
    }

    pub fn failed(why: String) -> Self {
        Self::Failed { why, waves: None }
    }
}

/// The result of a run. It serialises to the JSON of `prove`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every proof is [`Outcome::Proved`].
    pub passed: bool,
    /// The worst of them.
    pub verdict: Verdict,
    /// Whether the proofs are flitforge's own, and not those of a folder.
    pub built_in: bool,
    /// Each selected proof, at each of its sizes.
    pub proofs: Vec<ProofReport>,
}

/// One proof at one size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProofReport {
    /// The proof's name.
    pub name: String,
    /// The settings of its subject.
    pub size: String,
    /// How it ended.
    pub result: Outcome,
    /// Why, unless it is proved.
    pub reason: Option<String>,
    /// A VCD file that shows the reason.
    pub waves: Option<PathBuf>,
    /// The time that it took, with its covers and mutants.
    pub seconds: f64,
    /// What it is about.
    pub properties: Vec<PropertyReport>,
}

/// One named property.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PropertyReport {
    /// Its label in the harness.
    pub name: String,
    /// What it promises.
    pub says: String,
    /// The cycle in which a trace reached its cover.
    pub covered_in_cycle: Option<usize>,
    /// The cycle in which its mutant broke it. Only a proof's first size has mutants.
    pub mutant_failed_in_cycle: Option<usize>,
}

/// How a proof ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It holds in every cycle, its covers are reached, and its mutants break it.
    Proved,
    /// It holds in the first few cycles, and no more is known.
    Bounded,
    /// Time ran out.
    Inconclusive,
    /// It does not hold, or it shows nothing.
    Failed,
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Proved => Self::Passed,
            Outcome::Bounded | Outcome::Inconclusive => Self::Inconclusive,
            Outcome::Failed => Self::Failed,
        }
    }
}

impl Report {
    pub(super) fn new(proofs: Vec<ProofReport>, built_in: bool) -> Self {
        let verdicts = proofs.iter().map(|proof| Verdict::from(proof.result));
        let verdict = verdicts.max().unwrap_or(Verdict::Inconclusive);
        Self { passed: verdict == Verdict::Passed, verdict, built_in, proofs }
    }
}

impl fmt::Display for ProofReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, size, seconds, .. } = self;
        let result = match self.result {
            Outcome::Proved => "proved",
            Outcome::Bounded => "bounded",
            Outcome::Inconclusive => "inconclusive",
            Outcome::Failed => "FAILED",
        };
        write!(f, "{name:<18}{result:<13}{seconds:>7.1} s  {size}")?;
        self.reason.iter().try_for_each(|reason| write!(f, "\n    {reason}"))?;
        self.waves.iter().try_for_each(|path| write!(f, "\n    waves: {}", path.display()))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for sizes in self.proofs.chunk_by(|a, b| a.name == b.name) {
            sizes.iter().try_for_each(|proof| writeln!(f, "{proof}"))?;
            for PropertyReport { name, says, .. } in &sizes[0].properties {
                writeln!(f, "    {name}: {says}")?;
            }
        }
        let proved = self.proofs.iter().filter(|proof| proof.result == Outcome::Proved).count();
        write!(f, "\n{}: {proved} of {} proved", self.verdict, self.proofs.len())
    }
}
