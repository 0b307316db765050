//! Moves a part's logic into the module around it. Its names get the part's own before them.

use super::graph::{NetId, NodeId, Op};
use super::module::{Instance, Module, Net, Register, Role};

/// `instance`, which is of `part`, must no longer be one of the module's.
pub(super) fn inline(module: &mut Module, instance: &Instance, part: &Module) {
    let mut pins = instance.pins.iter().map(|&(_, pin)| pin);
    let nets = Vec::from_iter(part.nets.iter().map(|net| match net.role.is_port() {
        true => pins.next().expect("an instance has a pin for each port"),
        false => {
            let path = instance.path.join(&net.path.0);
            module.nets.push(Net { path, ..net.clone() });
            module.nets.len() - 1
        }
    }));
    let nodes = copy_logic(module, instance, part, &nets);
    for (net, &copy) in part.nets.iter().zip(&nets).filter(|(net, _)| net.role != Role::Input) {
        module.nets[copy].value = net.value.map(|value| nodes[value]);
        module.nets[copy].comments.clone_from(&net.comments);
    }
    let earlier = part.earlier_values.iter().map(|&(node, net)| (nodes[node], nets[net]));
    module.earlier_values.extend(earlier);

    // What the field's doc comment says of the whole part is said of the first thing in it.
    let mut doc = Some(instance.doc).filter(|doc| !doc.is_empty());
    module.instances.extend(part.instances.iter().map(|inner| Instance {
        path: instance.path.join(&inner.path.0),
        doc: doc.take().unwrap_or(inner.doc),
        pins: inner.pins.iter().map(|(path, net)| (path.clone(), nets[*net])).collect(),
        clock: inner.clock.map(|pin| pin.map(|net| nets[net])),
        ..inner.clone()
    }));
    module.registers.extend(part.registers.iter().map(|register| Register {
        path: instance.path.join(&register.path.0),
        doc: doc.take().unwrap_or(register.doc),
        d: nets[register.d],
        q: nets[register.q],
        reset: register.reset.clone(),
        matters: register.matters.map(|net| nets[net]),
    }));
    let outputs = (0..nets.len()).filter(|&net| part.nets[net].role == Role::Output).collect();
    for outputs in part.inlined_outputs.iter().chain([&outputs]) {
        module.inlined_outputs.push(outputs.iter().map(|&net: &NetId| nets[net]).collect());
    }
}

/// The copy of each node.
fn copy_logic(
    module: &mut Module,
    instance: &Instance,
    part: &Module,
    nets: &[NetId],
) -> Vec<NodeId> {
    let mut copies: Vec<NodeId> = Vec::new();
    for node in 0..part.graph.len() {
        let op = match part.graph.op(node) {
            Op::Net(net) => Op::Net(nets[*net]),
            Op::Unassigned(net) => Op::Unassigned(nets[*net]),
            Op::Named(name, value) => {
                let own = format!("{}_{name}", instance.path.flat().to_uppercase());
                Op::Named(own, value.clone())
            }
            op => op.with_operands(|operand| copies[operand]),
        };
        copies.push(module.graph.node(op, part.graph.width(node)));
        module.purposes.resize(module.graph.len(), nets[part.purposes[node]]);
    }
    copies
}
