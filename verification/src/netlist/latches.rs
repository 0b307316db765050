//! Makes a latch of each variable that a tree of multiplexers can hand back to itself.
//!
//! Yosys can do that too, but then fills in every X of that tree.

use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::gates::Gate;
use super::trees::{Driver, Trees};
use super::{Bit, Cell, Obstacle, Register};
use crate::logic::{Algebra, Lit, Words};

/// When a tree gives something else than the variable, and what. It never does without data.
type Split = (Lit, Option<Lit>);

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
