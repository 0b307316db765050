//! Combinational logic as a graph of shared nodes, simplified as it is built.

use std::hash::{Hash, Hasher};

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive, Zero};

use rustc_hash::FxHashMap;

/// An index into a module's nets.
pub(crate) type NetId = usize;
/// A node's operands always have smaller IDs than it has.
pub(crate) type NodeId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Const(BigUint),
    /// A constant that keeps its name. Modules that differ only in the values of these are one.
    Named(String, BigUint),
    /// The settled value of an input, or of a part's port.
    Net(NetId),
    /// What a net holds before it is assigned. Reaching an output makes it a latch.
    Unassigned(NetId),
    /// A Verilog expression of one bit. It is `rst`, or else a seeded fault's switch.
    Text(String),
    Not(NodeId),
    Reduce(ReduceOp, NodeId),
    Binary(BinaryOp, NodeId, NodeId),
    /// Condition, then, else.
    Mux(NodeId, NodeId, NodeId),
    /// Lowest part first.
    Concat(Vec<NodeId>),
    /// From this offset up.
    Slice(NodeId, usize),
    /// One bit of a vector that has a bit for every value of the index.
    Select(NodeId, NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ReduceOp {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    Shl,
    Shr,
    Eq,
    Lt,
}

impl Op {
    pub fn operands(&self) -> Vec<NodeId> {
        match *self {
            Op::Const(_) | Op::Named(..) | Op::Net(_) | Op::Text(_) | Op::Unassigned(_) => vec![],
            Op::Not(a) | Op::Reduce(_, a) | Op::Slice(a, _) => vec![a],
            Op::Binary(_, a, b) | Op::Select(a, b) => vec![a, b],
            Op::Mux(a, b, c) => vec![a, b, c],
            Op::Concat(ref parts) => parts.clone(),
        }
    }

    /// The same operation on other operands.
    pub fn with_operands(&self, new: impl Fn(NodeId) -> NodeId) -> Self {
        match *self {
            Op::Const(_) | Op::Named(..) | Op::Net(_) | Op::Text(_) | Op::Unassigned(_) => {
                self.clone()
            }
            Op::Not(a) => Op::Not(new(a)),
            Op::Reduce(op, a) => Op::Reduce(op, new(a)),
            Op::Slice(a, offset) => Op::Slice(new(a), offset),
            Op::Binary(op, a, b) => Op::Binary(op, new(a), new(b)),
            Op::Select(a, b) => Op::Select(new(a), new(b)),
            Op::Mux(a, b, c) => Op::Mux(new(a), new(b), new(c)),
            Op::Concat(ref parts) => Op::Concat(parts.iter().copied().map(new).collect()),
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Graph {
    nodes: Vec<(Op, usize)>,
    known: FxHashMap<(Op, usize), NodeId>,
    unassigned: Vec<Option<NetId>>,
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes
    }
}

impl Eq for Graph {}

impl Hash for Graph {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.nodes.hash(state);
    }
}

fn ones(width: usize) -> BigUint {
    (BigUint::one() << width) - 1_u8
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn op(&self, node: NodeId) -> &Op {
        &self.nodes[node].0
    }

    pub fn width(&self, node: NodeId) -> usize {
        self.nodes[node].1
    }

    pub fn value(&self, node: NodeId) -> Option<&BigUint> {
        match self.op(node) {
            Op::Const(value) | Op::Named(_, value) => Some(value),
            _ => None,
        }
    }

    /// A net whose unassigned state the node depends on.
    pub fn unassigned(&self, node: NodeId) -> Option<NetId> {
        self.unassigned[node]
    }

    pub fn node(&mut self, op: Op, width: usize) -> NodeId {
        let key = (op, width);
        if let Some(&node) = self.known.get(&key) {
            return node;
        }
        self.unassigned.push(match key.0 {
            Op::Unassigned(net) => Some(net),
            _ => key.0.operands().into_iter().find_map(|operand| self.unassigned[operand]),
        });
        self.nodes.push(key.clone());
        self.known.insert(key, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    /// The low `width` bits of `value`.
    pub fn constant(&mut self, value: impl Into<BigUint>, width: usize) -> NodeId {
        self.node(Op::Const(value.into() & ones(width)), width)
    }

    /// The same graph, with every named constant zero.
    pub fn without_values(&self) -> Self {
        let nodes = self.nodes.iter().map(|(op, width)| match op {
            Op::Named(name, _) => (Op::Named(name.clone(), BigUint::ZERO), *width),
            _ => (op.clone(), *width),
        });
        Self { nodes: nodes.collect(), ..Self::default() }
    }

    pub fn not(&mut self, a: NodeId) -> NodeId {
        let width = self.width(a);
        match *self.op(a) {
            Op::Const(ref value) | Op::Named(_, ref value) => {
                self.constant(value ^ ones(width), width)
            }
            Op::Not(inner) => inner,
            _ => self.node(Op::Not(a), width),
        }
    }

    pub fn reduce(&mut self, op: ReduceOp, a: NodeId) -> NodeId {
        let width = self.width(a);
        match (self.value(a).map(|value| value.count_ones() as usize), op) {
            (Some(set), ReduceOp::And) => self.constant(set == width, 1),
            (Some(set), ReduceOp::Or) => self.constant(set > 0, 1),
            (Some(set), ReduceOp::Xor) => self.constant(set, 1),
            (None, _) if width == 1 => a,
            (None, _) => self.node(Op::Reduce(op, a), 1),
        }
    }

    /// The operands are equally wide, except for the distance of a shift.
    pub fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        use BinaryOp::*;
        let width = self.width(a);
        if let (Shl | Shr, Some(places)) = (op, self.value(b)) {
            let places = places.to_usize().unwrap_or(width).min(width);
            return if op == Shl { self.shift_up(a, places) } else { self.slice(a, places, width) };
        }
        if let (Some(x), Some(y)) = (self.value(a), self.value(b)) {
            return match op {
                And => self.constant(x & y, width),
                Or => self.constant(x | y, width),
                Xor => self.constant(x ^ y, width),
                Add => self.constant(x + y, width),
                Sub => self.constant(x + ones(width) + 1_u8 - y, width),
                Mul => self.constant(x * y, width),
                Eq => self.constant(x == y, 1),
                Lt => self.constant(x < y, 1),
                Shl | Shr => unreachable!("a shift by a constant is wiring"),
            };
        }
        match op {
            And if self.is_zero(a) || self.is_ones(b) => a,
            And if self.is_zero(b) || self.is_ones(a) => b,
            Or if self.is_ones(a) => a,
            Or if self.is_ones(b) => b,
            Or | Xor | Add | Sub if self.is_zero(b) => a,
            Or | Xor | Add if self.is_zero(a) => b,
            Or => self.interleave(a, b).unwrap_or_else(|| self.node(Op::Binary(Or, a, b), width)),
            // Lint objects to a comparison that has only one outcome.
            Lt if self.value(b).is_some_and(Zero::is_zero)
                || self.value(a) == Some(&ones(width)) =>
            {
                self.constant(false, 1)
            }
            Eq | Lt => self.node(Op::Binary(op, a, b), 1),
            _ => self.node(Op::Binary(op, a, b), width),
        }
    }

    /// The OR of single bits, of which there may be none.
    pub fn any(&mut self, bits: &[NodeId]) -> NodeId {
        let bits = Vec::from_iter(bits.iter().copied().filter(|&bit| !self.is_zero(bit)));
        match bits[..] {
            [] => self.constant(false, 1),
            [only] => only,
            _ => {
                let width = bits.len();
                let all = self.node(Op::Concat(bits), width);
                self.reduce(ReduceOp::Or, all)
            }
        }
    }

    pub fn differ(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let are_equal = self.binary(BinaryOp::Eq, a, b);
        self.not(are_equal)
    }

    pub fn mux(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> NodeId {
        if self.is_ones(condition) || then == otherwise {
            return then;
        }
        if self.is_zero(condition) {
            return otherwise;
        }
        match *self.op(then) {
            // Nested `if`s without an `else` are one condition.
            Op::Mux(inner, value, fallback) if fallback == otherwise => {
                let both = self.binary(BinaryOp::And, condition, inner);
                self.mux(both, value, otherwise)
            }
            _ => self.node(Op::Mux(condition, then, otherwise), self.width(then)),
        }
    }

    /// `width` bits from `offset` up, with zeros beyond the top of `a`.
    pub fn slice(&mut self, a: NodeId, offset: usize, width: usize) -> NodeId {
        let available = self.width(a).saturating_sub(offset);
        if available == 0 || width == 0 {
            return self.constant(0_u8, width);
        }
        if available < width {
            let parts = [self.slice(a, offset, available), self.constant(0_u8, width - available)];
            return self.concat(&parts);
        }
        match self.op(a).clone() {
            _ if width == self.width(a) => a,
            Op::Const(value) | Op::Named(_, value) => self.constant(value >> offset, width),
            Op::Slice(whole, start) => self.slice(whole, start + offset, width),
            Op::Concat(parts) => {
                let (mut start, mut kept) = (0, Vec::new());
                for part in parts {
                    let end = start + self.width(part);
                    let (from, to) = (offset.max(start), end.min(offset + width));
                    if from < to {
                        kept.push(self.slice(part, from - start, to - from));
                    }
                    start = end;
                }
                self.concat(&kept)
            }
            // The bits that are wanted may all be assigned, even if others are not yet.
            Op::Mux(condition, then, otherwise) if self.unassigned(a).is_some() => {
                let then = self.slice(then, offset, width);
                let otherwise = self.slice(otherwise, offset, width);
                self.mux(condition, then, otherwise)
            }
            _ => self.node(Op::Slice(a, offset), width),
        }
    }

    pub fn resize(&mut self, a: NodeId, width: usize) -> NodeId {
        self.slice(a, 0, width)
    }

    /// `a` with the bits from `offset` up replaced by `part`, which must fit.
    pub fn splice(&mut self, a: NodeId, offset: usize, part: NodeId) -> NodeId {
        let end = offset + self.width(part);
        let parts = [self.slice(a, 0, offset), part, self.slice(a, end, self.width(a) - end)];
        self.concat(&parts)
    }

    /// `a` with one bit replaced; unchanged if the position is beyond its top.
    pub fn replace_bit(&mut self, a: NodeId, position: NodeId, bit: NodeId) -> NodeId {
        let width = self.width(a);
        if let Some(position) = self.value(position) {
            let inside = position.to_usize().filter(|&position| position < width);
            return inside.map_or(a, |position| self.splice(a, position, bit));
        }
        let one = self.constant(1_u8, width);
        let mask = self.binary(BinaryOp::Shl, one, position);
        let others = self.not(mask);
        let (set, cleared) =
            (self.binary(BinaryOp::Or, a, mask), self.binary(BinaryOp::And, a, others));
        self.mux(bit, set, cleared)
    }

    pub fn sign_extend(&mut self, a: NodeId, width: usize) -> NodeId {
        let (sign, added) = (self.slice(a, self.width(a) - 1, 1), width - self.width(a));
        let (ones, zeros) = (self.constant(ones(added), added), self.constant(0_u8, added));
        let parts = [a, self.mux(sign, ones, zeros)];
        self.concat(&parts)
    }

    /// The bit of `a` at a variable position; 0 beyond its top.
    pub fn select(&mut self, a: NodeId, index: NodeId) -> NodeId {
        let index_width = self.width(index);
        if self.value(index).is_some() || 1 << index_width.min(32) >= 2 * self.width(a) {
            let shifted = self.binary(BinaryOp::Shr, a, index);
            return self.resize(shifted, 1);
        }
        let table = self.resize(a, 1 << index_width);
        self.node(Op::Select(table, index), 1)
    }

    fn shift_up(&mut self, a: NodeId, places: usize) -> NodeId {
        let parts = [self.constant(0_u8, places), self.resize(a, self.width(a) - places)];
        self.concat(&parts)
    }

    fn concat(&mut self, parts: &[NodeId]) -> NodeId {
        let mut flat: Vec<NodeId> = Vec::new();
        for part in parts.iter().flat_map(|&part| self.parts(part)).collect::<Vec<_>>() {
            match flat.last_mut() {
                _ if self.width(part) == 0 => {}
                Some(last) => match self.merge(*last, part) {
                    Some(merged) => *last = merged,
                    None => flat.push(part),
                },
                None => flat.push(part),
            }
        }
        match flat[..] {
            [only] => only,
            _ => {
                let width = flat.iter().map(|&part| self.width(part)).sum();
                self.node(Op::Concat(flat), width)
            }
        }
    }

    fn parts(&self, node: NodeId) -> Vec<NodeId> {
        match self.op(node) {
            Op::Concat(parts) => parts.clone(),
            _ => vec![node],
        }
    }

    /// Two neighbours in a concatenation as one node, if there is one.
    fn merge(&mut self, low: NodeId, high: NodeId) -> Option<NodeId> {
        let (low_width, width) = (self.width(low), self.width(low) + self.width(high));
        match (self.op(low), self.op(high)) {
            (Op::Const(low), Op::Const(high)) => {
                Some(self.constant(high << low_width | low, width))
            }
            (&Op::Slice(a, from), &Op::Slice(b, to)) if a == b && from + low_width == to => {
                Some(self.slice(a, from, width))
            }
            _ => None,
        }
    }

    /// `a | b` as a concatenation, if every bit is a constant zero on one side.
    fn interleave(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        let (mut offset, mut parts) = (0, Vec::new());
        for part in self.parts(a) {
            let other = self.slice(b, offset, self.width(part));
            offset += self.width(part);
            parts.push(match (self.is_zero(part), self.is_zero(other)) {
                (true, _) => other,
                (_, true) => part,
                _ => return None,
            });
        }
        Some(self.concat(&parts))
    }

    /// Not for a constant with a name, which stays in the logic whatever its value.
    pub fn is_zero(&self, node: NodeId) -> bool {
        matches!(self.op(node), Op::Const(value) if value.is_zero())
    }

    pub fn is_ones(&self, node: NodeId) -> bool {
        matches!(self.op(node), Op::Const(value) if value.count_ones() as usize == self.width(node))
    }
}
