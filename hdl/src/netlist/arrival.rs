//! Guesses how late in the cycle each value is, in about the picoseconds of a 7 nm library.
//!
//! It takes a word for its latest bit, a chain for what it is, and a module for its slowest instance. So it
//! errs on the late side.

use super::graph::{BinaryOp, Graph, NodeId, Op, ReduceOp};
use super::module::{Definition, Module, Role};

pub(super) type Time = usize;

const REGISTER: Time = 65;
const RAM: Time = 230;
/// From another partition's register, through a tree of buffers.
const OUTSIDE: Time = 120;
const AND: Time = 14;
pub(super) const XOR: Time = 26;
const CHOICE: Time = 24;
/// Beyond any cycle. It ends the rounds where two instances of one module seem to feed each other.
const NEVER: Time = 1000;

/// By definition and by node, for the modules that are `wanted`. The inputs of `outermost` ones come from outside.
pub(super) fn arrivals(
    definitions: &[Definition],
    wanted: &[bool],
    outermost: &[bool],
) -> Vec<Vec<Time>> {
    let mut estimates =
        Vec::from_iter(definitions.iter().zip(outermost).map(|(definition, &is_outermost)| {
            Estimate::new(definition, if is_outermost { OUTSIDE } else { 0 })
        }));
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (id, definition) in definitions.iter().enumerate().filter(|&(id, _)| wanted[id]) {
            if let (Definition::Logic(module), (parts, [own, ..])) =
                (definition, estimates.split_at_mut(id))
            {
                has_changed |= own.refine(module, definitions, parts);
            }
        }
    }
    estimates.into_iter().map(|estimate| estimate.nodes).collect()
}

#[derive(Default)]
struct Estimate {
    nodes: Vec<Time>,
    nets: Vec<Time>,
    ports: Vec<usize>,
}

impl Estimate {
    fn new(definition: &Definition, inputs: Time) -> Self {
        let Definition::Logic(module) = definition else { return Self::default() };
        let mut nets = Vec::from_iter(
            module.nets.iter().map(|net| if net.role == Role::Input { inputs } else { 0 }),
        );
        module.registers.iter().for_each(|register| nets[register.q] = REGISTER);
        let ports = (0..nets.len()).filter(|&net| module.nets[net].role.is_port()).collect();
        Self { nodes: vec![0; module.graph.len()], nets, ports }
    }

    /// Whether any net has turned out to be later.
    fn refine(&mut self, module: &Module, definitions: &[Definition], parts: &mut [Self]) -> bool {
        let mut has_changed = false;
        let mut raise = |time: &mut Time, to: Time| {
            has_changed |= to.min(NEVER) > *time;
            *time = to.min(NEVER).max(*time);
        };
        for node in 0..self.nodes.len() {
            self.nodes[node] = self.of_node(&module.graph, node);
        }
        for (net, time) in module.nets.iter().zip(&mut self.nets) {
            raise(time, net.value.map_or(0, |value| self.nodes[value]));
        }
        for instance in &module.instances {
            let pins = instance.pins.iter().map(|&(_, net)| net);
            let is_input = |net: &usize| module.nets[*net].role == Role::PartInput;
            let latest = pins.clone().filter(is_input).map(|net| self.nets[net]).max().unwrap_or(0);
            let part = &mut parts[instance.definition];
            for (at, net) in pins.enumerate() {
                match (&definitions[instance.definition], is_input(&net)) {
                    (Definition::Logic(_), true) => {
                        raise(&mut part.nets[part.ports[at]], self.nets[net])
                    }
                    (_, true) => {}
                    (Definition::Logic(_), _) => {
                        raise(&mut self.nets[net], part.nets[part.ports[at]])
                    }
                    (Definition::Ram(_), _) => raise(&mut self.nets[net], RAM),
                    (Definition::Selector(shape), _) => {
                        raise(
                            &mut self.nets[net],
                            latest + fan_out(shape.width) + CHOICE * levels(shape.entries),
                        );
                    }
                    _ => raise(&mut self.nets[net], NEVER),
                }
            }
        }
        has_changed
    }

    fn of_node(&self, graph: &Graph, node: NodeId) -> Time {
        let operands = graph.op(node).operands();
        let latest = operands.iter().map(|&operand| self.nodes[operand]).max().unwrap_or(0);
        let depth = operands.first().map_or(0, |&first| levels(graph.width(first)));
        match *graph.op(node) {
            Op::Net(net) => self.nets[net],
            Op::Mux(condition, ..) => {
                latest.max(self.nodes[condition] + fan_out(graph.width(node))) + CHOICE
            }
            Op::Reduce(ReduceOp::Xor, _) => latest + XOR * depth,
            Op::Reduce(..) => latest + AND * depth,
            Op::Binary(BinaryOp::And | BinaryOp::Or, ..) => latest + AND,
            Op::Binary(BinaryOp::Xor, ..) => latest + XOR,
            Op::Binary(BinaryOp::Eq, ..) => latest + XOR + AND * depth,
            Op::Binary(BinaryOp::Mul, ..) => NEVER,
            Op::Binary(..) | Op::Select(..) => latest + 2 * XOR + CHOICE * depth,
            _ => latest,
        }
    }
}

/// Of a binary tree.
pub(super) fn levels(leaves: usize) -> usize {
    leaves.next_power_of_two().ilog2() as usize
}

fn fan_out(loads: usize) -> Time {
    AND * levels(loads) / 2
}
