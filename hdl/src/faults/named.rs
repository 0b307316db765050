//! Faults that are written by hand, in the names of the Rust.

use super::change::{Change, Site};
use crate::design::Design;
use crate::error::ExportError;
use crate::lower::formula;
use crate::netlist::{Definition, Module, NetId, NodeId, Op, Role, Usage};

/// A signal that has another value than it should.
#[derive(Clone, Copy, Debug)]
pub struct Fault<'a> {
    /// The name of a block, in `snake_case`, for all its modules; or else the end of a module's name.
    pub block: &'a str,
    /// A port, a `let`, a register, a field that is read or a part's port, as in `queues.health`; a
    /// constant, as its `localparam` is called; `rst`; or an expression that the block computes.
    /// With `a in b`, only what `b` is given sees the fault. No reader sees it from which the export
    /// has simplified the signal away, as from `!a` if `a` is `!b`.
    pub signal: &'a str,
    /// A Rust expression of those names and integers, with `x[bit]`, `x[from..to]`, `.any()` and `.all()`.
    /// Every name in it has its right value.
    pub becomes: &'a str,
}

impl Design {
    /// The fault's change to each module that has its signal.
    pub fn changes(&self, fault: Fault) -> Result<Vec<Change>, ExportError> {
        let (mut changes, mut problem) = (Vec::new(), "there is no such block".to_owned());
        for file in self.files_of(fault.block) {
            match change(file, self.exposed(file), fault) {
                Ok(change) => changes.push(change),
                Err(reason) => problem = reason,
            }
        }
        let Fault { block, signal, .. } = fault;
        let refusal =
            || ExportError::new(format!("the fault of `{signal}` in `{block}`: {problem}"));
        (!changes.is_empty()).then_some(changes).ok_or_else(refusal)
    }

    /// The nearest matches alone: `walker` is not `page_walker`, nor `table_group` `table_group_base`.
    fn files_of(&self, name: &str) -> Vec<usize> {
        let distance = |file: usize| {
            let Definition::Logic(module) = &self.netlist.0[file] else { return None };
            let is_end = self.files[file].module().ends_with(&format!("_{name}"));
            let is_start = module.block.starts_with(&format!("{name}_"));
            [module.block == name, is_end, is_start].iter().position(|&fits| fits)
        };
        let files = 0..self.netlist.0.len();
        let nearest = files.clone().filter_map(distance).min();
        files.filter(|&file| nearest.is_some() && distance(file) == nearest).collect()
    }
}

fn change(file: usize, mut module: Module, fault: Fault) -> Result<Change, String> {
    let base = module.graph.len();
    let (signal, reader) = fault.signal.split_once(" in ").unwrap_or((fault.signal, ""));
    let usage = Usage::of(&module);
    let old = formula(&mut module, signal, None, value_of)?;
    if usage.readers.get(old).is_none_or(|&readers| readers == 0) {
        return Err("nothing reads it".into());
    }
    let width = module.graph.width(old);
    let mut new = formula(&mut module, fault.becomes, Some(width), value_of)?;
    let mut site = site_of(&module, signal, old);
    if !reader.is_empty() {
        let net =
            driven_net(&module, reader).ok_or_else(|| format!("nothing drives a `{reader}`"))?;
        let before = module.nets[net].value.expect("it is driven");
        let mut copies = Vec::from_iter(0..old);
        copies.push(new);
        for node in old + 1..=before {
            let op = module.graph.op(node).with_operands(|operand| copies[operand]);
            copies.push(module.graph.node(op, module.graph.width(node)));
        }
        (site, new) = (site_of(&module, reader, before), copies[before]);
        if new == before {
            return Err(format!("that does not change `{reader}`"));
        }
        if module.registers.iter().any(|register| register.d == net) {
            site = Site::Net(net);
        }
    } else if new == old {
        return Err("that changes nothing".into());
    }
    let graph = &module.graph;
    let added = (base..graph.len()).map(|node| (graph.op(node).clone(), graph.width(node)));
    Ok(Change { file, site, added: added.collect(), new, instance: None })
}

/// An output or a pin that only passes a value on is changed alone, and not that value.
fn site_of(module: &Module, name: &str, value: NodeId) -> Site {
    let is_own = |&net: &NetId| {
        module.purposes[value] == net && !module.graph.op(value).operands().is_empty()
    };
    let is_pin = |&net: &NetId| matches!(module.nets[net].role, Role::Output | Role::PartInput);
    let pin = named_net(module, name).filter(is_pin).filter(|net| !is_own(net));
    pin.map_or(Site::Node(value), Site::Net)
}

fn named_net(module: &Module, name: &str) -> Option<NetId> {
    module.nets.iter().position(|net| net.path.to_string() == name)
}

/// For a register, that is its next value.
fn driven_net(module: &Module, name: &str) -> Option<NetId> {
    let register = module.registers.iter().find(|register| register.path.to_string() == name);
    let net = register.map(|register| register.d).or_else(|| named_net(module, name))?;
    module.nets[net].value.map(|_| net)
}

fn value_of(module: &Module, name: &str) -> Option<NodeId> {
    let register = module.registers.iter().find(|register| register.path.to_string() == name);
    let net = register.map(|register| register.q).or_else(|| named_net(module, name));
    net.and_then(|net| module.nets[net].value).or_else(|| {
        (0..module.graph.len()).find(|&node| match module.graph.op(node) {
            Op::Net(read) => Some(*read) == net,
            Op::Named(own, _) | Op::Text(own) => own == name,
            _ => false,
        })
    })
}
