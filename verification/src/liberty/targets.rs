//! The cells that synthesis may use, as one small library.
//!
//! Older versions of Yosys take only one file, and let ABC use cells that are marked `dont_use`.
//! ABC also reads the library once for each module, so it gets none of the power tables.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use flitforge_eda::Deadline;

use super::syntax::{self, Group, Keep};
use super::{Behaviour, Cell, Function, Library, Role, StoreKind, text};
use crate::Error;

const UNWANTED: [&str; 5] =
    ["dont_use", "pad_cell", "is_level_shifter", "is_isolation_cell", "always_on"];
const KEPT_DEFAULTS: [&str; 4] =
    ["delay_model", "time_unit", "default_max_transition", "default_input_pin_cap"];
const LOAD_UNIT: &str = "capacitive_load_unit";
/// The very smallest buffer is often a delay cell, so those up to this much larger count as small.
const SMALL_BUFFER: f64 = 1.3;

/// What to map to.
pub struct Targets {
    /// In Liberty's syntax.
    pub text: String,
    pub flip_flops: BTreeSet<String>,
    /// The cell and pin that give 0, and those that give 1.
    pub ties: [Option<(String, String)>; 2],
    /// An ordinary small buffer, if the library has timing tables.
    pub buffer: Option<Buffer>,
}

pub struct Buffer {
    pub cell: String,
    pub input: String,
    pub output: String,
    pub area: f64,
    pub input_femtofarads: f64,
}

struct Candidate<'a> {
    name: &'a str,
    cell: &'a Cell,
    group: &'a Group,
    /// Which of the `library` groups has it.
    source: usize,
}

impl Targets {
    pub fn read(files: &[PathBuf], deadline: Deadline) -> Result<Self, Error> {
        let (mut library, mut sources) = (Library::default(), Vec::new());
        for file in files {
            let text = text::read(file, deadline)?;
            for group in syntax::libraries(file, &text, Keep::Delays, deadline)? {
                library.add(file, &group, deadline)?;
                sources.push((file.as_path(), group));
            }
        }
        let mut candidates = candidates(&library, &sources);
        candidates.sort_by(|a, b| a.area().total_cmp(&b.area()));
        // ABC stops at a gate without delays among gates that have them.
        if candidates.iter().any(|it| it.is_timed_gate() == Some(true)) {
            candidates.retain(|it| it.is_timed_gate() != Some(false));
        }
        let smallest = |fits: &dyn Fn(&Function) -> bool| {
            candidates.iter().find(|it| it.only_function().is_some_and(|(_, value)| fits(value)))
        };
        smallest(&|it| matches!(it, Function::Not(inner) if is_pin(inner)))
            .ok_or_else(|| Self::lacks("inverter"))?;
        let buffer = smallest(&is_pin).ok_or_else(|| Self::lacks("buffer"))?;
        smallest(&is_of_two_pins).ok_or_else(|| Self::lacks("two-input AND, OR, NAND or NOR"))?;

        let tie = |level| {
            let tie = smallest(&|it| *it == Function::Constant(level))?;
            Some((tie.name.to_owned(), tie.only_function()?.0.to_owned()))
        };
        let flip_flops = candidates.iter().filter(|it| it.is_flip_flop());
        Ok(Self {
            text: merge(&candidates, &sources)?,
            flip_flops: flip_flops.map(|it| it.name.to_owned()).collect(),
            ties: [false, true].map(tie),
            buffer: small_buffer(&candidates, buffer.area(), &sources[buffer.source].1),
        })
    }

    /// The error for a library without a kind of cell that is needed.
    pub fn lacks(cell: &str) -> Error {
        let hint = "give each of its files with a --liberty of its own";
        Error::BadInput(format!("the library has no {cell} that may be used: {hint}"))
    }
}

fn candidates<'a>(library: &'a Library, sources: &'a [(&Path, Group)]) -> Vec<Candidate<'a>> {
    let (mut candidates, mut seen) = (Vec::new(), HashSet::new());
    for (source, (_, parent)) in sources.iter().enumerate() {
        for group in parent.groups("cell") {
            for name in group.names().filter(|&name| seen.insert(name)) {
                let cell = library.cell(name);
                candidates.extend(cell.map(|cell| Candidate { name, cell, group, source }));
            }
        }
    }
    candidates.retain(Candidate::is_usable);
    candidates
}

impl Candidate<'_> {
    fn is_usable(&self) -> bool {
        let Behaviour::Known { outputs, stores } = &self.cell.behaviour else { return false };
        let is_plain = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        is_plain(self.name)
            && self.cell.ports.iter().all(|port| is_plain(&port.name) && port.range.is_none())
            && self.group.groups("bundle").next().is_none()
            && !UNWANTED.iter().any(|mark| self.group.attribute(mark) == Some("true"))
            && !outputs.is_empty()
            && outputs.iter().all(|output| output.floats.is_none())
            && (stores.is_empty() || self.is_flip_flop())
    }

    fn is_flip_flop(&self) -> bool {
        matches!(&self.cell.behaviour, Behaviour::Known { stores, .. }
            if matches!(&stores[..], [store] if matches!(store.kind, StoreKind::FlipFlop { .. })))
    }

    /// The pin and its function, if it has one output and no state.
    fn only_function(&self) -> Option<(&str, &Function)> {
        let Behaviour::Known { outputs, stores } = &self.cell.behaviour else { return None };
        let ([output], []) = (&outputs[..], &stores[..]) else { return None };
        Some((&self.cell.ports[output.pin.port].name, &output.value))
    }

    /// Nothing for a flip-flop or a tie.
    fn is_timed_gate(&self) -> Option<bool> {
        self.port(Role::Input).filter(|_| !self.is_flip_flop())?;
        let mut arcs = self.group.groups("pin").flat_map(|pin| pin.groups("timing"));
        Some(arcs.any(|arc| arc.groups("cell_rise").next().is_some()))
    }

    fn area(&self) -> f64 {
        number(self.group, "area").unwrap_or(0.0)
    }

    fn port(&self, role: Role) -> Option<&str> {
        Some(&self.cell.ports.iter().find(|port| port.role == role)?.name)
    }

    fn pin(&self, role: Role) -> Option<&Group> {
        let port = self.port(role)?;
        self.group.groups("pin").find(|pin| pin.names().any(|name| name == port))
    }
}

