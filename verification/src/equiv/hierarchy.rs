//! Compares two designs from their leaves up.
//!
//! A module is first compared with its parts as closed boxes. Where that fails, or a part is not
//! equivalent by itself, parts are opened: a change on one side of a boundary may make up for one on
//! the other, or never show.

use std::sync::Arc;
use std::time::Duration;

use flitforge_eda::Deadline;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::matching::Matching;
use super::pairing::{self, Pair, Part};
use super::sequential::{Finding, Runs};
use super::{Counterexample, Method, Reset, combinational};
use crate::Error;
use crate::netlist::{Boxes, Circuit, Netlist, Obstacle};
use crate::solve::Abc;

pub struct Comparison<'a> {
    pub netlists: [&'a Netlist; 2],
    pub abc: &'a Abc,
    pub reset: &'a Reset,
    /// For each module whose parts are opened. Once a difference is known, the unchanged ones share it.
    pub effort: Duration,
    /// No larger circuit is flattened.
    pub most_gates: usize,
    pub deadline: Deadline,
}

/// Each pair of modules, after its parts.
pub type Nodes = IndexMap<Pair, Node>;

pub struct Node {
    pub parts: Vec<Part>,
    /// Whether it is equivalent if its parts are.
    pub is_unchanged: bool,
    pub outcome: Outcome,
}

#[derive(Clone)]
pub enum Outcome {
    Proved(Proof),
    /// With `has_boxes`, the outputs of the parts that are equivalent were taken to be free.
    Differs {
        example: Box<Counterexample>,
        has_boxes: bool,
    },
    Undecided(String),
}

#[derive(Clone)]
pub struct Proof {
    pub method: Method,
    /// The first cycles, in which its outputs may differ.
    pub settling: usize,
    /// The outputs for which that goes beyond the cycle of the reset.
    pub flushed: Vec<String>,
    /// State that is not reset may keep what differed in those cycles. It then counts as the other
    /// side's power-up contents, which takes a reset that lasts through them and for one more.
    pub needs_long_reset: bool,
}

/// Which parts stay closed.
#[derive(Clone, Copy, PartialEq)]
enum Closed {
    All,
    Proved,
    Memories,
    None,
}

#[derive(Default, PartialEq)]
struct Cuts {
    boxes: [Boxes; 2],
    /// The longest of their proofs'.
    settling: usize,
    /// Some part that has a twin is not among them.
    opens_parts: bool,
    /// Some box has another name on each side.
    is_guessed: bool,
}

