//! The result of a shard, or of all together.

use std::fmt;
use std::path::{Path, PathBuf};

use flitforge_spec::{Config, REVISION};
use flitforge_testbench::Verdict;
use flitforge_testbench::coverage::Coverage;
use flitforge_testbench::run::SimulatorKind;
use flitforge_verification::prove::Outcome;
use serde::{Deserialize, Serialize};

use crate::Shard;
use crate::campaign::{Case, Request};
use crate::journal::{Contents, Entry};
use crate::proofs::Proof;

/// More are only in the JSON and the JUnit report.
const MOST_PROBLEMS_SHOWN: usize = 20;
/// The reason of a proof without a result.
pub(crate) const NOT_RUN: &str = "it was not run";

/// The result of a run. It serialises to the JSON of `regress`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Passed`].
    pub passed: bool,
    /// The worst of the cases'. A lost shard is a failure, and a case that was not run is inconclusive.
    pub verdict: Verdict,
    /// The chip.
    #[serde(skip)]
    pub config: Config,
    /// Its revision. A merge may be of another than this flitforge makes.
    #[serde(skip)]
    pub revision: u32,
    /// The name of a user's tests, if it ran those.
    #[serde(skip)]
    pub suite: Option<String>,
    /// What ran it, unless time ran out before it was built.
    pub simulator: Option<SimulatorKind>,
    /// The first seed.
    pub seed: u64,
    /// How many seeds each test has, in all shards together.
    pub seeds: u64,
    /// The one shard that this is about, unless it is about all.
    pub shard: Option<Shard>,
    /// The shards that left no results, or died before their end.
    pub lost_shards: Vec<Shard>,
    /// Where the results are kept.
    pub folder: String,
    /// Of all tests and proofs together.
    pub cases: Counts,
    /// The cases that an earlier run had done.
    pub resumed: usize,
    /// Packets checked.
    pub packets: u64,
    /// Clock cycles simulated.
    pub cycles: u64,
    /// Each selected test.
    pub tests: Vec<TestReport>,
    /// Each selected proof, at each size.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proofs: Vec<ProofReport>,
    /// Each case that failed or is inconclusive.
    pub problems: Vec<Problem>,
    /// If it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    #[serde(skip)]
    pub(crate) passes: Vec<Entry>,
}

/// How some cases ended.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counts {
    /// Those whose checks all held.
    pub passed: usize,
    /// Those in which a check failed, or the simulator crashed.
    pub failed: usize,
    /// Those that reached their time limit, or left open what was due.
    pub inconclusive: usize,
    /// Those without a result.
    pub not_run: usize,
}

/// One test, over its seeds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestReport {
    /// The test's name.
    pub name: String,
    /// How its cases ended.
    #[serde(flatten)]
    pub cases: Counts,
}

/// One proof at one size.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProofReport {
    /// The proof's name.
    pub name: String,
    /// The settings of its subject.
    pub size: String,
    /// How it ended. One that was not run is inconclusive.
    pub result: Outcome,
    /// Why, unless it is proved.
    pub reason: Option<String>,
}

/// A case that did not pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// The test's name.
    pub test: String,
    /// The seed.
    pub seed: u64,
    /// How it ended.
    pub verdict: Verdict,
    /// What was seen.
    pub message: String,
    /// A command that runs it again.
    pub replay: String,
    /// The time that it took.
    pub milliseconds: u64,
}

impl Counts {
    fn add(&mut self, verdict: Option<Verdict>) {
        *match verdict {
            Some(Verdict::Passed) => &mut self.passed,
            Some(Verdict::Failed) => &mut self.failed,
            Some(Verdict::Inconclusive) => &mut self.inconclusive,
            None => &mut self.not_run,
        } += 1;
    }
}

impl Report {
    /// Of the `wanted` shards, of which those in `found`, at least one, have left results.
    pub(crate) fn new(found: &[Contents], wanted: &[Shard], folder: &Path) -> Self {
        let (campaign, bins) = (&found[0].campaign, &found[0].bins);
        let mut report = Self::empty(&campaign.request, wanted, folder.to_owned());
        for &shard in wanted {
            let contents = found.iter().find(|contents| contents.shard == shard);
            report.lost_shards.extend((!contents.is_some_and(|it| it.has_ended)).then_some(shard));
            for case in campaign.request.cases(shard) {
                let entry = contents.and_then(|contents| contents.entries.get(&case));
                report.add(&campaign.request, &case, entry, || campaign.replay(&case));
            }
        }
        report.problems.sort_by_key(|it| (std::cmp::Reverse(it.verdict), it.test.clone(), it.seed));

        let Counts { failed, inconclusive, not_run, .. } = report.cases;
        let verdict = match (failed + report.lost_shards.len(), inconclusive + not_run) {
            (0, 0) => Verdict::Passed,
            (0, _) => Verdict::Inconclusive,
            _ => Verdict::Failed,
        };
        let is_hit = |bin| found.iter().any(|contents| contents.hits.contains(&bin));
        let coverage = campaign.request.coverage.then(|| bins.coverage(is_hit));
        let (passed, simulator) = (verdict == Verdict::Passed, Some(campaign.simulator));
        Self { passed, verdict, revision: campaign.revision, simulator, coverage, ..report }
    }

