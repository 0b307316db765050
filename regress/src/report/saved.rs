//! A saved result: how a command labels its JSON, and what the page reads of it.

use std::collections::BTreeMap;
use std::fmt;

use flitforge_spec::{Config, REVISION};
use flitforge_testbench::Verdict;
use flitforge_testbench::coverage::Coverage;
use flitforge_verification::PREFIX;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ProofReport;

pub(super) const FORMAT: u64 = 1;

/// A command's report, with what is needed to tell later what it is of.
#[derive(Debug, Serialize)]
pub struct Record<'a, R> {
    format: u64,
    revision: u32,
    kind: &'a str,
    command: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    suite: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    config: Option<&'a Config>,
    #[serde(flatten)]
    report: &'a R,
}

impl<'a, R> Record<'a, R> {
    /// `kind` is the name of the module that made `report`, and `command` is what the user typed.
    pub fn new(kind: &'a str, command: &'a str, config: Option<&'a Config>, report: &'a R) -> Self {
        Self { format: FORMAT, revision: REVISION, kind, command, suite: None, config, report }
    }

    /// For a report on a user's tests, if there is a `suite`.
    pub fn of_suite(self, suite: Option<&'a str>) -> Self {
        Self { suite, ..self }
    }

    /// For a report that was made from stored results, whose chip may be of another revision.
    pub fn of_revision(self, revision: u32) -> Self {
        Self { revision, ..self }
    }
}

impl<R: fmt::Display> fmt::Display for Record<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.report.fmt(f)
    }
}

#[derive(Deserialize)]
pub(super) struct Saved {
    #[serde(skip)]
    pub file: String,
    #[serde(default = "crate::revision::first")]
    pub revision: u32,
    pub command: String,
    #[serde(default)]
    pub suite: Option<String>,
    pub config: Option<Config>,
    pub verdict: Verdict,
    #[serde(default)]
    pub reason: Option<String>,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Body {
    Cosim {
        simulator: String,
        packets: u64,
        tests: Vec<CosimTest>,
        coverage: Option<Coverage>,
    },
    Regress(Regression),
    Configs {
        pairs: u64,
        pairs_passed: u64,
        shard: Option<String>,
        configurations: Vec<Configuration>,
    },
    Prove {
        built_in: bool,
        proofs: Vec<ProofReport>,
    },
    Mutate {
        killed: u64,
        survived: u64,
        harmless: u64,
        score: f64,
        mutants: Vec<Mutant>,
    },
    Synth(Synthesis),
    Perf(Measurement),
    Sweep {
        keys: Vec<String>,
        points: Vec<Measurement>,
    },
    /// Each test of `cargo test`, by the last part of its name.
    #[serde(skip)]
    RustTests(BTreeMap<String, Verdict>),
}

#[derive(Deserialize)]
pub(super) struct CosimTest {
    pub name: String,
    pub verdict: Verdict,
    pub failure: Option<CosimFailure>,
    pub reason: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct CosimFailure {
    pub expected: String,
    pub actual: String,
    pub replay: String,
}

#[derive(Deserialize)]
pub(super) struct Regression {
    pub simulator: Option<String>,
    pub packets: u64,
    pub seeds: u64,
    pub shard: Option<String>,
    pub lost_shards: Vec<String>,
    pub tests: Vec<crate::TestReport>,
    #[serde(default)]
    pub proofs: Vec<ProofReport>,
    pub problems: Vec<crate::Problem>,
    pub coverage: Option<Coverage>,
}

#[derive(Deserialize)]
pub(super) struct Configuration {
    pub arguments: String,
    pub verdict: Verdict,
    pub problems: Vec<crate::Problem>,
}

#[derive(Deserialize)]
pub(super) struct Mutant {
    pub module: String,
    pub line: u64,
    pub old: String,
    pub new: String,
    pub fate: flitforge_verification::mutate::Fate,
}

#[derive(Deserialize)]
pub(super) struct Synthesis {
    #[serde(flatten)]
    pub total: flitforge_verification::synth::Size,
    pub longest_path: Option<LongestPath>,
    pub modules: Vec<Module>,
    pub check: Option<Check>,
}

#[derive(Deserialize)]
pub(super) struct LongestPath {
    pub gates: u64,
}

#[derive(Deserialize)]
pub(super) struct Module {
    pub name: String,
    pub instances: usize,
    #[serde(flatten)]
    pub own: flitforge_verification::synth::Size,
}

#[derive(Deserialize)]
pub(super) struct Check {
    pub verdict: String,
}

#[derive(Deserialize)]
pub(super) struct Measurement {
    #[serde(default)]
    pub settings: Map<String, Value>,
    pub offered: Option<f64>,
    pub throughput: Option<f64>,
    pub latency_cycles: Option<Latency>,
}

#[derive(Deserialize)]
pub(super) struct Latency {
    pub mean: f64,
    pub p99: u64,
}

impl Saved {
    pub fn is_about(&self, config: &Config) -> bool {
        self.other_subject(config).is_none()
    }

