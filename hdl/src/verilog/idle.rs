//! Outputs that are all trivial under one condition are printed as an `if`.
//!
//! Verilator computes every wire in every cycle, but only the branch of an `if` that is taken. To
//! synthesis the two forms are the same.

use crate::netlist::{Module, NetId, NodeId, Op, Role};

/// With less to skip, plain wires read better.
const LEAST_SKIPPED_NODES: usize = 8;

/// The outputs of a module, or of a part that was inlined, which can idle.
pub(super) struct Idling {
    pub outputs: Vec<NetId>,
    pub condition: NodeId,
    /// Whether they are busy while the condition holds, or else while it does not.
    pub is_busy_if: bool,
    /// By node: whether only the busy branch needs it.
    pub is_skipped: Vec<bool>,
}

impl Idling {
    pub fn all(module: &Module, readers: &[usize]) -> Vec<Self> {
        let own = (0..module.nets.len()).filter(|&net| module.nets[net].role == Role::Output);
        let matters = |net: &NetId| module.nets[*net].value.is_some_and(|value| readers[value] > 0);
        let groups = module.inlined_outputs.iter().cloned().chain([own.collect()]);
        let idling = groups.filter_map(|mut outputs| {
            outputs.retain(matters);
            let ways =
                [true, false].map(|is_busy_if| Self::of(module, readers, &outputs, is_busy_if));
            ways.into_iter().flatten().max_by_key(Self::skipped)
        });
        idling.filter(|idling| idling.skipped() >= LEAST_SKIPPED_NODES).collect()
    }

    fn of(module: &Module, readers: &[usize], outputs: &[NetId], is_busy_if: bool) -> Option<Self> {
        let graph = &module.graph;
        let &Op::Mux(condition, ..) = graph.op(module.nets[*outputs.first()?].value?) else {
            return None;
        };
        let mut readers_in_branch = vec![0; graph.len()];
        for output in outputs.iter().map(|&net| &module.nets[net]) {
            let value = output.value?;
            let &Op::Mux(own, then, otherwise) = graph.op(value) else { return None };
            let is_named =
                module.nets.iter().any(|it| it.role == Role::Local && it.value == Some(value));
            let is_element =
                output.role == Role::Output && output.path.packed() != output.path.flat();
            // Logic that read an output could lead back into the block, which lint takes for a loop.
            if own != condition || readers[value] > 1 || is_named || is_element {
                return None;
            }
            readers_in_branch[if is_busy_if { then } else { otherwise }] += 1;
        }
        let mut is_skipped = vec![false; graph.len()];
        for node in (0..graph.len()).rev().filter(|&node| readers[node] > 0) {
            let operands = graph.op(node).operands();
            if readers_in_branch[node] == readers[node] && !operands.is_empty() {
                is_skipped[node] = true;
                operands.into_iter().for_each(|operand| readers_in_branch[operand] += 1);
            }
        }
        for node in 0..graph.len() {
            if let &Op::Slice(whole, _) = graph.op(node) {
                is_skipped[node] &= is_skipped[whole];
            }
        }
        Some(Self { outputs: outputs.to_vec(), condition, is_busy_if, is_skipped })
    }

    fn skipped(&self) -> usize {
        self.is_skipped.iter().filter(|&&is_skipped| is_skipped).count()
    }
}
