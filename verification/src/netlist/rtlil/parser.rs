//! The text of RTLIL, line by line.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::mem::take;
use std::str::SplitAsciiWhitespace;

use super::memories::{Memory, ones};
use super::process::{Arm, Process, Switch, Sync, Write};
use crate::netlist::module::{Net, Settings};
use crate::netlist::{Bit, Cell, Direction, Module, Port};

type Words<'a> = Peekable<SplitAsciiWhitespace<'a>>;

#[derive(Default)]
pub struct Parsed {
    pub module: Module,
    pub processes: Vec<Process>,
    pub memories: Vec<Memory>,
}

#[derive(Default)]
struct Parser {
    modules: BTreeMap<String, Parsed>,
    /// Of the next item.
    attributes: Settings,
    name: String,
    parsed: Parsed,
    ports: BTreeMap<usize, (String, Port)>,
    cell: Option<(String, Cell)>,
    process: Option<Process>,
    /// Those that are open, the innermost last.
    switches: Vec<Switch>,
}

/// The modules by their names, or else a line that is not understood.
pub fn parse(text: &str) -> Result<BTreeMap<String, Parsed>, &str> {
    let mut parser = Parser::default();
    text.lines().try_for_each(|line| parser.line(line).ok_or(line))?;
    Ok(parser.modules)
}

impl Parser {
    fn line(&mut self, line: &str) -> Option<()> {
        let words = &mut line.split_ascii_whitespace().peekable();
        match words.next().unwrap_or("#") {
            "#" | "autoidx" => {}
            "attribute" => _ = self.attributes.insert(name(words.next()?), value(line, words)?),
            word if self.process.is_some() => self.process_line(word, words)?,
            "module" => {
                (self.name, self.parsed.module.attributes) =
                    (name(words.next()?), take(&mut self.attributes))
            }
            "process" => {
                self.process =
                    Some(Process { attributes: take(&mut self.attributes), ..Process::default() })
            }
            "memory" => self.memory(words)?,
            "wire" => self.wire(words)?,
            "cell" => {
                let (kind, attributes) = (name(words.next()?), take(&mut self.attributes));
                self.cell =
                    Some((name(words.next()?), Cell { kind, attributes, ..Cell::default() }));
            }
            "parameter" => {
                let is_user_cell =
                    self.cell.as_ref().is_some_and(|(_, cell)| !cell.kind.starts_with('$'));
                let has_sign = is_user_cell && words.peek() == Some(&"signed");
                let key = name(words.find(|word| word.starts_with(['\\', '$']))?);
                let module = &mut self.parsed.module.parameters;
                let parameters =
                    self.cell.as_mut().map_or(module, |(_, cell)| &mut cell.parameters);
                if words.peek().is_some() {
                    let digits = value(line, words)?;
                    let sign = if has_sign && digits.starts_with('1') { "-" } else { "" };
                    parameters.insert(key, format!("{sign}{digits}"));
                }
            }
            "connect" => {
                let module = &mut self.parsed.module;
                match &mut self.cell {
                    Some((_, cell)) => {
                        cell.connections.insert(name(words.next()?), signal(module, words)?);
                    }
                    None => {
                        module.connections.push([signal(module, words)?, signal(module, words)?])
                    }
                }
            }
            "end" => match self.cell.take() {
                Some((_, cell)) if cell.kind == "$buf" => {
                    self.parsed
                        .module
                        .connections
                        .push(["Y", "A"].map(|port| cell.bits(port).to_vec()));
                }
                Some((name, cell)) => _ = self.parsed.module.cells.insert(name, cell),
                None => {
                    self.parsed.module.ports = take(&mut self.ports).into_values().collect();
                    self.modules.insert(take(&mut self.name), take(&mut self.parsed));
                }
            },
            _ => return None,
        }
        Some(())
    }

    fn process_line(&mut self, first: &str, words: &mut Words) -> Option<()> {
        let (module, attributes) = (&self.parsed.module, take(&mut self.attributes));
        let process = self.process.as_mut()?;
        match first {
            "switch" => self.switches.push(Switch {
                attributes,
                subject: pattern(module, words)?,
                arms: Vec::new(),
            }),
            "case" => {
                let mut arm = Arm { is_written: attributes.contains_key("src"), ..Arm::default() };
                while words.peek().is_some() {
                    arm.patterns.push(pattern(module, words)?);
                    words.next_if_eq(&",");
                }
                self.switches.last_mut()?.arms.push(arm);
            }
            "assign" | "end" => {
                let closed = if first == "end" { self.switches.pop() } else { None };
                let arm = self
                    .switches
                    .last_mut()
                    .map_or(Some(&mut process.root), |it| it.arms.last_mut())?;
                match closed {
                    Some(switch) => arm.switches.push(switch),
                    None if first == "end" => self.parsed.processes.extend(self.process.take()),
                    None => arm.assignments.push([signal(module, words)?, signal(module, words)?]),
                }
            }
            "sync" => {
                let kind = words.next()?.to_owned();
                let signal =
                    if words.peek().is_some() { signal(module, words)? } else { Vec::new() };
                process.syncs.push(Sync { kind, signal, updates: Vec::new(), writes: Vec::new() });
            }
            "update" => process
                .syncs
                .last_mut()?
                .updates
                .push([signal(module, words)?, signal(module, words)?]),
            "memwr" => {
                let (memory, mut next) = (name(words.next()?), || signal(module, words));
                let (address, data, enables) = (next()?, next()?, next()?);
                let overruled = ones(Some(&value("", words)?));
                process.syncs.last_mut()?.writes.push(Write {
                    memory,
                    clock: None,
                    address,
                    data,
                    enables,
                    overruled,
                });
            }
            _ => return None,
        }
        Some(())
    }