    /// What it is about, unless that is the chip of `config`. Proofs and Rust tests suit any size.
    pub fn other_subject(&self, config: &Config) -> Option<String> {
        let is_chip = |module: &Module| module.name == format!("{PREFIX}switch");
        match (&self.body, &self.config) {
            _ if self.is_of_other_revision() => Some(format!(
                "Revision {} of the chip, which says nothing of revision {REVISION}",
                self.revision
            )),
            _ if self.suite.is_some() => Some("Other tests than flitforge's own".into()),
            (Body::Configs { .. }, _) => Some("Configurations that were drawn at random".into()),
            (Body::Prove { built_in: false, .. }, _) => {
                Some("Other proofs than flitforge's own".into())
            }
            (Body::Synth(Synthesis { modules, .. }), _)
                if !modules.is_empty() && !modules.iter().any(is_chip) =>
            {
                Some("One block, and not the chip".into())
            }
            (Body::Sweep { points, .. }, _) if !points.iter().any(|point| point.is_of(config)) => {
                Some("Other designs, by the keys of the sweep".into())
            }
            (_, Some(own)) if own != config => {
                let wanted = keys(config);
                let different =
                    keys(own).into_iter().filter(|(key, value)| wanted.get(key) != Some(value));
                let different =
                    Vec::from_iter(different.map(|(key, value)| format!("{key} = {value}")));
                Some(format!("Another design: {}", different.join(", ")))
            }
            _ => None,
        }
    }

    pub fn is_of_other_revision(&self) -> bool {
        self.revision != REVISION
    }

    pub fn is_one_shard(&self) -> bool {
        matches!(
            self.body,
            Body::Regress(Regression { shard: Some(_), .. }) | Body::Configs { shard: Some(_), .. }
        )
    }

    /// Why a pass of its tests says less than it seems to.
    pub fn shortcoming(&self) -> Option<&'static str> {
        match &self.body {
            _ if self.is_one_shard() => Some("This is only one shard of a regression."),
            Body::Cosim { simulator, .. }
            | Body::Regress(Regression { simulator: Some(simulator), .. })
                if simulator == "native" =>
            {
                Some("This ran the Rust, and did not check the Verilog.")
            }
            _ => None,
        }
    }

    pub fn proofs(&self) -> &[ProofReport] {
        match &self.body {
            Body::Prove { proofs, .. } | Body::Regress(Regression { proofs, .. }) => proofs,
            _ => &[],
        }
    }

    pub fn coverage(&self) -> Option<&Coverage> {
        match &self.body {
            Body::Cosim { coverage, .. } | Body::Regress(Regression { coverage, .. }) => {
                coverage.as_ref()
            }
            _ => None,
        }
    }
}

impl Measurement {
    pub fn is_of(&self, config: &Config) -> bool {
        let keys = keys(config);
        self.settings.iter().all(|(key, value)| keys.get(key).is_none_or(|own| own == value))
    }
}

pub(super) fn keys(config: &Config) -> Map<String, Value> {
    let keys = serde_json::to_value(config.keys()).and_then(serde_json::from_value);
    keys.expect("a configuration is a table")
}
