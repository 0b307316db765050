//! What became of the mutants.

use std::fmt;

use flitforge_hdl::Design;
use flitforge_hdl::faults::{Change, Shown};
use flitforge_testbench::Verdict;
use serde::{Deserialize, Serialize};

/// An expression is cut to this in the report for people.
const SHOWN_CHARACTERS: usize = 100;

/// The result of a run. It serialises to the JSON of `mutate`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Passed`].
    pub passed: bool,
    /// It fails if a test does on the design itself, or if the score is below the least.
    pub verdict: Verdict,
    /// Why it did not pass, if it did not.
    pub reason: Option<String>,
    /// The seed that was used.
    pub seed: u64,
    /// The mutants that a test failed on.
    pub killed: usize,
    /// Those that no test failed on, and that are not proved harmless.
    pub survived: usize,
    /// Those that are proved equivalent to the design.
    pub harmless: usize,
    /// `killed`, in percent of it and `survived`.
    pub score: f64,
    /// Each that was tried.
    pub mutants: Vec<MutantReport>,
}

/// One mutant.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MutantReport {
    /// Its number, for this design, seed, count and choice of modules.
    pub number: usize,
    /// The module that it is in.
    pub module: String,
    /// The one instance of that module which has it, unless all do.
    pub instance: Option<String>,
    /// Where its statement starts in that module's file.
    pub line: usize,
    /// The expression there.
    pub old: String,
    /// What it becomes.
    pub new: String,
    /// What became of it.
    pub fate: Fate,
    /// The test that killed it.
    pub test: Option<&'static str>,
}

/// What became of a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fate {
    /// A test failed.
    Killed,
    /// No test failed.
    Survived,
    /// No test could have.
    Harmless,
}

impl MutantReport {
    pub(super) fn new(number: usize, mutant: &Change, design: &Design) -> Self {
        let module = design.files[mutant.file].name.trim_end_matches(".v").to_owned();
        let Shown { line, old, new } = design.show(mutant);
        Self {
            number,
            module,
            instance: design.instance_of(mutant),
            line,
            old,
            new,
            fate: Fate::Survived,
            test: None,
        }
    }
}

impl Report {
    /// `stop` is what ended the run early.
    pub(super) fn new(
        mutants: Vec<MutantReport>,
        seed: u64,
        least_score: f64,
        stop: Option<(Verdict, String)>,
    ) -> Self {
        let count = |fate| mutants.iter().filter(|mutant| mutant.fate == fate).count();
        let [killed, survived, harmless] =
            [Fate::Killed, Fate::Survived, Fate::Harmless].map(count);
        let score = 100.0 * killed as f64 / (killed + survived).max(1) as f64;
        let (verdict, reason) = match stop {
            Some((verdict, reason)) => (verdict, Some(reason)),
            None if killed + survived == 0 => {
                (Verdict::Inconclusive, Some("every mutant is harmless".into()))
            }
            None if score < least_score => {
                (Verdict::Failed, Some(format!("the score is below {least_score}%")))
            }
            None => (Verdict::Passed, None),
        };
        Self {
            passed: verdict == Verdict::Passed,
            verdict,
            reason,
            seed,
            killed,
            survived,
            harmless,
            score,
            mutants,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let survivors = self.mutants.iter().filter(|mutant| mutant.fate == Fate::Survived);
        for MutantReport { number, module, instance, line, old, new, .. } in survivors {
            let place = instance.as_ref().map(|path| format!(" in {path}")).unwrap_or_default();
            writeln!(f, "{module}.v:{line}: mutant {number} survived{place}")?;
            writeln!(f, "    - {old:.SHOWN_CHARACTERS$}\n    + {new:.SHOWN_CHARACTERS$}")?;
        }
        let Self { verdict, killed, survived, harmless, score, seed, .. } = self;
        write!(f, "\n{verdict}: {killed} killed, {survived} survived, {harmless} harmless; ")?;
        write!(f, "score {:.1}%, seed {seed}", (score * 10.0).floor() / 10.0)?;
        self.reason.iter().try_for_each(|reason| write!(f, "; {reason}"))
    }
}
