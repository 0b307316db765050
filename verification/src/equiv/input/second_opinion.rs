//! Holds `read_verilog` against `read_slang`.
//!
//! The first keeps the hierarchy, which large designs and good reports need. The second follows the
//! language more closely, and so is taken wherever they differ.

use std::collections::BTreeSet;

use flitforge_eda::Deadline;

use super::Design;
use crate::Error;
use crate::equiv::comparison::Comparison;
use crate::equiv::outcome::Outcome;
use crate::netlist::{FrontEnd, Netlist, Top, View};
use crate::verilog::Text;

/// A search for a difference gets this part of the effort. A misreading mostly shows at once.
const SEARCH_PART: u32 = 6;

enum Opinion {
    Same,
    /// With a signal that differs.
    Other(String),
    /// With the reason.
    None(String),
}

impl Design<'_> {
    /// Returns what is then assumed of this `side`, in sentences. `model` has the solver, the
    /// semantics and the limits.
    pub fn seek_second_opinion(
        &mut self,
        model: Comparison,
        side: &str,
    ) -> Result<Vec<String>, Error> {
        let roots = self.roots();
        if self.front_end == FrontEnd::Slang || roots.is_empty() {
            return Ok(Vec::new());
        }
        // Each reader gives a broken promise its own X, and both are right.
        let unpromising = self.readings.main.without_pragmas();
        let first = unpromising.as_ref().map(|text| self.read(text)).transpose()?;
        let first =
            first.as_ref().unwrap_or(&self.netlist).with_boxes(|name| !self.is_demanding(name));
        let text = unpromising.as_ref().unwrap_or(&self.readings.main);

        let model = Comparison { deadline: model.deadline.within(model.effort), ..model };
        let (mut notes, mut misread) = (Vec::new(), Vec::new());
        for root in roots {
            let second = match self.read_root(text, &root, model.deadline) {
                Ok(second) => opinion(&root, [&first, &second], model),
                Err(error) if matches!(error, Error::BadInput(_)) || error.is_time_out() => {
                    Opinion::None(error.to_string())
                }
                Err(error) => return Err(error),
            };
            match second {
                Opinion::Same => {}
                Opinion::None(why) => {
                    let why = why.lines().next().unwrap_or_default();
                    notes.push(format!(
                        "`read_verilog` reads {side}'s `{root}` right, which `read_slang` could not confirm ({why})"
                    ));
                    self.lacks_second_opinion = true;
                }
                Opinion::Other(signal) => {
                    notes.push(format!(
                        "`read_slang` reads {side}'s `{root}` right, where `read_verilog` has another `{signal}`"
                    ));
                    misread.push(root);
                }
            }
        }
        if !misread.is_empty() {
            self.reread = misread;
            self.netlist = self.read(&self.readings.main)?;
        }
        Ok(notes)
    }

    fn is_demanding(&self, module: &str) -> bool {
        self.readings.demanding.contains(self.netlist.written_name(module))
    }

    /// The demanding modules that no other sets parameters of: the top, and the parts of plain ones.
    fn roots(&self) -> BTreeSet<String> {
        let netlist = &self.netlist;
        let plain = netlist.modules().filter(|(name, _)| !self.is_demanding(name));
        let parts = plain.flat_map(|(_, module)| module.cells.values()).map(|cell| &cell.kind);
        let has_body = |name: &str| netlist.module(name).is_some_and(|it| it.has_body());
        // A plain module that sets a parameter is as it was generated, and so is that part.
        let roots = parts.filter(|name| netlist.written_name(name) == *name).chain([&self.top]);
        roots.filter(|name| self.is_demanding(name) && has_body(name)).cloned().collect()
    }

    /// By `read_slang`, with the plain modules in it as black boxes.
    pub(super) fn read_root(
        &self,
        text: &Text,
        root: &str,
        deadline: Deadline,
    ) -> Result<Netlist, Error> {
        let parameters = if root == self.top { &self.parameters[..] } else { &[] };
        let text = text.with_boxes(|name| !self.readings.demanding.contains(name));
        let netlist =
            self.read_with(&text, Top { name: root, parameters }, FrontEnd::Slang, deadline)?;
        match netlist.misreading(FrontEnd::Slang) {
            Some(problem) => Err(Error::BadInput(problem.into())),
            None => Ok(netlist),
        }
    }
}

fn opinion(root: &str, [first, second]: [&Netlist; 2], model: Comparison) -> Opinion {
    let (top, mut opinion) = ([root, root].map(str::to_owned), Opinion::Same);
    // Each way, since an X in the first of two views allows anything.
    for netlists in [[second, first], [first, second]] {
        let views = netlists.map(|netlist| View { netlist, ..model.views[0] });
        let comparison = Comparison { views, ..model };
        if comparison.is_unchanged(&top).is_ok_and(|it| it) {
            continue;
        }
        let deadline = model.deadline.within(model.effort / SEARCH_PART);
        let comparison = Comparison { deadline, is_of_readings: true, ..comparison };
        match comparison.run(&top).map(|mut nodes| nodes.swap_remove(&top).map(|it| it.outcome)) {
            Ok(Some(Outcome::Differs { example, .. })) => return Opinion::Other(example.signal),
            Ok(Some(Outcome::OutOfReach(why) | Outcome::Undecided(why))) => {
                opinion = Opinion::None(why)
            }
            Err(error) => opinion = Opinion::None(error.to_string()),
            Ok(_) => {}
        }
    }
    opinion
}
