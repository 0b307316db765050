//! A module while it is being printed: what has a name so far, and the lines that declare those.

use std::collections::{HashMap, HashSet};

use num_bigint::BigUint;

use super::idle::Idling;
use super::text::{comment, number, range};
use super::wires::{Span, Wires};
use crate::netlist::{Module, Net, NetId, NodeId, Op, Origin, Role, Usage};

/// What to find in the text: a node, or else the assignment to a net.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub node: Option<NodeId>,
    pub net: NetId,
}

/// Stands before the marked node.
pub(super) const AT_NODE: char = '\u{1}';
/// A line above the marked net's assignment.
pub(super) const AT_NET: &str = "\u{2}";

/// A variable of an `always` block, and the lines that assign it.
type Term = (Span, Vec<String>);

pub(super) struct Printer<'a> {
    pub module: &'a Module,
    pub mark: Option<Mark>,
    pub usage: Usage,
    /// For each node that is a net's value, the net that names it best.
    pub holders: HashMap<NodeId, &'a Net>,
    pub wires: Wires,
    /// Where the bits are of each net that is no plain wire.
    pub nets: Vec<Option<Span>>,
    /// The same for each node that has been given a wire.
    pub nodes: HashMap<NodeId, Span>,
    /// And for each list of nodes that has been gathered into a bus.
    pub buses: HashMap<Vec<NodeId>, Span>,
    /// The names of the parameters.
    pub parameters: HashMap<Origin, String>,
    pub localparams: Vec<String>,
    /// Registers and the outputs of parts.
    pub declarations: Vec<String>,
    /// Wires that only name a field of those, or of an input.
    pub fields: Vec<String>,
    /// The other wires with their values, each after those that it reads.
    pub definitions: Vec<String>,
    /// Each with what its busy branch computes on its way, in order.
    pub idling: Vec<(Idling, Vec<Term>)>,
    constants: HashMap<(&'a str, usize, &'a BigUint), String>,
    said: HashSet<&'static str>,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, mark: Option<Mark>) -> Self {
        let usage = Usage::of(module);
        let with_role = |role| module.nets.iter().filter(move |net| net.role == role);
        let best_first = [Role::Local, Role::Field, Role::PartOutput, Role::PartInput];
        let holders = best_first.into_iter().flat_map(with_role).rev();
        let holders = holders.filter_map(|net| Some((net.value?, net)));
        let idling = Idling::all(module, &usage.readers).into_iter();
        Self {
            module,
            mark,
            usage,
            holders: holders.filter(|&(node, _)| module.graph.value(node).is_none()).collect(),
            wires: Wires::default(),
            nets: vec![None; module.nets.len()],
            nodes: HashMap::new(),
            buses: HashMap::new(),
            parameters: HashMap::new(),
            localparams: Vec::new(),
            declarations: Vec::new(),
            fields: Vec::new(),
            definitions: Vec::new(),
            idling: idling.map(|idling| (idling, Vec::new())).collect(),
            constants: HashMap::new(),
            said: HashSet::new(),
        }
    }

    /// A parameter's name, a `localparam`'s, or else a number.
    pub fn constant(
        &mut self,
        origin: Origin,
        name: Option<&'a str>,
        value: &'a BigUint,
        width: usize,
    ) -> String {
        if let Some(parameter) = self.parameters.get(&origin) {
            return parameter.clone();
        }
        let Some(name) = name else { return number(value, width) };
        let declare = || {
            let name = self.wires.names.unique(name);
            let (range, value) = (range(width), number(value, width));
            self.localparams.push(format!("localparam {range}{name} = {value};"));
            name
        };
        self.constants.entry((name, width, value)).or_insert_with(declare).clone()
    }

    /// The comments that have not been printed yet, since a loop or an inlined part repeats its own.
    pub fn say(&mut self, texts: impl IntoIterator<Item = &'static str>) -> Vec<String> {
        texts.into_iter().filter(|text| self.said.insert(text)).flat_map(comment).collect()
    }

    /// Those above the assignments to these nets.
    pub fn comments_on(&mut self, nets: &[NetId]) -> Vec<String> {
        let module = self.module;
        let mut lines =
            self.say(nets.iter().flat_map(|&net| module.nets[net].comments.iter().copied()));
        lines.extend(self.mark.filter(|mark| nets.contains(&mark.net)).map(|_| AT_NET.to_owned()));
        lines
    }

    /// The text, with a sign before it if the node is the one that is sought.
    pub fn marked(&self, node: NodeId, text: String) -> String {
        match self.mark.is_some_and(|mark| mark.node == Some(node)) {
            true => format!("{AT_NODE}{text}"),
            false => text,
        }
    }

    /// A wire with its value. `node` is that value, or what needs it.
    pub fn define(&mut self, name: &str, text: &str, width: usize, node: NodeId) -> Span {
        let (module, span) = (self.module, self.wires.declare(name, width));
        let (name, range) = (self.wires.text(span), range(width));
        let holders = module.nets.iter().filter(|net| net.value == Some(node));
        let docs = holders.clone().filter(|net| net.role == Role::Local).map(|net| net.doc);
        let mut lines = self.say(docs.chain(holders.flat_map(|net| net.comments.iter().copied())));

        if let Some((_, terms)) = self.idling.iter_mut().find(|(it, _)| it.is_skipped[node]) {
            self.declarations.push(format!("reg {range}{name};"));
            lines.push(format!("{name} = {text};"));
            terms.push((span, lines));
            return span;
        }
        let is_field = matches!(*module.graph.op(node), Op::Slice(whole, _)
            if matches!(*module.graph.op(whole), Op::Net(net) if self.nets[net].is_some()));
        lines.push(format!("wire {range}{name} = {text};"));
        if is_field { &mut self.fields } else { &mut self.definitions }.extend(lines);
        span
    }
}
