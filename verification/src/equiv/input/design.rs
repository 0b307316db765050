//! One side's files, as netlists.

use std::path::{self, Path};
use std::sync::Arc;

use flitforge_eda::{Deadline, EdaError, Program};
use flitforge_hdl::folder::{self, Folder};

use super::edit::Edit;
use super::options::setting;
use super::{Options, Reading};
use crate::Error;
use crate::liberty::{Library, Role};
use crate::netlist::{FrontEnd, Module, Netlist, Reader, Top};
use crate::verilog::{Readings, Request, Text};

#[derive(Clone, Copy)]
pub struct Loader<'a> {
    pub yosys: &'a Program,
    pub library: &'a Arc<Library>,
    pub options: &'a Options,
    pub deadline: Deadline,
}

pub struct Design<'a> {
    /// Of the main reading.
    pub netlist: Netlist,
    pub top: String,
    pub readings: Readings,
    /// Those of the options that its top has.
    pub parameters: Vec<(String, String)>,
    /// Whether it is a folder just as it was generated.
    pub is_generated: bool,
    /// What was done to its ports.
    pub(super) edits: Vec<Edit>,
    /// In the order in which they are tried.
    front_ends: Vec<FrontEnd>,
    /// The one that has read the main text.
    pub(super) front_end: FrontEnd,
    /// The modules that it has got wrong.
    pub(super) reread: Vec<String>,
    /// Whether `read_slang` could not confirm all of it.
    pub lacks_second_opinion: bool,
    loader: Loader<'a>,
}

impl<'a> Loader<'a> {
    pub fn load(self, path: &Path, top: Option<&str>) -> Result<Design<'a>, Error> {
        self.load_folder(folder::read(path)?, top).map_err(|error| match error {
            Error::BadInput(problem) => Error::BadInput(format!("{}: {problem}", path.display())),
            error => error,
        })
    }

    fn load_folder(self, mut folder: Folder, top: Option<&str>) -> Result<Design<'a>, Error> {
        let options = self.options;
        for include in &options.include_folders {
            folder.include_folders.push(path::absolute(include).map_err(EdaError::at(include))?);
        }
        folder.defines.extend(options.defines.iter().cloned());
        let mut generated = folder.files.clone();
        generated.retain(|file| !folder.own_files.contains(file));
        let readings = Readings::of(&Request {
            folder: &folder.path,
            files: &folder.files,
            generated: &generated,
            include_folders: &folder.include_folders,
            defines: &folder.defines,
            black_boxes: &options.black_boxes,
            simulates: options.reading == Some(Reading::Simulation),
            wants_both: options.reading.is_none(),
            deadline: self.deadline,
        })?;
        let top = self.top_of(&readings, top.or(folder.top.as_deref())).map_err(Error::BadInput)?;

        let mut parameters = Vec::new();
        for text in &options.parameters {
            let (name, bits) = setting(text).map_err(Error::BadInput)?;
            let digits =
                String::from_iter(bits.iter().rev().map(|&bit| if bit { '1' } else { '0' }));
            let value = i32::from_str_radix(&format!("0{digits}"), 2);
            let value = value.map_or(format!("{}'b{digits}", bits.len()), |it| it.to_string());
            let is_own = readings.modules[&top].parameters.iter().any(|it| it == name);
            parameters.extend(is_own.then(|| (name.to_owned(), value)));
        }

        let is_system_verilog =
            |file: &path::PathBuf| file.extension().is_some_and(|it| it.eq_ignore_ascii_case("sv"));
        let front_ends = match (folder.files.iter().any(is_system_verilog), folder.config.is_some())
        {
            _ if readings.needs_slang => vec![FrontEnd::Slang],
            (false, _) => vec![FrontEnd::Verilog, FrontEnd::Slang, FrontEnd::SystemVerilog],
            // A whole chip is too large to be flattened.
            (true, true) => vec![FrontEnd::SystemVerilog, FrontEnd::Slang],
            (true, false) => vec![FrontEnd::Slang, FrontEnd::SystemVerilog],
        };
        let is_generated = folder.config.is_some() && folder.own_files.is_empty();
        let (netlist, edits) = Default::default();
        let mut design = Design {
            netlist,
            top,
            readings,
            parameters,
            is_generated,
            edits,
            front_end: front_ends[0],
            front_ends,
            reread: Vec::new(),
            lacks_second_opinion: false,
            loader: self,
        };
        (design.netlist, design.front_end) = design.read_somehow(&design.readings.main)?;
        Ok(design)
    }

    fn top_of(self, readings: &Readings, given: Option<&str>) -> Result<String, String> {
        let is_used = |name: &&String| {
            readings.instantiated.contains(*name) || self.library.cell(name).is_some()
        };
        let unused = Vec::from_iter(readings.modules.keys().filter(|name| !is_used(name)).cloned());
        match (given, &unused[..]) {
            (Some(top), _) if readings.modules.contains_key(top) => Ok(top.to_owned()),
            (Some(top), _) => Err(format!("`{top}` is not a Verilog module name there")),
            (None, [top]) => Ok(top.clone()),
            (None, []) => Err("it has no top module".into()),
            (None, tops) => {
                Err(format!("any of {} may be the top module; name it with --top", tops.join(", ")))
            }
        }
    }
}

