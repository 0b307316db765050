//! A shard's results on disk: lines of JSON that are only ever added to, so a kill loses one at most.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use flitforge_eda::EdaError;
use flitforge_files::OutputFolder;
use flitforge_testbench::Verdict;
use flitforge_testbench::coverage::Bins;
use flitforge_verification::prove::Outcome;
use serde::{Deserialize, Serialize};

use crate::campaign::{Campaign, Case};
use crate::{Error, Shard};

const FORMAT: u64 = 1;

/// The first line.
#[derive(Serialize, Deserialize)]
struct Head {
    format: u64,
    shard: Shard,
    campaign: Campaign,
    bins: Bins,
}

/// Each later line.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Started,
    Case(Entry),
    /// The run stopped by itself, with or without all its cases.
    Ended,
}

/// What came of a case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(flatten)]
    pub case: Case,
    pub verdict: Verdict,
    /// Why, unless it passed.
    pub message: String,
    pub packets: u64,
    pub cycles: u64,
    pub milliseconds: u64,
    /// The bins that no earlier case had reached.
    pub hits: Vec<usize>,
    /// If it is a proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Outcome>,
}

impl Entry {
    pub fn without_work(case: Case, verdict: Verdict, message: String, took: Duration) -> Self {
        let milliseconds = took.as_millis() as u64;
        Self {
            case,
            verdict,
            message,
            packets: 0,
            cycles: 0,
            milliseconds,
            hits: Vec::new(),
            result: None,
        }
    }
}

/// What a journal says.
pub(crate) struct Contents {
    pub shard: Shard,
    pub campaign: Campaign,
    pub bins: Bins,
    pub entries: HashMap<Case, Entry>,
    pub hits: HashSet<usize>,
    pub has_ended: bool,
}

impl Contents {
    fn new(Head { shard, campaign, bins, .. }: Head) -> Self {
        let (entries, hits) = Default::default();
        Self { shard, campaign, bins, entries, hits, has_ended: false }
    }

    /// `None` if the run was killed before its first line was whole.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        Self::parse(path, whole_lines(&fs::read(path).map_err(EdaError::at(path))?))
    }

    fn parse(path: &Path, bytes: &[u8]) -> Result<Option<Self>, Error> {
        let damaged = |number: usize, why: String| {
            let path = path.display();
            Error::BadInput(format!(
                "{path}:{number}: {why}; delete the file to run its shard again"
            ))
        };
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let Some(first) = lines.next() else { return Ok(None) };
        let mut contents = Self::new(parse_head(first).map_err(|why| damaged(1, why))?);
        for (number, line) in (2..).zip(lines) {
            let line = serde_json::from_slice(line);
            contents.apply(line.map_err(|error| damaged(number, format!("damaged ({error})")))?);
        }
        Ok(Some(contents))
    }

    fn apply(&mut self, line: Line) {
        self.has_ended = matches!(line, Line::Ended);
        if let Line::Case(mut entry) = line {
            self.hits.extend(std::mem::take(&mut entry.hits));
            self.entries.insert(entry.case.clone(), entry);
        }
    }

    /// A failure stays, so that running again cannot wash it out.
    pub fn is_settled(&self, case: &Case) -> bool {
        self.entries.get(case).is_some_and(|entry| entry.verdict != Verdict::Inconclusive)
    }
}

fn parse_head(line: &[u8]) -> Result<Head, String> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let foreign = |error| format!("not the results of a shard ({error})");
    let Version { format } = serde_json::from_slice(line).map_err(foreign)?;
    if format != FORMAT {
        return Err(format!("has format {format}, and this flitforge knows only {FORMAT}"));
    }
    let head: Head = serde_json::from_slice(line).map_err(foreign)?;
    head.campaign.request.check()?;
    match head.shard.count() == head.campaign.request.shards {
        true => Ok(head),
        false => Err(format!("shard {} is not one of this regression's", head.shard)),
    }
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)]
}

/// A journal that this process alone adds to.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    contents: Contents,
}

impl Journal {
    pub fn resume(
        folder: &OutputFolder,
        campaign: &Campaign,
        shard: Shard,
        bins: &Bins,
    ) -> Result<Self, Error> {
        let output = folder.file(&shard.file_name())?;
        let (path, file) = (output.path().to_owned(), output.open_to_append()?);
        // Some network file systems cannot lock, and go without.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::BadInput(format!("another run is writing {}", path.display())));
        }
        let bytes = fs::read(&path).map_err(EdaError::at(&path))?;
        let bytes = whole_lines(&bytes);
        let earlier = Contents::parse(&path, bytes)?;
        if (earlier.iter()).any(|it| (it.shard, it.campaign.name()) != (shard, campaign.name())) {
            return Err(Error::BadInput(format!("{} is of another run: move it", path.display())));
        }
        file.set_len(bytes.len() as u64).map_err(EdaError::at(&path))?;

        let mut contents = match earlier {
            Some(contents) => contents,
            None => {
                let (campaign, bins) = (campaign.clone(), bins.clone());
                let head = Head { format: FORMAT, shard, campaign, bins };
                append(&path, &file, &head)?;
                Contents::new(head)
            }
        };
        // Replay commands name the design as it is spelt now.
        contents.campaign = campaign.clone();
        let mut journal = Self { path, file, contents };
        journal.add(Line::Started)?;
        Ok(journal)
    }

    pub fn record(&mut self, mut entry: Entry) -> Result<(), Error> {
        entry.hits.retain(|bin| !self.contents.hits.contains(bin));
        self.add(Line::Case(entry))
    }

    pub fn end(&mut self) -> Result<(), Error> {
        self.add(Line::Ended)
    }

    fn add(&mut self, line: Line) -> Result<(), Error> {
        append(&self.path, &self.file, &line)?;
        self.contents.apply(line);
        Ok(())
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    pub fn into_contents(self) -> Contents {
        self.contents
    }
}

fn append(path: &Path, mut file: &File, line: &impl Serialize) -> Result<(), EdaError> {
    let line = serde_json::to_string(line).expect("the worker was sent the same") + "\n";
    let length = file.metadata().map_err(EdaError::at(path))?.len();
    let written = file.write_all(line.as_bytes()).and_then(|()| file.sync_data());
    // On a full disk, another job's line must not follow half of this one.
    written.inspect_err(|_| drop(file.set_len(length))).map_err(EdaError::at(path))
}
