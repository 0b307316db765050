//! Names each module after its Rust block.

use super::ExportError;
use super::verilog::{Names, is_keyword};
use crate::netlist::Definition;

/// Longer names overrun the limits of file systems and tools.
const MAX_PREFIX: usize = 48;

/// Where one block gives several modules, each also takes the name of a field that leads to it alone.
pub(super) fn module_names(
    definitions: &[Definition],
    prefix: &str,
) -> Result<Vec<String>, ExportError> {
    let is_name = prefix.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_name || prefix.starts_with(char::is_numeric) || prefix.len() > MAX_PREFIX {
        return Err(ExportError(format!(
            "the prefix `{prefix}` cannot start a Verilog name: use up to {MAX_PREFIX} ASCII \
             letters, digits and `_`, not starting with a digit"
        )));
    }

    let stems: Vec<String> = definitions.iter().map(stem).collect();
    let places = first_places(definitions);
    // From the top down, so that the top module's name never gets a number.
    let mut taken = Names::default();
    let mut names = vec![String::new(); definitions.len()];
    for (id, stem) in stems.iter().enumerate().rev() {
        let others: Vec<usize> =
            (0..stems.len()).filter(|&other| other != id && stems[other] == *stem).collect();
        let is_own = |field: &&String| others.iter().all(|&other| !places[other].contains(field));
        let name = match places[id].iter().rev().find(is_own) {
            Some(field) if !others.is_empty() && field != stem => format!("{prefix}{stem}_{field}"),
            _ => format!("{prefix}{stem}"),
        };
        if is_keyword(&name) {
            return Err(ExportError(format!(
                "a module cannot be called `{name}`; give another prefix"
            )));
        }
        names[id] = taken.avoiding(is_keyword, &name);
    }
    Ok(names)
}

fn stem(definition: &Definition) -> String {
    match definition {
        Definition::Logic(module) => module.block.clone(),
        Definition::Ram(shape) => shape.name(),
        Definition::Selector(shape) => shape.name(),
    }
}

/// For each definition, the fields that lead from the top to its first instance.
fn first_places(definitions: &[Definition]) -> Vec<Vec<String>> {
    fn visit(id: usize, definitions: &[Definition], places: &mut [Vec<String>]) {
        let Definition::Logic(module) = &definitions[id] else { return };
        for instance in &module.instances {
            if places[instance.definition].is_empty() {
                places[instance.definition] = [&places[id][..], &[instance.path.flat()]].concat();
                visit(instance.definition, definitions, places);
            }
        }
    }
    let mut places = vec![Vec::new(); definitions.len()];
    visit(definitions.len() - 1, definitions, &mut places);
    places
}