impl Comparison<'_> {
    pub fn run(&self, top: &Pair) -> Result<Nodes, Error> {
        let mut nodes = Nodes::new();
        self.add(top, &mut nodes);
        let pairs = Vec::from_iter(nodes.keys().cloned());
        let alone = pairs.par_iter().with_max_len(1).map(|pair| self.compare_alone(pair, &nodes));
        let alone = alone.collect::<Result<Vec<_>, _>>()?;

        let mut search: Option<Deadline> = None;
        for (pair, alone) in pairs.iter().zip(alone) {
            nodes[pair].is_unchanged = alone.is_some();
            let cuts = self.cuts(pair, &nodes, Closed::Proved);
            let deadline =
                search.filter(|_| alone.is_some()).unwrap_or(self.deadline.within(self.effort));
            let outcome = match alone {
                Some(method) if !cuts.opens_parts => {
                    Outcome::Proved(cuts.proof(method, 0, Vec::new()))
                }
                _ => self.compare_opened(pair, &nodes, deadline)?,
            };
            if matches!(outcome, Outcome::Differs { .. }) {
                search = search.or(Some(self.deadline.within(self.effort)));
            }
            nodes[pair].outcome = outcome;
        }
        Ok(nodes)
    }

    fn add(&self, pair: &Pair, nodes: &mut Nodes) {
        if !nodes.contains_key(pair) {
            let parts = pairing::parts(self.netlists, pair);
            parts.iter().flat_map(|part| &part.modules).for_each(|part| self.add(part, nodes));
            let outcome = Outcome::Undecided(String::new());
            nodes.insert(pair.clone(), Node { parts, is_unchanged: false, outcome });
        }
    }

    fn compare_alone(&self, pair: &Pair, nodes: &Nodes) -> Result<Option<Method>, Error> {
        let [gold, gate] = [0, 1].map(|side| self.netlists[side].module(&pair[side]));
        if gold.zip(gate).is_some_and(|(gold, gate)| Arc::ptr_eq(gold, gate)) {
            return Ok(Some(Method::Identical));
        }
        // What is opened here has no twin, and may be all of a design.
        match self.circuits(pair, &self.cuts(pair, nodes, Closed::All), 10 * self.most_gates) {
            Ok(circuits) => combinational::compare(self.abc, &circuits, self.deadline),
            Err(_) => Ok(None),
        }
    }

    /// Opens more and more parts, until a proof or a difference no longer rests on any box.
    fn compare_opened(
        &self,
        pair: &Pair,
        nodes: &Nodes,
        deadline: Deadline,
    ) -> Result<Outcome, Error> {
        let mut steps = Vec::from(
            [Closed::Proved, Closed::Memories, Closed::None]
                .map(|closed| self.cuts(pair, nodes, closed)),
        );
        steps.dedup_by(|a, b| a.boxes == b.boxes);
        let mut best = None;
        for (index, cuts) in steps.iter().enumerate().take_while(|_| !deadline.has_passed()) {
            let circuits = match self.circuits(pair, cuts, self.most_gates) {
                Ok(circuits) => circuits,
                Err(obstacle) => {
                    return Ok(best.unwrap_or(Outcome::Undecided(obstacle.to_string())));
                }
            };
            let is_last = index + 1 == steps.len();
            let deadline =
                if is_last { deadline } else { deadline.within(deadline.remaining() / 2) };
            match self.compare_circuits(&circuits, cuts, deadline)? {
                proved @ Outcome::Proved(_) => return Ok(proved),
                Outcome::Undecided(_) if matches!(best, Some(Outcome::Differs { .. })) => {}
                outcome => best = Some(outcome),
            }
        }
        Ok(best.unwrap_or(Outcome::Undecided("time ran out".into())))
    }

    fn compare_circuits(
        &self,
        circuits: &[Circuit; 2],
        cuts: &Cuts,
        deadline: Deadline,
    ) -> Result<Outcome, Error> {
        let share = deadline.within(deadline.remaining() / 2);
        if cuts.opens_parts
            && let Some(method) = combinational::compare(self.abc, circuits, share)?
        {
            return Ok(Outcome::Proved(cuts.proof(method, 0, Vec::new())));
        }
        let has_reset = circuits
            .iter()
            .all(|each| each.inputs.get(&self.reset.name).is_some_and(|pin| pin.len() == 1));
        let runs =
            Runs { abc: self.abc, circuits, reset: has_reset.then_some(self.reset), deadline };
        let has_boxes = !cuts.boxes[0].is_empty();
        let is_rebuilt = || cuts.is_guessed || !Matching::by_name(circuits).is_complete(circuits);
        Ok(match runs.compare()? {
            Finding::Equal { settling, flushed } => {
                Outcome::Proved(cuts.proof(Method::Sequential, settling, flushed))
            }
            // A register that has moved past a box makes its inputs differ, and no harm is done.
            Finding::Different(example) if has_boxes && is_rebuilt() => {
                Outcome::Undecided(format!(
                    "`{}` differs, but registers or parts are arranged otherwise too",
                    example.signal
                ))
            }
            Finding::Different(example) => Outcome::Differs { example, has_boxes },
            Finding::Undecided(reason) => Outcome::Undecided(reason),
        })
    }

    fn circuits(
        &self,
        pair: &Pair,
        cuts: &Cuts,
        most_gates: usize,
    ) -> Result<[Circuit; 2], Obstacle> {
        let side =
            |side: usize| self.netlists[side].circuit(&pair[side], &cuts.boxes[side], most_gates);
        Ok([side(0)?, side(1)?])
    }

    fn cuts(&self, pair: &Pair, nodes: &Nodes, closed: Closed) -> Cuts {
        let mut cuts = Cuts { opens_parts: closed == Closed::None, ..Cuts::default() };
        // Each with the paths that lead to it, and whether the reset does.
        let mut open = vec![(pair, [String::new(), String::new()], true)];
        while let Some((pair, prefixes, has_reset)) = open.pop().filter(|_| closed != Closed::None)
        {
            for part in &nodes[pair].parts {
                let paths = [0, 1].map(|side| format!("{}{}", prefixes[side], part.paths[side]));
                if let Some(inner) = part.modules.as_ref().filter(|_| closed != Closed::All) {
                    let has_reset = has_reset && self.passes_reset_on(pair, part);
                    match &nodes[inner].outcome {
                        Outcome::Proved(proof)
                            if closed == Closed::Proved && (proof.settling == 0 || has_reset) =>
                        {
                            cuts.settling = cuts.settling.max(proof.settling);
                        }
                        _ => {
                            cuts.opens_parts = true;
                            open.push((inner, paths.map(|path| path + "."), has_reset));
                            continue;
                        }
                    }
                }
                cuts.is_guessed |= paths[0] != paths[1];
                (0..2).for_each(|side| {
                    drop(cuts.boxes[side].insert(paths[side].clone(), paths[0].clone()))
                });
            }
        }
        cuts
    }

    /// Whether the part has no reset, or else that of `pair`.
    fn passes_reset_on(&self, pair: &Pair, part: &Part) -> bool {
        (0..2).all(|side| {
            let (netlist, name) = (self.netlists[side], &self.reset.name);
            let passes = netlist.module(&pair[side]).and_then(|module| {
                let cell = module.cells.get(&part.paths[side])?;
                let is_needed = netlist.module(&cell.kind)?.ports.contains_key(name);
                let own = module.ports.get(name).filter(|port| port.is_input());
                Some(!is_needed || own.is_some_and(|own| own.bits == cell.bits(name)))
            });
            passes == Some(true)
        })
    }
}

impl Cuts {
    fn proof(&self, method: Method, settling: usize, flushed: Vec<String>) -> Proof {
        let settling = settling + self.settling;
        Proof {
            method,
            settling,
            flushed,
            needs_long_reset: settling > 0 && !self.boxes[0].is_empty(),
        }
    }
}
