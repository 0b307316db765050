//! Cuts a design into the parts that can be laid out and timed alone.

use super::graph::{NodeId, Op};
use super::module::{Definition, DefinitionId, Module, Role};
use super::usage::Usage;

/// For each bit of a signal: it comes straight from a register, or is constant.
type Straight = Vec<bool>;

/// The modules that together hold all logic, in the order of their definitions.
///
/// A module that is only wires gives way to its parts, if their outputs all come straight from registers.
/// A design that cannot be cut like that is one partition.
pub(crate) fn partitions(definitions: &[Definition]) -> Vec<DefinitionId> {
    // By definition. A primitive has no outputs here, since none of its own is straight.
    let mut outputs: Vec<Option<Vec<Straight>>> = Vec::new();
    let mut cuts: Vec<Vec<DefinitionId>> = Vec::new();
    for (id, definition) in definitions.iter().enumerate() {
        let Definition::Logic(module) = definition else {
            outputs.push(None);
            cuts.push(vec![id]);
            continue;
        };
        let mut parts = Vec::from_iter(
            module.instances.iter().flat_map(|part| cuts[part.definition].iter().copied()),
        );
        parts.sort_unstable();
        parts.dedup();
        let is_sealed = |&part: &DefinitionId| {
            outputs[part].as_ref().is_some_and(|ports| ports.iter().flatten().all(|&bit| bit))
        };
        cuts.push(if is_wiring(module) && parts.iter().all(is_sealed) { parts } else { vec![id] });
        outputs.push(Some(straight_outputs(module, &outputs)));
    }
    cuts.pop().filter(|cut| !cut.is_empty()).unwrap_or(vec![definitions.len() - 1])
}

fn is_wiring(module: &Module) -> bool {
    let usage = Usage::of(module);
    let is_wire = |node| {
        let op = module.graph.op(node);
        matches!(op, Op::Const(_) | Op::Named(..) | Op::Net(_) | Op::Slice(..) | Op::Concat(_))
    };
    (0..module.graph.len()).filter(|&node| usage.readers[node] > 0).all(is_wire)
        && module.registers.iter().all(|register| !usage.is_read[register.q])
}

fn straight_outputs(module: &Module, of_parts: &[Option<Vec<Straight>>]) -> Vec<Straight> {
    let mut sources = vec![None; module.nets.len()];
    for register in &module.registers {
        sources[register.q] = Some(vec![true; module.nets[register.q].width]);
    }
    for part in &module.instances {
        let nets = part.pins.iter().map(|&(_, net)| net);
        let nets = nets.filter(|&net| module.nets[net].role == Role::PartOutput);
        for (net, bits) in nets.zip(of_parts[part.definition].iter().flatten()) {
            sources[net] = Some(bits.clone());
        }
    }
    let outputs = module.nets.iter().filter(|net| net.role == Role::Output);
    outputs.filter_map(|net| Some(straight(module, &sources, net.value?))).collect()
}

fn straight(module: &Module, sources: &[Option<Straight>], node: NodeId) -> Straight {
    let (follow, width) = (|node| straight(module, sources, node), module.graph.width(node));
    match module.graph.op(node) {
        Op::Const(_) | Op::Named(..) => vec![true; width],
        &Op::Net(net) => (sources[net].clone())
            .or_else(|| module.nets[net].value.map(follow))
            .unwrap_or(vec![false; width]),
        &Op::Slice(whole, offset) => follow(whole)[offset..][..width].to_vec(),
        Op::Concat(parts) => parts.iter().copied().flat_map(follow).collect(),
        _ => vec![false; width],
    }
}
