//! Synthesis to gates with Yosys, module by module. `docs/equivalence.md` is the manual.

mod measure;
mod report;
mod yosys;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use flitforge_eda::{Deadline, Tool, Toolbox, temporary_folder};
use flitforge_hdl::{Design, VerilogFile, folder};
use flitforge_rtl::Block;
use flitforge_spec::Config;
use rayon::prelude::*;

pub use self::report::{ModuleReport, Report, Size};
use self::yosys::Synthesis;
use crate::{Error, PREFIX, equiv};

/// Yosys takes a moment to start, and a run of it uses one core.
const MODULES_PER_RUN: usize = 16;

/// How to synthesise.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to prove the netlist equivalent to the RTL.
    pub check: bool,
    /// The cells to map to. By default they are two-input gates, inverters and plain flip-flops.
    pub liberty: Option<PathBuf>,
    /// Makes all but the RAMs one module.
    pub flatten: bool,
    /// A folder for the netlist.
    pub out: Option<PathBuf>,
    /// For the whole run. One that reaches it is inconclusive.
    pub time_limit: Option<Duration>,
}

/// Generates the block, and synthesises all of it but the RAMs.
pub fn run(config: &Config, block: Block, options: &Options) -> Result<Report, Error> {
    let deadline = options.time_limit.map_or(Deadline::NEVER, Deadline::after);
    let rtl = flitforge_rtl::generate(config, block, PREFIX)?;
    let (netlist, modules) = match synthesise(&rtl, options, deadline) {
        Err(error) if error.is_time_out() => return Ok(Report::inconclusive(error.to_string())),
        result => result?,
    };
    let scratch = temporary_folder()?;
    let gate = options.out.clone().unwrap_or(scratch.path().join("netlist"));
    folder::write(&netlist, config, &gate)?;

    let check = options.check.then(|| {
        let gold = scratch.path().join("rtl");
        folder::write(&rtl, config, &gold)?;
        let (liberty, time_limit) = (options.liberty.clone(), Some(deadline.remaining()));
        equiv::run(&gold, &gate, &equiv::Options { liberty, time_limit, ..Default::default() })
    });
    Ok(Report::new(modules, check.transpose()?))
}

fn synthesise(
    rtl: &Design,
    options: &Options,
    deadline: Deadline,
) -> Result<(Design, Vec<ModuleReport>), Error> {
    let synthesis =
        Synthesis::new(Toolbox::from_env()?.find(Tool::Yosys)?, rtl, options, deadline)?;
    let name = |file: &VerilogFile| file.name.trim_end_matches(".v").to_owned();
    let ram = |name: &str| rtl.memories.iter().find(|memory| memory.module == name);
    let logic = Vec::from_iter(rtl.files.iter().map(name).filter(|name| ram(name).is_none()));
    let runs = logic.par_chunks(if options.flatten { logic.len() } else { MODULES_PER_RUN });
    let runs = runs.with_max_len(1).map(|modules| synthesis.run(modules));
    let mut mapped =
        BTreeMap::from_iter(runs.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());

    let mut netlist = rtl.clone();
    netlist.files.retain(|file| mapped.contains_key(&name(file)) || ram(&name(file)).is_some());
    let (mut instances, mut modules) = (BTreeMap::from([(rtl.top.clone(), 1)]), Vec::new());
    // From the top down, so that a module's instances are known when its turn comes.
    for file in netlist.files.iter_mut().rev() {
        let name = name(file);
        let copies = instances.get(&name).copied().unwrap_or(0);
        let mut own =
            Size { ram_bits: ram(&name).map_or(0, |ram| ram.depth * ram.width), ..Size::default() };
        if let Some(module) = mapped.remove(&name) {
            (file.text, own) = (module.text, module.size);
            module.parts.into_iter().for_each(|part| *instances.entry(part).or_default() += copies);
        }
        modules.push(ModuleReport { name, instances: copies, own });
    }
    Ok((netlist, modules))
}
