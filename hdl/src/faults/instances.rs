//! A change that only one instance of its module has.

use rand::Rng;
use rand::seq::IteratorRandom;

use super::change::{Change, Descent};
use crate::design::Design;
use crate::netlist::{Definition, DefinitionId};
use crate::verilog;

impl Design {
    /// `change`, in one of its module's instances that `random` picks. If there is only one, it stays as it is.
    pub fn confine(&self, change: Change, random: &mut impl Rng) -> Change {
        let all = self.descents(self.files.len() - 1, change.file);
        let instance = (all.len() > 1).then(|| all.into_iter().choose(random)).flatten();
        Change { instance, ..change }
    }

    /// The path in the Verilog of the instance that `change` is confined to.
    pub fn instance_of(&self, change: &Change) -> Option<String> {
        let name = |&(module, index): &(DefinitionId, usize)| {
            self.netlist.0[module].instances()[index].name()
        };
        Some(Vec::from_iter(change.instance.as_ref()?.iter().map(name)).join("."))
    }

    /// The design with this one change, and the modules that differ or are new. A confined change gets
    /// copies of the modules on the way to its instance.
    pub fn with_only(&self, change: &Change) -> (Self, Vec<String>) {
        let mut names = self.module_names();
        let Some(descent) = &change.instance else {
            return (self.with([(change, None)]), vec![names.swap_remove(change.file)]);
        };
        let mut definitions = self.netlist.0.to_vec();
        let (_, top) = (definitions.pop(), names.pop());
        let (shared, mut copy) =
            (names.len(), (self.changed(change.file, &[(change, None)]), change.file));
        for &(parent, index) in descent.iter().rev() {
            names.push(format!("{}_changed", names[copy.1]));
            definitions.push(copy.0);
            copy = (self.netlist.0[parent].clone(), parent);
            if let Definition::Logic(module) = &mut copy.0 {
                module.instances[index].definition = definitions.len() - 1;
            }
        }
        definitions.push(copy.0);
        names.extend(top);
        (
            Self { files: verilog::print(&definitions, &names), ..self.clone() },
            names.split_off(shared),
        )
    }

    fn descents(&self, from: DefinitionId, to: DefinitionId) -> Vec<Descent> {
        if from == to {
            return vec![Descent::new()];
        }
        // A module comes after all that it uses.
        let parts = self.netlist.0[from]
            .instances()
            .iter()
            .enumerate()
            .filter(|(_, part)| part.definition >= to);
        let below = parts.flat_map(|(index, part)| {
            self.descents(part.definition, to)
                .into_iter()
                .map(move |rest| [vec![(from, index)], rest].concat())
        });
        below.collect()
    }
}