    fn memory(&mut self, words: &mut Words) -> Option<()> {
        let mut memory =
            Memory { attributes: take(&mut self.attributes), width: 1, ..Memory::default() };
        memory.name = loop {
            match words.next()? {
                "width" => memory.width = words.next()?.parse().ok()?,
                "size" => memory.size = words.next()?.parse().ok()?,
                "offset" => memory.offset = words.next()?.parse().ok()?,
                word => break name(word),
            }
        };
        self.parsed.memories.push(memory);
        Some(())
    }

    fn wire(&mut self, words: &mut Words) -> Option<()> {
        let (mut net, mut width, mut port) = (Net::default(), 1, None);
        let name = loop {
            match words.next()? {
                "width" => width = words.next()?.parse().ok()?,
                "offset" => net.offset = words.next()?.parse().ok()?,
                "upto" => net.is_ascending = true,
                "signed" => {}
                "input" => port = Some((Direction::Input, words.next()?.parse().ok()?)),
                "output" => port = Some((Direction::Output, words.next()?.parse().ok()?)),
                "inout" => port = Some((Direction::Inout, words.next()?.parse().ok()?)),
                word => break name(word),
            }
        };
        let first = self.parsed.module.wires();
        (net.wires, net.attributes) = (first..first + width, take(&mut self.attributes));
        if let Some((direction, number)) = port {
            self.ports.insert(number, (name.clone(), Port { direction, bits: net.bits() }));
        }
        self.parsed.module.nets.insert(name, net);
        Some(())
    }
}

fn name(word: &str) -> String {
    unescaped(word).to_owned()
}

/// A user's name keeps its backslash only if it would pass for one of Yosys's.
fn unescaped(word: &str) -> &str {
    word.strip_prefix('\\').filter(|rest| !rest.starts_with('$')).unwrap_or(word)
}

fn value(line: &str, words: &mut Words) -> Option<String> {
    let word = words.next()?;
    if word.starts_with('"') {
        return Some(line.split_once(" \"")?.1.strip_suffix('"')?.replace("\\\\", "\\"));
    }
    match word.split_once('\'') {
        Some((_, digits)) => Some(digits.trim_start_matches('s').to_owned()),
        None => Some(format!("{:032b}", word.parse::<i64>().ok()? as u32)),
    }
}

/// With its lowest bit first.
fn signal(module: &Module, words: &mut Words) -> Option<Vec<Bit>> {
    Some(pattern(module, words)?.into_iter().map(|bit| bit.unwrap_or(Bit::Unknown)).collect())
}

/// The same, with `None` for a bit that matches anything.
fn pattern(module: &Module, words: &mut Words) -> Option<Vec<Option<Bit>>> {
    let word = words.next()?;
    if word == "{" {
        let mut parts = Vec::new();
        while words.next_if_eq(&"}").is_none() {
            parts.push(pattern(module, words)?);
        }
        return Some(parts.into_iter().rev().flatten().collect());
    }
    if !word.starts_with(['\\', '$']) {
        return constant(word);
    }
    let mut wires = module.nets.get(unescaped(word))?.wires.clone();
    if let Some(select) = words.next_if(|word| word.starts_with('[')) {
        let mut bounds = select.trim_matches(['[', ']']).split(':').map(str::parse::<usize>);
        let high = bounds.next()?.ok()?;
        wires = wires.start + bounds.next().unwrap_or(Ok(high)).ok()?..wires.start + high + 1;
    }
    Some(wires.map(|wire| Some(Bit::Wire(wire))).collect())
}

fn constant(word: &str) -> Option<Vec<Option<Bit>>> {
    let Some((width, digits)) = word.split_once('\'') else {
        let number = word.parse::<i64>().ok()?;
        return Some((0..32).map(|place| Some(Bit::Constant(number >> place & 1 == 1))).collect());
    };
    let bit = |digit| match digit {
        '0' | '1' => Some(Some(Bit::Constant(digit == '1'))),
        'x' => Some(Some(Bit::Unknown)),
        'z' => Some(Some(Bit::Floating)),
        '-' => Some(None),
        _ => None,
    };
    let mut bits: Vec<_> =
        digits.trim_start_matches('s').chars().rev().map(bit).collect::<Option<_>>()?;
    let fill = bits.last().copied().filter(|&top| top != Some(Bit::Constant(true)));
    bits.resize(width.parse().ok()?, fill.unwrap_or(Some(Bit::Constant(false))));
    Some(bits)
}
