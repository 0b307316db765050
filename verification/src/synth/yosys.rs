//! The runs of Yosys.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use flitforge_eda::{Deadline, EdaError, Program, temporary_folder};
use flitforge_files::ScratchFolder;
use flitforge_hdl::{Design, VerilogFile};

use super::fanout::{Fanout, OUTPUT_LOAD};
use super::gates::{Gates, Kind, Mapped, REGISTER_SUFFIX, invalid_netlist};
use super::macros::is_macro;
use super::options::Options;
use crate::Error;
use crate::liberty::{Buffer, Targets};

/// No pass here merges, moves, narrows or recodes a register, so each keeps its name for the equivalence check.
const LOWERING: &str = "proc; opt_expr; wreduce t:$dff %n; opt_clean; peepopt; alumacc; opt_clean; \
    techmap -map +/techmap.v ADDERS; opt_expr; opt_clean";
/// Given inline, since ABC would get a script file's whole path without quotes. A comma is a space.
const RESTRUCTURING: &str = "+strash;balance;rewrite;balance;rewrite,-z;balance;dch";
/// A whole partition gets slower from the passes that save gates.
const CHOICES: &str = "+strash;dch";
const MAPPING: &str = "map;topo";
/// Maps for a gain of 2.5, and buffers each net with over 10 loads, those from flip-flops and ports too.
const MAPPING_AND_SIZING: &str = "map,-G,250;topo;buffer,-p,-N,10;topo;upsize;dnsize";
/// The Verilog that OpenSTA reads.
const STRUCTURAL: &str = "-noexpr -simple-lhs";
const GENERIC_GATES: &str = "AND,NAND,OR,NOR,ANDNOT,ORNOT,XOR,XNOR";

pub struct Synthesis<'a> {
    yosys: Program,
    /// Holds the RTL, the library, and a folder for each run.
    folder: ScratchFolder,
    rtl: &'a Design,
    targets: Option<Targets>,
    options: &'a Options,
    deadline: Deadline,
}

impl<'a> Synthesis<'a> {
    pub fn new(
        yosys: Program,
        rtl: &'a Design,
        options: &'a Options,
        deadline: Deadline,
    ) -> Result<Self, Error> {
        let folder = temporary_folder()?;
        for file in &rtl.files {
            write(&folder.path().join(&file.name), &file.text)?;
        }
        let has_library = !options.liberty.is_empty();
        let targets = has_library.then(|| Targets::read(&options.liberty, deadline)).transpose()?;
        if let Some(Targets { text, flip_flops, buffer, .. }) = &targets {
            if rtl.clocked && flip_flops.is_empty() {
                return Err(Targets::lacks("flip-flop"));
            }
            write(&folder.path().join("cells.lib"), text)?;
            if let Some(buffer) = buffer {
                let load = OUTPUT_LOAD * buffer.input_femtofarads;
                let borders = format!("set_driving_cell {}\nset_load {load}\n", buffer.cell);
                write(&folder.path().join("borders"), &borders)?;
            }
        }
        Ok(Self { yosys, folder, rtl, targets, options, deadline })
    }

    /// Maps each of `modules` by itself, with the modules of `merged` flattened into it.
    pub fn run(&self, modules: &[&str], merged: &[&str]) -> Result<Vec<Mapped>, Error> {
        self.execute(&format!("{}.ys", modules[0]), &self.script(modules, merged))?;
        modules.iter().map(|module| self.result(module)).collect()
    }

    /// An ordinary small one, if there is a library with delays.
    pub fn buffer(&self) -> Option<&Buffer> {
        self.targets.as_ref()?.buffer.as_ref()
    }

    /// Adds the buffers that only a view of all modules shows to be needed, if there is a library.
    pub fn buffer_borders(&self, mapped: &mut BTreeMap<&str, Mapped>) -> Result<(), Error> {
        let Some(buffer) = self.buffer() else { return Ok(()) };
        let (mut fanout, mut changed, mut script) =
            (Fanout::new(buffer), Vec::new(), String::new());
        for module in
            self.rtl.files.iter().map(VerilogFile::module).filter(|it| mapped.contains_key(it))
        {
            self.deadline.check("buffering")?;
            let (name, invalid) = (format!("{module}.json"), |why| invalid_netlist(module, why));
            let mut netlist = serde_json::from_str(&self.read(&name)?).map_err(invalid)?;
            let buffers = fanout.limit(&mut netlist, |cell| self.kind_of(cell).is_none());
            if buffers > 0 {
                let json = serde_json::to_string(&netlist).map_err(invalid)?;
                write(&self.folder.path().join(&name), &json)?;
                let verilog = write_netlist(module, STRUCTURAL);
                script += &format!("design -reset; read_json {name}; {verilog}\n");
                changed.push((module, buffers as f64 * buffer.area));
            }
        }
        self.execute("buffers.ys", &script)?;
        for (module, added) in changed {
            if let Some(old) = mapped.get_mut(module) {
                *old = Mapped { area: old.area.map(|area| area + added), ..self.result(module)? };
            }
        }
        Ok(())
    }

