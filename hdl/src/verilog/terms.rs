//! Names for values that need a wire, although the Rust gives them none.

use super::printer::Printer;
use crate::netlist::{BinaryOp, NodeId, Op, ReduceOp};

const LONGEST_PHRASE: usize = 40;

impl Printer<'_> {
    /// What the node computes, if that is soon said, or else what it is for. Its operands must have
    /// been printed.
    pub(super) fn name_of_term(&self, node: NodeId) -> String {
        let module = self.module;
        let earlier = module.earlier_values.iter().find(|&&(value, _)| value == node);
        match (self.phrase(node, 3), earlier) {
            (Some(phrase), _)
                if phrase.len() <= LONGEST_PHRASE && phrase.starts_with(char::is_alphabetic) =>
            {
                phrase
            }
            (_, Some(&(_, net))) => format!("{}_so_far", module.nets[net].path.flat()),
            _ => format!("{}_{}", module.nets[module.purposes[node]].path.flat(), self.noun(node)),
        }
    }

    fn phrase(&self, node: NodeId, depth: usize) -> Option<String> {
        if let Some(&span) = self.nodes.get(&node) {
            return self.wires.is_whole(span).then(|| self.wires.text(span));
        }
        let inner = |operand| self.phrase(operand, depth.checked_sub(1)?);
        Some(match *self.module.graph.op(node) {
            Op::Const(ref value) if value.bits() <= 12 => value.to_string(),
            Op::Named(ref name, _) => name.to_lowercase(),
            Op::Net(net) => match self.nets[net] {
                Some(span) if self.wires.is_whole(span) => self.wires.text(span),
                _ => self.module.nets[net].path.flat(),
            },
            Op::Not(a) => format!("not_{}", inner(a)?),
            Op::Reduce(ReduceOp::Or, a) => format!("any_{}", inner(a)?),
            Op::Reduce(ReduceOp::And, a) => format!("all_{}", inner(a)?),
            Op::Reduce(ReduceOp::Xor, a) => format!("odd_{}", inner(a)?),
            Op::Binary(BinaryOp::Shl, a, b) if inner(a)? == "1" => format!("bit_{}", inner(b)?),
            Op::Binary(op, a, b) => format!("{}_{}_{}", inner(a)?, word(op), inner(b)?),
            _ => return None,
        })
    }

    fn noun(&self, node: NodeId) -> &'static str {
        match self.module.graph.op(node) {
            _ if self.module.graph.width(node) == 1 => "condition",
            Op::Binary(BinaryOp::Add, ..) => "sum",
            Op::Binary(BinaryOp::Sub, ..) => "difference",
            Op::Binary(BinaryOp::Mul, ..) => "product",
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr, ..) => "shifted",
            Op::Binary(BinaryOp::And, ..) => "masked",
            Op::Binary(BinaryOp::Or, ..) => "merged",
            Op::Binary(..) | Op::Not(_) => "flipped",
            Op::Mux(..) => "choice",
            Op::Const(_) | Op::Named(..) => "table",
            _ => "bits",
        }
    }
}

fn word(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::And => "and",
        BinaryOp::Or => "or",
        BinaryOp::Xor => "xor",
        BinaryOp::Add => "plus",
        BinaryOp::Sub => "minus",
        BinaryOp::Mul => "times",
        BinaryOp::Shl => "up",
        BinaryOp::Shr => "down",
        BinaryOp::Eq => "is",
        BinaryOp::Lt => "below",
    }
}
