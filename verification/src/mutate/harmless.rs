//! Proves that a mutant changes nothing at the chip's pins.

use std::time::Duration;

use flitforge_eda::{Deadline, Program, Tool, Toolbox};
use flitforge_hdl::Design;
use flitforge_hdl::faults::Change;
use flitforge_testbench::sim::design_sources;

use crate::Error;
use crate::equiv::{Comparison, Outcome, PowerUp, Rams, Reset};
use crate::netlist::{Netlist, Reader, Semantics, View};
use crate::solve::Abc;

const EFFORT: Duration = Duration::from_secs(6);
const TIME_PER_MUTANT: Duration = Duration::from_secs(15);
const MOST_GATES: usize = 500_000;

pub struct Judge<'a> {
    design: &'a Design,
    netlist: Netlist,
    yosys: Program,
    abc: Abc,
    deadline: Deadline,
}

impl<'a> Judge<'a> {
    pub fn new(design: &'a Design, toolbox: &Toolbox, deadline: Deadline) -> Result<Self, Error> {
        let (yosys, abc) = (toolbox.find(Tool::Yosys)?, Abc::find(toolbox)?);
        let netlist = Reader { yosys: &yosys, deadline }.generated(&design_sources(design)?)?;
        Ok(Self { design, netlist, yosys, abc, deadline })
    }

    pub fn is_harmless(&self, mutant: &Change) -> Result<bool, Error> {
        let (top, (mutated, modules)) = (&self.design.top, self.design.with_only(mutant));
        let reader = Reader { yosys: &self.yosys, deadline: self.deadline };
        let mutated = reader.generated(&design_sources(&mutated)?)?;
        let changed = modules.iter().fold(self.netlist.clone(), |all, it| all.with(it, &mutated));
        let netlists = [&self.netlist, &changed];
        let comparison = Comparison {
            views: netlists.map(|netlist| View { netlist, semantics: Semantics::default() }),
            abc: &self.abc,
            reset: Some(&Reset::named("rst")),
            counts_reset_cycle: true,
            power_up: PowerUp::Usual,
            is_of_readings: false,
            rams: &Rams::default(),
            effort: EFFORT,
            most_gates: MOST_GATES,
            deadline: self.deadline.within(TIME_PER_MUTANT),
        };
        let pair = [top.clone(), top.clone()];
        Ok(matches!(comparison.run(&pair)?[&pair].outcome, Outcome::Proved(_)))
    }
}
