//! From a block to Verilog: scan the hierarchy, lower each block to a netlist, name and print.

mod error;
mod library;
mod lower;
mod naming;
mod scan;
mod signal;
mod verilog;

pub use error::ExportError;
pub(crate) use signal::{SignalInfo, SignalType};
pub(crate) use verilog::range;

use rust_hdl::core::prelude::Block;

use crate::netlist::{Definition, Role, pack};
use crate::{Design, Memory, ModuleArray, Port, PortDirection, VerilogFile};

/// `block` and everything inside it as Verilog-2005, with `prefix` before each module's name.
pub fn export(block: &dyn Block, prefix: &str) -> Result<Design, ExportError> {
    let definitions = scan::definitions(block)?;
    let names = naming::module_names(&definitions, prefix)?;
    let Some(Definition::Logic(top)) = definitions.last() else {
        unreachable!("the scan ends with the top block, and refuses a primitive there");
    };

    let name_of = |shape| {
        let id = definitions.iter().position(|each| *each == Definition::Selector(shape))?;
        Some(names[id].as_str())
    };
    let files = definitions.iter().zip(&names).map(|(definition, name)| VerilogFile {
        name: format!("{name}.v"),
        text: match definition {
            Definition::Logic(module) => verilog::print(module, name, &definitions, &names),
            Definition::Ram(shape) => shape.verilog(name),
            Definition::Selector(shape) => shape.verilog(name, shape.part().and_then(name_of)),
        },
    });
    let port_nets = top.nets.iter().filter(|net| net.role.is_port());
    let ports = pack(port_nets.map(|net| (&net.path, net))).into_iter().map(|(name, nets)| Port {
        name,
        direction: match nets[0].role {
            Role::Input => PortDirection::Input,
            _ => PortDirection::Output,
        },
        width: nets.iter().map(|net| net.width).sum(),
    });
    Ok(Design {
        top: names[names.len() - 1].clone(),
        files: files.collect(),
        clocked: top.clocked,
        ports: ports.collect(),
        memories: memories(&definitions, &names),
        arrays: arrays(&definitions, &names),
    })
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
                let inputs =
                    pack(pins.map(|(path, _)| (path, ()))).into_iter().map(|(name, _)| name);
                arrays.push(ModuleArray {
                    module: name.clone(),
                    copies: copies.len(),
                    parents,
                    inputs: inputs.collect(),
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
        if let Definition::Logic(module) = definition {
            module.instances.iter().for_each(|instance| counts[instance.definition] += counts[id]);
        }
    }
    counts
}

fn memories(definitions: &[Definition], names: &[String]) -> Vec<Memory> {
    let memory = |((definition, name), instances): ((&Definition, &String), usize)| match definition
    {
        Definition::Ram(shape) => {
            Some(Memory { module: name.clone(), depth: shape.depth, width: shape.width, instances })
        }
        _ => None,
    };
    definitions.iter().zip(names).zip(instance_counts(definitions)).filter_map(memory).collect()
}
