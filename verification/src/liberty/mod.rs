//! Reads what the cells of Liberty libraries do.

mod behaviour;
mod cell;
mod clock_gate;
mod comparison;
mod function;
mod pins;
mod refusal;
mod statetable;
mod syntax;
mod targets;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flitforge_eda::Deadline;

pub use self::cell::{Behaviour, Cell, Level, Output, Port, Role, Store, StoreKind};
pub use self::function::{Function, Pin};
use self::pins::Pins;
use self::syntax::{Group, Keep};
pub use self::targets::{Buffer, Targets};
use crate::Error;

/// The cells of one or more files.
#[derive(Default)]
pub struct Library {
    definitions: BTreeMap<String, Definition>,
}

struct Definition {
    cell: Cell,
    /// File and line.
    place: String,
}

impl Library {
    /// Each file may be compressed with gzip.
    ///
    /// Only bad syntax is an error. A cell that makes no sense, or has two definitions that differ,
    /// is [`Behaviour::Refused`], so that it troubles only a netlist that uses it.
    pub fn read(files: &[PathBuf], deadline: Deadline) -> Result<Self, Error> {
        let mut library = Self::default();
        for file in files {
            for group in
                syntax::libraries(file, &text::read(file, deadline)?, Keep::Functions, deadline)?
            {
                library.add(file, &group, deadline)?;
            }
        }
        Ok(library)
    }

    pub fn cell(&self, name: &str) -> Option<&Cell> {
        Some(&self.definitions.get(name)?.cell)
    }

    fn add(&mut self, file: &Path, library: &Group, deadline: Deadline) -> Result<(), Error> {
        let types = Vec::from_iter(library.groups("type"));
        for group in library.groups("cell") {
            let place = format!("{}:{}", file.display(), group.line);
            if group.names().next().is_none() {
                return Err(Error::BadInput(format!("{place}: a cell has no name")));
            }
            for name in group.names() {
                deadline.check(format_args!("reading {}", file.display()))?;
                let cell = cell_of(group, &types, &place);
                self.define(name, Definition { cell, place: place.clone() });
            }
        }
        Ok(())
    }

    fn define(&mut self, name: &str, new: Definition) {
        let Some(old) = self.definitions.get_mut(name) else {
            self.definitions.insert(name.to_owned(), new);
            return;
        };
        if matches!(old.cell.behaviour, Behaviour::Refused(_)) {
            return;
        }
        if !comparison::do_the_same(&old.cell, &new.cell) {
            let conflict = format!("two definitions that differ ({} and {})", old.place, new.place);
            old.cell.behaviour = Behaviour::Refused(conflict);
        } else if new.cell.ports.len() > old.cell.ports.len() {
            // Only the new one lists the power pins.
            *old = new;
        }
    }
}

fn cell_of(group: &Group, types: &[&Group], place: &str) -> Cell {
    let mut pins = Pins::default();
    let behaviour = pins.declare(group, types).and_then(|()| behaviour::of(group, &pins));
    let refused = |refusal| Behaviour::Refused(format!("{refusal} ({place})"));
    Cell { behaviour: behaviour.unwrap_or_else(refused), ports: pins.ports }
}
