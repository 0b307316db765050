//! Formal equivalence of two synchronous designs. `docs/equivalence.md` is the manual.

mod combinational;
mod conclusion;
mod counterexample;
mod flushing;
mod hierarchy;
mod matching;
mod miter;
mod pairing;
mod report;
mod sequential;

use std::path::{Path, PathBuf};
use std::time::Duration;

use flitforge_eda::{Deadline, Tool, Toolbox};
use flitforge_files::Writer;
use flitforge_hdl::folder;
use flitforge_testbench::sim::folder_sources;

use self::counterexample::Counterexample;
pub(crate) use self::hierarchy::{Comparison, Outcome};
pub use self::report::{Difference, Method, ModuleReport, Report, Verdict};
use crate::Error;
use crate::netlist::{Netlist, Reader};
use crate::solve::Abc;

/// Larger circuits are out of the solvers' reach.
const MOST_GATES: usize = 3_000_000;

/// How to compare.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The top module. By default that of a folder's manifest, or else the one that no other uses.
    pub top: Option<String>,
    /// The reset input, by default `rst` if there is one. It is active low if the name ends in `n`
    /// or `_ni`, or has a `!` before it.
    pub reset: Option<String>,
    /// Defines the cells of a netlist.
    pub liberty: Option<PathBuf>,
    /// Where a counterexample goes. By default, to a new file in the temporary folder.
    pub waves: Option<PathBuf>,
    /// The time for a module that takes the sequential solvers, and for following a difference up
    /// to the top. 30 s by default.
    pub effort: Duration,
    /// For the whole run. One that reaches it is inconclusive.
    pub time_limit: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        let (top, reset, liberty, waves, time_limit) = Default::default();
        Self { top, reset, liberty, waves, effort: Duration::from_secs(30), time_limit }
    }
}

pub(crate) struct Reset {
    name: String,
    is_active_high: bool,
}

impl Reset {
    pub fn named(text: &str) -> Self {
        let name = text.trim_start_matches('!');
        let is_low =
            name != text || ["n", "_ni"].iter().any(|end| name.to_lowercase().ends_with(end));
        Self { name: name.to_owned(), is_active_high: !is_low }
    }
}

/// Compares two folders or files of Verilog.
pub fn run(gold: &Path, gate: &Path, options: &Options) -> Result<Report, Error> {
    let deadline = options.time_limit.map_or(Deadline::NEVER, Deadline::after);
    match run_until(gold, gate, options, deadline) {
        Err(error) if error.is_time_out() => Ok(Report::inconclusive(error.to_string())),
        report => report,
    }
}

fn run_until(
    gold: &Path,
    gate: &Path,
    options: &Options,
    deadline: Deadline,
) -> Result<Report, Error> {
    let inputs = [gold, gate].into_iter().flat_map(folder::inputs).chain(options.liberty.clone());
    let waves = options.waves.as_deref().map(|path| Writer::sparing(inputs).claim(path));
    let waves = waves.transpose()?;
    let toolbox = Toolbox::from_env()?;
    let (yosys, abc) = (&toolbox.find(Tool::Yosys)?, &Abc::find(&toolbox)?);
    let reader = Reader { yosys, liberty: options.liberty.as_deref(), deadline };
    let load = |path| load(reader, path, options.top.as_deref());
    let (gold, gate) = rayon::join(|| load(gold), || load(gate));
    let ((gold, gold_top), (gate, gate_top)) = (gold?, gate?);
    let (netlists, top) = ([&gold, &gate], [gold_top, gate_top]);

    let [ours, theirs] =
        [0, 1].map(|side| netlists[side].module(&top[side]).expect("`load` found it"));
    let differences = ours.port_differences(theirs, ["gold", "gate"]);
    if !differences.is_empty() {
        return Err(Error::BadInput(format!(
            "the top modules have other ports:\n  {}",
            differences.join("\n  ")
        )));
    }
    if ours.ports.values().all(|port| port.is_input()) {
        return Err(Error::BadInput(format!("`{}` has no output to compare", top[0])));
    }
    let reset = &Reset::named(options.reset.as_deref().unwrap_or("rst"));
    let has_reset =
        ours.ports.get(&reset.name).is_some_and(|port| port.is_input() && port.bits.len() == 1);
    if options.reset.is_some() && !has_reset {
        return Err(Error::BadInput(format!("`{}` has no one-bit input `{}`", top[0], reset.name)));
    }

    let comparison = Comparison {
        netlists,
        abc,
        reset,
        effort: options.effort,
        most_gates: MOST_GATES,
        deadline,
    };
    let nodes = comparison.run(&top)?;
    conclusion::report(netlists, &nodes, has_reset.then_some(reset), waves.as_ref())
}

/// The design, and the name of its top module.
fn load(reader: Reader, path: &Path, top: Option<&str>) -> Result<(Netlist, String), Error> {
    let mut folder = folder::read(path)?;
    folder.top = top.map(str::to_owned).or(folder.top);
    let (sources, top) = (folder_sources(&folder, None)?, folder.top.as_deref());
    let netlist = reader.design(&sources).map_err(|error| match error.is_time_out() {
        true => error,
        false => Error::BadInput(format!("{}: {error}", path.display())),
    })?;
    let problem = match &top.map_or_else(|| netlist.tops(), |top| vec![top])[..] {
        [top] if netlist.module(top).is_some() => return Ok((netlist.clone(), (*top).to_owned())),
        [] | [_] => "it has no top module".to_owned(),
        tops => format!("any of {} may be the top module; name it with --top", tops.join(", ")),
    };
    Err(Error::BadInput(format!("{}: {problem}", path.display())))
}
