//! Walks a block's hierarchy, lowers each block as it is left, and merges equal definitions.

use rust_hdl::core::prelude::{Atom, AtomKind, Block, Probe, Verilog};
use rustc_hash::FxHashMap;

use super::clocks;
use super::library::Library;
use super::lowering::{Described, Refusal};
use super::mailbox::{Answer, Primitive, ask};
use super::scope::{Part, PartKind, Scope};
use super::signal::{SignalInfo, SignalType};
use crate::error::ExportError;
use crate::netlist::{Definition, DefinitionId, Path};
use crate::verilog::is_reserved;

/// Each distinct definition after those that it instantiates; so the top block's is last.
pub(crate) fn definitions(top: &dyn Block) -> Result<Vec<Definition>, ExportError> {
    let mut scan = Scan::default();
    top.accept("top", &mut scan);
    match scan.error {
        Some(error) => Err(error),
        None if scan.has_top => Ok(scan.library.definitions.into_iter().collect()),
        None => Err(ExportError::new("the top must be one block with an `#[exportable]` update")),
    }
}

#[derive(Default)]
struct Scan {
    /// The blocks that have been entered and not left, the top one first.
    open: Vec<OpenBlock>,
    library: Library,
    has_top: bool,
    error: Option<ExportError>,
}

#[derive(Default)]
struct OpenBlock {
    /// Within its parent.
    path: Path,
    /// The bundles that have been entered and not left.
    bundles: Vec<Path>,
    scope: Scope,
}

impl Scan {
    fn path_of(&self, field: &str) -> Path {
        let bundle = self.open.last().and_then(|block| block.bundles.last());
        bundle.cloned().unwrap_or_default().join(field)
    }

    fn define(&mut self, scope: Scope, block: &dyn Block) -> Result<PartKind, Refusal> {
        check_ports(&scope.signals)?;
        let primitive = match ask(block, scope) {
            Answer::Logic(described) => {
                let described = (*described)?;
                let is_inline = described.module.is_inline;
                return Ok(PartKind::Instance { definition: self.add(described)?, is_inline });
            }
            Answer::Primitive(primitive) => primitive,
            Answer::Foreign(Verilog::Combinatorial(_)) => {
                return Err(
                    "its `impl Logic` needs `#[exportable]`, which checks the source".into()
                );
            }
            Answer::Foreign(_) => return Err(FOREIGN_BLOCK.into()),
        };
        let definition = match primitive {
            Primitive::Reg { reset } => return Ok(PartKind::Register { reset }),
            Primitive::Broadcast { name, is_source } => {
                return Ok(PartKind::Broadcast { name, is_source });
            }
            Primitive::Sentinel => Definition::Sentinel,
            Primitive::Ram(shape) if shape.depth > 0 => Definition::Ram(shape),
            Primitive::Selector(shape) if shape.entries > 0 && shape.readers > 0 => {
                if let Some(part) = shape.part() {
                    self.library.add(Definition::Selector(part)).expect("it has no loop");
                }
                Definition::Selector(shape)
            }
            _ => return Err("it is empty".into()),
        };
        let definition = self.library.add(definition).expect("a primitive has no loop");
        Ok(PartKind::Instance { definition, is_inline: false })
    }

    fn add(&mut self, described: Described) -> Result<DefinitionId, Refusal> {
        let Described { mut module, lines, clocks } = described;
        for (instance, clock) in clocks {
            let gate = || self.library.add(Definition::ClockGate).expect("it has no loop");
            clocks::connect(&mut module, instance, clock, gate);
        }
        let file = module.file.clone();
        self.library.add(Definition::Logic(module.into())).map_err(|cycle| {
            let names = Vec::from_iter(cycle.iter().map(|(_, path)| format!("`{path}`")));
            let line = cycle.iter().filter_map(|(net, _)| lines.get(net)).min();
            Refusal {
                problem: format!("a combinational loop runs through {}", names.join(", ")),
                source: Some(line.map_or(file.clone(), |line| format!("{file}:{line}"))),
            }
        })
    }
}

const FOREIGN_BLOCK: &str = "only `#[exportable]` blocks and the primitives `Reg`, `Ram` and \
    `Selector` can be exported; rust-hdl's own `DFF` and `RAM` have no reset";

fn check_ports(signals: &[SignalInfo]) -> Result<(), String> {
    let mut packed = FxHashMap::default();
    for port in signals.iter().filter(|signal| signal.is_port()) {
        let (path, name) = (&port.path, port.path.packed());
        let first = *packed.entry(name.clone()).or_insert(path);
        let problem = if port.kind == AtomKind::InOutParameter {
            "is bidirectional; use an input and an output".into()
        } else if port.of_type == SignalType::Clock {
            if port.is_input() && path.0 == "clock" {
                continue;
            }
            "is a clock; a block has at most one, an input called `clock`".into()
        } else if port.width == 0 {
            "has no width; make it with `word(width)`".into()
        } else if is_reserved(&name) {
            format!("cannot be called `{name}` in Verilog")
        } else if !first.fields().eq(path.fields()) {
            format!("and `{first}` would both be called `{name}` in Verilog")
        } else {
            continue;
        };
        return Err(format!("the port `{path}` {problem}"));
    }
    Ok(())
}

impl Probe for Scan {
    fn visit_start_scope(&mut self, name: &str, _: &dyn Block) {
        self.open.push(OpenBlock { path: self.path_of(name), ..OpenBlock::default() });
    }

    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        let path = self.path_of(name);
        if let Some(block) = self.open.last_mut() {
            block.bundles.push(path);
        }
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let path = self.path_of(name);
        if let Some(block) = self.open.last_mut() {
            block.scope.signals.push(SignalInfo::new(path, atom));
        }
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        if let Some(block) = self.open.last_mut() {
            block.bundles.pop();
        }
    }

    fn visit_end_scope(&mut self, _: &str, block: &dyn Block) {
        let Some(OpenBlock { path, scope, .. }) = self.open.pop() else { return };
        if self.error.is_some() {
            return;
        }
        let ports = scope.signals.iter().filter(|signal| signal.is_port()).cloned().collect();
        match (self.define(scope, block), self.open.last_mut()) {
            (Ok(kind), Some(parent)) => parent.scope.parts.push(Part { path, kind, ports }),
            (Ok(kind), None) => {
                let is_logic = |id| matches!(self.library.definitions[id], Definition::Logic(_));
                self.has_top = path.0 == "top"
                    && matches!(kind, PartKind::Instance { definition: id, .. } if is_logic(id));
            }
            (Err(Refusal { problem, source }), _) => {
                let steps = self.open.iter().map(|block| &block.path).chain([&path]);
                let instance = Vec::from_iter(steps.map(Path::to_string)).join(".");
                let source = source.map(|source| format!("{source}: ")).unwrap_or_default();
                self.error = Some(ExportError::new(format!("{source}in `{instance}`: {problem}")));
            }
        }
    }
}
