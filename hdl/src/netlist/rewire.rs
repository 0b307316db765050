//! Additions to finished modules. A new port comes last, and so must its pin on every instance.

use super::graph::{NetId, NodeId, Op};
use super::module::{Definition, DefinitionId, Module, Net, Role};
use super::path::Path;

impl Module {
    pub fn add_net(
        &mut self,
        path: Path,
        width: usize,
        role: Role,
        value: Option<NodeId>,
    ) -> NetId {
        self.nets.push(Net { value, ..Net::new(path, width, role) });
        self.purposes.resize(self.graph.len(), self.nets.len() - 1);
        self.nets.len() - 1
    }

    pub fn read(&mut self, net: NetId) -> NodeId {
        let node = self.graph.node(Op::Net(net), self.nets[net].width);
        self.purposes.resize(self.graph.len(), net);
        node
    }

    pub fn value(&self, net: NetId) -> NodeId {
        self.nets[net].value.expect("the module drives it")
    }

    pub fn add_input(&mut self, name: &str, width: usize) -> NodeId {
        let net = self.add_net(Path(name.into()), width, Role::Input, None);
        self.read(net)
    }

    pub fn drive_pin(&mut self, instance: usize, port: &str, value: NodeId) {
        self.add_pin(instance, port, self.graph.width(value), Some(value));
    }

    pub fn read_pin(&mut self, instance: usize, port: &str, width: usize) -> NodeId {
        let net = self.add_pin(instance, port, width, None);
        self.read(net)
    }

    fn add_pin(
        &mut self,
        instance: usize,
        port: &str,
        width: usize,
        value: Option<NodeId>,
    ) -> NetId {
        let role = if value.is_some() { Role::PartInput } else { Role::PartOutput };
        let net = self.add_net(self.instances[instance].path.join(port), width, role, value);
        self.instances[instance].pins.push((Path(port.into()), net));
        net
    }
}

/// Each after those that it instantiates.
pub(crate) fn modules(
    definitions: &mut [Definition],
) -> impl Iterator<Item = (DefinitionId, &mut Module)> {
    definitions.iter_mut().enumerate().filter_map(|(id, definition)| match definition {
        Definition::Logic(module) => Some((id, &mut **module)),
        _ => None,
    })
}

/// Gives modules an output of one bit, from the bottom up. `value` gets that of each instance which has it,
/// and says what drives the module's own, if that has one.
pub(crate) fn gather(
    definitions: &mut [Definition],
    port: &str,
    mut value: impl FnMut(DefinitionId, &mut Module, Vec<(usize, NodeId)>) -> Option<NodeId>,
) {
    let mut has_port = vec![false; definitions.len()];
    for (id, module) in modules(definitions) {
        let mut parts = Vec::from_iter(0..module.instances.len());
        parts.retain(|&part| has_port[module.instances[part].definition]);
        let of_parts =
            parts.into_iter().map(|part| (part, module.read_pin(part, port, 1))).collect();
        if let Some(own) = value(id, module, of_parts) {
            module.add_net(Path(port.into()), 1, Role::Output, Some(own));
            has_port[id] = true;
        }
    }
}
