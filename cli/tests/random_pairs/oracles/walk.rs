//! The first oracle: a walk over all joint states that the two designs reach in Icarus.

use std::collections::HashMap;

use super::simulator::{NodeId, Simulator};
use crate::pair::Pair;
use crate::tree::{CLOCK, RESET, SECOND_CLOCK};

const MOST_NODES: usize = 12_000;

/// Where the manual leaves room, a verdict is held against the runs that favour it.
#[derive(Clone, Copy, PartialEq)]
pub enum Runs {
    /// Those that `equiv` must consider: the clocks start low, and each has a whole cycle in reset.
    /// A gold output counts only if no X from power-up has decided a branch on the way to it.
    Required,
    /// All that it may consider, with every gold output that a simulator shows as 0 or 1.
    Permitted,
}

#[derive(Default)]
pub struct Findings {
    /// A shortest run that ends in a difference.
    pub difference: Option<String>,
    /// Whether every joint state was visited.
    pub is_exhaustive: bool,
    /// The bits that were never 0 or 1 in the gold outputs, the gate outputs and the gold state.
    pub uncompared: u64,
    pub undefined_in_gate: u64,
    pub never_written: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Joint {
    gold: NodeId,
    /// Gone once it has caught up with `gold`, as no X from power-up is left then.
    merging_gold: Option<NodeId>,
    gate: NodeId,
    /// The clocks that have to tick before the reset may end.
    clocks_owed: u32,
}

pub fn walk(pair: &Pair, simulator: &mut Simulator, runs: Runs, stop_early: bool) -> Findings {
    let mut frontier = power_up(pair, simulator, runs);
    let mut parents: HashMap<_, _> = frontier.iter().map(|&joint| (joint, None)).collect();
    let all = u64::MAX;
    let mut findings =
        Findings { uncompared: all, undefined_in_gate: all, never_written: all, ..<_>::default() };
    let (clocks, reset) = (pair.mask(CLOCK) | pair.mask(SECOND_CLOCK), pair.mask(RESET));
    let tick_ends_low = pair.needs_steps();
    while !frontier.is_empty() {
        for &joint in &frontier {
            if findings.observe(joint, simulator) && findings.difference.is_none() {
                findings.difference = Some(trace(pair, simulator, joint, &parents));
            }
        }
        if stop_early && findings.difference.is_some() || simulator.nodes.len() > MOST_NODES {
            return findings;
        }
        let members =
            |joint: &Joint| [joint.gold, joint.gate].into_iter().chain(joint.merging_gold);
        simulator.expand(frontier.iter().flat_map(members).collect());
        for from in std::mem::take(&mut frontier) {
            for (number, &bits) in simulator.moves.iter().enumerate() {
                if bits == reset && from.clocks_owed != 0 {
                    continue;
                }
                let next = |id: NodeId| simulator.nodes[id].successors[number];
                let gold = next(from.gold);
                let inputs = simulator.nodes[gold].inputs;
                let ticked = bits & clocks & if tick_ends_low { !inputs } else { inputs };
                let merging_gold = from.merging_gold.map(next).filter(|&merging| {
                    let state = &simulator.nodes[merging].state;
                    unknown_bits(state) != 0 || *state != simulator.nodes[gold].state
                });
                let clocks_owed = from.clocks_owed & !ticked;
                let to = Joint { gold, merging_gold, gate: next(from.gate), clocks_owed };
                parents.entry(to).or_insert_with(|| {
                    frontier.push(to);
                    Some(from)
                });
            }
        }
    }
    Findings { is_exhaustive: true, ..findings }
}

fn power_up(pair: &Pair, simulator: &mut Simulator, runs: Runs) -> Vec<Joint> {
    let (clocks, reset) = (pair.mask(CLOCK) | pair.mask(SECOND_CLOCK), pair.mask(RESET));
    let any_timing = runs == Runs::Permitted && pair.needs_steps();
    let in_reset = pair.starts_in_reset();
    let inputs: Vec<u32> = (0..1 << pair.width(&pair.inputs))
        .filter(|inputs| any_timing || inputs & clocks == 0)
        .filter(|inputs| !in_reset || (inputs & reset == 0) == pair.gold.reset_is_low)
        .collect();
    let clocks_owed = if in_reset && !any_timing { clocks } else { 0 };

    let gold = simulator.power_up(simulator.gold, &inputs);
    let merging = simulator.merging_gold.filter(|_| runs == Runs::Required);
    let merging = merging.map(|design| simulator.power_up(design, &inputs));
    let mut joints = Vec::new();
    for design in simulator.gates.clone() {
        for (at, gates) in simulator.power_up(design, &inputs).into_iter().enumerate() {
            let (gold, merging_gold) = (gold[at][0], merging.as_ref().map(|nodes| nodes[at][0]));
            joints.extend(gates.iter().map(|&gate| Joint {
                gold,
                merging_gold,
                gate,
                clocks_owed,
            }));
        }
    }
    joints
}

impl Findings {
    /// Returns whether the outputs differ.
    fn observe(&mut self, joint: Joint, simulator: &Simulator) -> bool {
        let [gold, merging, gate] =
            [joint.gold, joint.merging_gold.unwrap_or(joint.gold), joint.gate]
                .map(|id| &simulator.nodes[id]);
        let unknown = unknown_bits(&gold.outputs) | unequal_bits(&gold.outputs, &merging.outputs);
        self.uncompared &= unknown;
        self.undefined_in_gate &= unknown_bits(&gate.outputs);
        self.never_written &= unknown_bits(&merging.state);
        unequal_bits(&gold.outputs, &gate.outputs) & !unknown != 0
    }
}

fn unknown_bits(symbols: &str) -> u64 {
    pack(symbols.bytes().map(|symbol| !symbol.is_ascii_digit()))
}

fn unequal_bits(left: &str, right: &str) -> u64 {
    pack(left.bytes().zip(right.bytes()).map(|(left, right)| left != right))
}

fn pack(bits: impl Iterator<Item = bool>) -> u64 {
    bits.fold(0, |word, bit| word << 1 | u64::from(bit))
}

fn trace(
    pair: &Pair,
    simulator: &Simulator,
    last: Joint,
    parents: &HashMap<Joint, Option<Joint>>,
) -> String {
    let width = pair.width(&pair.inputs) as usize;
    let step = |joint: Joint| {
        let [gold, gate] = [joint.gold, joint.gate].map(|id| &simulator.nodes[id]);
        format!(
            "{:0width$b}  gold {} (state {})  gate {} (state {})",
            gold.inputs, gold.outputs, gold.state, gate.outputs, gate.state
        )
    };
    let mut lines: Vec<_> =
        std::iter::successors(Some(last), |joint| parents[joint]).map(step).collect();
    let (inputs, outputs) = (pair.names(&pair.inputs), pair.names(&pair.outputs()));
    let is_source = simulator.nodes[last.gate].design == simulator.gates[0];
    let reading = if is_source { "as it is written" } else { "as synthesis may read it" };
    lines.push(format!("inputs {{{inputs}}}, outputs {{{outputs}}}, the gate side {reading}:"));
    lines.reverse();
    lines.join("\n")
}
