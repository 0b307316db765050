//! Generates the Verilog that a proof is about.

use flitforge_hdl::faults::Fault;
use flitforge_hdl::{Design, VerilogFile, export};
use flitforge_rtl::Block;
use flitforge_rtl::alu::{FloatAdder, Format, PipelinedAdder};
use flitforge_rtl::common::FastArbiter;
use flitforge_rtl::crossbar::{CrossbarInput, Plane, PlaneSize, Scheduler};
use flitforge_rtl::groups::{Engine, Folder, StampSize};
use flitforge_rtl::link::LinkLayer;
use flitforge_rtl::memory::Protection;
use flitforge_rtl::port::{Port, with_room_for_a_port};
use flitforge_spec::Config;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};

use super::catalogue::Mutant;
use crate::{Error, PREFIX};

/// What a proof is about.
pub struct Subject {
    design: Design,
    /// The other modules of a second design, to compare it with.
    reference: Vec<VerilogFile>,
    /// It is shown [with its gates observed](Design::with_gates_observed).
    observes_gates: bool,
}

impl Subject {
    pub fn files(&self) -> impl Iterator<Item = &VerilogFile> {
        self.design.files.iter().chain(&self.reference)
    }

    pub fn mutated(&self, mutant: &Mutant) -> Result<Self, Error> {
        let design = match mutant {
            Mutant::Signal { block, signal, becomes } => {
                let changes = self.design.changes(Fault { block, signal, becomes })?;
                match self.observes_gates {
                    true => self.design.with_gates_observed(&changes),
                    false => self.design.with(changes.iter().map(|change| (change, None))),
                }
            }
            Mutant::Text { module, old, new } => edited(self.design.clone(), module, old, new)?,
        };
        Ok(Self { design, reference: self.reference.clone(), ..*self })
    }
}

/// A block of `generate`, with `settings` on top of `mini`, or else a part from inside the chip.
/// Those can have less memory than a chip may, from the same generator.
pub fn generate(subject: &str, settings: &[String]) -> Result<Subject, Error> {
    let number = |key: &str, least: usize| {
        let text = settings.iter().find_map(|each| each.strip_prefix(key)?.strip_prefix('='));
        let value =
            text.and_then(|text| text.parse().ok()).filter(|value| (least..=128).contains(value));
        value.ok_or_else(|| {
            Error::BadInput(format!("`{subject}` needs `{key}`, from {least} to 128"))
        })
    };
    let chip = || Config::from_preset("mini", &Vec::from_iter(settings.iter().map(String::as_str)));
    let mut reference = Vec::new();
    let design = match subject {
        "fast-arbiter" => export(&FastArbiter::new(number("ports", 2)?), PREFIX)?,
        "scheduler" => export(&Scheduler::new(number("ports", 2)?, 2 * MAX_PACKET_FLITS), PREFIX)?,
        "plane" => {
            let size = PlaneSize {
                ports: number("ports", 2)?,
                input_flits: number("input_flits", 2)?,
                output_flits: number("output_flits", MAX_PACKET_FLITS)?,
                multicast: true,
                ..PlaneSize::default()
            };
            export(&Plane::new(size), PREFIX)?
        }
        "adders" => {
            let format = if number("bits", 32)? == 32 { Format::F32 } else { Format::F64 };
            let design = export(&PipelinedAdder::new(format), PREFIX)?;
            reference = export(&FloatAdder::new(format), PREFIX)?.files;
            reference.retain(|file| !design.files.contains(file));
            design
        }
        "link-layer" => {
            export(&LinkLayer::sized(number("depth", MAX_PACKET_FLITS)?, Protection::NONE), PREFIX)?
        }
        "gated-link" => export(&LinkLayer::new(&chip()?), PREFIX)?,
        "gated-folder" => export(&Folder::new(&chip()?), PREFIX)?,
        "gated-port" => {
            let chip = chip()?;
            with_room_for_a_port(|| export(&Port::new(&chip), PREFIX))?
        }
        "gated-input" => {
            export(&CrossbarInput::new(PlaneSize::of(&chip()?, Class::Request)), PREFIX)?
        }
        "narrow-engine" => export(&Engine::new(&chip()?, StampSize::narrowest(2)), PREFIX)?,
        _ => {
            let block = Block::ALL.iter().find(|block| block.name() == subject);
            let block =
                block.ok_or_else(|| Error::BadInput(format!("there is no subject `{subject}`")))?;
            flitforge_rtl::generate(&chip()?, *block, PREFIX)?
        }
    };
    let observes_gates = subject.starts_with("gated-");
    let design = if observes_gates { design.with_gates_observed(&[]) } else { design };
    Ok(Subject { design, reference, observes_gates })
}

/// Line breaks in the Verilog count as spaces.
fn edited(mut design: Design, module: &str, old: &str, new: &str) -> Result<Design, Error> {
    let file = design.files.iter_mut().find(|file| file.name == format!("{module}.v"));
    let file =
        file.ok_or_else(|| Error::BadInput(format!("a mutant's `{module}` does not exist")))?;
    let code = file.text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let text = Vec::from_iter(code.flat_map(str::split_whitespace)).join(" ");
    match text.matches(old).count() {
        1 => file.text = text.replace(old, new),
        times => {
            return Err(Error::BadInput(format!(
                "a mutant's `{old}` is in `{module}` {times} times"
            )));
        }
    }
    Ok(design)
}
