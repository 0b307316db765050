//! Unbounded proofs of named properties of the generated Verilog. `docs/proofs.md` is the manual.

mod attempt;
mod catalogue;
mod harness;
mod report;
mod sequential;
mod smt;
mod subject;

use std::path::PathBuf;
use std::time::Duration;

use flitforge_eda::{Deadline, Tool, Toolbox};
use rayon::prelude::*;

use self::attempt::Attempt;
use self::catalogue::Catalogue;
pub use self::report::{Outcome, ProofReport, PropertyReport, Report};
use crate::Error;
use crate::solve::Abc;

/// What to prove.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Takes only the proofs for which `NAME SIZE` contains this.
    pub filter: Option<String>,
    /// Leaves out the slow sizes.
    pub quick: bool,
    /// A folder of proofs, in the place of flitforge's own.
    pub proofs: Option<PathBuf>,
    /// For the whole run. What is unfinished then is inconclusive.
    pub time_limit: Option<Duration>,
}

/// Runs the selected proofs on all cores, and shows each to `progress` as it ends.
pub fn run(options: &Options, progress: impl Fn(&ProofReport) + Sync) -> Result<Report, Error> {
    let deadline = options.time_limit.map_or(Deadline::NEVER, Deadline::after);
    let catalogue =
        &options.proofs.as_deref().map_or_else(Catalogue::built_in, Catalogue::in_folder)?;
    let toolbox = &Toolbox::from_env()?;
    let (yosys, abc) = (&toolbox.find(Tool::Yosys)?, &Abc::find(toolbox)?);

    let filter = options.filter.as_deref().unwrap_or_default();
    let mut attempts = Vec::new();
    for (name, proof) in &catalogue.proofs {
        let sizes = proof.sizes.iter().filter(|size| !(options.quick && size.slow));
        let sizes = sizes.filter(|size| format!("{name} {}", size.name()).contains(filter));
        let attempt =
            |size| Attempt { toolbox, yosys, abc, catalogue, name, proof, size, deadline };
        attempts.extend(sizes.map(attempt));
    }
    if attempts.is_empty() {
        let names = Vec::from_iter(catalogue.proofs.keys().map(String::as_str)).join(", ");
        let which = if options.quick { "quick proof" } else { "proof" };
        return Err(Error::BadInput(format!("no {which} matches `{filter}`; there are: {names}")));
    }
    let proofs =
        attempts.par_iter().with_max_len(1).map(|attempt| attempt.run().inspect(&progress));
    Ok(Report::new(proofs.collect::<Result<_, _>>()?, options.proofs.is_none()))
}

/// Every built-in proof, at each of its sizes.
pub fn names_and_sizes() -> Result<Vec<(String, String)>, Error> {
    let proofs = Catalogue::built_in()?.proofs.into_iter();
    let sizes = proofs.flat_map(|(name, proof)| {
        proof.sizes.into_iter().map(move |size| (name.clone(), size.name()))
    });
    Ok(sizes.collect())
}
