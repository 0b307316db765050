//! Names each module after its Rust block.

use heck::ToSnakeCase;

use super::ExportError;
use super::verilog::{Names, is_reserved};
use crate::netlist::Definition;

/// Longer names overrun the limits of file systems and tools.
const MAX_PREFIX: usize = 48;

/// Where one block gives several modules, each also takes the name of the first field that holds it.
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

    let mut fields = vec![None; definitions.len()];
    let mut stems = Vec::new();
    for definition in definitions {
        stems.push(match definition {
            Definition::Ram(shape) => shape.name(),
            Definition::Selector(shape) => shape.name(),
            Definition::Logic(module) => {
                for instance in &module.instances {
                    fields[instance.definition].get_or_insert_with(|| instance.path.packed());
                }
                module.block.to_snake_case()
            }
        });
    }

    // From the top down, so that the top module's name never gets a number.
    let mut taken = Names::default();
    let mut names = vec![String::new(); definitions.len()];
    for (id, stem) in stems.iter().enumerate().rev() {
        let is_shared = stems.iter().filter(|other| *other == stem).count() > 1;
        let name = match &fields[id] {
            Some(field) if is_shared && field != stem => format!("{prefix}{stem}_{field}"),
            _ => format!("{prefix}{stem}"),
        };
        if is_reserved(&name) {
            return Err(ExportError(format!(
                "a module cannot be called `{name}`; give another prefix"
            )));
        }
        names[id] = taken.unique(&name);
    }
    Ok(names)
}