    fn execute(&self, name: &str, script: &str) -> Result<(), EdaError> {
        write(&self.folder.path().join(name), script)?;
        let job = self.yosys.job().in_folder(self.folder.path());
        // Yosys puts this path into ABC's script without quotes too.
        job.env("TMPDIR", ".").args(["-q", "-s", name]).run(self.deadline).map(drop)
    }

    fn result(&self, module: &str) -> Result<Mapped, Error> {
        let read = |extension| self.read(&format!("{module}.{extension}"));
        let gates = Gates::read(&read("json")?, module, |cell| self.kind_of(cell))?;
        let area = self.targets.as_ref().map(|_| read("area")).transpose()?;
        Ok(Mapped { text: read("netlist")?, gates, area: area.as_deref().map(area_in) })
    }

    fn read(&self, name: &str) -> Result<String, EdaError> {
        let path = self.folder.path().join(name);
        fs::read_to_string(&path).map_err(EdaError::at(&path))
    }

    fn kind_of(&self, cell: &str) -> Option<Kind> {
        if is_macro(self.rtl, cell) {
            Some(Kind::Macro)
        } else if self.rtl.files.iter().any(|file| file.module() == cell) {
            Some(Kind::Logic)
        } else {
            let Targets { flip_flops, ties, .. } = self.targets.as_ref()?;
            let tie = ties.iter().flatten().any(|(tie, _)| tie == cell).then_some(Kind::Tie);
            tie.or(flip_flops.contains(cell).then_some(Kind::FlipFlop))
        }
    }

    fn script(&self, results: &[&str], merged: &[&str]) -> String {
        let (mut own, mut lines) = (Vec::<&VerilogFile>::new(), Vec::new());
        // A module comes after its parts.
        for file in self.rtl.files.iter().rev() {
            let name = file.module();
            let is_used = own.iter().any(|parent| parent.text.contains(&format!(" {name} ")));
            if results.contains(&name) || is_used && merged.contains(&name) {
                own.push(file);
                lines.push(format!("read_verilog {}", file.name));
            } else if is_used {
                lines.push(format!("read_verilog -lib {}", file.name));
            }
        }
        lines.push(match self.options.flattens() {
            true => format!("hierarchy -check -top {}; proc; flatten", results[0]),
            false => "hierarchy -check".to_owned(),
        });
        // Older versions have only one kind of adder.
        let has_choices = self.yosys.is_at_least("0.50");
        lines.push(
            LOWERING.replace("ADDERS", if has_choices { "-map +/choices/sklansky.v" } else { "" }),
        );
        lines.extend(match &self.targets {
            Some(targets) => {
                let restructuring =
                    if self.options.timing.is_some() { CHOICES } else { RESTRUCTURING };
                to_library(targets, restructuring, results)
            }
            None => to_generic_gates(results),
        });
        lines.join("\n") + "\n"
    }
}

fn to_generic_gates(results: &[&str]) -> Vec<String> {
    let mut lines = vec![
        format!("abc -g {GENERIC_GATES} -script {RESTRUCTURING};{MAPPING}"),
        "opt_clean".into(),
    ];
    lines.extend(results.iter().map(write_gates));
    lines.extend(results.iter().map(|module| write_netlist(module, "")));
    lines
}

fn to_library(targets: &Targets, restructuring: &str, results: &[&str]) -> Vec<String> {
    let (borders, mapping) = match targets.buffer {
        Some(_) => ("-constr borders", MAPPING_AND_SIZING),
        None => ("", MAPPING),
    };
    let mut lines = vec![
        "read_liberty -lib cells.lib".to_owned(),
        format!("rename -wire -suffix {REGISTER_SUFFIX} t:$_DFF*"),
        // First, so that ABC also maps the inverters that a flip-flop may need.
        "dfflibmap -liberty cells.lib".to_owned(),
        format!("abc -liberty cells.lib {borders} -script {restructuring};{mapping}"),
        "opt_clean -purge".to_owned(),
        "setundef -zero".to_owned(),
    ];
    for (option, tie) in ["-locell", "-hicell"].iter().zip(&targets.ties) {
        lines.extend(tie.iter().map(|(cell, pin)| format!("hilomap {option} {cell} {pin}")));
    }
    lines.push("opt_clean -purge".to_owned());
    lines.extend(results.iter().map(write_gates));
    let write_area = |module| format!("tee -q -o {module}.area stat -liberty cells.lib {module}");
    lines.extend(results.iter().map(write_area));
    lines.extend(results.iter().map(|module| write_netlist(module, STRUCTURAL)));
    lines
}

fn write_gates(module: &&str) -> String {
    format!("json -o {module}.json {module}")
}

fn write_netlist(module: &str, flags: &str) -> String {
    format!("select {module}; write_verilog -noattr {flags} -selected {module}.netlist")
}

fn write(path: &Path, text: &str) -> Result<(), EdaError> {
    fs::write(path, text).map_err(EdaError::at(path))
}

/// Yosys gives none for a module without cells.
fn area_in(statistics: &str) -> f64 {
    let line = statistics.lines().find(|line| line.contains("Chip area for module"));
    line.and_then(|line| line.split_whitespace().last()?.parse().ok()).unwrap_or(0.0)
}
