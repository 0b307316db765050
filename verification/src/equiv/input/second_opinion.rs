//! Holds `read_verilog` against `read_slang`.
//!
//! The first keeps the hierarchy, which large designs and good reports need. The second follows the
//! language more closely, and so is taken wherever they differ.

use std::collections::BTreeSet;

use flitforge_eda::Deadline;

use super::Design;
use crate::Error;
use crate::equiv::{Comparison, Outcome, PowerUp};
use crate::netlist::{FrontEnd, Netlist, Top, View};
use crate::verilog::Text;

enum Opinion {
    Same,
    Other,
    None,
}

impl Design<'_> {
    /// Returns the modules that only one reader vouches for. `model` has the solver, the semantics
    /// and the limits.
    pub fn seek_second_opinion(&mut self, model: Comparison) -> Result<Vec<String>, Error> {
        if self.front_end == FrontEnd::Slang {
            return Ok(Vec::new());
        }
        let model = Comparison { deadline: model.deadline.within(model.effort), ..model };
        let (first, mut unconfirmed) =
            (self.netlist.with_boxes(|name| !self.is_demanding(name)), Vec::new());
        for root in self.roots() {
            match self.read_root(&self.readings.main, &root, model.deadline) {
                Ok(second) => match opinion(&root, [&first, &second], model) {
                    Opinion::Same => {}
                    Opinion::None => unconfirmed.push(root),
                    Opinion::Other => {
                        self.netlist.graft(&root, second, &self.top);
                        self.reread.push(root);
                    }
                },
                Err(error) if matches!(error, Error::BadInput(_)) || error.is_time_out() => {
                    unconfirmed.push(root)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(unconfirmed)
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
        let roots = parts.chain([&self.top]);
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
        let comparison =
            Comparison { views, power_up: PowerUp::Alike, is_of_readings: true, ..model };
        match comparison.run(&top).as_ref().map(|nodes| &nodes[&top].outcome) {
            Ok(Outcome::Proved(_)) => {}
            Ok(Outcome::Differs { .. }) => return Opinion::Other,
            _ => opinion = Opinion::None,
        }
    }
    opinion
}
