//! Lets a harness see inside a design, which Yosys does not do by hierarchical names.
//!
//! `(* probe = "a.b" *) wire w;` is driven by the wire or memory `b` of the instance `a`. The path
//! starts at the top, or at the `p` of an instance `(* probes = "p" *)` that the probe is in.

use super::Obstacle;
use super::draft::Draft;
use crate::logic::Lit;

impl Draft<'_> {
    pub(super) fn connect_probes(&mut self) -> Result<(), Obstacle> {
        for scope in 0..self.scopes.len() {
            for net in self.scopes[scope].module.nets.values() {
                let Some(target) = net.attributes.get("probe") else { continue };
                let target = format!("{}{target}", self.scopes[scope].probed);
                let problem = |problem| Obstacle::Probe { target: target.clone(), problem };
                let value =
                    self.look_up(&target)?.ok_or_else(|| problem("does not exist".into()))?;
                if value.len() != net.wires.len() {
                    return Err(problem(format!(
                        "has {} bits, not {}",
                        value.len(),
                        net.wires.len()
                    )));
                }
                self.drive(scope, &net.bits(), &value)?;
            }
        }
        Ok(())
    }

    fn look_up(&mut self, target: &str) -> Result<Option<Vec<Lit>>, Obstacle> {
        let found = self.scopes.iter().enumerate().find_map(|(index, scope)| {
            Some((index, scope.module.nets.get(target.strip_prefix(&scope.path)?)?))
        });
        match found {
            Some((scope, net)) => self.read(scope, &net.bits(), "").map(Some),
            None => Ok(self.memories.get(target).cloned()),
        }
    }
}
