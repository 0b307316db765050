//! The clocks that a block gives its parts.

use super::builder::{Builder, Term};
use super::lowering::{Derivation, Lowered, Lowering, Typed};
use crate::ClockReset;
use crate::netlist::{BinaryOp, Broadcast, DefinitionId, Instance, Module, NodeId, Op, Role};

/// The name under which every clock gate listens.
const TEST_ENABLE: &str = "test_enable";

#[doc(hidden)]
impl ClockReset {
    pub fn exportable_with_reset(self, builder: &Builder, clock: Term, rst: Term) -> Term {
        builder.derive_clock(clock, rst, |from: Derivation, rst| Derivation { rst, ..from })
    }

    pub fn exportable_with_clock(self, builder: &Builder, clock: Term, clk: Term) -> Term {
        builder.derive_clock(clock, clk, |from, clk| Derivation { clk, enable: None, ..from })
    }

    pub fn exportable_gated(self, builder: &Builder, clock: Term, enable: Term) -> Term {
        builder.derive_clock(clock, enable, |from, enable| Derivation { enable, ..from })
    }
}

impl Builder {
    fn derive_clock(
        &self,
        clock: Term,
        bit: Term,
        derive: fn(Derivation, Option<NodeId>) -> Derivation,
    ) -> Term {
        self.term([clock, bit], |lowering, [clock, bit]| match clock {
            Typed::Clock(from) if from.enable.is_none() => {
                Ok(Typed::Clock(derive(from, Some(lowering.sized(bit, 1, false)?))))
            }
            _ => Err("only the block's own clock can be changed, and `gated` comes last".into()),
        })
    }
}

impl Lowering {
    /// `instance` is `None` for a part that is not printed as one.
    pub(super) fn clock_part(&mut self, instance: Option<usize>, clock: Derivation) -> Lowered<()> {
        match instance {
            Some(instance) => _ = self.clocks.insert(instance, clock),
            None if clock == Derivation::default() => {}
            None => return Err("a register or an inline part runs on the block's own clock".into()),
        }
        Ok(())
    }
}

/// Gives one of the module's instances its clock. `gate` gives the definition of the cell.
pub(super) fn connect(
    module: &mut Module,
    instance: usize,
    Derivation { clk, rst, enable }: Derivation,
    gate: impl FnOnce() -> DefinitionId,
) {
    let part = module.instances[instance].path.clone();
    let mut pin = |name, level: Option<NodeId>| {
        level.map(|level| module.add_net(part.join(name), 1, Role::PartInput, Some(level)))
    };
    let mut clock = [pin("clk", clk), pin("rst", rst)];

    if let Some(enable) = enable {
        let (cell, path) = (module.instances.len(), part.join("gate"));
        let test = module.add_net(path.join(TEST_ENABLE), 1, Role::PartOutput, None);
        module.broadcasts.push(Broadcast { name: TEST_ENABLE, net: test, is_source: false });
        let clock_of_cell = [clock[0], None];
        module.instances.push(Instance {
            path,
            definition: gate(),
            clock: clock_of_cell,
            ..Instance::default()
        });

        let resets = rst.unwrap_or_else(|| module.graph.node(Op::Text("rst".into()), 1));
        let (enable, test) = (module.graph.binary(BinaryOp::Or, enable, resets), module.read(test));
        module.drive_pin(cell, "enable", enable);
        module.drive_pin(cell, TEST_ENABLE, test);
        let gated = module.read_pin(cell, "gated_clk", 1);
        clock[0] = Some(module.add_net(part.join("clk"), 1, Role::PartInput, Some(gated)));
    }
    module.instances[instance].clock = clock;
}
