//! The small ways in which a module can be wrong.

use num_bigint::BigUint;
use rand::Rng;

use super::change::{Change, Site};
use crate::design::Design;
use crate::netlist::{BinaryOp, Graph, NodeId, Op, ReduceOp, Role, Usage};

impl Design {
    /// Every way to flip a bit of a value or a constant, swap an operator, drop an operand or an
    /// inversion, or make a condition constant, in one of the files. `random` picks the bits.
    pub fn mutations(&self, file: usize, random: &mut impl Rng) -> Vec<Change> {
        let module = self.exposed(file);
        let (graph, usage) = (&module.graph, Usage::of(&module));
        let mut changes = Vec::new();
        let mut add = |site, Draft { added, .. }, new| {
            changes.push(Change { file, site, added, new, instance: None })
        };
        for node in (0..graph.len()).filter(|&node| usage.readers[node] > 0) {
            for (draft, new) in variants(graph, node, random) {
                add(Site::Node(node), draft, new);
            }
        }
        let pins = module.instances.iter().flat_map(|part| &part.pins).map(|&(_, net)| net);
        let registers = module.registers.iter().filter(|it| usage.is_read[it.q]).map(|it| it.d);
        let outputs = (0..module.nets.len()).filter(|&net| module.nets[net].role == Role::Output);
        for net in pins.chain(registers).chain(outputs) {
            if let Some(value) = module.nets[net].value {
                let mut draft = Draft::after(graph);
                let new = draft.flipped(value, random);
                add(Site::Net(net), draft, new);
            }
        }
        changes
    }
}

/// Nodes that would follow those of a graph.
struct Draft<'a> {
    graph: &'a Graph,
    added: Vec<(Op, usize)>,
}

impl<'a> Draft<'a> {
    fn after(graph: &'a Graph) -> Self {
        Self { graph, added: Vec::new() }
    }

    fn add(&mut self, op: Op, width: usize) -> NodeId {
        self.added.push((op, width));
        self.graph.len() + self.added.len() - 1
    }

    fn flipped(&mut self, node: NodeId, random: &mut impl Rng) -> NodeId {
        let width = self.graph.width(node);
        if width == 1 {
            return self.add(Op::Not(node), 1);
        }
        let bit = self.add(Op::Const(BigUint::from(1_u8) << random.random_range(0..width)), width);
        self.add(Op::Binary(BinaryOp::Xor, node, bit), width)
    }
}

fn variants<'a>(graph: &'a Graph, node: NodeId, random: &mut impl Rng) -> Vec<(Draft<'a>, NodeId)> {
    use BinaryOp::*;
    let (op, width) = (graph.op(node), graph.width(node));
    let only = |operand: NodeId| (Draft::after(graph), operand);
    let built = |build: &mut dyn FnMut(&mut Draft) -> Op| {
        let mut draft = Draft::after(graph);
        let op = build(&mut draft);
        let new = draft.add(op, width);
        (draft, new)
    };
    let mut variants = match *op {
        Op::Not(a) => vec![only(a)],
        Op::Mux(_, then, otherwise) => vec![only(then), only(otherwise)],
        Op::Reduce(ReduceOp::Or, a) => vec![built(&mut |_| Op::Reduce(ReduceOp::And, a))],
        Op::Reduce(_, a) => vec![built(&mut |_| Op::Reduce(ReduceOp::Or, a))],
        Op::Binary(Eq, ..) => vec![built(&mut |_| Op::Not(node))],
        Op::Binary(Lt, a, b) => {
            vec![built(&mut |draft| Op::Not(draft.add(Op::Binary(Lt, b, a), 1)))]
        }
        Op::Binary(op, a, b) => {
            let (swapped, kept): (_, &[_]) = match op {
                And | Xor => (Or, &[a, b]),
                Or => (And, &[a, b]),
                Add => (Sub, &[a, b]),
                Shl => (Shr, &[a]),
                Shr => (Shl, &[a]),
                _ => (Add, &[a]),
            };
            let swapped = built(&mut |_| Op::Binary(swapped, a, b));
            kept.iter().copied().map(only).chain([swapped]).collect()
        }
        _ => Vec::new(),
    };
    for constant in op.operands().into_iter().filter(|&operand| graph.value(operand).is_some()) {
        variants.push(built(&mut |draft| {
            let wrong = draft.flipped(constant, random);
            op.with_operands(|operand| if operand == constant { wrong } else { operand })
        }));
    }
    variants
}
