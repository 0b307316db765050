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
use self::catalogue::{Catalogue, Size};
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
    let catalogue = options.catalogue()?;
    let selected = select(&catalogue, options)?;
    let proofs = (selected.par_iter().with_max_len(1))
        .map(|&(name, size)| attempt(&catalogue, name, size, deadline).inspect(&progress));
    Ok(Report::new(proofs.collect::<Result<_, _>>()?, options.proofs.is_none()))
}

/// The selected proofs, each at each of its selected sizes.
pub fn names_and_sizes(options: &Options) -> Result<Vec<(String, String)>, Error> {
    let catalogue = options.catalogue()?;
    let selected = select(&catalogue, options)?.into_iter();
    Ok(selected.map(|(name, size)| (name.to_owned(), size.name())).collect())
}

/// Runs one built-in proof at one size, as [`names_and_sizes`] calls them.
pub fn run_one(name: &str, size: &str, deadline: Deadline) -> Result<ProofReport, Error> {
    let catalogue = Catalogue::built_in()?;
    let sizes = catalogue.proofs.get(name).map_or(&[][..], |proof| &proof.sizes);
    let missing = || Error::BadInput(format!("there is no proof `{name} {size}`"));
    let size = sizes.iter().find(|each| each.name() == size).ok_or_else(missing)?;
    attempt(&catalogue, name, size, deadline)
}

impl Options {
    fn catalogue(&self) -> Result<Catalogue, Error> {
        self.proofs.as_deref().map_or_else(Catalogue::built_in, Catalogue::in_folder)
    }
}

fn select<'a>(
    catalogue: &'a Catalogue,
    options: &Options,
) -> Result<Vec<(&'a str, &'a Size)>, Error> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let all = catalogue
        .proofs
        .iter()
        .flat_map(|(name, proof)| proof.sizes.iter().map(move |size| (name.as_str(), size)));
    let mut selected = Vec::from_iter(all.filter(|(_, size)| !(options.quick && size.slow)));
    selected.retain(|(name, size)| format!("{name} {}", size.name()).contains(filter));
    if selected.is_empty() {
        let names = Vec::from_iter(catalogue.proofs.keys().map(String::as_str)).join(", ");
        let which = if options.quick { "quick proof" } else { "proof" };
        return Err(Error::BadInput(format!("no {which} matches `{filter}`; there are: {names}")));
    }
    Ok(selected)
}

fn attempt(
    catalogue: &Catalogue,
    name: &str,
    size: &Size,
    deadline: Deadline,
) -> Result<ProofReport, Error> {
    let (toolbox, proof) = (&Toolbox::from_env()?, &catalogue.proofs[name]);
    let (yosys, abc) = (&toolbox.find(Tool::Yosys)?, &Abc::find(toolbox)?);
    Attempt { toolbox, yosys, abc, catalogue, name, proof, size, deadline }.run()
}