fn is_pin(function: &Function) -> bool {
    matches!(function, Function::Pin(_))
}

fn is_of_two_pins(function: &Function) -> bool {
    let is_literal = |it: &Function| is_pin(it) || is_pin(&!it.clone());
    match function {
        Function::Not(inner) => is_of_two_pins(inner),
        Function::And(pair) | Function::Or(pair) => pair.iter().all(is_literal),
        _ => false,
    }
}

fn number(group: &Group, attribute: &str) -> Option<f64> {
    group.attribute(attribute)?.parse().ok()
}

/// The strongest of the small buffers.
fn small_buffer(candidates: &[Candidate], least_area: f64, library: &Group) -> Option<Buffer> {
    let timed = candidates.iter().filter_map(|it| {
        it.only_function().filter(|(_, value)| is_pin(value))?;
        let strength = number(it.pin(Role::Output)?, "max_capacitance").unwrap_or(0.0);
        it.is_timed_gate()?.then_some((it, strength))
    });
    let small = timed.filter(|(it, _)| it.area() <= SMALL_BUFFER * least_area);
    let (buffer, _) = small.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let load = buffer.pin(Role::Input).and_then(|pin| number(pin, "capacitance")).unwrap_or(0.0);
    Some(Buffer {
        cell: buffer.name.to_owned(),
        input: buffer.port(Role::Input)?.to_owned(),
        output: buffer.port(Role::Output)?.to_owned(),
        area: buffer.area(),
        input_femtofarads: load * femtofarads(library),
    })
}

/// In the library's unit of capacitance.
fn femtofarads(library: &Group) -> f64 {
    let Some([count, unit]) = library.list(LOAD_UNIT) else { return 1000.0 };
    count.parse().unwrap_or(1.0) * if unit.eq_ignore_ascii_case("ff") { 1.0 } else { 1000.0 }
}

fn merge(candidates: &[Candidate], sources: &[(&Path, Group)]) -> Result<String, Error> {
    let used = BTreeSet::from_iter(candidates.iter().map(|it| it.source));
    let (first_file, first) = &sources[used.first().copied().unwrap_or(0)];
    let mut text = String::from("library (merged) {\n");
    for name in KEPT_DEFAULTS {
        first.attribute(name).iter().for_each(|value| print_attribute(&mut text, name, value));
    }
    first.list(LOAD_UNIT).iter().for_each(|values| print_list(&mut text, LOAD_UNIT, values));

    let units =
        |it: &Group| (it.attribute("time_unit").unwrap_or("1ns").to_owned(), femtofarads(it));
    for &source in &used {
        let (file, library) = &sources[source];
        if units(library) != units(first) {
            let (file, first) = (file.display(), first_file.display());
            let problem = format!("{file} has other units of time or capacitance than {first}");
            return Err(Error::BadInput(problem));
        }
        for template in library.groups("lu_table_template") {
            template.names().for_each(|name| print_group(&mut text, template, name, source));
        }
    }
    candidates.iter().for_each(|it| print_group(&mut text, it.group, it.name, it.source));
    Ok(text + "}\n")
}

fn print_group(text: &mut String, group: &Group, name: &str, source: usize) {
    // Two files may mean different things by the name of a template.
    let names_template = group.kind == "lu_table_template" || group.list("values").is_some();
    _ = match names_template && name != "scalar" {
        true => writeln!(text, "{} ({name}_of_{source}) {{", group.kind),
        false => writeln!(text, "{} ({name}) {{", group.kind),
    };
    group.attributes.iter().for_each(|(name, value)| print_attribute(text, name, value));
    group.lists.iter().for_each(|(name, values)| print_list(text, name, values));
    for child in &group.children {
        match child.kind.as_str() {
            "pin" => child.names().for_each(|name| print_group(text, child, name, source)),
            _ => print_group(text, child, &Vec::from_iter(child.names()).join(", "), source),
        }
    }
    text.push_str("}\n");
}

fn print_attribute(text: &mut String, name: &str, value: &str) {
    _ = writeln!(
        text,
        "{name} : {};",
        quoted(value, name.contains("function") || name == "time_unit")
    );
}

fn print_list(text: &mut String, name: &str, values: &[String]) {
    let values = Vec::from_iter(values.iter().map(|value| quoted(value, name != LOAD_UNIT)));
    _ = writeln!(text, "{name} ({});", values.join(", "));
}

fn quoted(value: &str, always: bool) -> String {
    let is_bare = |it: char| it.is_ascii_alphanumeric() || "_.-".contains(it);
    match always || value.is_empty() || !value.chars().all(is_bare) {
        true => format!("\"{}\"", value.replace(['"', '\n'], " ")),
        false => value.to_owned(),
    }
}
