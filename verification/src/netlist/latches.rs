//! Makes a latch of each variable that a tree of multiplexers can hand back to itself.
//!
//! Yosys can do that too, but then fills in every X of that tree.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use super::gates::Gate;
use super::module::is_public;
use super::{Bit, Cell, Module, Obstacle, Register};
use crate::logic::{Algebra, Lit, Words};

/// The multiplexers of a module, and the unnamed wires between them.
#[derive(Default)]
pub struct Trees<'a> {
    /// By unnamed wire.
    drivers: FxHashMap<usize, Driver<'a>>,
    /// The wires that any of those take as data.
    leaves: FxHashSet<usize>,
}

#[derive(Clone, Copy)]
enum Driver<'a> {
    Bit(Bit),
    /// With the position in its output.
    Choice(&'a Cell, usize),
}

/// When a tree gives something else than the variable, and what. It never does without data.
type Split = (Lit, Option<Lit>);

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
    fn data(self) -> impl Iterator<Item = Bit> {
        let (first, others, step) = match self {
            Self::Bit(bit) => (bit, &[][..], 1),
            Self::Choice(cell, at) => {
                (cell.bits("A")[at], &cell.bits("B")[at..], cell.bits("A").len())
            }
        };
        [first].into_iter().chain(others.iter().copied().step_by(step))
    }
}

impl<'a> Draft<'a> {
    /// What the latch shows.
    pub fn add_latch(
        &mut self,
        scope: usize,
        trees: &Trees<'a>,
        [variable, root]: [Bit; 2],
        cell: &'a Cell,
    ) -> Result<Lit, Obstacle> {
        let known =
            &mut FxHashMap::from_iter(variable.wire().map(|wire| (wire, (Lit::FALSE, None))));
        let (load, loaded) = self.split(scope, trees, (root, cell), known)?;
        let (value, loaded) = (self.circuit.gates.push(Gate::Source), loaded.unwrap_or_default());
        self.keep(Register { value, load, loaded, ..Register::default() }, scope, cell);
        Ok(value)
    }

    /// `bit` is an input of `reader`.
    fn split(
        &mut self,
        scope: usize,
        trees: &Trees<'a>,
        (bit, reader): (Bit, &Cell),
        known: &mut FxHashMap<usize, Split>,
    ) -> Result<Split, Obstacle> {
        let whole = (Lit::TRUE, Some(self.read_choice(scope, reader, &[bit])?[0]));
        let Some(wire) = bit.wire() else { return Ok(whole) };
        if let Some(&split) = known.get(&wire) {
            return Ok(split);
        }
        known.insert(wire, whole);
        let split = match trees.drivers.get(&wire) {
            None => whole,
            Some(&Driver::Bit(driver)) => self.split(scope, trees, (driver, reader), known)?,
            Some(&driver @ Driver::Choice(cell, _)) => {
                let arms = driver.data().map(|bit| self.split(scope, trees, (bit, cell), known));
                let (arms, select) =
                    (arms.collect::<Result<Vec<_>, _>>()?, self.pin(scope, cell, "S")?);
                if arms.iter().all(|arm| arm.0 == Lit::TRUE) {
                    whole
                } else {
                    self.join(cell, &select, &arms)
                }
            }
        };
        known.insert(wire, split);
        Ok(split)
    }

    fn join(&mut self, cell: &Cell, select: &[Lit], arms: &[Split]) -> Split {
        let (gates, (default, cases)) = (&mut self.circuit.gates, (arms[0], &arms[1..]));
        let loads = Vec::from_iter(
            select.iter().zip(cases).map(|(&is_picked, case)| gates.and(is_picked, case.0)),
        );
        let (has_case, loads) = (gates.any(select), gates.any(&loads));
        let load = gates.mux(has_case, loads, default.0);
        let data = arms.iter().find_map(|arm| arm.1).map(|any| {
            let data = Vec::from_iter(arms.iter().map(|arm| arm.1.unwrap_or(any)));
            match select {
                &[select] => self.circuit.gates.mux(select, data[1], data[0]),
                _ => self.one_of(cell, select, &data[1..], &data[..1])[0],
            }
        });
        (load, data)
    }
}
