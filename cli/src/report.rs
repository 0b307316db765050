//! `flitforge report`.

use std::path::PathBuf;

use flitforge_files::Writer;
use flitforge_regress::report;

use crate::design::Design;
use crate::output::{Outcome, Output};

const DEFAULT_RESULTS: &str = "results";

#[derive(clap::Args)]
#[command(after_help = "\
The page is about the design of the tests among the results, unless another is named.
The exit status is that of the worst result.

Examples:
  flitforge regress --json > regress.json
  flitforge prove --quick --json > prove.json
  flitforge report regress.json prove.json --out report.html")]
pub struct Arguments {
    /// What other commands printed with --json, logs of `cargo test`, or folders of those [default: results]
    results: Vec<PathBuf>,
    /// The page to write
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,
    #[command(flatten)]
    design: Design,
}

pub fn run(Arguments { results, out, design }: &Arguments, output: Output) -> Outcome {
    let default = Some(PathBuf::from(DEFAULT_RESULTS)).filter(|folder| folder.exists());
    let places = if results.is_empty() { default.as_slice() } else { results };
    let report = report::run(places, |tested| Ok(design.draft(tested)?.finish()?))?;
    let inputs = report.files.iter().map(PathBuf::as_path).chain(design.file());
    Writer::sparing(inputs).claim(out)?.write(&report.html)?;
    output.print(&report)?;
    output.note(format_args!("wrote {}", out.display()));
    Ok(report.verdict.into())
}
