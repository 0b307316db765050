//! Has Yosys read Verilog. It only parses, and turns processes into cells: nothing is optimised.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use flitforge_eda::{Deadline, EdaError, Program, Sources, temporary_folder};
use serde::Deserialize;

use super::Module;
use crate::Error;

/// Leaves plain flip-flops, whole memories, and the cells that `cells.rs` knows.
const LOWERING: &str = "proc -norom; delete t:$print; memory_collect; \
    techmap t:$div t:$mod t:$divfloor t:$modfloor t:$pow t:$bmux t:$demux t:$bwmux; \
    async2sync; dffunmap";

/// Modules by their names. One with parameters is there once for each set of values.
#[derive(Clone)]
pub struct Netlist {
    modules: BTreeMap<String, Arc<Module>>,
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub yosys: &'a Program,
    /// Defines the cells of a netlist.
    pub liberty: Option<&'a Path>,
    pub deadline: Deadline,
}

impl Reader<'_> {
    /// The top module with all that it needs, or if the sources name none, every module.
    pub fn design(self, sources: &Sources) -> Result<Netlist, Error> {
        self.read(sources, &[], Some(sources.top()))
    }

    /// As [`design`](Self::design), with `assert`, `assume` and `cover`.
    pub fn harness(self, sources: &Sources) -> Result<Netlist, Error> {
        self.read(sources, &["-formal"], Some(sources.top()))
    }

    /// Modules alone, without those that they use.
    pub fn modules(self, sources: &Sources) -> Result<Netlist, Error> {
        self.read(sources, &[], None)
    }

    fn read(self, sources: &Sources, flags: &[&str], top: Option<&str>) -> Result<Netlist, Error> {
        let scratch = temporary_folder()?;
        let mut script = Vec::new();
        if let Some(liberty) = self.liberty {
            let copy = scratch.path().join("cells.lib");
            fs::copy(liberty, &copy).map_err(EdaError::at(liberty))?;
            let command = "read_liberty -ignore_miss_func -nooverwrite -setattr library_cell";
            script.push(format!("{command} \"{}\"", copy.display()));
        }
        script.extend(top.map(|top| match top {
            "" => "hierarchy -check".to_owned(),
            top => format!("hierarchy -check -top {top}"),
        }));
        script.push(LOWERING.to_owned());

        let output = scratch.path().join("netlist.json");
        let job = self.yosys.job().args(["-q", "-p", &script.join("; "), "-b", "json", "-o"]);
        sources.give_to_yosys(job.arg(&output), flags)?.run(self.deadline)?;
        Netlist::parse(&fs::read(&output).map_err(EdaError::at(&output))?)
    }
}

impl Netlist {
    fn parse(json: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct File {
            modules: BTreeMap<String, Module>,
        }
        let File { modules } = serde_json::from_slice(json).map_err(|error| {
            Error::Tool(format!("Yosys wrote a netlist that is not valid: {error}"))
        })?;
        Ok(Self { modules: modules.into_iter().map(|(name, each)| (name, each.into())).collect() })
    }

    pub fn module(&self, name: &str) -> Option<&Arc<Module>> {
        self.modules.get(name)
    }

    pub fn modules(&self) -> impl Iterator<Item = (&str, &Module)> {
        self.modules.iter().map(|(name, module)| (name.as_str(), &**module))
    }

    /// This, with the modules of `other` in the place of its own.
    pub fn with(&self, other: Self) -> Self {
        Self { modules: self.modules.clone().into_iter().chain(other.modules).collect() }
    }

    /// The name in the Verilog, of a module that may be named after its parameters.
    pub fn written_name<'a>(&'a self, name: &'a str) -> &'a str {
        let written = self.module(name).and_then(|module| module.attributes.get("hdlname"));
        written.map_or(name, |name| name.trim_start_matches('\\'))
    }

    /// The modules that no other uses.
    pub fn tops(&self) -> Vec<&str> {
        let cells = self.modules.values().flat_map(|module| module.cells.values());
        let used = BTreeSet::from_iter(cells.map(|cell| self.written_name(&cell.kind)));
        let own = self.modules().filter(|(_, each)| !each.is_library_cell());
        own.map(|(name, _)| name).filter(|name| !used.contains(self.written_name(name))).collect()
    }
}
