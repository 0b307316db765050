//! Walks a block's hierarchy, lowers each block as it is left, and merges equal definitions.

use std::collections::HashMap;

use num_bigint::BigUint;
use rust_hdl::core::prelude::{Atom, AtomKind, Block, Probe, Verilog};

use super::error::{ExportError, Refusal};
use super::library::Library;
use super::verilog::is_reserved;
use super::{SignalInfo, SignalType, lower};
use crate::annotation::Annotation;
use crate::netlist::{Definition, DefinitionId, Path};
use crate::primitives::Primitive;

/// The fields of one block.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Scope {
    pub signals: Vec<SignalInfo>,
    pub parts: Vec<Part>,
}

/// A block inside another.
#[derive(Clone, PartialEq)]
pub(super) struct Part {
    pub path: Path,
    pub kind: PartKind,
    pub ports: Vec<SignalInfo>,
}

#[derive(Clone, PartialEq)]
pub(super) enum PartKind {
    Register { reset: Option<BigUint> },
    Instance(DefinitionId),
}

/// Each distinct definition after those that it instantiates; so the top block's is last.
pub(super) fn definitions(top: &dyn Block) -> Result<Vec<Definition>, ExportError> {
    let mut scan = Scan::default();
    top.accept("top", &mut scan);
    match scan.error {
        Some(error) => Err(error),
        None if scan.has_top => Ok(scan.library.definitions.into_iter().collect()),
        None => Err(ExportError("the top must be one block with an `#[exportable]` update".into())),
    }
}

#[derive(Default)]
struct Scan {
    /// The blocks that have been entered and not left, the top one first.
    open: Vec<OpenBlock>,
    library: Library,
    /// By annotation. That and the fields decide a block's tree, so a copy need not be lowered again.
    lowered: HashMap<String, Vec<(Scope, DefinitionId)>>,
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

    fn define(&mut self, scope: &Scope, tree: Verilog) -> Result<PartKind, Refusal> {
        if let Verilog::Combinatorial(statements) = &tree {
            let (text, statements) = Annotation::split(statements).unwrap_or_default();
            let mut copies = self.lowered.get(text).into_iter().flatten();
            if let Some(&(_, definition)) = copies.find(|(known, _)| known == scope) {
                return Ok(PartKind::Instance(definition));
            }
            check_ports(&scope.signals)?;
            let annotation = Annotation::parse(text)
                .ok_or("its `impl Logic` needs `#[exportable]`, which checks the source")?;
            let definition = lower::lower(scope, annotation, statements, &mut self.library)?;
            self.lowered.entry(text.to_owned()).or_default().push((scope.clone(), definition));
            return Ok(PartKind::Instance(definition));
        }
        check_ports(&scope.signals)?;
        let definition = match Primitive::recognise(&tree).ok_or(FOREIGN_BLOCK)? {
            Primitive::Reg { reset } => return Ok(PartKind::Register { reset }),
            Primitive::Ram(shape) if shape.depth > 0 => Definition::Ram(shape),
            Primitive::Selector(shape) if shape.entries > 0 && shape.readers > 0 => {
                if let Some(part) = shape.part() {
                    self.library.add(Definition::Selector(part)).expect("it has no loop");
                }
                Definition::Selector(shape)
            }
            _ => return Err("it is empty".into()),
        };
        Ok(PartKind::Instance(self.library.add(definition).expect("a primitive has no loop")))
    }
}

const FOREIGN_BLOCK: &str = "only `#[exportable]` blocks and the primitives `Reg`, `Ram` and \
    `Selector` can be exported; rust-hdl's own `DFF` and `RAM` have no reset";

fn check_ports(signals: &[SignalInfo]) -> Result<(), String> {
    let mut packed = HashMap::new();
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
        let Some(OpenBlock { path, mut scope, .. }) = self.open.pop() else { return };
        if self.error.is_some() {
            return;
        }
        match (self.define(&scope, block.hdl()), self.open.last_mut()) {
            (Ok(kind), Some(parent)) => {
                scope.signals.retain(SignalInfo::is_port);
                parent.scope.parts.push(Part { path, kind, ports: scope.signals });
            }
            (Ok(kind), None) => {
                let is_logic = |id| matches!(self.library.definitions[id], Definition::Logic(_));
                self.has_top =
                    path.0 == "top" && matches!(kind, PartKind::Instance(id) if is_logic(id));
            }
            (Err(refusal), _) => {
                let steps = self.open.iter().map(|block| &block.path).chain([&path]);
                let instance: Vec<_> = steps.map(Path::to_string).collect();
                self.error = Some(refusal.in_instance(&instance.join(".")));
            }
        }
    }
}
