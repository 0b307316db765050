//! A VCD trace of every signal of a native block, with one time unit for each half cycle.
//!
//! rust-hdl's own tracer shows every `Word` as 256 bits, and panics if the disk is full.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flitforge_eda::EdaError;
use flitforge_hdl::prelude::{Atom, Block, Probe, TypeDescriptor, TypeKind, VCDValue};
use vcd::{IdCode, TimescaleUnit, VarType, Writer};

use crate::SimError;

pub(super) struct Trace {
    file: BufWriter<File>,
    /// Each variable and its last value, in the order of a walk.
    variables: Vec<(IdCode, Option<VCDValue>)>,
    time: u64,
    pub is_paused: bool,
}

impl Trace {
    pub fn create(path: &Path) -> Result<Self, SimError> {
        let file = BufWriter::new(File::create(path).map_err(EdaError::at(path))?);
        Ok(Self { file, variables: Vec::new(), time: 0, is_paused: false })
    }

    /// The block must have settled: only then does each local `Word` have its width.
    pub fn record(&mut self, block: &mut dyn Block) -> Result<(), SimError> {
        let mut written = Ok(());
        if self.time == 0 {
            block.update_all();
            written = self.write_header(block);
        }
        if !self.is_paused {
            block.update_all();
            written = written.and_then(|()| self.write_changes(block));
        }
        self.time += 1;
        written.map_err(|cause| SimError::Waves(cause.to_string()))
    }

    fn write_header(&mut self, block: &dyn Block) -> io::Result<()> {
        let mut writer = Writer::new(&mut self.file);
        writer.timescale(1, TimescaleUnit::NS)?;
        for step in walk(block) {
            match step {
                Step::Enter(name) => writer.add_module(&name)?,
                Step::Leave => writer.upscope()?,
                Step::Variable(name, value) => {
                    let id = match &value {
                        VCDValue::Vector(bits) => {
                            writer.add_wire(bits.len().max(1) as u32, &name)?
                        }
                        VCDValue::String(_) => writer.add_var(VarType::String, 1, &name, None)?,
                        _ => writer.add_wire(1, &name)?,
                    };
                    self.variables.push((id, None));
                }
            }
        }
        writer.enddefinitions()
    }

    fn write_changes(&mut self, block: &dyn Block) -> io::Result<()> {
        let mut writer = Writer::new(&mut self.file);
        writer.timestamp(self.time)?;
        let values = walk(block).into_iter().filter_map(|step| match step {
            Step::Variable(_, value) => Some(value),
            _ => None,
        });
        for ((id, last), value) in self.variables.iter_mut().zip(values) {
            match &value {
                _ if last.as_ref() == Some(&value) => continue,
                VCDValue::Single(bit) => writer.change_scalar(*id, *bit)?,
                VCDValue::Vector(bits) if !bits.is_empty() => writer.change_vector(*id, bits)?,
                VCDValue::String(state) => writer.change_string(*id, state)?,
                _ => {}
            }
            *last = Some(value);
        }
        self.file.flush()
    }
}

enum Step {
    Enter(String),
    Leave,
    Variable(String, VCDValue),
}

fn walk(block: &dyn Block) -> Vec<Step> {
    let mut walk = Walk(Vec::new());
    block.accept("top", &mut walk);
    walk.0
}

struct Walk(Vec<Step>);

impl Walk {
    fn add(&mut self, name: String, of_type: &TypeDescriptor, value: VCDValue) {
        match (value, &of_type.kind) {
            (VCDValue::Composite(values), TypeKind::Composite(fields)) => {
                for (field, value) in fields.iter().zip(values) {
                    self.add(format!("{name}_{}", field.fieldname), &field.kind, *value);
                }
            }
            (value, _) => self.0.push(Step::Variable(name, value)),
        }
    }
}

impl Probe for Walk {
    fn visit_start_scope(&mut self, name: &str, _: &dyn Block) {
        self.0.push(Step::Enter(name.replace('$', "_")));
    }

    fn visit_start_namespace(&mut self, name: &str, bundle: &dyn Block) {
        self.visit_start_scope(name, bundle);
    }

    fn visit_atom(&mut self, name: &str, signal: &dyn Atom) {
        self.add(name.replace('$', "_"), &signal.descriptor(), signal.vcd());
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        self.0.push(Step::Leave);
    }

    fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
        self.0.push(Step::Leave);
    }
}
