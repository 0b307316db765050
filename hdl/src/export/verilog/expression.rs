//! Nodes as Verilog expressions. A wire is declared just before its first use.

use num_bigint::BigUint;

use super::wires::Span;
use super::{Printer, range};
use crate::netlist::{BinaryOp, NetId, NodeId, Op, ReduceOp, Role};

impl Printer<'_> {
    /// The node as a whole right-hand side.
    pub(super) fn expression(&mut self, node: NodeId) -> String {
        match self.span(node) {
            Some(span) => self.wires.read(span),
            None => self.operation(node),
        }
    }

    /// The nodes side by side, the first one lowest.
    pub(super) fn concatenation(&mut self, parts: &[NodeId]) -> String {
        let mut runs: Vec<String> =
            self.runs(parts).into_iter().rev().map(|(text, _)| text).collect();
        if runs.len() == 1 { runs.remove(0) } else { format!("{{{}}}", runs.join(", ")) }
    }

    /// The text and width of each part, lowest first, with neighbouring bits of one wire as one part.
    pub(super) fn runs(&mut self, parts: &[NodeId]) -> Vec<(String, usize)> {
        let mut runs = Vec::new();
        let mut rest = parts.iter().peekable();
        while let Some(&part) = rest.next() {
            let Some(mut run) = self.span(part) else {
                runs.push((self.operation(part), self.module.graph.width(part)));
                continue;
            };
            while let Some(longer) = rest.peek().and_then(|&&next| run.extended(self.span(next)?)) {
                run = longer;
                rest.next();
            }
            runs.push((self.wires.read(run), run.width));
        }
        runs
    }

    /// The parts as one span, if they are neighbouring bits of one wire.
    pub(super) fn single_run(&mut self, parts: &[NodeId]) -> Option<Span> {
        let first = self.span(*parts.first()?)?;
        parts[1..].iter().try_fold(first, |run, &part| run.extended(self.span(part)?))
    }

    /// Whether the node is printed as a wire of its own: a local signal holds it, or it is used often.
    pub(super) fn has_wire(&self, node: NodeId) -> bool {
        let graph = &self.module.graph;
        let is_brief = |node| matches!(graph.op(node), Op::Const(_) | Op::Net(_) | Op::Slice(..));
        match *graph.op(node) {
            Op::Const(_) | Op::Net(_) => false,
            _ if self.holders.get(&node).is_some_and(|net| net.role == Role::Local) => true,
            Op::Not(inner) if is_brief(inner) || self.has_wire(inner) => false,
            _ => self.readers[node] > 1 && !is_brief(node),
        }
    }

    /// Where the node's bits are, if they have a name.
    fn span(&mut self, node: NodeId) -> Option<Span> {
        match *self.module.graph.op(node) {
            _ if self.has_wire(node) => Some(self.wire(node)),
            Op::Net(net) => Some(self.net(net)),
            Op::Slice(whole, offset) => {
                Some(self.wire(whole).part(offset, self.module.graph.width(node)))
            }
            _ => None,
        }
    }

    /// The node's wire, named after a signal that holds it, or else after the one being printed.
    pub(super) fn wire(&mut self, node: NodeId) -> Span {
        if let Op::Net(net) = *self.module.graph.op(node) {
            return self.net(net);
        }
        if let Some(&span) = self.nodes.get(&node) {
            return span;
        }
        let user = self.subject.clone();
        let holder = self.holders.get(&node).map(|net| net.path.flat());
        holder.iter().for_each(|name| self.subject.clone_from(name));
        let text = self.operation(node);
        let name = holder.unwrap_or_else(|| format!("{user}_term"));
        let span = self.define(&name, text, self.module.graph.width(node), node);
        self.subject = user;
        self.nodes.insert(node, span);
        span
    }

    pub(super) fn net(&mut self, id: NetId) -> Span {
        let value = self.module.nets[id].value;
        self.nets[id].unwrap_or_else(|| self.wire(value.expect("the block drives a part's input")))
    }

    /// `node` is the value, or what needs it.
    fn define(&mut self, name: &str, text: String, width: usize, node: NodeId) -> Span {
        let span = self.wires.declare(name, width);
        let (name, range) = (self.wires.text(span), range(width));
        match self.idling.as_mut().filter(|idling| idling.skips(node)) {
            Some(idling) => {
                self.declarations.push(format!("reg {range}{name};"));
                idling.terms.push((span, text));
            }
            None => self.definitions.push(format!("wire {range}{name} = {text};")),
        }
        span
    }

    pub(super) fn operation(&mut self, node: NodeId) -> String {
        let graph = &self.module.graph;
        match *graph.op(node) {
            Op::Const(ref value) => constant(value, graph.width(node)),
            Op::Net(_) => self.expression(node),
            Op::Slice(whole, offset) => {
                let span = self.wire(whole).part(offset, graph.width(node));
                self.wires.read(span)
            }
            Op::Unassigned(_) => unreachable!("lowering refuses latches"),
            Op::Not(inner) => match *graph.op(inner) {
                Op::Binary(BinaryOp::Eq, a, b) if !self.has_wire(inner) => self.infix(a, "!=", b),
                Op::Binary(BinaryOp::Lt, a, b) if !self.has_wire(inner) => match graph.value(a) {
                    Some(_) => self.infix(b, "<=", a),
                    None => self.infix(a, ">=", b),
                },
                _ => self.prefix(if graph.width(node) == 1 { "!" } else { "~" }, inner),
            },
            Op::Reduce(ReduceOp::And, inner) => self.prefix("&", inner),
            Op::Reduce(ReduceOp::Or, inner) => self.prefix("|", inner),
            Op::Reduce(ReduceOp::Xor, inner) => self.prefix("^", inner),
            Op::Binary(BinaryOp::Lt, a, b) if graph.value(a).is_some() => self.infix(b, ">", a),
            Op::Binary(op, a, b) => match *graph.op(a) {
                // Verilog groups to the left as well, so a chain needs no brackets.
                Op::Binary(inner, ..)
                    if inner == op && !matches!(op, BinaryOp::Eq | BinaryOp::Lt) =>
                {
                    format!("{} {} {}", self.expression(a), symbol(op), self.operand(b))
                }
                _ => self.infix(a, symbol(op), b),
            },
            Op::Mux(condition, then, otherwise) => {
                let (condition, then) = (self.operand(condition), self.operand(then));
                match graph.op(otherwise) {
                    Op::Mux(..) => format!("{condition} ? {then} : {}", self.expression(otherwise)),
                    _ => format!("{condition} ? {then} : {}", self.operand(otherwise)),
                }
            }
            Op::Concat(ref parts) => self.concatenation(parts),
            Op::Select(vector, index) => {
                let mut span = self.wire(vector);
                if !self.wires.is_whole(span) {
                    let text = self.wires.read(span);
                    span = self.define(&format!("{}_bits", self.subject), text, span.width, node);
                }
                format!("{}[{}]", self.wires.read(span), self.expression(index))
            }
        }
    }

    fn infix(&mut self, a: NodeId, symbol: &str, b: NodeId) -> String {
        format!("{} {symbol} {}", self.operand(a), self.operand(b))
    }

    fn prefix(&mut self, symbol: &str, node: NodeId) -> String {
        match self.operand(node) {
            text if text.starts_with(['!', '~']) => format!("{symbol}({text})"),
            text => format!("{symbol}{text}"),
        }
    }

    /// The node as part of a larger expression, in brackets unless no reader could doubt it.
    fn operand(&mut self, node: NodeId) -> String {
        let graph = &self.module.graph;
        let is_compound = match *graph.op(node) {
            Op::Binary(..) | Op::Mux(..) | Op::Reduce(..) => true,
            Op::Not(inner) => {
                matches!(graph.op(inner), Op::Binary(BinaryOp::Eq | BinaryOp::Lt, ..))
                    && !self.has_wire(inner)
            }
            _ => false,
        };
        let text = self.expression(node);
        if is_compound && !self.has_wire(node) { format!("({text})") } else { text }
    }
}

pub(super) fn constant(value: &BigUint, width: usize) -> String {
    match (width, value.bits()) {
        (1, _) => format!("1'b{value}"),
        (_, ..=8) => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::Eq => "==",
        BinaryOp::Lt => "<",
    }
}
