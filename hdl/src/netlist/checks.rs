//! Gives every register below a sentinel check bits, and tells the sentinel when they do not fit.
//!
//! Check bits are worked out from a register's next value, and stored on the same edge. So a value that
//! comes late in the cycle gets more of them, each over fewer bits; the latest get a copy.

use super::arrival::{Time, XOR, arrivals, levels};
use super::graph::{BinaryOp, Graph, NodeId, Op, ReduceOp};
use super::module::{Definition, Module, Register, Role};
use super::path::Path;
use super::rewire::gather;
use super::usage::Usage;

/// No check bit is to come later than this.
const DEADLINE: Time = 500;
/// The bits that one check bit covers, where it cannot cover all.
const GROUPS: [usize; 2] = [16, 4];

const ABOUT: &str = "Check bits, which show a flipped flip-flop. Each `_check` has the parity of its register, or of \
    slices of it, or else its inverse. An edit to one must go into both.";

/// Nothing is added to a design without a sentinel. No definition, net or node changes its number.
pub(crate) fn with_checks(definitions: &[Definition]) -> Vec<Definition> {
    let mut checked = definitions.to_vec();
    let sentinels = Vec::from_iter(definitions.iter().map(|it| sentinel_of(it, definitions)));
    let is_watched = watched(definitions);
    let arrivals =
        arrivals(definitions, &is_watched, &Vec::from_iter(sentinels.iter().map(Option::is_some)));

    gather(&mut checked, "has_flipped", |id, module, of_parts| {
        let registers = if is_watched[id] { registers_to_check(module) } else { Vec::new() };
        let first_check = module.registers.len();
        let mut flips =
            Vec::from_iter(registers.iter().map(|register| check(module, register, &arrivals[id])));
        if let Some(first) = module.registers.get_mut(first_check) {
            first.doc = ABOUT;
        }
        flips.extend(of_parts.into_iter().map(|(_, has_flipped)| has_flipped));
        let Some(sentinel) = sentinels[id] else {
            return (is_watched[id] && !flips.is_empty()).then(|| module.graph.any(&flips));
        };
        let input = module.instances[sentinel].pins[0].1;
        flips.push(module.value(input));
        module.nets[input].value = Some(module.graph.any(&flips));
        module.purposes.resize(module.graph.len(), input);
        None
    });
    checked
}

/// A register below a sentinel that has no reset, and whose block does not say when it matters. Its junk
/// from power-up would be an unknown alarm in a four-state simulation.
pub(crate) fn unexplained_register(definitions: &[Definition]) -> Option<(&Module, Path)> {
    definitions.iter().zip(watched(definitions)).find_map(|pair| {
        let (Definition::Logic(module), true) = pair else { return None };
        let mut registers = registers_to_check(module).into_iter();
        let found =
            registers.find(|register| register.reset.is_none() && register.matters.is_none())?;
        Some((&**module, found.path))
    })
}

fn sentinel_of(definition: &Definition, all: &[Definition]) -> Option<usize> {
    definition
        .instances()
        .iter()
        .position(|part| matches!(all[part.definition], Definition::Sentinel))
}

/// By definition: it has a sentinel, or is somewhere below one.
fn watched(definitions: &[Definition]) -> Vec<bool> {
    let mut is_watched = vec![false; definitions.len()];
    for (id, definition) in definitions.iter().enumerate().rev() {
        if is_watched[id] || sentinel_of(definition, definitions).is_some() {
            is_watched[id] = true;
            definition.instances().iter().for_each(|part| is_watched[part.definition] = true);
        }
    }
    is_watched
}

fn registers_to_check(module: &Module) -> Vec<Register> {
    let usage =
        Usage::with(module, module.registers.iter().filter_map(|register| register.matters));
    let never_matters =
        |it: &Register| it.matters.is_some_and(|net| module.graph.is_zero(module.value(net)));
    module
        .registers
        .iter()
        .filter(|it| usage.is_read[it.q] && !never_matters(it))
        .cloned()
        .collect()
}

