//! A module whose outputs are all trivial under one condition is printed as an `if`.
//!
//! Verilator computes every wire in every cycle, but only the branch of an `if` that is taken. To
//! synthesis the two forms are the same.

use super::Printer;
use super::wires::Span;
use crate::netlist::{Module, NetId, NodeId, Op, Role};

/// With less to skip, plain wires read better.
const LEAST_SKIPPED_NODES: usize = 8;

pub(super) struct Idling {
    condition: NodeId,
    /// By node: whether only the `else` branch needs it.
    is_skipped: Vec<bool>,
    /// What that branch computes on its way, in order.
    pub terms: Vec<(Span, String)>,
}

impl Idling {
    pub fn of(module: &Module, readers: &[usize]) -> Option<Self> {
        let graph = &module.graph;
        let outputs = Vec::from_iter(module.nets.iter().filter(|net| net.role == Role::Output));
        let &Op::Mux(condition, ..) = graph.op(outputs.first()?.value?) else { return None };

        let mut readers_in_branch = vec![0; graph.len()];
        for output in outputs {
            let value = output.value?;
            let &Op::Mux(own, _, otherwise) = graph.op(value) else { return None };
            let is_named =
                module.nets.iter().any(|it| it.role == Role::Local && it.value == Some(value));
            let is_element = output.path.packed() != output.path.flat();
            // Logic that read an output could lead back into the block, which lint takes for a loop.
            if own != condition || readers[value] > 1 || is_named || is_element {
                return None;
            }
            readers_in_branch[otherwise] += 1;
        }
        let mut is_skipped = vec![false; graph.len()];
        for node in (0..graph.len()).rev().filter(|&node| readers[node] > 0) {
            let operands = graph.op(node).operands();
            if readers_in_branch[node] == readers[node] && !operands.is_empty() {
                is_skipped[node] = true;
                operands.into_iter().for_each(|operand| readers_in_branch[operand] += 1);
            }
        }
        let skipped = is_skipped.iter().filter(|&&is_skipped| is_skipped).count();
        (skipped >= LEAST_SKIPPED_NODES).then_some(Self {
            condition,
            is_skipped,
            terms: Vec::new(),
        })
    }

    pub fn skips(&self, node: NodeId) -> bool {
        self.is_skipped[node]
    }
}

impl Printer<'_> {
    pub(super) fn drive_unless_idle(&mut self, outputs: &[(Span, Vec<NetId>)]) -> Vec<String> {
        let (mut idle, mut busy) = (Vec::new(), Vec::new());
        for (port, nets) in outputs {
            self.subject = self.wires.text(*port);
            let &Op::Mux(_, then, otherwise) = self.module.graph.op(self.values(nets)[0]) else {
                unreachable!("the condition decides every output")
            };
            idle.push((*port, self.expression(then)));
            busy.push((*port, self.expression(otherwise)));
        }
        let condition = self.idling.as_ref().expect("the module can idle").condition;
        let condition = self.expression(condition);
        let terms = self.idling.take().map_or(Vec::new(), |idling| idling.terms);

        let mut lines = vec!["always @* begin".to_owned()];
        if !terms.is_empty() {
            // Or they would be latches.
            let names = Vec::from_iter(terms.iter().map(|&(span, _)| self.wires.text(span)));
            let width: usize = terms.iter().map(|(span, _)| span.width).sum();
            lines.push(format!("    {{{}}} = {width}'d0;", names.join(", ")));
        }
        let assign =
            |(span, text): &(Span, String)| format!("        {} = {text};", self.wires.text(*span));
        lines.push(format!("    if ({condition}) begin"));
        lines.extend(idle.iter().map(assign));
        lines.push("    end else begin".to_owned());
        lines.extend(terms.iter().chain(&busy).map(assign));
        lines.extend(["    end", "end"].map(str::to_owned));
        lines
    }
}
