//! From a block to Verilog: lower each block to a netlist, fold its modules, name and print them.

use std::collections::BTreeMap;

use rust_hdl::core::prelude::Block;

use crate::design::{Design, Memory, MemoryUse, ModuleArray, Netlist, Port, PortDirection};
use crate::error::ExportError;
use crate::netlist::{
    Definition, Module, Role, distribute, fold, pack, partitions, specialise, unexplained_register,
    with_checks,
};
use crate::{lower, verilog};

/// `block` and everything inside it as Verilog-2005, with `prefix` before each module's name.
pub fn export(block: &dyn Block, prefix: &str) -> Result<Design, ExportError> {
    let mut definitions = lower::definitions(block)?;
    distribute(&mut definitions);
    let definitions = fold(definitions);
    match unexplained_register(&definitions) {
        Some((module, register)) => Err(ExportError::new(format!(
            "{}: `{register}` has no reset and is below a `Sentinel`, so it needs `matters_if`",
            module.file
        ))),
        None => design(definitions, prefix),
    }
}

impl Design {
    /// The same logic, in which no instance sets a parameter: for a tool that takes each module alone.
    pub fn specialised(&self, prefix: &str) -> Result<Self, ExportError> {
        design(specialise(&self.netlist.0), prefix)
    }
}

fn design(definitions: Vec<Definition>, prefix: &str) -> Result<Design, ExportError> {
    let names = verilog::module_names(&definitions, prefix)?;
    Ok(Design {
        top: names[names.len() - 1].clone(),
        files: verilog::print(&with_checks(&definitions), &names),
        clocked: top(&definitions).clocked,
        ports: ports(&definitions),
        memories: memories(&definitions, &names),
        partitions: partitions(&definitions).into_iter().map(|id| names[id].clone()).collect(),
        arrays: arrays(&definitions, &names),
        netlist: Netlist(definitions.into()),
    })
}

fn top(definitions: &[Definition]) -> &Module {
    let Some(Definition::Logic(top)) = definitions.last() else {
        unreachable!("the scan ends with the top block, and refuses a primitive there");
    };
    top
}

pub(crate) fn ports(definitions: &[Definition]) -> Vec<Port> {
    let port_nets = top(definitions).nets.iter().filter(|net| net.role.is_port());
    let ports = pack(port_nets.map(|net| (&net.path, net))).into_iter().map(|(name, nets)| Port {
        name,
        direction: match nets[0].role {
            Role::Input => PortDirection::Input,
            _ => PortDirection::Output,
        },
        width: nets.iter().map(|net| net.width).sum(),
    });
    ports.collect()
}

fn arrays(definitions: &[Definition], names: &[String]) -> Vec<ModuleArray> {
    let mut arrays = Vec::new();
    for (definition, parents) in definitions.iter().zip(instance_counts(definitions)) {
        let Definition::Logic(parent) = definition else { continue };
        for (id, name) in names.iter().enumerate() {
            let copies =
                Vec::from_iter(parent.instances.iter().filter(|part| part.definition == id));
            if let [first, _, ..] = copies[..] {
                let pins =
                    first.pins.iter().filter(|&&(_, net)| parent.nets[net].role == Role::PartInput);
                let input_bits = pins.clone().map(|&(_, net)| parent.nets[net].width).sum();
                let inputs =
                    pack(pins.map(|(path, _)| (path, ()))).into_iter().map(|(name, _)| name);
                arrays.push(ModuleArray {
                    module: name.clone(),
                    copies: copies.len(),
                    parents,
                    inputs: inputs.collect(),
                    input_bits,
                });
            }
        }
    }
    arrays
}

fn instance_counts(definitions: &[Definition]) -> Vec<usize> {
    let mut counts = vec![0; definitions.len()];
    counts[definitions.len() - 1] = 1;
    for (id, definition) in definitions.iter().enumerate().rev() {
        definition.instances().iter().for_each(|part| counts[part.definition] += counts[id]);
    }
    counts
}

fn memories(definitions: &[Definition], names: &[String]) -> Vec<Memory> {
    // By definition: how many of its instances have each path.
    let mut places = vec![BTreeMap::<String, usize>::new(); definitions.len()];
    places[definitions.len() - 1].insert(String::new(), 1);
    for (id, definition) in definitions.iter().enumerate().rev() {
        for part in definition.instances() {
            let name = without_indices(&part.name());
            for (outer, count) in places[id].clone() {
                let path = if outer.is_empty() { name.clone() } else { format!("{outer}.{name}") };
                *places[part.definition].entry(path).or_default() += count;
            }
        }
    }
    let memory = |((definition, name), places): ((&Definition, &String), BTreeMap<_, usize>)| {
        let Definition::Ram(shape) = definition else { return None };
        let instances = places.values().sum();
        let uses =
            places.into_iter().map(|(path, instances)| MemoryUse { path, instances, holds: None });
        let (depth, width) = (shape.depth, shape.width);
        Some(Memory { module: name.clone(), depth, width, instances, uses: uses.collect() })
    };
    definitions.iter().zip(names).zip(places).filter_map(memory).collect()
}

fn without_indices(name: &str) -> String {
    let words = name.split('_').map(|word| if word.parse::<usize>().is_ok() { "*" } else { word });
    Vec::from_iter(words).join("_")
}
