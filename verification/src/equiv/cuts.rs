//! Which parts of a pair of modules stay closed while it is compared.

use super::model::{Pin, Reset};
use super::outcome::{Nodes, Outcome, Proof};
use super::pairing::{self, Pair};
use crate::logic::Lit;
use crate::netlist::{Boxes, Circuit, Netlist};

/// From the most to the fewest. Black boxes are always closed.
#[derive(Clone, Copy, PartialEq)]
pub enum Closed {
    /// Whether or not they are equivalent.
    All,
    Proved,
    /// Those from which no X comes, but for the first cycles.
    Definite,
    /// Those that are proved whatever their surroundings do.
    Unconditional,
    Memories,
    None,
}

#[derive(Default, PartialEq)]
pub struct Cuts {
    pub boxes: [Boxes; 2],
    /// Some of them could be opened.
    pub has_parts: bool,
    /// Some part that has a twin is not among them.
    pub opens_parts: bool,
    /// Some box has another name on each side.
    pub is_guessed: bool,
    /// An X may come out of one, which counts as 0 or 1 here.
    pub hides_unknowns: bool,
    /// One was proved by its runs, and not for every state.
    pub has_sequential_proof: bool,
    /// The labels of those that were proved from a reset, each with its clock and edge.
    reset: Vec<(String, (Pin, bool))>,
}

impl Cuts {
    pub fn of(netlists: [&Netlist; 2], pair: &Pair, nodes: &Nodes, closed: Closed) -> Self {
        let mut cuts = Self { opens_parts: closed == Closed::None, ..Self::default() };
        // Each with the paths that lead to it.
        let mut open = vec![(pair, [String::new(), String::new()])];
        while let Some((pair, prefixes)) = open.pop().filter(|_| closed != Closed::None) {
            for part in &nodes[pair].parts {
                let paths = [0, 1].map(|side| format!("{}{}", prefixes[side], part.paths[side]));
                if let Some(inner) = part.modules.as_ref().filter(|_| closed != Closed::All) {
                    match &nodes[inner].outcome {
                        Outcome::Proved(proof) if closed.takes(proof) => {
                            cuts.hides_unknowns |= proof.keeps_unknowns;
                            cuts.has_sequential_proof |= proof.runs.is_some();
                            cuts.reset.extend(
                                proof.reset_edge().map(|it| (paths[0].clone(), it.clone())),
                            );
                        }
                        _ => {
                            cuts.opens_parts = true;
                            open.push((inner, paths.map(|path| path + ".")));
                            continue;
                        }
                    }
                }
                cuts.is_guessed |= paths[0] != paths[1];
                cuts.has_parts = true;
                cuts.close(paths);
            }
        }
        let (macros, is_guess) = pairing::macros(netlists, pair, &cuts.boxes);
        macros.into_iter().for_each(|paths| cuts.close(paths));
        cuts.is_guessed |= is_guess;
        cuts
    }

    fn close(&mut self, paths: [String; 2]) {
        let label = paths[0].clone();
        self.boxes
            .iter_mut()
            .zip(paths)
            .for_each(|(boxes, path)| drop(boxes.insert(path, label.clone())));
    }

    /// The input and its edge that clocks all parts which need a reset, if there are any. It is an
    /// error unless they are straight on that one, and on the module's own reset.
    pub fn reset_edge(
        &self,
        circuits: &[Circuit; 2],
        reset: Option<&Reset>,
    ) -> Result<Option<(Pin, bool)>, ()> {
        let mut edges = Vec::new();
        for (circuit, (label, ((clock, index), rises))) in
            circuits.iter().flat_map(|it| self.reset.iter().map(move |part| (it, part)))
        {
            let pin = |name: &str, index: usize| {
                circuit.outputs.get(&format!("{label}.{name}"))?.get(index).copied()
            };
            let name = &reset.ok_or(())?.name;
            let is_own = |input: &&Vec<Lit>| Some(input[0]) == pin(name, 0);
            circuit.inputs.get(name).filter(is_own).ok_or(())?;
            let clock = pin(clock, *index).ok_or(())?;
            let mut inputs =
                circuit.inputs.iter().filter(|(name, _)| !circuit.boxed_inputs.contains(name));
            let input = inputs.find_map(|(name, bits)| {
                Some((name.clone(), bits.iter().position(|it| it.node() == clock.node())?))
            });
            edges.push((input.ok_or(())?, *rises != clock.is_inverted()));
        }
        edges.dedup();
        if edges.len() > 1 { Err(()) } else { Ok(edges.pop()) }
    }
}

impl Closed {
    fn takes(self, proof: &Proof) -> bool {
        let holds_within = proof.runs.as_ref().is_none_or(|runs| runs.holds_within);
        match self {
            Self::Proved => holds_within,
            Self::Definite => holds_within && !proof.keeps_unknowns,
            Self::Unconditional => proof.runs.is_none() && !proof.keeps_unknowns,
            Self::All | Self::Memories | Self::None => false,
        }
    }
}
