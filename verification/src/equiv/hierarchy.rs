//! Compares two designs from their leaves up.
//!
//! A module is first compared with its parts as closed boxes. Where that fails, or a part is not
//! equivalent by itself, parts are opened: a change on one side of a boundary may make up for one on
//! the other, or never show.

use std::sync::Arc;

use flitforge_eda::Deadline;
use rayon::prelude::*;

use super::Method;
use super::combinational::{self, Agreement};
use super::comparison::Comparison;
use super::cuts::{Closed, Cuts};
use super::model::{Matching, Reset};
use super::outcome::{Node, Nodes, Outcome, Proof};
use super::pairing::{self, Pair};
use super::runs::{Equality, Finding, PowerUp, Runs};
use crate::Error;
use crate::netlist::{Circuit, Obstacle};

/// The top has this many times the effort of another module, while no difference is known.
const TOP_EFFORT: u32 = 10;
/// A known difference is followed into circuits of up to this part of the usual size. Merely setting
/// up a larger one takes all the effort.
const FOLLOWED_PART: usize = 4;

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
            let is_top = pair == top;
            let effort =
                self.effort.saturating_mul(if is_top && search.is_none() { TOP_EFFORT } else { 1 });
            let deadline =
                search.filter(|_| alone.is_some()).unwrap_or(self.deadline.within(effort));
            let ram = self.rams.get(self.views[0].netlist.written_name(&pair[0]));
            let is_closed = || !self.cuts(pair, &nodes, Closed::Unconditional).opens_parts;
            let outcome = match (alone, ram) {
                (Some(Agreement { method, has_unknowns }), ram)
                    if (!has_unknowns || ram.is_some()) && is_closed() =>
                {
                    Outcome::Proved(Proof::exact(method))
                }
                (_, Some(&shape)) => Self { deadline, ..*self }.compare_rams(pair, shape)?,
                _ => Self {
                    counts_reset_cycle: self.counts_reset_cycle || !is_top,
                    most_gates: self.most_gates / if search.is_some() { FOLLOWED_PART } else { 1 },
                    deadline,
                    ..*self
                }
                .compare_opened(pair, &nodes, is_top)?,
            };
            if matches!(outcome, Outcome::Differs { .. }) {
                search = search.or(Some(self.deadline.within(self.effort)));
            }
            nodes[pair].outcome = outcome;
        }
        Ok(nodes)
    }

    /// Whether the logic between matched registers and parts is equal.
    pub fn is_unchanged(&self, pair: &Pair) -> Result<bool, Error> {
        let mut nodes = Nodes::new();
        self.add(pair, &mut nodes);
        let alone = nodes.keys().map(|pair| Ok(self.compare_alone(pair, &nodes)?.is_some()));
        Ok(alone.collect::<Result<Vec<_>, Error>>()?.iter().all(|&agrees| agrees))
    }

    fn add(&self, pair: &Pair, nodes: &mut Nodes) {
        if !nodes.contains_key(pair) {
            // A race may be between any two blocks.
            let parts = if self.starts_unknown() || self.views[1].semantics.doubts_timing {
                Vec::new()
            } else {
                pairing::parts(self.views.map(|it| it.netlist), pair)
            };
            parts.iter().flat_map(|part| &part.modules).for_each(|part| self.add(part, nodes));
            let outcome = Outcome::Undecided(String::new());
            nodes.insert(pair.clone(), Node { parts, is_unchanged: false, outcome });
        }
    }

    /// An X then crosses every boundary, and no state is like another.
    fn starts_unknown(&self) -> bool {
        matches!(self.power_up, PowerUp::UnknownInGold | PowerUp::UnknownInBoth)
    }

    fn compare_alone(&self, pair: &Pair, nodes: &Nodes) -> Result<Option<Agreement>, Error> {
        let [gold, gate] = [0, 1].map(|side| self.views[side].netlist.module(&pair[side]));
        let is_shared = gold.zip(gate).is_some_and(|(gold, gate)| Arc::ptr_eq(gold, gate));
        if is_shared && !self.is_of_readings {
            return Ok(Some(Agreement { method: Method::Identical, has_unknowns: false }));
        }
        // What is opened here has no twin, and may be all of a design. A RAM has a quicker way.
        let is_ram = self.rams.contains_key(self.views[0].netlist.written_name(&pair[0]));
        let most_gates = if is_ram { self.most_gates / 100 } else { 10 * self.most_gates };
        match self.circuits(pair, &self.cuts(pair, nodes, Closed::All), most_gates) {
            Ok(circuits) if !self.starts_unknown() => {
                combinational::compare(self.abc, &circuits, self.deadline)
            }
            _ => Ok(None),
        }
    }

    /// Opens more and more parts, until a proof or a difference no longer rests on any box.
    fn compare_opened(&self, pair: &Pair, nodes: &Nodes, is_top: bool) -> Result<Outcome, Error> {
        let order = [
            Closed::Proved,
            Closed::Definite,
            Closed::Unconditional,
            Closed::Memories,
            Closed::None,
        ];
        let mut steps = Vec::from(order.map(|closed| self.cuts(pair, nodes, closed)));
        steps.dedup_by(|a, b| a.boxes == b.boxes);
        steps.retain(|cuts| !(self.is_of_readings && cuts.hides_unknowns));
        let mut best = None;
        for (index, cuts) in steps.iter().enumerate().take_while(|_| !self.deadline.has_passed()) {
            let circuits = match self.circuits(pair, cuts, self.most_gates) {
                Ok(circuits) => circuits,
                Err(limit @ (Obstacle::TooLarge | Obstacle::TimeOut)) => {
                    return Ok(best.unwrap_or(Outcome::OutOfReach(limit.to_string())));
                }
                Err(obstacle) => return Ok(Outcome::Undecided(obstacle.to_string())),
            };
            let parts = if index + 1 == steps.len() { 1 } else { 2 };
            let deadline = self.deadline.within(self.deadline.remaining() / parts);
            let is_new = cuts.opens_parts || nodes[pair].is_unchanged;
            let Some(outcome) =
                Self { deadline, ..*self }.compare_circuits(&circuits, cuts, is_new)?
            else {
                continue;
            };
            best = Some(match (outcome, best) {
                // An X that goes through a box is lost sight of, so the box is opened if that can be done.
                (Outcome::Proved(proof), _)
                    if proof.keeps_unknowns && cuts.has_parts && self.is_of_readings =>
                {
                    Outcome::OutOfReach("it is too large to follow each X through it".into())
                }
                (Outcome::Proved(proof), _)
                    if proof.keeps_unknowns
                        && (cuts.hides_unknowns || cuts.has_parts && is_top) =>
                {
                    Outcome::Proved(proof)
                }
                (proved @ Outcome::Proved(_), _) => return Ok(proved),
                (
                    Outcome::OutOfReach(_),
                    Some(known @ (Outcome::Differs { .. } | Outcome::Proved(_))),
                ) => known,
                (outcome, _) => outcome,
            });
        }
        Ok(best.unwrap_or(Outcome::OutOfReach(Obstacle::TimeOut.to_string())))
    }

    /// `None` if a closed part needs a reset that it may not get. `is_new` says that comparing the
    /// logic between registers has not failed already.
    fn compare_circuits(
        &self,
        circuits: &[Circuit; 2],
        cuts: &Cuts,
        is_new: bool,
    ) -> Result<Option<Outcome>, Error> {
        let has_pin = |reset: &&Reset| {
            circuits.iter().all(|it| it.inputs.get(&reset.name).is_some_and(|pin| pin.len() == 1))
        };
        let reset = self.reset.filter(has_pin);
        let Ok(reset_edge) = cuts.reset_edge(circuits, reset) else { return Ok(None) };
        let inherited = Equality { reset_edge, holds_within: true, ..Equality::default() };

        let share = self.deadline.within(self.deadline.remaining() / 4);
        let mut method = Method::Sequential;
        if is_new && let Some(agreement) = combinational::compare(self.abc, circuits, share)? {
            method = agreement.method;
            if !agreement.has_unknowns {
                let runs = cuts.has_sequential_proof.then_some(inherited);
                return Ok(Some(Outcome::Proved(Proof {
                    method,
                    keeps_unknowns: cuts.hides_unknowns,
                    runs,
                })));
            }
        }
        let Self { abc, counts_reset_cycle, power_up, deadline, .. } = *self;
        let refuses_vacuity = !self.is_of_readings;
        // Between readings, what becomes of a stored X is the very question.
        let is_agreed = method != Method::Sequential && !self.is_of_readings;
        let runs = Runs {
            abc,
            circuits,
            reset,
            counts_reset_cycle,
            power_up,
            refuses_vacuity,
            is_agreed,
            deadline,
        };
        let is_rebuilt = || cuts.has_parts && !Matching::by_name(circuits).is_complete(circuits);
        Ok(Some(match runs.compare()? {
            Finding::Equal(mut runs) => {
                if inherited.reset_edge.is_some() {
                    let own = std::mem::replace(&mut runs.reset_edge, inherited.reset_edge);
                    let has_state = circuits.iter().any(|circuit| !circuit.registers.is_empty());
                    if has_state && own != runs.reset_edge {
                        return Ok(None);
                    }
                }
                let keeps_unknowns = runs.keeps_unknowns || cuts.hides_unknowns;
                Outcome::Proved(Proof { method, keeps_unknowns, runs: Some(runs) })
            }
            // A register that has moved past a box makes its inputs differ, and no harm is done.
            Finding::Different(example) if cuts.is_guessed || is_rebuilt() => {
                Outcome::OutOfReach(format!(
                    "`{}` differs, but registers or parts are arranged otherwise too",
                    example.signal
                ))
            }
            Finding::Different(example) => Outcome::Differs { example, has_boxes: cuts.has_parts },
            Finding::OutOfReach(reason) => Outcome::OutOfReach(reason),
            Finding::Undecided(reason) => Outcome::Undecided(reason),
        }))
    }

    fn circuits(
        &self,
        pair: &Pair,
        cuts: &Cuts,
        most_gates: usize,
    ) -> Result<[Circuit; 2], Obstacle> {
        let side = |side: usize| {
            self.views[side].circuit(&pair[side], &cuts.boxes[side], most_gates, self.deadline)
        };
        let mut circuits = [side(0)?, side(1)?];
        let mut is_matched = circuits.each_ref().map(|it| vec![false; it.registers.len()]);
        if self.is_of_readings {
            circuits
                .iter_mut()
                .zip(&is_matched)
                .for_each(|(circuit, none)| circuit.merge_copies(none));
        } else if is_matched[0].len() > 1 {
            // In gold both copies start as X, so one can stand for the other.
            Matching::by_name(&circuits).0.iter().for_each(|&[gold, _]| is_matched[0][gold] = true);
            if is_matched[0].contains(&false) && is_matched[0].len() != is_matched[1].len() {
                circuits[0].merge_copies(&is_matched[0]);
            }
        }
        Ok(circuits)
    }

    fn cuts(&self, pair: &Pair, nodes: &Nodes, closed: Closed) -> Cuts {
        Cuts::of(self.views.map(|view| view.netlist), pair, nodes, closed)
    }
}
