//! A change to one module's logic, and the design that has some of them.

use std::collections::{BTreeMap, HashMap};

use crate::design::Design;
use crate::netlist::{
    Definition, DefinitionId, Module, Net, NetId, NodeId, Op, Origin, with_checks,
};
use crate::verilog::{self, Mark};

/// A value in one module that becomes another, in every instance of it unless it is
/// [confined](Design::confine).
#[derive(Clone, Debug)]
pub struct Change {
    /// An index into [`Design::files`].
    pub file: usize,
    pub(super) site: Site,
    /// Nodes to follow those of the [exposed] module.
    pub(super) added: Vec<(Op, usize)>,
    pub(super) new: NodeId,
    pub(super) instance: Option<Descent>,
}

/// From the top down: each module, and which of its instances leads on.
pub(super) type Descent = Vec<(DefinitionId, usize)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Site {
    /// For all that read it.
    Node(NodeId),
    /// For this output or pin alone.
    Net(NetId),
}

/// A [`Change`] as a reader of the Verilog would see it.
#[derive(Clone, Debug)]
pub struct Shown {
    /// Where the statement starts in its file.
    pub line: usize,
    /// The expression there.
    pub old: String,
    /// What it becomes.
    pub new: String,
}

/// A change that holds always, or else while a Verilog expression of one bit does.
type Switched<'a> = (&'a Change, Option<&'a str>);

impl Design {
    /// The design with these changes, in all instances for which their switches are on.
    ///
    /// It has no check bits, which show nothing while no flip-flop flips.
    pub fn with<'a>(&self, changes: impl IntoIterator<Item = Switched<'a>>) -> Self {
        let files = verilog::print(&self.changed_definitions(changes), &self.module_names());
        Self { files, ..self.clone() }
    }

    pub(super) fn changed_definitions<'a>(
        &self,
        changes: impl IntoIterator<Item = Switched<'a>>,
    ) -> Vec<Definition> {
        let mut by_file = BTreeMap::<usize, Vec<Switched>>::new();
        changes.into_iter().for_each(|each| by_file.entry(each.0.file).or_default().push(each));
        let mut definitions = self.netlist.0.to_vec();
        for (&file, changes) in &by_file {
            definitions[file] = self.changed(file, changes);
        }
        definitions
    }

    pub(super) fn changed(&self, file: usize, changes: &[Switched]) -> Definition {
        Definition::Logic(changed(self.exposed(file), changes).into())
    }

    /// Where a change is, and what it does.
    pub fn show(&self, change: &Change) -> Shown {
        let mut module = self.exposed(change.file);
        let (old, mark) = match change.site {
            Site::Node(node) => (node, Mark { node: Some(node), net: module.purposes[node] }),
            Site::Net(net) => {
                (module.nets[net].value.expect("it is driven"), Mark { node: None, net })
            }
        };
        let base = module.graph.len();
        let new = graft(&mut module, change, base, &|node| node);
        let mut definitions = self.netlist.0.to_vec();
        definitions[change.file] = Definition::Logic(module.into());
        let (line, [old, new]) =
            verilog::locate(&with_checks(&definitions), change.file, mark, [old, new]);
        Shown { line, old, new }
    }

    pub(super) fn module_names(&self) -> Vec<String> {
        self.files.iter().map(|file| file.module().to_owned()).collect()
    }

    /// The module with its resets as ordinary logic, so that they can be changed like the rest. A
    /// primitive gives an empty one.
    pub(super) fn exposed(&self, file: usize) -> Module {
        let Definition::Logic(module) = &self.netlist.0[file] else { return Module::default() };
        let mut module = (**module).clone();
        for register in &mut module.registers {
            let Some(reset) = register.reset.take() else { continue };
            let (graph, d) = (&mut module.graph, module.nets[register.d].clone());
            let parameter =
                module.parameters.iter_mut().find(|it| it.origin == Origin::Reset(register.q));
            let value = match parameter.as_ref().map(|it| it.name.clone()).or(reset.name) {
                Some(name) => graph.node(Op::Named(name, reset.value), d.width),
                None => graph.constant(reset.value, d.width),
            };
            parameter.into_iter().for_each(|parameter| parameter.origin = Origin::Node(value));
            let rst = graph.node(Op::Text("rst".into()), 1);
            let next = graph.node(Op::Mux(rst, value, d.value.expect("it is driven")), d.width);
            module.nets.push(Net { value: Some(next), ..d });
            register.d = module.nets.len() - 1;
            module.purposes.resize(graph.len(), register.d);
        }
        module
    }
}

fn changed(mut module: Module, changes: &[Switched]) -> Module {
    let (base, mut at) = (module.graph.len(), HashMap::<Site, Vec<Switched>>::new());
    changes.iter().for_each(|&each| at.entry(each.0.site).or_default().push(each));
    // A change that reads a later value gets the unchanged one, so it can make no loop.
    let apply = |module: &mut Module, site, copies: &[NodeId], unchanged: NodeId| {
        at.get(&site).into_iter().flatten().fold(unchanged, |so_far, &(change, switch)| {
            let copy = |node| match site {
                Site::Node(own) if own == node => unchanged,
                _ => *copies.get(node).unwrap_or(&node),
            };
            let new = graft(module, change, base, &copy);
            switch.map_or(new, |switch| {
                let is_on = module.graph.node(Op::Text(switch.to_owned()), 1);
                module.graph.node(Op::Mux(is_on, new, so_far), module.graph.width(new))
            })
        })
    };

    let mut copies = Vec::new();
    for node in 0..base {
        let op = module.graph.op(node).with_operands(|operand| copies[operand]);
        let copy = module.graph.node(op, module.graph.width(node));
        copies.push(apply(&mut module, Site::Node(node), &copies, copy));
        module.purposes.resize(module.graph.len(), module.purposes[node]);
    }
    for net in 0..module.nets.len() {
        let Some(value) = module.nets[net].value else { continue };
        module.nets[net].value = Some(apply(&mut module, Site::Net(net), &copies, copies[value]));
        module.purposes.resize(module.graph.len(), net);
    }
    module
}

/// Adds the change's nodes, and returns its new value. `copy` stands in for each node below `base`.
fn graft(
    module: &mut Module,
    change: &Change,
    base: usize,
    copy: &dyn Fn(NodeId) -> NodeId,
) -> NodeId {
    let find = |grafted: &[NodeId], node: NodeId| match node.checked_sub(base) {
        Some(added) => grafted[added],
        None => copy(node),
    };
    let mut grafted = Vec::new();
    for (op, width) in &change.added {
        let op = op.with_operands(|operand| find(&grafted, operand));
        grafted.push(module.graph.node(op, *width));
    }
    module.purposes.resize(module.graph.len(), 0);
    find(&grafted, change.new)
}
