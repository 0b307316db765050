//! The runs of Yosys.

use std::fs;
use std::path::Path;

use flitforge_eda::{Deadline, EdaError, Program, temporary_folder};
use flitforge_hdl::Design;
use tempfile::TempDir;

use super::measure::measure;
use super::{Options, Size};
use crate::Error;

/// No pass here merges, moves or recodes a register, so each keeps its name for the equivalence check.
const LOWERING: &str = "proc; opt_expr; wreduce; peepopt; alumacc; opt_clean; techmap -map +/techmap.v ADDERS; opt_expr; opt_clean";
const RESTRUCTURING: &str =
    "strash; balance; rewrite; balance; rewrite -z; balance; dch; map; topo";
const GENERIC_GATES: &str = "AND,NAND,OR,NOR,ANDNOT,ORNOT,XOR,XNOR";

pub struct Synthesis<'a> {
    yosys: Program,
    /// Holds the RTL, the library, and a folder for each run.
    folder: TempDir,
    rtl: &'a Design,
    options: &'a Options,
    deadline: Deadline,
}

pub struct Mapped {
    pub text: String,
    pub size: Size,
    /// The module of each instance.
    pub parts: Vec<String>,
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
        write(&folder.path().join("restructure.abc"), RESTRUCTURING)?;
        if let Some(liberty) = &options.liberty {
            fs::copy(liberty, folder.path().join("cells.lib")).map_err(EdaError::at(liberty))?;
        }
        Ok(Self { yosys, folder, rtl, options, deadline })
    }

    /// Maps `modules`, each by itself; or if it flattens, all as the top.
    pub fn run(&self, modules: &[String]) -> Result<Vec<(String, Mapped)>, Error> {
        let results =
            if self.options.flatten { std::slice::from_ref(&self.rtl.top) } else { modules };
        let run = &results[0];
        let script = format!("{run}.ys");
        write(&self.folder.path().join(&script), &self.script(run, modules, results))?;
        self.yosys
            .job()
            .in_folder(self.folder.path())
            .args(["-q", "-s", &script])
            .run(self.deadline)?;

        let read = |name: String| {
            let path = self.folder.path().join(name);
            fs::read_to_string(&path).map_err(EdaError::at(&path))
        };
        let mapped = |module: &String| {
            let is_part = |kind: &str| {
                self.rtl.files.iter().any(|file| file.name.strip_suffix(".v") == Some(kind))
            };
            let (mut size, parts) = measure(&read(format!("{module}.json"))?, module, is_part)?;
            if self.options.liberty.is_some() {
                size.area = Some(area_in(&read(format!("{module}.area"))?));
            }
            Ok((module.clone(), Mapped { text: read(format!("{module}.netlist"))?, size, parts }))
        };
        results.iter().map(mapped).collect()
    }

    fn script(&self, run: &str, modules: &[String], results: &[String]) -> String {
        let has_library = self.options.liberty.is_some();
        let own = Vec::from_iter(modules.iter().map(|module| format!("{module}.v")));
        let texts = Vec::from_iter(self.rtl.files.iter().filter(|file| own.contains(&file.name)));
        let is_used = |name: &str| {
            let instance = format!(" {} ", name.trim_end_matches(".v"));
            !own.iter().any(|own| own == name)
                && texts.iter().any(|file| file.text.contains(&instance))
        };
        let used = self.rtl.files.iter().filter(|file| is_used(&file.name));
        let mut lines = Vec::from_iter(used.map(|file| format!("read_verilog -lib {}", file.name)));
        lines.push(format!("read_verilog {}", own.join(" ")));
        lines.push(match self.options.flatten {
            true => format!("hierarchy -check -top {run}; proc; flatten"),
            false => "hierarchy -check".to_owned(),
        });
        // Older versions have only one kind of adder.
        let has_choices = self.yosys.is_at_least("0.50");
        lines.push(
            LOWERING.replace("ADDERS", if has_choices { "-map +/choices/sklansky.v" } else { "" }),
        );
        lines.push(match has_library {
            true => "read_liberty -lib cells.lib; dfflibmap -prepare -liberty cells.lib\n\
                     abc -liberty cells.lib -script restructure.abc"
                .to_owned(),
            false => format!("abc -g {GENERIC_GATES} -script restructure.abc"),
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
