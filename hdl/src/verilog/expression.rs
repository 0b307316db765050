//! Nodes as Verilog expressions. A wire is declared just before its first use.

use super::printer::Printer;
use super::text::number;
use super::wires::Span;
use crate::netlist::{BinaryOp, NetId, NodeId, Op, Origin, ReduceOp, Role};

/// A test of more bits than a simulator has in a word is worth computing only once.
const WIDEST_BRIEF_TEST: usize = 64;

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

    /// Whether the Rust has a name for the node: that of a `let`, a local signal or a field.
    pub(super) fn is_named(&self, node: NodeId) -> bool {
        self.holders.get(&node).is_some_and(|net| matches!(net.role, Role::Local | Role::Field))
    }

    /// Whether the node is printed as a wire of its own: it has a name, or it is used often and is
    /// more than a simple test.
    pub(super) fn has_wire(&self, node: NodeId) -> bool {
        match *self.module.graph.op(node) {
            Op::Const(_) | Op::Named(..) | Op::Net(_) | Op::Text(_) => false,
            _ if self.is_named(node) => true,
            _ => self.usage.readers[node] > 1 && !self.is_brief(node),
        }
    }

    fn is_brief(&self, node: NodeId) -> bool {
        let graph = &self.module.graph;
        let is_wiring = |node| matches!(graph.op(node), Op::Net(_) | Op::Slice(..));
        let is_word = |node| {
            graph.width(node) <= WIDEST_BRIEF_TEST && (is_wiring(node) || self.has_wire(node))
        };
        match *graph.op(node) {
            Op::Const(_) | Op::Named(..) | Op::Net(_) | Op::Slice(..) => true,
            Op::Not(inner) => self.is_brief(inner) || self.has_wire(inner),
            Op::Reduce(ReduceOp::And | ReduceOp::Or, inner) => is_word(inner),
            Op::Binary(BinaryOp::Eq, a, b) => is_word(a) && graph.value(b).is_some(),
            _ => false,
        }
    }

    /// The node, or what drives it if it is a pin that would only be another name for that.
    fn source(&self, node: NodeId) -> NodeId {
        let graph = &self.module.graph;
        let &Op::Net(net) = graph.op(node) else { return node };
        let value = self.module.nets[net].value.filter(|_| self.nets[net].is_none());
        match value.map(|value| (value, graph.op(value))) {
            Some((value, Op::Const(_) | Op::Named(..) | Op::Net(_) | Op::Slice(..))) => {
                self.source(value)
            }
            _ => node,
        }
    }

    /// Where the node's bits are, if they have a name.
    fn span(&mut self, node: NodeId) -> Option<Span> {
        let node = self.source(node);
        match *self.module.graph.op(node) {
            _ if self.has_wire(node) => Some(self.wire(node)),
            Op::Net(net) => Some(self.net(net)),
            Op::Slice(whole, offset) => Some(self.bits_of(whole, offset, node)),
            _ => None,
        }
    }

    /// The bits of a slice, as part of the narrowest field that has them all.
    fn bits_of(&mut self, whole: NodeId, offset: usize, slice: NodeId) -> Span {
        let graph = &self.module.graph;
        let width = graph.width(slice);
        let around = |field: NodeId| match *graph.op(field) {
            Op::Slice(of, start) if of == whole && start <= offset && field != slice => {
                (offset + width <= start + graph.width(field)).then_some((field, start))
            }
            _ => None,
        };
        let fields = self.module.nets.iter().filter(|net| net.role == Role::Field);
        let fields = fields.filter_map(|net| around(net.value?));
        let narrowest =
            fields.filter(|_| !self.is_named(slice)).min_by_key(|&(it, _)| graph.width(it));
        let (vector, start) = narrowest.unwrap_or((whole, 0));
        self.wire(vector).part(offset - start, width)
    }

    /// The node's wire.
    pub(super) fn wire(&mut self, node: NodeId) -> Span {
        if let Op::Net(net) = *self.module.graph.op(node) {
            return self.net(net);
        }
        if let Some(&span) = self.nodes.get(&node) {
            return span;
        }
        let text = self.operation(node);
        let holder = self.holders.get(&node).map(|net| net.path.flat());
        let name = holder.unwrap_or_else(|| self.name_of_term(node));
        let span = self.define(&name, &text, self.module.graph.width(node), node);
        self.nodes.insert(node, span);
        span
    }

    pub(super) fn net(&mut self, id: NetId) -> Span {
        let value = self.module.nets[id].value;
        self.nets[id].unwrap_or_else(|| self.wire(value.expect("the block drives a part's input")))
    }

    pub(super) fn operation(&mut self, node: NodeId) -> String {
        let text = self.spell(node);
        let text = self.marked(node, text);
        match *self.module.graph.op(node) {
            Op::Not(inner) if !self.has_wire(inner) => self.marked(inner, text),
            _ => text,
        }
    }

    fn spell(&mut self, node: NodeId) -> String {
        let (graph, node) = (&self.module.graph, self.source(node));
        match *graph.op(node) {
            Op::Const(ref value) => number(value, graph.width(node)),
            Op::Named(ref name, ref value) => {
                self.constant(Origin::Node(node), Some(name), value, graph.width(node))
            }
            Op::Net(_) => self.expression(node),
            Op::Text(ref text) => text.clone(),
            Op::Slice(whole, offset) => {
                let span = self.bits_of(whole, offset, node);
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
            Op::Mux(condition, then, otherwise)
                if graph.width(node) == 1
                    && graph.value(then).or(graph.value(otherwise)).is_some() =>
            {
                self.gate(condition, then, otherwise)
            }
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
                    let name = self.module.nets[self.module.purposes[node]].path.flat();
                    span = self.define(&format!("{name}_bits"), &text, span.width, node);
                }
                format!("{}[{}]", self.wires.read(span), self.expression(index))
            }
        }
    }

    /// A choice between two bits, of which one is a constant.
    fn gate(&mut self, condition: NodeId, then: NodeId, otherwise: NodeId) -> String {
        let graph = &self.module.graph;
        let (fixed, other) =
            if graph.value(then).is_some() { (then, otherwise) } else { (otherwise, then) };
        let condition = match *graph.op(condition) {
            _ if graph.is_ones(fixed) == (fixed == then) => self.operand(condition),
            Op::Binary(BinaryOp::Eq, a, b) if !self.has_wire(condition) => {
                format!("({})", self.infix(a, "!=", b))
            }
            _ => self.prefix("!", condition),
        };
        match graph.value(other) {
            Some(_) => condition,
            None if graph.is_ones(fixed) => format!("{condition} | {}", self.operand(other)),
            None => format!("{condition} & {}", self.operand(other)),
        }
    }

    fn infix(&mut self, a: NodeId, symbol: &str, b: NodeId) -> String {
        format!("{} {symbol} {}", self.operand(a), self.operand(b))
    }

    fn prefix(&mut self, symbol: &str, node: NodeId) -> String {
        match self.operand(node) {
            text if symbol == "!" && text.starts_with('!') => text[1..].to_owned(),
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
