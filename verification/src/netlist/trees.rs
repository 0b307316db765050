//! The trees of multiplexers that drive a module's variables.

use rustc_hash::{FxHashMap, FxHashSet};

use super::module::is_public;
use super::{Bit, Cell, Module};

/// The multiplexers of a module, and the unnamed wires between them.
#[derive(Default)]
pub struct Trees<'a> {
    /// By unnamed wire.
    pub(super) drivers: FxHashMap<usize, Driver<'a>>,
    /// The wires that any of those take as data.
    leaves: FxHashSet<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Driver<'a> {
    Bit(Bit),
    /// With the position in its output.
    Choice(&'a Cell, usize),
}

impl<'a> Trees<'a> {
    pub fn of(module: &'a Module) -> Self {
        let choices =
            module.cells.values().filter(|cell| matches!(cell.kind.as_str(), "$mux" | "$pmux"));
        let outputs = choices.flat_map(|it| {
            it.bits("Y").iter().zip(0..).map(move |(bit, at)| (bit, Driver::Choice(it, at)))
        });
        let (mut drivers, mut trees) = (Vec::from_iter(outputs), Self::default());
        if drivers.is_empty() {
            return trees;
        }
        for [driven, driver] in &module.connections {
            drivers
                .extend(driven.iter().zip(driver).map(|(bit, &driver)| (bit, Driver::Bit(driver))));
        }
        let is_unnamed =
            |&wire: &usize| module.net_of(wire).is_some_and(|(name, ..)| !is_public(name));
        for (bit, driver) in drivers {
            if let Some(wire) = bit.wire().filter(is_unnamed) {
                trees.leaves.extend(driver.data().filter_map(|bit| bit.wire()));
                trees.drivers.insert(wire, driver);
            }
        }
        trees
    }

    /// The multiplexer at which `root` leads back to `variable`, if it does.
    pub fn feedback(&self, variable: Bit, root: Bit) -> Option<&'a Cell> {
        variable
            .wire()
            .filter(|wire| self.leaves.contains(wire) && !self.drivers.contains_key(wire))?;
        let (mut pending, mut seen) = (vec![(root, None)], FxHashSet::default());
        while let Some((bit, choice)) = pending.pop() {
            if bit == variable && choice.is_some() {
                return choice;
            }
            if let Some(&driver) =
                bit.wire().filter(|&it| seen.insert(it)).and_then(|it| self.drivers.get(&it))
            {
                let choice = if let Driver::Choice(cell, _) = driver {
                    choice.or(Some(cell))
                } else {
                    choice
                };
                pending.extend(driver.data().map(|bit| (bit, choice)));
            }
        }
        None
    }
}

impl Driver<'_> {
    /// A multiplexer's default comes first.
    pub fn data(self) -> impl Iterator<Item = Bit> {
        let (first, others, step) = match self {
            Self::Bit(bit) => (bit, &[][..], 1),
            Self::Choice(cell, at) => {
                (cell.bits("A")[at], &cell.bits("B")[at..], cell.bits("A").len())
            }
        };
        [first].into_iter().chain(others.iter().copied().step_by(step))
    }
}
