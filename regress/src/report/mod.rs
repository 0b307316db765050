//! One self-contained HTML page, from the saved results of other commands.
//!
//! `docs/report.md` is the manual.

mod diagram;
mod figures;
mod page;
mod plan_status;
mod results;
mod saved;
mod section;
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
    /// shard or of another revision, or a file is of no use.
    pub verdict: Verdict,
    /// The files whose results the page shows.
    pub results: Vec<String>,
    /// Those of them that are of another revision of the chip, and do not count.
    pub other_revisions: Vec<String>,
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
    let outdated = results.all.iter().filter(|result| result.is_of_other_revision());
    Ok(Report {
        passed: verdict == Verdict::Passed,
        verdict,
        results: results.all.iter().map(|result| result.file.clone()).collect(),
        other_revisions: outdated.map(|result| result.file.clone()).collect(),
        unusable: results.unusable,
        not_run,
        files: results.files,
        html,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for file in &self.results {
            let counts = !self.other_revisions.contains(file);
            let remark =
                if counts { "" } else { " (another revision of the chip: it does not count)" };
            writeln!(f, "read      {file}{remark}")?;
        }
        self.unusable.iter().try_for_each(|why| writeln!(f, "unusable  {why}"))?;
        if !self.not_run.is_empty() {
            writeln!(f, "not run   {}", self.not_run.join(", ").to_lowercase())?;
        }
        write!(f, "{}: {} results", self.verdict, self.results.len())
    }
}