/// Adds the register's check bits. The result is high while it matters and they do not fit.
fn check(module: &mut Module, register: &Register, arrivals: &[Time]) -> NodeId {
    let (d, q) = (without_reset(&module.graph, module.value(register.d)), module.read(register.q));
    let width = module.graph.width(q);
    let codes = [width].into_iter().chain(GROUPS).filter(|group| (2..=width).contains(group));
    let mut codes = codes.map(|group| Code { group, q, arrivals });
    let code = codes.find(|code| code.is_in_time(&module.graph, d));

    let (next, due) = match code {
        Some(code) => (code.of_next(&mut module.graph, d), code.of(&mut module.graph, q)),
        // Inverted, so that synthesis does not merge the two.
        None => (module.graph.node(Op::Not(d), width), module.graph.not(q)),
    };
    let (path, width) = (register.path.join("check"), module.graph.width(due));
    let d = module.add_net(register.path.join("check$d"), width, Role::PartInput, Some(next));
    let q = module.add_net(register.path.join("check$q"), width, Role::PartOutput, None);
    module.registers.push(Register { path, doc: "", d, q, reset: None, matters: None });

    let stored = module.read(q);
    let differs = module.graph.differ(stored, due);
    let matters = register.matters.map(|net| module.value(net));
    matters.map_or(differs, |matters| module.graph.binary(BinaryOp::And, matters, differs))
}

/// Where a fault is shown, the reset is part of the logic. Check bits have none.
fn without_reset(graph: &Graph, next: NodeId) -> NodeId {
    match *graph.op(next) {
        Op::Mux(reset, _, otherwise) if matches!(graph.op(reset), Op::Text(name) if name == "rst") => {
            otherwise
        }
        _ => next,
    }
}

/// The XOR of `group` equal slices of one register.
struct Code<'a> {
    group: usize,
    q: NodeId,
    arrivals: &'a [Time],
}

impl Code<'_> {
    fn is_early(&self, value: NodeId) -> bool {
        self.arrivals[value] + XOR * levels(self.group) <= DEADLINE
    }

    /// A late choice costs no time, since it can be made between check bits that are ready.
    fn is_in_time(&self, graph: &Graph, value: NodeId) -> bool {
        match *graph.op(value) {
            _ if self.is_early(value) => true,
            Op::Mux(_, then, otherwise) => {
                self.is_in_time(graph, then) && self.is_in_time(graph, otherwise)
            }
            _ => false,
        }
    }

    fn of_next(&self, graph: &mut Graph, value: NodeId) -> NodeId {
        match *graph.op(value) {
            Op::Mux(condition, then, otherwise) if otherwise == self.q || !self.is_early(value) => {
                let (then, otherwise) = (self.of_next(graph, then), self.of_next(graph, otherwise));
                graph.mux(condition, then, otherwise)
            }
            _ => self.of(graph, value),
        }
    }

    /// It makes plain nodes of a named constant, whose value an instance may set.
    fn of(&self, graph: &mut Graph, value: NodeId) -> NodeId {
        let width = graph.width(value);
        let is_number = matches!(graph.op(value), Op::Const(_));
        let checks = width.div_ceil(self.group);
        if checks == 1 {
            return match is_number {
                true => graph.reduce(ReduceOp::Xor, value),
                false => graph.node(Op::Reduce(ReduceOp::Xor, value), 1),
            };
        }
        let mut slices = Vec::from_iter((0..width).step_by(checks).map(|offset| {
            let bits = checks.min(width - offset);
            let slice = match graph.op(value) {
                Op::Named(..) | Op::Concat(_) => graph.node(Op::Slice(value, offset), bits),
                _ => graph.slice(value, offset, bits),
            };
            graph.resize(slice, checks)
        }));
        while slices.len() > 1 {
            let pairs = slices.chunks(2).map(|pair| match *pair {
                [a, b] => graph.binary(BinaryOp::Xor, a, b),
                _ => pair[0],
            });
            slices = pairs.collect();
        }
        slices[0]
    }
}
