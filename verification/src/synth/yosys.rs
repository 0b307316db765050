//! The runs of Yosys.

use std::fs;
use std::path::Path;

use flitforge_eda::{Deadline, EdaError, Program, temporary_folder};
use flitforge_files::ScratchFolder;
use flitforge_hdl::{Design, VerilogFile};

use super::gates::{Gates, Kind};
use super::{Options, module_of};
use crate::Error;

/// No pass here merges, moves or recodes a register, so each keeps its name for the equivalence check.
const LOWERING: &str = "proc; opt_expr; wreduce; peepopt; alumacc; opt_clean; techmap -map +/techmap.v ADDERS; opt_expr; opt_clean";
/// Given inline, since ABC would get a script file's whole path without quotes. A comma is a space.
const RESTRUCTURING: &str = "+strash;balance;rewrite;balance;rewrite,-z;balance;dch;map;topo";
const GENERIC_GATES: &str = "AND,NAND,OR,NOR,ANDNOT,ORNOT,XOR,XNOR";

pub struct Synthesis<'a> {
    yosys: Program,
    /// Holds the RTL, the library, and a folder for each run.
    folder: ScratchFolder,
    rtl: &'a Design,
    options: &'a Options,
    deadline: Deadline,
}

pub struct Mapped {
    pub text: String,
    pub gates: Gates,
    /// With a library.
    pub area: Option<f64>,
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
        if let Some(liberty) = &options.liberty {
            fs::copy(liberty, folder.path().join("cells.lib")).map_err(EdaError::at(liberty))?;
        }
        Ok(Self { yosys, folder, rtl, options, deadline })
    }

    /// Maps each of `modules` by itself, with the modules of `merged` flattened into it.
    pub fn run(&self, modules: &[&str], merged: &[&str]) -> Result<Vec<Mapped>, Error> {
        let script = format!("{}.ys", modules[0]);
        write(&self.folder.path().join(&script), &self.script(modules, merged))?;
        self.yosys
            .job()
            .in_folder(self.folder.path())
            // Yosys puts this path into ABC's script without quotes too.
            .env("TMPDIR", ".")
            .args(["-q", "-s", &script])
            .run(self.deadline)?;

        let read = |name: String| {
            let path = self.folder.path().join(name);
            fs::read_to_string(&path).map_err(EdaError::at(&path))
        };
        let kind_of = |name: &str| match self.rtl.memories.iter().any(|ram| ram.module == name) {
            true => Some(Kind::Ram),
            false => {
                self.rtl.files.iter().any(|file| module_of(file) == name).then_some(Kind::Logic)
            }
        };
        let mapped = |module: &&str| {
            let gates = Gates::read(&read(format!("{module}.json"))?, module, kind_of)?;
            let area = self.options.liberty.as_ref().map(|_| read(format!("{module}.area")));
            let area = area.transpose()?.as_deref().map(area_in);
            Ok(Mapped { text: read(format!("{module}.netlist"))?, gates, area })
        };
        modules.iter().map(mapped).collect()
    }

    fn script(&self, results: &[&str], merged: &[&str]) -> String {
        let has_library = self.options.liberty.is_some();
        let (mut own, mut lines) = (Vec::<&VerilogFile>::new(), Vec::new());
        // A module comes after its parts.
        for file in self.rtl.files.iter().rev() {
            let name = module_of(file);
            let is_used = own.iter().any(|parent| parent.text.contains(&format!(" {name} ")));
            if results.contains(&name) || is_used && merged.contains(&name) {
                own.push(file);
                lines.push(format!("read_verilog {}", file.name));
            } else if is_used {
                lines.push(format!("read_verilog -lib {}", file.name));
            }
        }
        lines.push(match self.options.flatten {
            true => format!("hierarchy -check -top {}; proc; flatten", results[0]),
            false => "hierarchy -check".to_owned(),
        });
        // Older versions have only one kind of adder.
        let has_choices = self.yosys.is_at_least("0.50");
        lines.push(
            LOWERING.replace("ADDERS", if has_choices { "-map +/choices/sklansky.v" } else { "" }),
        );
        lines.push(match has_library {
            true => format!(
                "read_liberty -lib cells.lib; dfflibmap -prepare -liberty cells.lib\n\
                 abc -liberty cells.lib -script {RESTRUCTURING}"
            ),
            false => format!("abc -g {GENERIC_GATES} -script {RESTRUCTURING}"),
        });
        lines.push("opt_clean".to_owned());
        lines.extend(results.iter().map(|module| format!("json -o {module}.json {module}")));
        if has_library {
            lines.push("dfflibmap -liberty cells.lib; opt_clean".to_owned());
            lines.extend(
                results.iter().map(|module| {
                    format!("tee -q -o {module}.area stat -liberty cells.lib {module}")
                }),
            );
        }
        let write =
            |module| format!("select {module}; write_verilog -noattr -selected {module}.netlist");
        lines.extend(results.iter().map(write));
        lines.join("\n") + "\n"
    }
}

fn write(path: &Path, text: &str) -> Result<(), EdaError> {
    fs::write(path, text).map_err(EdaError::at(path))
}

/// Yosys gives none for a module without cells.
fn area_in(statistics: &str) -> f64 {
    let line = statistics.lines().find(|line| line.contains("Chip area for module"));
    line.and_then(|line| line.split_whitespace().last()?.parse().ok()).unwrap_or(0.0)
}
