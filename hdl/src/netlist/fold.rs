//! Makes a design's modules fewer: those that only wrap are inlined, and those that differ only in
//! constants become one module with parameters.

use indexmap::{IndexMap, IndexSet};

use super::graph::Op;
use super::inline::inline;
use super::module::{Argument, Definition, DefinitionId, Module, Origin, Reset};
use super::usage::Usage;

/// Both lists have each definition after those that it instantiates, and the top one last.
pub(crate) fn fold(mut definitions: Vec<Definition>) -> Vec<Definition> {
    for id in 0..definitions.len() {
        if let (parts, [Definition::Logic(module), ..]) = definitions.split_at_mut(id) {
            inline_parts(module, parts);
        }
    }

    let top = definitions.len() - 1;
    let mut families = IndexMap::<Definition, Vec<DefinitionId>>::new();
    for (id, definition) in definitions.iter().enumerate() {
        match definition {
            Definition::Logic(module) if module.is_inline && id != top => {}
            _ => families.entry(without_values(definition)).or_default().push(id),
        }
    }

    let mut homes = vec![(0, Vec::new()); definitions.len()];
    let mut folded = Vec::new();
    for members in families.values() {
        let mut first = definitions[members[0]].clone();
        let mut arguments = vec![Vec::new(); members.len()];
        if let Definition::Logic(module) = &mut first {
            let modules = members.iter().filter_map(|&member| match &definitions[member] {
                Definition::Logic(module) => Some(&**module),
                _ => None,
            });
            arguments = differences(&Vec::from_iter(modules));
            module.parameters.clone_from(&arguments[0]);
            for instance in &mut module.instances {
                (instance.definition, instance.arguments) = homes[instance.definition].clone();
            }
        }
        for (&member, arguments) in members.iter().zip(arguments) {
            homes[member] = (folded.len(), arguments);
        }
        folded.push(first);
    }
    folded
}

/// Gives each set of arguments a copy of its module, which has them for its defaults.
pub(crate) fn specialise(definitions: &[Definition]) -> Vec<Definition> {
    let mut copies = IndexMap::<(DefinitionId, &[Argument]), Definition>::new();
    for (id, definition) in definitions.iter().enumerate() {
        let instances = definitions.iter().flat_map(Definition::instances);
        let own = instances.filter(|it| it.definition == id).map(|it| &it.arguments[..]);
        let mut sets = IndexSet::<_>::from_iter(own);
        sets.extend(sets.is_empty().then_some(&[][..]));
        for arguments in sets {
            let mut copy = definition.clone();
            if let Definition::Logic(module) = &mut copy {
                module.parameters = arguments.to_vec();
                for part in &mut module.instances {
                    let arguments = std::mem::take(&mut part.arguments);
                    let is_its = |key: &(_, &[Argument])| *key == (part.definition, &arguments[..]);
                    part.definition = copies.keys().position(is_its).expect("parts come first");
                }
            }
            copies.insert((id, arguments), copy);
        }
    }
    copies.into_values().collect()
}

fn inline_parts(module: &mut Module, parts: &[Definition]) {
    for instance in std::mem::take(&mut module.instances) {
        match &parts[instance.definition] {
            Definition::Logic(part) if part.is_inline => inline(module, &instance, part),
            _ => module.instances.push(instance),
        }
    }
}

fn without_values(definition: &Definition) -> Definition {
    let Definition::Logic(module) = definition else { return definition.clone() };
    let mut shape = Module { graph: module.graph.without_values(), ..(**module).clone() };
    for reset in shape.registers.iter_mut().filter_map(|register| register.reset.as_mut()) {
        *reset = Reset { value: 0_u8.into(), name: None };
    }
    Definition::Logic(shape.into())
}

/// For each of some modules of one shape, its values of the constants that they do not all share.
fn differences(modules: &[&Module]) -> Vec<Vec<Argument>> {
    let all = Vec::from_iter(modules.iter().map(|module| constants(module)));
    let differs = |at: &usize| all.iter().any(|own| own[*at].value != all[0][*at].value);
    let places = Vec::from_iter((0..all[0].len()).filter(differs));
    all.iter().map(|own| places.iter().map(|&at| own[at].clone()).collect()).collect()
}

/// The named constants and the values after reset that matter.
fn constants(module: &Module) -> Vec<Argument> {
    let (graph, usage) = (&module.graph, Usage::of(module));
    let named = (0..graph.len()).filter_map(|node| match graph.op(node) {
        Op::Named(name, value) if usage.readers[node] > 0 => {
            let (name, value) = (name.clone(), value.clone());
            Some(Argument { origin: Origin::Node(node), name, width: graph.width(node), value })
        }
        _ => None,
    });
    let resets = module.registers.iter().filter(|it| usage.is_read[it.q]).filter_map(|register| {
        Some(Argument {
            origin: Origin::Reset(register.q),
            name: format!("{}_AT_RESET", register.path.flat().to_uppercase()),
            width: module.nets[register.q].width,
            value: register.reset.as_ref()?.value.clone(),
        })
    });
    named.chain(resets).collect()
}