    /// Follows the verdict, if that says nothing of the chip that this flitforge makes.
    pub(crate) fn revision_remark(&self) -> String {
        match self.revision {
            REVISION => String::new(),
            other => format!(" (revision {other} of the chip, not revision {REVISION})"),
        }
    }

    /// Time ran out before the simulator was built.
    pub(crate) fn unstarted(request: &Request, shard: Shard) -> Self {
        let mut report = Self::empty(request, &[shard], PathBuf::new());
        request.cases(shard).iter().for_each(|case| report.add(request, case, None, String::new));
        report
    }

    fn empty(request: &Request, shards: &[Shard], folder: PathBuf) -> Self {
        let test = |name: &String| TestReport { name: name.clone(), cases: Counts::default() };
        Self {
            passed: false,
            verdict: Verdict::Inconclusive,
            config: request.config.clone(),
            revision: REVISION,
            suite: request.suite.as_ref().map(|suite| suite.name.clone()),
            simulator: None,
            seed: request.first_seed,
            seeds: request.seeds,
            shard: shards.first().copied().filter(|_| (shards.len() as u64) < request.shards),
            lost_shards: Vec::new(),
            folder: folder.display().to_string(),
            cases: Counts::default(),
            resumed: 0,
            packets: 0,
            cycles: 0,
            tests: request.tests.iter().map(test).collect(),
            proofs: Vec::new(),
            problems: Vec::new(),
            coverage: None,
            passes: Vec::new(),
        }
    }

    fn add(
        &mut self,
        request: &Request,
        case: &Case,
        entry: Option<&Entry>,
        replay: impl FnOnce() -> String,
    ) {
        if let Some(Proof { name, size }) = request.proof(case).cloned() {
            let result = entry.and_then(|entry| entry.result).unwrap_or(Outcome::Inconclusive);
            let reason = entry.map_or(NOT_RUN, |entry| &entry.message);
            let reason = (result != Outcome::Proved).then(|| reason.into());
            self.proofs.push(ProofReport { name, size, result, reason });
        }
        let verdict = entry.map(|entry| entry.verdict);
        let own = self.tests.iter_mut().filter(|each| each.name == case.test);
        own.map(|each| &mut each.cases).chain([&mut self.cases]).for_each(|it| it.add(verdict));
        let Some(entry) = entry.cloned() else { return };
        self.packets = self.packets.saturating_add(entry.packets);
        self.cycles = self.cycles.saturating_add(entry.cycles);
        if entry.verdict == Verdict::Passed {
            return self.passes.push(entry);
        }
        let Entry { case, verdict, message, milliseconds, .. } = entry;
        let (test, seed, replay) = (case.test, case.seed, replay());
        self.problems.push(Problem { test, seed, verdict, message, replay, milliseconds });
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} passed", self.passed)?;
        let others = [
            (self.failed, "FAILED"),
            (self.inconclusive, "inconclusive"),
            (self.not_run, "not run"),
        ];
        let mut others = others.into_iter().filter(|(count, _)| *count > 0);
        others.try_for_each(|(count, what)| write!(f, ", {count} {what}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n  replay:   {}", self.message, self.replay)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.tests.iter().try_for_each(|test| writeln!(f, "{:<19}{}", test.name, test.cases))?;
        if !self.proofs.is_empty() {
            let proved = self.proofs.iter().filter(|proof| proof.result == Outcome::Proved);
            writeln!(f, "{:<19}{} of {} proved", "proofs", proved.count(), self.proofs.len())?;
        }
        for problem in self.problems.iter().take(MOST_PROBLEMS_SHOWN) {
            writeln!(f, "\n{}, seed {}: {problem}", problem.test, problem.seed)?;
        }
        if self.problems.len() > MOST_PROBLEMS_SHOWN {
            writeln!(f, "\n--json and --junit list all {} problems", self.problems.len())?;
        }
        self.coverage.iter().try_for_each(|coverage| write!(f, "\n{coverage}"))?;
        writeln!(f)?;
        for shard in &self.lost_shards {
            writeln!(f, "shard {shard} is missing, or did not end")?;
        }
        let Self { verdict, cases, resumed, packets, folder, seed, seeds, .. } = self;
        let Some(simulator) = self.simulator else {
            return write!(
                f,
                "{verdict}: the time limit was reached while the simulator was built"
            );
        };
        write!(f, "the results are in {folder}")?;
        if *resumed > 0 {
            write!(f, "; {resumed} are from an earlier run")?;
        }
        write!(f, "\n{verdict}{}: {cases}; ", self.revision_remark())?;
        write!(f, "{packets} packets; simulator {simulator}, ")?;
        write!(f, "seeds {seed} to {}", seed + (seeds - 1))?;
        self.shard.iter().try_for_each(|shard| write!(f, ", shard {shard}"))
    }
}
