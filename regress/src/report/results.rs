//! Reads saved results from files and folders.

use std::collections::BTreeMap;
use std::fs::{self};
use std::path::{Path, PathBuf};

use flitforge_eda::EdaError;
use flitforge_files::read_short_text;
use flitforge_spec::{Config, REVISION};
use flitforge_testbench::Verdict;
use serde_json::Value;

use super::saved::{Body, FORMAT, Saved};
use crate::Error;

const MOST_MIB: u64 = 64;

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
        let is_test = |saved: &Saved| matches!(saved.body, Body::Cosim { .. } | Body::Regress(_));
        let designs = self.all.iter().filter(|saved| saved.config.is_some());
        designs.min_by_key(|saved| (saved.is_of_other_revision(), !is_test(saved)))?.config.as_ref()
    }

    pub fn verdict(&self, config: &Config) -> Verdict {
        let is_open = !self.unusable.is_empty()
            || self.all.iter().any(|saved| saved.is_one_shard() || saved.is_of_other_revision())
            || !self.all.iter().any(|saved| saved.is_about(config));
        let least = if is_open { Verdict::Inconclusive } else { Verdict::Passed };
        self.all.iter().map(|saved| saved.verdict).fold(least, Verdict::max)
    }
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
    let text = read_short_text(path, (MOST_MIB << 20) - 1).map_err(|error| error.to_string())?;
    text.ok_or_else(|| format!("it has {MOST_MIB} MiB or more, and no result is so large"))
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
    Ok(Saved {
        file,
        revision: REVISION,
        command,
        suite: None,
        config: None,
        verdict,
        reason,
        body,
    })
}
