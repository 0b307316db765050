//! The modules of a design, and the cells that it takes from a library.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Cell, Direction, FrontEnd, Module, slang};
use crate::liberty::{self, Behaviour, Library, Role};
use crate::verilog::Lines;

#[derive(Clone, Default)]
pub struct Netlist {
    /// One with parameters is there once for each set of values.
    modules: BTreeMap<String, Arc<Module>>,
    pub library: Arc<Library>,
    pub lines: Arc<Lines>,
    /// The clocked blocks with blocking assignments, as `file:line` and the variable.
    pub blocking: Vec<(String, String)>,
    /// The variables of other blocks that get non-blocking assignments.
    pub delayed: Vec<String>,
    /// The parameters whose width is that of their value.
    pub untyped_parameters: BTreeSet<String>,
}

/// What an instance is one of.
pub enum Definition<'a> {
    Module(&'a Module),
    Library(&'a liberty::Cell),
    /// Only its pins are known. They are by name, and without supplies.
    Macro(IndexMap<&'a str, Direction>),
    /// A tap or the like, which touches no signal.
    Filler,
    Missing,
}

impl Netlist {
    pub(super) fn new(modules: BTreeMap<String, Module>) -> Self {
        let modules = modules.into_iter().map(|(name, module)| (name, module.into())).collect();
        Self { modules, ..Self::default() }
    }

    pub fn module(&self, name: &str) -> Option<&Arc<Module>> {
        self.modules.get(name)
    }

    pub fn modules(&self) -> impl Iterator<Item = (&String, &Arc<Module>)> {
        self.modules.iter()
    }

    pub fn module_mut(&mut self, name: &str) -> Option<&mut Module> {
        self.modules.get_mut(name).map(Arc::make_mut)
    }

    /// Those of all modules, with their names.
    pub fn cells(&self) -> impl Iterator<Item = (&String, &Cell)> {
        self.modules.values().flat_map(|module| &module.cells)
    }

    /// This, with `other`'s module of that name in the place of its own, for all its parameters.
    pub fn with(&self, name: &str, other: &Self) -> Self {
        let mut netlist = self.clone();
        let taken = other.modules().filter(|(own, _)| other.written_name(own) == name);
        netlist.modules.extend(taken.map(|(own, module)| (own.clone(), module.clone())));
        netlist
    }

    /// This, without the bodies of some modules.
    pub fn with_boxes(&self, is_box: impl Fn(&str) -> bool) -> Self {
        let mut netlist = self.clone();
        for (_, module) in netlist.modules.iter_mut().filter(|(name, _)| is_box(name)) {
            let attributes = [("blackbox".to_owned(), "1".to_owned())].into();
            *module =
                Module { attributes, ports: module.ports.clone(), ..Module::default() }.into();
        }
        netlist
    }

    /// Takes the module `root` and the black boxes of `other`, and drops what `top` no longer uses.
    pub fn graft(&mut self, root: &str, other: Self, top: &str) {
        for (name, module) in other.modules {
            if name == root || self.module(&name).is_none_or(|it| !it.has_body()) {
                self.modules.insert(name, module);
            }
        }
        let (mut all, mut pending) = (std::mem::take(&mut self.modules), vec![top.to_owned()]);
        while let Some(name) = pending.pop() {
            if let Some(module) = all.remove(&name) {
                pending.extend(module.cells.values().map(|cell| cell.kind.clone()));
                self.modules.insert(name, module);
            }
        }
    }

    /// The name in the Verilog, of a module that may be named after its parameters.
    pub fn written_name<'a>(&'a self, name: &'a str) -> &'a str {
        let written = self.module(name).and_then(|module| module.attributes.get("hdlname"));
        written.map_or(name, |name| name.trim_start_matches('\\'))
    }

    /// `None` for one of Yosys's own cells.
    pub fn definition<'a>(&'a self, cell: &Cell) -> Option<Definition<'a>> {
        let is_signal = |name: &str| supply_level(name).is_none();
        Some(match (self.module(&cell.kind), self.library.cell(&cell.kind)) {
            (Some(module), _) if module.has_body() => Definition::Module(module),
            (None, _) if cell.kind.starts_with('$') => return None,
            (_, Some(known)) if !matches!(known.behaviour, Behaviour::Macro) => {
                Definition::Library(known)
            }
            _ if cell.connections.iter().all(|(pin, bits)| bits.is_empty() || !is_signal(pin)) => {
                Definition::Filler
            }
            (Some(module), _) => {
                let ports = module.ports.iter().filter(|(name, _)| is_signal(name));
                Definition::Macro(ports.map(|(name, port)| (&**name, port.direction)).collect())
            }
            (None, Some(known)) => {
                let pins = known.ports.iter().filter_map(|port| match port.role {
                    Role::Input => Some((&*port.name, Direction::Input)),
                    Role::Output => Some((&*port.name, Direction::Output)),
                    Role::Inout => Some((&*port.name, Direction::Inout)),
                    Role::Power | Role::Ground => None,
                });
                Definition::Macro(pins.filter(|(name, _)| is_signal(name)).collect())
            }
            (None, None) => Definition::Missing,
        })
    }

    /// Those of the instance and the defaults of its module, without needless zeros. `None` for a library's macro.
    pub fn parameters_of<'a>(&'a self, cell: &'a Cell) -> Option<BTreeMap<&'a String, &'a str>> {
        let all = self.module(&cell.kind)?.parameters.iter().chain(&cell.parameters);
        let setting = |(name, value): (&'a String, &'a String)| match self
            .untyped_parameters
            .contains(name)
        {
            true => (name, value.as_str()),
            false => (name, value.trim_start_matches('0')),
        };
        Some(all.map(setting).collect())
    }

    pub fn is_macro(&self, cell: &Cell) -> bool {
        matches!(self.definition(cell), Some(Definition::Macro(_)))
    }

    /// An instance of a module that is nowhere, as a sentence.
    pub fn missing_module(&self) -> Option<String> {
        let is_missing = |cell: &&Cell| matches!(self.definition(cell), Some(Definition::Missing));
        let cell = self.cells().map(|(_, cell)| cell).find(is_missing)?;
        Some(format!("{}: the module `{}` is missing", self.lines.place(cell.source()), cell.kind))
    }

    pub fn has_initial_values(&self) -> bool {
        let is_set = |digits: &String| digits.contains(['0', '1']);
        let nets = self.modules.values().flat_map(|module| module.nets.values());
        let is_ram = |cell: &&Cell| cell.number("WR_PORTS") > 0;
        let rams = self.cells().map(|(_, cell)| cell).filter(is_ram);
        let settings = nets.filter_map(|net| net.attributes.get("init"));
        settings.chain(rams.filter_map(|cell| cell.parameters.get("INIT"))).any(is_set)
    }

    /// What in it the front end that made it may have got wrong.
    pub fn misreading(&self, front_end: FrontEnd) -> Option<&'static str> {
        let modules = self.modules.values().map(|module| &**module);
        if front_end == FrontEnd::Slang {
            return slang::misreading(modules);
        }
        let problem = "`read_verilog` cuts the index of an array that it splits into registers";
        modules.flat_map(|it| it.nets.keys()).any(|it| it.contains("$mem2reg_")).then_some(problem)
    }

    /// Whether anything in it may depend on the order in which a simulator runs its blocks.
    pub fn may_race(&self) -> bool {
        self.blocking.len() + self.delayed.len() > 0
            || self.cells().any(|(_, cell)| cell.has_racing_writes() || cell.loads_signal())
    }
}

/// The level of a pin that is named as a supply.
pub fn supply_level(name: &str) -> Option<bool> {
    let name = name.to_lowercase();
    let is_any = |rails: &[&str]| {
        rails.iter().any(|rail| name.strip_prefix(rail).is_some_and(|rest| rest.len() <= 2))
    };
    let is_power = is_any(&["vdd", "vcc", "vpwr", "vpb", "vnw"]);
    (is_power || is_any(&["vss", "gnd", "vgnd", "vnb", "vpw"])).then_some(is_power)
}
