//! Has Yosys read Verilog. It only parses and elaborates: nothing is optimised.

use std::fs;
use std::path::Path;

use flitforge_eda::{Deadline, EdaError, Job, Program, Sources, temporary_folder};

use super::Netlist;
use super::front_end::FrontEnd;
use super::rtlil::{self, Problem};
use super::slang;
use crate::Error;
use crate::verilog::slang::UNSIZED_X;
use crate::verilog::{Lines, TEXT_FILE, Text};

/// A clocked assertion gets its flip-flops from `async2sync`.
const HARNESS_LOWERING: &str = "proc -norom; delete t:$print; memory_collect; async2sync; dffunmap";

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub yosys: &'a Program,
    pub deadline: Deadline,
}

/// The module to elaborate.
#[derive(Clone, Copy)]
pub struct Top<'a> {
    pub name: &'a str,
    /// Each a name and a Verilog number.
    pub parameters: &'a [(String, String)],
}

impl Reader<'_> {
    /// The top module of `text`, with all that it needs and has.
    pub fn text(self, text: &Text, top: Top, front_end: FrontEnd) -> Result<Netlist, Error> {
        let scratch = temporary_folder()?;
        text.write(scratch.path())?;
        let parameters = |form: fn(&str, &str) -> String| {
            String::from_iter(top.parameters.iter().map(|(name, value)| form(name, value)))
        };
        let reading = match front_end {
            FrontEnd::Slang => {
                slang::command(top.name, &parameters(|name, value| format!(" -G {name}={value}")))
            }
            _ => format!(
                "{}read_verilog -defer -D{UNSIZED_X}='bx {} {TEXT_FILE}\nhierarchy -top \\{}{}",
                // What `write_verilog -noexpr` leaves of Yosys's own gates.
                if text.verilog.contains("\\$_") {
                    "read_verilog -defer +/simcells.v\n"
                } else {
                    ""
                },
                if front_end == FrontEnd::SystemVerilog { "-sv" } else { "" },
                top.name,
                parameters(|name, value| format!(" -chparam {name} {value}")),
            ),
        };
        let script = scratch.path().join("read.ys");
        fs::write(&script, format!("{reading}\n")).map_err(EdaError::at(&script))?;
        // `read_slang` gives its reasons only in the whole log.
        let quiet = (front_end != FrontEnd::Slang).then_some("-q");
        let job = self
            .yosys
            .job()
            .in_folder(scratch.path())
            .args(quiet)
            .args(["-Q", "-T", "-s", "read.ys"]);
        let (mut netlist, log) = match self.run(job, scratch.path(), &text.lines) {
            Err(Error::Eda(EdaError::Failed { message, .. })) => {
                let reasons = message.lines().filter(|line| line.to_lowercase().contains("error:"));
                let reasons = Vec::from_iter(reasons.filter(|line| !line.contains("see full log")));
                let message = if reasons.is_empty() { message.clone() } else { reasons.join("\n") };
                return Err(Error::BadInput(text.lines.explain(&message)));
            }
            result => result?,
        };
        // Yosys takes `a.b` for the name of a new wire.
        let is_hierarchical = |line: &&str| {
            let name =
                line.strip_suffix("' is implicitly declared.").and_then(|it| it.rsplit_once("`\\"));
            name.is_some_and(|(_, name)| {
                name.contains('.') && !text.verilog.contains(&format!("\\{name} "))
            })
        };
        if let Some(line) = log.lines().find(is_hierarchical) {
            return Err(Error::BadInput(format!(
                "a hierarchical name: {}",
                text.lines.translate(line)
            )));
        }
        if let Some(line) =
            log.lines().find(|line| slang::is_base_out_of_range(line, &text.verilog))
        {
            let warning = text.lines.translate(line);
            return Err(Error::BadInput(format!("a part-select starts at X: {warning}")));
        }
        netlist.lines = text.lines.clone().into();
        Ok(netlist)
    }

    /// Generated Verilog, which has only one reading: its top module with all that it needs.
    pub fn generated(self, sources: &Sources) -> Result<Netlist, Error> {
        self.sources(sources, &[], &format!("hierarchy -check -top {}", sources.top()))
    }

    /// A design with `assert`, `assume` and `cover`.
    pub fn harness(self, sources: &Sources) -> Result<Netlist, Error> {
        let script = format!("hierarchy -check -top {}; {HARNESS_LOWERING}", sources.top());
        self.sources(sources, &["-formal"], &script)
    }

    fn sources(self, sources: &Sources, flags: &[&str], script: &str) -> Result<Netlist, Error> {
        let job = sources.give_to_yosys(self.yosys.job().args(["-q", "-p", script]), flags)?;
        Ok(self.run(job, temporary_folder()?.path(), &Lines::default())?.0)
    }

    /// The netlist, and the log.
    fn run(self, job: Job, scratch: &Path, lines: &Lines) -> Result<(Netlist, String), Error> {
        let output = scratch.join("netlist.il");
        let log = job.args(["-b", "rtlil", "-o"]).arg(&output).run(self.deadline)?;
        let bytes = fs::read(&output).map_err(EdaError::at(&output))?;
        let text = String::from_utf8_lossy(&bytes);
        let modules = rtlil::parse(&text).map_err(|problem| match problem {
            Problem::Line(line) => {
                Error::Tool(format!("Yosys wrote a line that is not understood: {line}"))
            }
            Problem::Unsupported { what, source } => {
                Error::BadInput(format!("{}: {what} is not supported", lines.place(&source)))
            }
        })?;
        Ok((Netlist::new(modules), log))
    }
}
