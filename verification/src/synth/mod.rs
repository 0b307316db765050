//! Synthesis to gates with Yosys, module by module. `docs/synthesis.md` is the manual.

mod fanout;
mod gates;
mod macros;
mod options;
mod paths;
mod report;
mod size;
mod timing;
mod yosys;

use std::collections::BTreeMap;

use flitforge_eda::{Deadline, Tool, Toolbox, temporary_folder};
use flitforge_hdl::folder::{self, Package};
use flitforge_hdl::{Design, ModuleArray, VerilogFile};
use flitforge_rtl::Block;
use flitforge_spec::{Config, REVISION};
use rayon::prelude::*;

use self::gates::Mapped;
use self::macros::is_macro;
pub use self::options::Options;
pub use self::paths::Path;
pub use self::report::{ModuleReport, Report};
pub use self::size::Size;
use self::timing::Analysis;
pub use self::timing::{PartitionTiming, RamTiming, Step, Surroundings, Timing};
use self::yosys::Synthesis;
use crate::{Error, PREFIX, equiv};

/// Yosys takes a moment to start, and a run of it uses one core.
const MODULES_PER_RUN: usize = 16;
const MANY_COPIES: usize = 16;

/// Generates the block, and synthesises all of it but the RAMs and the gating cell.
pub fn run(config: &Config, block: Block, options: &Options) -> Result<Report, Error> {
    let deadline = options.time_limit.map_or(Deadline::NEVER, Deadline::after);
    let generated = flitforge_rtl::generate(config, block, PREFIX)?;
    let mut rtl = generated.specialised(PREFIX)?;
    rtl.memories.clone_from(&generated.memories);
    let scratch = temporary_folder()?;
    let gate = options.out.clone().unwrap_or(scratch.path().join("netlist"));
    let out = options.writer.clone().into_folder(&gate)?;
    // Only the names of the netlist's files are known yet, so each counts as changed.
    let mut outline = rtl.clone();
    outline.files.retain(|file| !is_merged(&rtl, file.module(), options));
    outline.files.iter_mut().for_each(|file| file.text.clear());
    let extras = match options.constraints.filter(|_| !options.liberty.is_empty()) {
        Some(constraints) => {
            let ram = options.timing.map(|around| around.ram).unwrap_or_default();
            timing::files(&outline, &options.liberty, ram, constraints(&rtl, config))?
        }
        None => Vec::new(),
    };
    let package = |design| Package { design, config, revision: Some(REVISION), extras: &extras };
    package(&outline).check(&out)?;

    let (netlist, modules, timing) = match synthesise(&rtl, config, options, deadline) {
        Err(error) if error.is_time_out() => return Ok(Report::inconclusive(error.to_string())),
        result => result?,
    };
    package(&netlist).write(&out)?;

    let check = options.check.then(|| {
        let gold = scratch.path().join("rtl");
        folder::write(&generated, config, &gold)?;
        let (liberty, time_limit) = (options.liberty.clone(), Some(deadline.remaining()));
        equiv::run(&gold, &gate, &equiv::Options { liberty, time_limit, ..Default::default() })
    });
    Ok(Report::new(modules, timing, check.transpose()?))
}

fn synthesise(
    rtl: &Design,
    config: &Config,
    options: &Options,
    deadline: Deadline,
) -> Result<(Design, Vec<ModuleReport>, Option<Timing>), Error> {
    let toolbox = Toolbox::from_env()?;
    let synthesis = Synthesis::new(toolbox.find(Tool::Yosys)?, rtl, options, deadline)?;
    let analysis = options.timing.map(|surroundings| {
        let buffer = synthesis.buffer().ok_or_else(|| {
            Error::BadInput("timing needs a library whose cells have delays".into())
        })?;
        let sta = toolbox.find(Tool::OpenSta)?;
        Analysis::new(sta, rtl, &options.liberty, buffer, surroundings, deadline)
    });
    let analysis = analysis.transpose()?;
    let ram = |name: &str| rtl.memories.iter().find(|memory| memory.module == name);
    let logic = rtl.files.iter().map(VerilogFile::module).filter(|name| !is_macro(rtl, name));
    let (merged, kept): (Vec<_>, Vec<_>) = logic.partition(|name| is_merged(rtl, name, options));
    let runs = kept.par_chunks(if options.flattens() { 1 } else { MODULES_PER_RUN });
    let runs = runs.with_max_len(1).map(|modules| synthesis.run(modules, &merged));
    let mapped = runs.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
    let mut mapped = BTreeMap::from_iter(kept.into_iter().zip(mapped));
    synthesis.buffer_borders(&mut mapped)?;
    let timing = analysis.map(|analysis| analysis.run(rtl, config, &mapped)).transpose()?;
    let mut paths = paths::longest(&rtl.top, &|name| Some(&mapped.get(name)?.gates));

    let mut netlist = rtl.clone();
    netlist.files.retain(|file| !merged.contains(&file.module()));
    let (mut instances, mut modules) = (BTreeMap::from([(rtl.top.as_str(), 1)]), Vec::new());
    // From the top down, so that a module's instances are known when its turn comes.
    for file in netlist.files.iter_mut().rev() {
        let name = file.module().to_owned();
        let copies = instances.get(name.as_str()).copied().unwrap_or(0);
        let mut own =
            Size { ram_bits: ram(&name).map_or(0, |ram| ram.depth * ram.width), ..Size::default() };
        if let Some(Mapped { text, gates, area }) = mapped.get(name.as_str()) {
            (file.text, own) = (text.clone(), Size { area: *area, ..gates.size() });
            gates
                .parts
                .iter()
                .for_each(|part| *instances.entry(&part.module).or_default() += copies);
        }
        let longest_path = paths.remove(name.as_str());
        modules.push(ModuleReport { name, instances: copies, own, longest_path });
    }
    Ok((netlist, modules, timing))
}

fn is_merged(rtl: &Design, module: &str, options: &Options) -> bool {
    let survives = match options.timing {
        Some(_) => rtl.partitions.iter().any(|partition| partition == module),
        None => !options.flatten || is_repeated(rtl, module),
    };
    !is_macro(rtl, module) && module != rtl.top && !survives
}

/// What a large chip has for each port is mapped only once.
fn is_repeated(rtl: &Design, module: &str) -> bool {
    let is_its_array = |array: &ModuleArray| array.module == module && array.copies >= MANY_COPIES;
    let shape = module.strip_prefix(&format!("{PREFIX}selector_"));
    let entries = shape.and_then(|shape| shape.split('_').next()?.parse::<usize>().ok());
    rtl.arrays.iter().any(is_its_array) || entries >= Some(MANY_COPIES)
}
