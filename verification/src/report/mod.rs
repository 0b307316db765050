//! One self-contained HTML page, from the saved results of other commands.
//!
//! `docs/report.md` is the manual.

mod diagram;
mod figures;
mod page;
mod plan_status;
mod results;
mod saved;
mod status;
mod tests_run;

use std::fmt;
use std::path::PathBuf;

use flitforge_spec::Config;
use flitforge_testbench::Verdict;
use serde::Serialize;

use self::results::Results;
pub use self::saved::Record;
use crate::Error;

/// What a page says. It serialises to the JSON of `report`, and its `Display` is for people.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether `verdict` is [`Verdict::Passed`].
    pub passed: bool,
    /// The worst of the results. It is inconclusive if none is about the design, one is of a lone
    /// shard, or a file is of no use.
    pub verdict: Verdict,
    /// The files whose results the page shows.
    pub results: Vec<String>,
    /// The other files, each with the reason.
    pub unusable: Vec<String>,
    /// The sections that have no result for this design.
    pub not_run: Vec<&'static str>,
    /// Every file that was read.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
    /// The page.
    #[serde(skip)]
    pub html: String,
}

/// Reads the results in `places`, which are files and folders. `choose` is given the design of the
/// first tests among them, or else of the first result, and says which the page is about.
pub fn run(
    places: &[PathBuf],
    choose: impl FnOnce(Option<&Config>) -> Result<Config, Error>,
) -> Result<Report, Error> {
    let results = Results::read(places)?;
    let config = choose(results.design())?;
    let verdict = results.verdict(&config);
    let (html, not_run) = page::render(&results, &config)?;
    Ok(Report {
        passed: verdict == Verdict::Passed,
        verdict,
        results: results.all.iter().map(|result| result.file.clone()).collect(),
        unusable: results.unusable,
        not_run,
        files: results.files,
        html,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.results.iter().try_for_each(|file| writeln!(f, "read      {file}"))?;
        self.unusable.iter().try_for_each(|why| writeln!(f, "unusable  {why}"))?;
        if !self.not_run.is_empty() {
            writeln!(f, "not run   {}", self.not_run.join(", ").to_lowercase())?;
        }
        write!(f, "{}: {} results", self.verdict, self.results.len())
    }
}
