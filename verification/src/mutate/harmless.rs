//! Proves that a mutant changes nothing at the chip's pins.

use std::time::Duration;

use flitforge_eda::{Deadline, Program, Tool, Toolbox};
use flitforge_hdl::Design;
use flitforge_hdl::faults::Change;
use flitforge_testbench::sim::design_sources;

use super::containment::Containment;
use super::flat::{Flat, Shared};
use crate::Error;
use crate::netlist::{Netlist, Obstacle, Reader};
use crate::solve::Abc;

const TIME_PER_MUTANT: Duration = Duration::from_secs(25);
/// A larger chip would not fit in memory once for each core.
const MOST_GATES: usize = 20_000_000;

pub struct Judge<'a> {
    design: &'a Design,
    netlist: Netlist,
    shared: Shared,
    gold: Result<Flat, Obstacle>,
    yosys: Program,
    abc: Abc,
    deadline: Deadline,
}

impl<'a> Judge<'a> {
    pub fn new(design: &'a Design, toolbox: &Toolbox, deadline: Deadline) -> Result<Self, Error> {
        let (yosys, abc) = (toolbox.find(Tool::Yosys)?, Abc::find(toolbox)?);
        // Like a mutant, that has no check bits.
        let unchanged = design_sources(&design.with([]))?;
        let netlist = Reader { yosys: &yosys, deadline }.generated(&unchanged)?;
        let mut shared = Shared::default();
        let gold = shared.add(design, &netlist, MOST_GATES, deadline);
        Ok(Self { design, netlist, shared, gold, yosys, abc, deadline })
    }

    pub fn is_harmless(&self, mutant: &Change) -> Result<bool, Error> {
        let Ok(gold) = &self.gold else { return Ok(false) };
        let ((mutated, modules), deadline) = (self.design.with_only(mutant), self.deadline);
        let mutated =
            Reader { yosys: &self.yosys, deadline }.generated(&design_sources(&mutated)?)?;
        let changed = modules.iter().fold(self.netlist.clone(), |all, it| all.with(it, &mutated));
        let mut shared = self.shared.clone();
        let Ok(mutant) = shared.add(self.design, &changed, 2 * MOST_GATES, deadline) else {
            return Ok(false);
        };
        Containment::new(&self.abc, shared, gold, &mutant)
            .is_proved(deadline.within(TIME_PER_MUTANT))
    }
}
