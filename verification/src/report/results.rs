//! Saved results: how a command labels its JSON, and what the page reads of it.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use flitforge_eda::EdaError;
use flitforge_spec::Config;
use flitforge_testbench::{Coverage, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, PREFIX};

const FORMAT: u64 = 1;
const MOST_MIB: u64 = 64;

/// A command's report, with what is needed to tell later what it is of.
#[derive(Debug, Serialize)]
pub struct Record<'a, R> {
    format: u64,
    kind: &'a str,
    command: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    config: Option<&'a Config>,
    #[serde(flatten)]
    report: &'a R,
}

impl<'a, R> Record<'a, R> {
    /// `kind` is the name of the module that made `report`, and `command` is what the user typed.
    pub fn new(kind: &'a str, command: &'a str, config: Option<&'a Config>, report: &'a R) -> Self {
        Self { format: FORMAT, kind, command, config, report }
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
    pub command: String,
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
    Prove {
        built_in: bool,
        proofs: Vec<Proof>,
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
    pub tests: Vec<crate::regress::TestReport>,
    pub problems: Vec<crate::regress::Problem>,
    pub coverage: Option<Coverage>,
}

#[derive(Deserialize)]
pub(super) struct Proof {
    pub name: String,
    pub size: String,
    pub result: crate::prove::Outcome,
    pub reason: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Mutant {
    pub module: String,
    pub line: u64,
    pub old: String,
    pub new: String,
    pub fate: crate::mutate::Fate,
}

#[derive(Deserialize)]
pub(super) struct Synthesis {
    #[serde(flatten)]
    pub total: crate::synth::Size,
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
    pub own: crate::synth::Size,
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

#[derive(Default)]
pub(super) struct Results {
    pub all: Vec<Saved>,
    pub unusable: Vec<String>,
    pub files: Vec<PathBuf>,
}

impl Results {
    pub fn read(places: &[PathBuf]) -> Result<Self, Error> {
        let mut results = Self::default();
        for place in places {
            for path in files_at(place)? {
                let file = path.display().to_string();
                let text = read_text(&path);
                let parse = if is_log(&path) { parse_log } else { parse_json };
                match text.and_then(|text| parse(&text)) {
                    Ok(saved) => results.all.push(Saved { file, ..saved }),
                    Err(why) => results.unusable.push(format!("{file}: {why}")),
                }
                results.files.push(path);
            }
        }
        Ok(results)
    }

    pub fn design(&self) -> Option<&Config> {
        let is_test = |saved: &&Saved| matches!(saved.body, Body::Cosim { .. } | Body::Regress(_));
        let tests_first = self.all.iter().filter(is_test).chain(&self.all);
        tests_first.into_iter().find_map(|saved| saved.config.as_ref())
    }

    pub fn verdict(&self, config: &Config) -> Verdict {
        let is_open = !self.unusable.is_empty()
            || self.all.iter().any(Saved::is_one_shard)
            || !self.all.iter().any(|saved| saved.is_about(config));
        let least = if is_open { Verdict::Inconclusive } else { Verdict::Passed };
        self.all.iter().map(|saved| saved.verdict).fold(least, Verdict::max)
    }
}

impl Saved {
    pub fn is_about(&self, config: &Config) -> bool {
        self.other_subject(config).is_none()
    }

    /// What it is about, unless that is the chip of `config`. Proofs and Rust tests suit any chip.
    pub fn other_subject(&self, config: &Config) -> Option<String> {
        let is_chip = |module: &Module| module.name == format!("{PREFIX}switch");
        match (&self.body, &self.config) {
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

    fn is_one_shard(&self) -> bool {
        matches!(self.body, Body::Regress(Regression { shard: Some(_), .. }))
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
    let keys = serde_json::to_value(config).and_then(serde_json::from_value);
    keys.expect("a configuration is a table")
}

fn is_log(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "log")
}

fn files_at(place: &Path) -> Result<Vec<PathBuf>, EdaError> {
    if !place.metadata().map_err(EdaError::at(place))?.is_dir() {
        return Ok(vec![place.to_owned()]);
    }
    let entries =
        fs::read_dir(place).and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(EdaError::at(place))?;
    files.retain(|path| is_log(path) || path.extension().is_some_and(|end| end == "json"));
    files.sort();
    Ok(files)
}

fn read_text(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_MIB << 20).read_to_end(&mut bytes));
    match read.map_err(|error| error.to_string())? as u64 >> 20 {
        MOST_MIB => Err(format!("it has {MOST_MIB} MiB or more, and no result is so large")),
        _ => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
    }
}

fn parse_json(text: &str) -> Result<Saved, String> {
    if text.trim().is_empty() {
        return Err("it is empty, so its command did not end".into());
    }
    let json: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if let Some(why) = json["error"].as_str() {
        return Err(format!("its command could not run: {why}"));
    }
    match json["format"].as_u64().filter(|_| json["kind"].is_string()) {
        Some(FORMAT) => serde_json::from_value(json).map_err(|error| format!("damaged ({error})")),
        Some(other) => {
            Err(format!("it has format {other}, and this flitforge knows only {FORMAT}"))
        }
        None => Err("it is no result of cosim, regress, perf, prove, mutate or synth".into()),
    }
}

fn parse_log(text: &str) -> Result<Saved, String> {
    let mut tests = BTreeMap::new();
    let lines = text.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
    for (path, outcome) in lines {
        let verdict = match outcome.trim() {
            "ok" => Verdict::Passed,
            "FAILED" => Verdict::Failed,
            _ => continue,
        };
        let worst = tests.entry(path.rsplit("::").next().unwrap_or(path).into()).or_insert(verdict);
        *worst = verdict.max(*worst);
    }
    let worst = tests.values().copied().max().ok_or("it has no line of `cargo test`")?;
    let count = |start| text.lines().filter(|line| line.trim_start().starts_with(start)).count();
    let (verdict, reason) = match count("test result: FAILED")
        + count("error: test failed")
        + count("error: could not compile")
    {
        0 if count("running ").max(count("Running ") + count("Doc-tests "))
            > count("test result: ") =>
        {
            (worst.max(Verdict::Inconclusive), Some("a test program did not end".into()))
        }
        0 => (worst, None),
        _ => (Verdict::Failed, None),
    };
    let (file, command, body) = (String::new(), "cargo test".into(), Body::RustTests(tests));
    Ok(Saved { file, command, config: None, verdict, reason, body })
}
