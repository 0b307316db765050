//! The runs of OpenSTA.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use flitforge_eda::{Deadline, EdaError, Program, temporary_folder};
use flitforge_files::ScratchFolder;
use flitforge_hdl::Design;
use flitforge_spec::Config;
use rayon::prelude::*;

use super::report::{PartitionTiming, Step, Timing};
use super::surroundings::Surroundings;
use super::{files, rams};
use crate::Error;
use crate::liberty::Buffer;
use crate::synth::fanout::{MOST_LOADS, OUTPUT_LOAD, is_clock};
use crate::synth::gates::Mapped;

const SCRIPT: &str = include_str!("partition.tcl.in");
/// Any will do, since every path has one cycle.
const PERIOD_PS: f64 = 1000.0;

pub struct Analysis<'a> {
    sta: Program,
    folder: ScratchFolder,
    read_libraries: String,
    buffer: &'a Buffer,
    surroundings: Surroundings,
    deadline: Deadline,
}

impl<'a> Analysis<'a> {
    pub fn new(
        sta: Program,
        rtl: &Design,
        libraries: &[PathBuf],
        buffer: &'a Buffer,
        surroundings: Surroundings,
        deadline: Deadline,
    ) -> Result<Self, Error> {
        let read_libraries = files::read_cells(libraries)? + "\nread_liberty rams.lib";
        let folder = temporary_folder()?;
        let analysis = Self { sta, folder, read_libraries, buffer, surroundings, deadline };
        analysis.write("rams.lib", &rams::library(rtl, surroundings.ram))?;
        Ok(analysis)
    }

    /// Each of `mapped` is a partition, or else the top. An input is later by the buffers that
    /// the top has in front of it.
    pub fn run(
        &self,
        rtl: &Design,
        config: &Config,
        mapped: &BTreeMap<&str, Mapped>,
    ) -> Result<Timing, Error> {
        let (top, buffer_ps) = (&mapped[rtl.top.as_str()].gates, self.buffer_ps()?);
        let time = |module: &String| {
            let (Mapped { text, gates, area }, buffers) =
                (&mapped[module.as_str()], top.gates_before_pins_of(module));
            let (mut arrivals, mut latest_input_ps) = (String::new(), 0.0);
            for (name, width) in gates.inputs().filter(|(name, _)| !is_clock(name)) {
                let buffers = buffers.get(name).copied().unwrap_or(0);
                let ps = self.surroundings.input_delay_ps + buffers as f64 * buffer_ps;
                let bits = if width > 1 { "[*]" } else { "" };
                arrivals += &format!("arrives {ps} [get_ports {{{name}{bits}}}]\n");
                latest_input_ps = ps.max(latest_input_ps);
            }
            let path = self.worst_path(module, text, &arrivals)?;
            let instances = top.parts.iter().filter(|part| part.module == *module).count().max(1);
            Ok(PartitionTiming { instances, area: area.unwrap_or(0.0), latest_input_ps, ..path })
        };
        let partitions = rtl.partitions.par_iter().with_max_len(1).map(time);
        Ok(Timing::new(config, self.surroundings, partitions.collect::<Result<_, Error>>()?))
    }

    /// Of one level of a tree: half of what two fully loaded buffers in a row take.
    fn buffer_ps(&self) -> Result<f64, Error> {
        let Buffer { cell, input, output, .. } = self.buffer;
        let buffer = |name: &str, from: &str, to: &str| {
            format!("{cell} {name} (.{input}({from}), .{output}({to}));\n")
        };
        let mut text = String::from("module tree (root, leaf);\ninput root;\noutput leaf;\n");
        text += &(buffer("first", "root", "level_1") + &buffer("second", "level_1", "leaf"));
        for (level, from) in ["level_1", "leaf"].into_iter().enumerate() {
            let others = (1..MOST_LOADS).map(|at| format!("load_{level}_{at}"));
            text.extend(others.map(|name| buffer(&name, from, &format!("{name}_output"))));
        }
        let path = self.worst_path("tree", &(text + "endmodule\n"), "arrives 0 root")?;
        Ok(path.period_ps / 2.0)
    }

    fn worst_path(
        &self,
        module: &str,
        text: &str,
        arrivals: &str,
    ) -> Result<PartitionTiming, Error> {
        let script = SCRIPT
            .replace("@TOP@", module)
            .replace("@PERIOD@", &PERIOD_PS.to_string())
            .replace("@BUFFER@", &self.buffer.cell)
            .replace("@ARRIVALS@", arrivals)
            .replace("@LOAD@", &(OUTPUT_LOAD * self.buffer.input_femtofarads).to_string())
            .replace("@READS@", &format!("{}\nread_verilog {module}.v", self.read_libraries));
        self.write(&format!("{module}.v"), text)?;
        self.write(&format!("{module}.tcl"), &script)?;
        let job = self.sta.job().in_folder(self.folder.path());
        let job = job.args(["-no_init", "-no_splash", "-exit", &format!("{module}.tcl")]);
        let printed = job.run(self.deadline)?;
        // It goes on after an error, and a cell that it does not know ends every path.
        let complaint =
            printed.lines().find(|line| line.starts_with("Error") || line.contains("black box"));
        let path = read_path(module, &printed).filter(|_| complaint.is_none());
        path.ok_or_else(|| {
            let why = complaint.unwrap_or("it finds no path");
            Error::Tool(format!("OpenSTA cannot time `{module}`: {why}"))
        })
    }

    fn write(&self, name: &str, text: &str) -> Result<(), EdaError> {
        let path = self.folder.path().join(name);
        fs::write(&path, text).map_err(EdaError::at(&path))
    }
}

/// From what `report_checks` prints.
fn read_path(module: &str, printed: &str) -> Option<PartitionTiming> {
    let (mut from, mut to, mut slack, mut path) = (None, None, None, Vec::new());
    let mut has_arrived = false;
    for line in printed.lines() {
        match Vec::from_iter(line.split_whitespace())[..] {
            ["Startpoint:", name, ..] => from = Some(name.to_owned()),
            ["Endpoint:", name, ..] => to = Some(name.to_owned()),
            [_, "data", "arrival", "time"] => has_arrived = true,
            [ps, "slack", _] => slack = ps.parse::<f64>().ok(),
            [_, ps, "^" | "v", pin, cell] if !has_arrived => {
                let cell = cell.trim_matches(['(', ')']).to_owned();
                path.push(Step { pin: pin.to_owned(), cell, arrival_ps: ps.parse().ok()? });
            }
            _ => {}
        }
    }
    let (module, period_ps) = (module.to_owned(), (PERIOD_PS - slack?).ceil());
    Some(PartitionTiming {
        module,
        instances: 1,
        period_ps,
        area: 0.0,
        latest_input_ps: 0.0,
        from: from?,
        to: to?,
        path,
    })
}
