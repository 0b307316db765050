//! The distinct definitions of a design, each after those that it instantiates.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::netlist::{Definition, DefinitionId, NetId, Path, Paths, Role, combinational_paths};

#[derive(Default)]
pub(super) struct Library {
    pub definitions: IndexSet<Definition, FxBuildHasher>,
    /// The combinational paths through each definition.
    paths: Vec<Paths>,
}

impl Library {
    /// The ID of this definition or an equal one. The error has the nets of a combinational loop.
    pub fn add(&mut self, definition: Definition) -> Result<DefinitionId, Vec<(NetId, Path)>> {
        if let Some(known) = self.definitions.get_index_of(&definition) {
            return Ok(known);
        }
        self.paths.push(match &definition {
            Definition::Logic(module) => combinational_paths(module, |part| &self.paths[part])
                .map_err(|nets| {
                    let nets = nets.into_iter().filter(|&net| module.nets[net].role != Role::Field);
                    Vec::from_iter(nets.map(|net| (net, module.nets[net].path.clone())))
                })?,
            Definition::Ram(_) | Definition::ClockGate => Paths::new(),
            Definition::Sentinel => vec![(0, 1)],
            Definition::Selector(shape) => shape.paths(),
        });
        Ok(self.definitions.insert_full(definition).0)
    }
}
