//! Copies the chosen scopes from a simulator's own VCD trace.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use flitforge_hdl::Design;
use vcd::{Scope, ScopeItem, VarType};

use super::file::{Changes, Signal, WaveFile};
use super::pins::PINS;
use super::viewer::Row;

/// For one scope. A module's ports come first.
const MOST_ROWS: usize = 48;

pub(super) struct Inside {
    trace: BufReader<File>,
    /// By their codes in the trace.
    signals: HashMap<Vec<u8>, Signal>,
    /// The time of the lines that follow.
    time: u64,
    wishes: Vec<Wish>,
    rows: Vec<Row>,
}

/// A scope that the user has named.
struct Wish {
    text: String,
    is_met: bool,
    /// The instances at the deepest level that its path has reached.
    nearest: (usize, BTreeSet<String>),
}

impl Wish {
    fn path(&self) -> impl Iterator<Item = &str> {
        names_in(&self.text)
    }
}

fn names_in(scope: &str) -> impl Iterator<Item = &str> {
    scope.split(['.', '/']).filter(|name| !name.is_empty()).map(plain)
}

/// The instances of the top module that hold all of `scopes`. None, if `design` lacks one: it may be the
/// user's own, or a slip that the names of the others will explain.
pub fn top_instances(design: &Design, scopes: &[String]) -> Vec<String> {
    let top = design.files.last().map_or("", |file| &file.text);
    let first = |scope: &String| Some(format!("u_{}", names_in(scope).next()?.to_lowercase()));
    let instances = scopes.iter().filter(|scope| !scope.eq_ignore_ascii_case(PINS)).map(first);
    let known = instances.map(|name| name.filter(|name| top.contains(&format!(" {name} ("))));
    Vec::from_iter(known.collect::<Option<BTreeSet<_>>>().unwrap_or_default())
}

/// The Verilog puts `u_` before the name that an instance has in the Rust.
fn plain(name: &str) -> &str {
    name.strip_prefix("u_").unwrap_or(name)
}

impl Inside {
    pub fn declare(file: &mut WaveFile, trace: &Path, scopes: &[String]) -> io::Result<Self> {
        let mut trace = BufReader::new(File::open(trace)?);
        let header = vcd::Parser::new(&mut trace).parse_header()?;
        let wish =
            |text: &String| Wish { text: text.clone(), is_met: false, nearest: Default::default() };
        let wishes = scopes.iter().map(wish).collect();
        let mut inside = Self { trace, signals: HashMap::new(), time: 0, wishes, rows: Vec::new() };
        for root in children(&header.items) {
            // Verilator puts the top module in a scope that repeats its pins.
            let top = children(&root.children).next().filter(|_| root.identifier == "TOP");
            inside.declare_scope(file, top.unwrap_or(root), &[])?;
        }
        Ok(inside)
    }

    fn declare_scope(
        &mut self,
        file: &mut WaveFile,
        scope: &Scope,
        parents: &[&str],
    ) -> io::Result<()> {
        let path = &[parents, &[&scope.identifier]].concat();
        let below_top = &path[1..];
        let (mut is_wanted, mut is_on_the_way) = (self.wishes.is_empty(), false);
        for wish in &mut self.wishes {
            if !wish
                .path()
                .zip(below_top)
                .all(|(wished, name)| wished.eq_ignore_ascii_case(plain(name)))
            {
                continue;
            }
            let depth = wish.path().count();
            (is_wanted, is_on_the_way) = (is_wanted || depth <= below_top.len(), true);
            let names = children(&scope.children).map(|child| child.identifier.clone());
            wish.nearest = std::mem::take(&mut wish.nearest).max((path.len(), names.collect()));
            if depth == below_top.len() {
                wish.is_met = true;
                self.rows.extend(first_rows(scope, &path.join(".")));
            }
        }
        if !is_wanted && !is_on_the_way {
            return Ok(());
        }
        file.enter(&scope.identifier)?;
        for item in &scope.children {
            match item {
                ScopeItem::Scope(child) => self.declare_scope(file, child, path)?,
                ScopeItem::Var(variable) if is_wanted => self.declare_variable(file, variable)?,
                _ => {}
            }
        }
        file.leave()
    }

    fn declare_variable(&mut self, file: &mut WaveFile, variable: &vcd::Var) -> io::Result<()> {
        if matches!(variable.var_type, VarType::Real | VarType::String) {
            return Ok(());
        }
        let code = variable.code.to_string().into_bytes();
        let range = match variable.index {
            Some(range) => format!(" {range}"),
            None if variable.size > 1 => format!(" [{}:0]", variable.size - 1),
            None => String::new(),
        };
        let name = format!("{}{range}", variable.reference);
        let signal = file.declare(&name, variable.size, self.signals.get(&code).copied())?;
        self.signals.insert(code, signal);
        Ok(())
    }

    /// Copies the changes up to `time`. Both simulators write one a line, and the `vcd` crate would
    /// take apart even those that are not wanted.
    pub fn copy(&mut self, file: &mut Changes, time: u64) -> io::Result<()> {
        let mut line = Vec::new();
        while self.time <= time && self.trace.read_until(b'\n', &mut line)? > 0 {
            let change = match line.trim_ascii() {
                [b'#', digits @ ..] => {
                    self.time =
                        String::from_utf8_lossy(digits).parse().map_err(io::Error::other)?;
                    None
                }
                [b'b', rest @ ..] => rest
                    .iter()
                    .rposition(|&byte| byte == b' ')
                    .map(|at| (&rest[..at], &rest[at + 1..])),
                bit @ [b'0' | b'1' | b'x' | b'z', ..] => Some(bit.split_at(1)),
                _ => None,
            };
            if let Some((digits, code)) = change
                && let Some(&signal) = self.signals.get(code)
            {
                file.set(signal, digits)?;
            }
            line.clear();
        }
        Ok(())
    }

    /// The scopes that were not found, each with the nearest instances, and rows for the others.
    pub fn findings(self) -> (Vec<(String, Vec<String>)>, Vec<Row>) {
        let unmet = self.wishes.into_iter().filter(|wish| !wish.is_met);
        (unmet.map(|wish| (wish.text, wish.nearest.1.into_iter().collect())).collect(), self.rows)
    }
}

fn children(items: &[ScopeItem]) -> impl Iterator<Item = &Scope> {
    items
        .iter()
        .filter_map(|item| if let ScopeItem::Scope(scope) = item { Some(scope) } else { None })
}

fn first_rows(scope: &Scope, path: &str) -> Vec<Row> {
    let signals = scope.children.iter().filter_map(|item| match item {
        ScopeItem::Var(it) => Some(Row::Hex(format!("{path}.{}", it.reference), it.size as usize)),
        _ => None,
    });
    [Row::Title(path.into())].into_iter().chain(signals.take(MOST_ROWS)).collect()
}
