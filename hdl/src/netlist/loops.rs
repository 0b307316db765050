//! Finds combinational loops, also those that pass through several modules.

use bitvec::prelude::*;
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use super::graph::{NetId, Op};
use super::module::{Module, Role};
use super::shapes::Paths;

/// The module's own paths from inputs to outputs, or else the nets of a loop.
///
/// `paths_of` gives the paths of an instantiated definition.
pub(crate) fn combinational_paths<'a>(
    module: &Module,
    paths_of: impl Fn(usize) -> &'a Paths,
) -> Result<Paths, Vec<NetId>> {
    // The nets come first in the dependency graph, then the nodes.
    let nets = module.nets.len();
    let mut feeds = DiGraph::<(), ()>::new();
    (0..nets + module.graph.len()).for_each(|_| _ = feeds.add_node(()));
    let mut add = |from, to| _ = feeds.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
    for node in 0..module.graph.len() {
        match module.graph.op(node) {
            &Op::Net(net) => add(net, nets + node),
            op => op.operands().into_iter().for_each(|operand| add(nets + operand, nets + node)),
        }
    }
    for (id, net) in module.nets.iter().enumerate() {
        net.value.into_iter().for_each(|value| add(nets + value, id));
    }
    for instance in &module.instances {
        for &(input, output) in paths_of(instance.definition) {
            add(instance.pins[input].1, instance.pins[output].1);
        }
    }

    let Ok(order) = toposort(&feeds, None) else {
        let cycle = kosaraju_scc(&feeds).into_iter().find(|group| group.len() > 1);
        let mut cycle: Vec<_> = cycle.into_iter().flatten().map(NodeIndex::index).collect();
        cycle.retain(|&member| member < nets);
        cycle.sort_unstable();
        return Err(cycle);
    };

    let ports: Vec<NetId> = (0..nets).filter(|&net| module.nets[net].role.is_port()).collect();
    let with_role =
        |role| ports.iter().enumerate().filter(move |(_, net)| module.nets[**net].role == role);
    let mut inputs_of = vec![bitvec![0; ports.len()]; feeds.node_count()];
    with_role(Role::Input).for_each(|(position, &net)| inputs_of[net].set(position, true));
    for member in order {
        let inputs = inputs_of[member.index()].clone();
        if inputs.any() {
            feeds.neighbors(member).for_each(|fed| inputs_of[fed.index()] |= &inputs);
        }
    }
    let paths = with_role(Role::Output)
        .flat_map(|(output, &net)| inputs_of[net].iter_ones().map(move |input| (input, output)));
    Ok(paths.collect())
}
