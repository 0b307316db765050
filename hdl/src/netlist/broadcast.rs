//! Wires each listener to the nearest broadcaster around it, or else to an input of the top.

use std::collections::BTreeMap;

use super::module::Definition;
use super::rewire::modules;

pub(crate) fn distribute(definitions: &mut [Definition]) {
    // By definition: the inputs that it was given, with their widths.
    let mut inputs = vec![BTreeMap::<&str, usize>::new(); definitions.len()];
    for (id, module) in modules(definitions) {
        let (sources, listeners): (Vec<_>, Vec<_>) =
            std::mem::take(&mut module.broadcasts).into_iter().partition(|it| it.is_source);
        let of_parts = module.instances.iter().flat_map(|part| inputs[part.definition].clone());
        let own = listeners.iter().map(|it| (it.name, module.nets[it.net].width));

        for (name, width) in BTreeMap::from_iter(of_parts.chain(own)) {
            let value = match sources.iter().find(|source| source.name == name) {
                Some(source) => module.graph.resize(module.value(source.net), width),
                None => {
                    inputs[id].insert(name, width);
                    module.add_input(name, width)
                }
            };
            for listener in listeners.iter().filter(|listener| listener.name == name) {
                module.nets[listener.net].value = Some(value);
            }
            for part in 0..module.instances.len() {
                if inputs[module.instances[part].definition].contains_key(name) {
                    module.drive_pin(part, name, value);
                }
            }
        }
    }
}
