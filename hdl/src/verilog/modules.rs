//! All modules of a design, each named after its Rust block.

use super::module::{self, Heading};
use super::names::{Names, is_keyword};
use super::primitives;
use super::printer::{AT_NET, AT_NODE, Mark, Printer};
use super::text::file;
use crate::design::VerilogFile;
use crate::error::ExportError;
use crate::netlist::{Definition, NodeId};

/// Longer names overrun the limits of file systems and tools.
const MAX_PREFIX: usize = 48;

pub(crate) fn print(definitions: &[Definition], names: &[String]) -> Vec<VerilogFile> {
    let name_of = |shape| {
        let id = definitions.iter().position(|each| *each == Definition::Selector(shape))?;
        Some(names[id].as_str())
    };
    let mut headings = Vec::new();
    let files = definitions.iter().zip(names).map(|(definition, name)| {
        let (text, parameters) = match *definition {
            Definition::Logic(ref module) => {
                let (lines, names) =
                    module::print(&mut Printer::new(module, None), name, &headings);
                (file(&lines), names)
            }
            Definition::Ram(shape) => (primitives::ram(shape, name), Vec::new()),
            Definition::ClockGate => (primitives::clock_gate(name), Vec::new()),
            Definition::Sentinel => (primitives::sentinel(name), Vec::new()),
            Definition::Selector(shape) => {
                (primitives::selector(shape, name, shape.part().and_then(name_of)), Vec::new())
            }
        };
        let clock_pins = definition.clock_pins();
        headings.push(Heading { name: name.clone(), parameters, clock_pins });
        VerilogFile { name: format!("{name}.v"), text }
    });
    files.collect()
}

/// The line of the module's file on which the marked statement starts, and the text of some nodes.
pub(crate) fn locate<const N: usize>(
    definitions: &[Definition],
    file_number: usize,
    mark: Mark,
    nodes: [NodeId; N],
) -> (usize, [String; N]) {
    let Definition::Logic(module) = &definitions[file_number] else {
        unreachable!("a primitive has no node")
    };
    // An instance has as many lines whatever its module and its parameters are called.
    let heading = |part: &Definition| Heading {
        name: String::new(),
        parameters: match part {
            Definition::Logic(part) => part.parameters.iter().map(|it| it.name.clone()).collect(),
            _ => Vec::new(),
        },
        clock_pins: part.clock_pins(),
    };
    let mut printer = Printer::new(module, Some(mark));
    let (mut lines, _) =
        module::print(&mut printer, "", &Vec::from_iter(definitions.iter().map(heading)));
    let found = lines.iter().position(|line| line.contains(AT_NODE));
    lines.truncate(found.or(lines.iter().position(|line| line.contains(AT_NET))).unwrap_or(0));
    lines.retain(|line| !line.contains(AT_NET));
    printer.mark = None;
    (file(&lines).lines().count() + 1, nodes.map(|node| printer.operation(node)))
}

/// Where one block gives several modules, each also takes the name of a field that leads to it alone.
pub(crate) fn module_names(
    definitions: &[Definition],
    prefix: &str,
) -> Result<Vec<String>, ExportError> {
    let is_name = prefix.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_name || prefix.starts_with(char::is_numeric) || prefix.len() > MAX_PREFIX {
        return Err(ExportError::new(format!(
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
            return Err(ExportError::new(format!(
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
        Definition::ClockGate => "clock_gate".into(),
        Definition::Sentinel => "sentinel".into(),
        Definition::Selector(shape) => shape.name(),
    }
}

/// For each definition, the fields that lead from the top to its first instance.
fn first_places(definitions: &[Definition]) -> Vec<Vec<String>> {
    fn visit(id: usize, definitions: &[Definition], places: &mut [Vec<String>]) {
        for instance in definitions[id].instances() {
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