impl Design<'_> {
    pub fn top_module(&self) -> &Module {
        self.netlist.module(&self.top).expect("`read` has found it")
    }

    /// One of its readings.
    pub fn read(&self, text: &Text) -> Result<Netlist, Error> {
        let (mut netlist, front_end) = self.read_somehow(text)?;
        for root in self.reread.iter().filter(|_| front_end != FrontEnd::Slang) {
            netlist.graft(root, self.read_root(text, root, self.loader.deadline)?, &self.top);
        }
        Ok(netlist)
    }

    /// If no front end takes it, the error is the first one's.
    fn read_somehow(&self, text: &Text) -> Result<(Netlist, FrontEnd), Error> {
        let top = Top { name: &self.top, parameters: &self.parameters };
        let (mut errors, mut misreading) = (Vec::new(), None);
        for &front_end in &self.front_ends {
            match self.read_with(text, top, front_end, self.loader.deadline) {
                Err(Error::BadInput(problem))
                    if problem.contains("No such command: read_slang") => {}
                Err(Error::BadInput(problem)) => errors.push(problem),
                Err(error) => return Err(error),
                Ok(netlist) => match netlist.misreading(front_end) {
                    Some(problem) => misreading = misreading.or(Some(problem)),
                    None => return Ok((netlist, front_end)),
                },
            }
        }
        let error = errors.first().map_or("it needs a Yosys that has `read_slang`", |it| it);
        Err(Error::BadInput(match misreading {
            Some(problem) => format!("{problem}, and the other reader fails: {error}"),
            None => error.to_owned(),
        }))
    }

    pub(super) fn read_with(
        &self,
        text: &Text,
        top: Top,
        front_end: FrontEnd,
        deadline: Deadline,
    ) -> Result<Netlist, Error> {
        let Loader { yosys, library, .. } = self.loader;
        let reader = Reader { yosys, deadline };
        let mut netlist = match front_end {
            FrontEnd::Slang => {
                let mut text = text.clone();
                text.verilog += &self.cell_declarations();
                let mut netlist = reader.text(&text, top, front_end)?;
                self.drop_local_parameters(&mut netlist, top.name);
                netlist
            }
            _ => reader.text(text, top, front_end)?,
        };
        (netlist.library, netlist.blocking) = (library.clone(), self.readings.blocking.clone());
        netlist.delayed.clone_from(&self.readings.delayed);
        let outlines = self.readings.modules.values();
        netlist.untyped_parameters =
            outlines.flat_map(|it| it.untyped_parameters.clone()).collect();
        if let Some(problem) = netlist.missing_module() {
            return Err(Error::BadInput(problem));
        }
        let edits = if top.name == self.top { &self.edits[..] } else { &[] };
        let top = netlist
            .module_mut(top.name)
            .ok_or_else(|| Error::BadInput("it has no top module".into()))?;
        edits.iter().for_each(|edit| edit.apply(top));
        Ok(netlist)
    }

    /// `read_slang` gives an instance of a black box its `localparam`s too.
    fn drop_local_parameters(&self, flat: &mut Netlist, top: &str) {
        for cell in flat.module_mut(top).into_iter().flat_map(|top| top.cells.values_mut()) {
            if let Some(outline) = self.readings.modules.get(&cell.kind) {
                cell.parameters.retain(|name, _| !outline.local_parameters.contains(name));
            }
        }
    }

    /// `read_slang` must know the pins of the library's cells.
    fn cell_declarations(&self) -> String {
        let names =
            self.readings.instantiated.iter().filter(|it| !self.readings.modules.contains_key(*it));
        let declaration = |name: &String| {
            let ports = self.loader.library.cell(name)?.ports.iter().map(|port| {
                let direction = if port.role == Role::Output { "output" } else { "input" };
                let range = port.range.map(|[left, right]| format!("[{left}:{right}]"));
                format!("{direction} {} \\{} ", range.unwrap_or_default(), port.name)
            });
            Some(format!(
                "(* blackbox *) module \\{name} ({}); endmodule\n",
                Vec::from_iter(ports).join(",")
            ))
        };
        names.filter_map(declaration).collect()
    }
}
