//! Finds, column by column, the adders that the graph has for a heap of bits.

use std::hash::BuildHasher;

use flitforge_eda::Deadline;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::heap::Heap;
use super::signatures::{Signature, Signatures};
use crate::logic::{Graph, Lit, Words};

/// How many ways of adding a column are followed at once.
const BEAM: usize = 24;
/// And how many of adding all columns so far, if they cost less than `SLACK` more than the best.
const RIVALS: usize = 8;
const SLACK: u32 = 12;
const TALLEST: usize = 200;
/// Among so few adders, looking for the carries too is quick.
const FEW: usize = 300;

/// What an adder costs: full and then half, by how many of its two outputs the graph lacks.
///
/// The two halves of a full adder are there too, so a half adder must cost something. Two half
/// adders give the sum of a full one, so that sum alone must cost more than both.
const COSTS: [[u32; 3]; 2] = [[0, 5, BLIND], [2, 7, BLIND]];
const BLIND: u32 = 14;
/// At most, for one that the last column has too. Optimisation may leave no trace of it.
const HABIT: u32 = 2;

#[derive(Clone, Copy)]
struct Bit {
    signature: Signature,
    print: u64,
    /// The same in each column for one row of the heap, and for the outputs of adders of the same rows.
    role: u64,
    /// Among the column's bits, and then the sums of its adders.
    number: usize,
}

/// A way of adding a column, as far as it has come.
#[derive(Clone, Default)]
struct Way {
    bits: Vec<Bit>,
    /// Each with the numbers of its inputs, and its role.
    adders: Vec<(Vec<usize>, u64)>,
    /// The prints of their carries, as a sum.
    carries: u64,
    cost: u32,
}

/// A way of adding the lower columns.
#[derive(Clone, Default)]
struct Progress {
    sum: Vec<Lit>,
    /// Into the next column, each with its role.
    carries: Vec<(Lit, u64)>,
    /// The roles of the last column's full adders.
    habits: FxHashSet<u64>,
    cost: u32,
    adders: u32,
}

/// The sum's bits, and the mean cost of its adders. `None` if the graph lacks most of them.
pub fn add_up(
    graph: &mut Graph,
    signatures: &mut Signatures,
    heap: Heap,
    deadline: Deadline,
) -> Option<(Vec<Lit>, f64)> {
    // Only the next columns show which of two likely ways gave the right carries.
    let mut rivals = vec![Progress::default()];
    for (place, column) in heap.iter().enumerate() {
        let is_last = place + 1 == heap.len();
        let mut ways = Vec::new();
        signatures.extend(graph);
        for progress in &rivals[..if is_last { 1 } else { rivals.len() }] {
            let rows = column.iter().enumerate().map(|(row, &bit)| (bit, role(row)));
            let bits = rows.chain(progress.carries.iter().copied());
            let (bits, roles): (Vec<_>, Vec<_>) = bits.filter(|it| it.0 != Lit::FALSE).unzip();
            if deadline.has_passed() || bits.len() > TALLEST {
                return None;
            }
            let search =
                Search { signatures, habits: &progress.habits, first_sum: bits.len(), is_last };
            let start = bits.iter().zip(roles).zip(0..);
            let start = start.map(|((&bit, role), at)| Bit::new(signatures.get(bit), role, at));
            let best = search.best(Way { bits: start.collect(), ..Way::default() });
            ways.extend(best.into_iter().map(|way| (progress, bits.clone(), way)));
        }
        ways.sort_by_key(|(progress, _, way)| progress.cost + way.cost);
        let (mut seen, least) =
            (FxHashSet::default(), ways.first().map(|it| it.0.cost + it.2.cost)?);
        ways.retain(|it| it.0.cost + it.2.cost < least + SLACK && seen.insert(it.2.carries));
        let ways = ways.into_iter().take(RIVALS);
        rivals = ways.map(|(progress, bits, way)| progress.with(graph, bits, &way)).collect();
        let Progress { cost, adders, .. } = rivals[0];
        if adders > 50 && 2 * cost > BLIND * adders {
            return None;
        }
    }
    let Progress { sum, cost, adders, .. } = rivals.swap_remove(0);
    Some((sum, f64::from(cost) / f64::from(adders.max(1))))
}

impl Progress {
    /// With a further column of `bits`, added in that way.
    fn with(&self, graph: &mut Graph, mut bits: Vec<Lit>, way: &Way) -> Self {
        let mut carries = Vec::new();
        for (inputs, adder_role) in &way.adders {
            let [sum, carry] =
                adder(graph, &Vec::from_iter(inputs.iter().map(|&number| bits[number])));
            bits.push(sum);
            carries.push((carry, role((adder_role, "carry"))));
        }
        let last = way.bits.first().map_or(Lit::FALSE, |last| bits[last.number]);
        let full = way.adders.iter().filter(|(inputs, _)| inputs.len() == 3);
        Self {
            sum: [&self.sum[..], &[last]].concat(),
            carries,
            habits: full.map(|&(_, role)| role).collect(),
            cost: self.cost + way.cost,
            adders: self.adders + way.adders.len() as u32,
        }
    }
}

fn role(of: impl std::hash::Hash) -> u64 {
    let hash = FxBuildHasher.hash_one((of, 1));
    hash.wrapping_mul(hash >> 17 | 1)
}

impl Bit {
    fn new(signature: Signature, role: u64, number: usize) -> Self {
        Self { signature, print: signature.print(), role, number }
    }
}

struct Search<'a> {
    signatures: &'a Signatures,
    /// The roles of the last column's full adders.
    habits: &'a FxHashSet<u64>,
    first_sum: usize,
    /// Its carries go nowhere.
    is_last: bool,
}

impl Search<'_> {
    /// The cheapest ways, at least one.
    fn best(&self, start: Way) -> Vec<Way> {
        let (mut ways, mut best) = (vec![self.completed(start)], Vec::new());
        let slack = if self.is_last { 0 } else { SLACK };
        while !ways.is_empty() {
            let (done, open): (Vec<_>, Vec<_>) =
                ways.into_iter().partition(|way| way.bits.len() <= 1);
            best.extend(done);
            let bound = best.iter().map(|way| way.cost + slack).min();
            let steps =
                open.iter().flat_map(|way| self.options(way).into_iter().map(move |it| (way, it)));
            ways = steps
                .map(|(way, (cost, inputs))| self.completed(self.with(way, &inputs, cost)))
                .collect();
            ways.retain(|way| bound.is_none_or(|bound| way.cost < bound));
            ways.sort_by_key(|way| way.cost as usize + way.bits.len());
            let mut seen = FxHashSet::default();
            ways.retain(|way| seen.insert(way.carries));
            ways.truncate(BEAM);
        }
        best
    }

    /// With all full adders that the graph has whole.
    fn completed(&self, mut way: Way) -> Way {
        let is_free = |way: &Way, inputs: &[usize; 3]| {
            self.has_sum(way, inputs) && self.cost(way, inputs) == 0
        };
        while let Some(inputs) = triples(way.bits.len()).find(|inputs| is_free(&way, inputs)) {
            way = self.with(&way, &inputs, 0);
        }
        way
    }

    /// The adders of which there is any sign, or else any one: their costs, and the places of their inputs.
    fn options(&self, way: &Way) -> Vec<(u32, Vec<usize>)> {
        let count = way.bits.len();
        let pairs = (0..count).flat_map(|last| (0..last).map(move |first| vec![first, last]));
        let is_likely = |inputs: &Vec<usize>| {
            self.has_sum(way, inputs) || self.habits.contains(&role_of(way, inputs))
        };
        let (likely, others): (Vec<_>, Vec<_>) =
            triples(count).map(Vec::from).chain(pairs).partition(is_likely);
        let priced = |all: Vec<Vec<usize>>| {
            all.into_iter().map(|it| (self.cost(way, &it), it)).filter(|it| it.0 < BLIND)
        };
        let mut options = Vec::from_iter(priced(likely));
        if others.len() < FEW || options.is_empty() {
            options.extend(priced(others));
        }
        options.sort_by_key(|&(cost, _)| cost);
        options.truncate(2 * BEAM);
        options.extend(options.is_empty().then(|| (BLIND, (0..count.min(3)).collect())));
        options
    }

    fn has_sum(&self, way: &Way, inputs: &[usize]) -> bool {
        self.signatures.has(inputs.iter().fold(0, |print, &at| print ^ way.bits[at].print))
    }

    fn cost(&self, way: &Way, inputs: &[usize]) -> u32 {
        let lacks_sum = !self.has_sum(way, inputs);
        let lacks_carry = if self.is_last {
            lacks_sum
        } else {
            !self.signatures.has(outputs(way, inputs)[1].print())
        };
        let cost = COSTS[usize::from(inputs.len() == 2)]
            [usize::from(lacks_sum) + usize::from(lacks_carry)];
        if self.habits.contains(&role_of(way, inputs)) { cost.min(HABIT) } else { cost }
    }

    fn with(&self, way: &Way, inputs: &[usize], cost: u32) -> Way {
        let ([sum, carry], adder_role, mut new) =
            (outputs(way, inputs), role_of(way, inputs), way.clone());
        inputs.iter().rev().for_each(|&place| _ = new.bits.remove(place));
        new.bits.push(Bit::new(sum, role((adder_role, "sum")), self.first_sum + way.adders.len()));
        new.adders.push((inputs.iter().map(|&place| way.bits[place].number).collect(), adder_role));
        Way { carries: way.carries.wrapping_add(carry.print()), cost: way.cost + cost, ..new }
    }
}

fn role_of(way: &Way, inputs: &[usize]) -> u64 {
    inputs.iter().fold(0, |sum, &at| sum.wrapping_add(way.bits[at].role))
}

fn outputs(way: &Way, inputs: &[usize]) -> [Signature; 2] {
    let input =
        |at: usize| inputs.get(at).map_or(Signature::ZERO, |&place| way.bits[place].signature);
    input(0).added(input(1), input(2))
}

/// Each in rising order.
fn triples(count: usize) -> impl Iterator<Item = [usize; 3]> {
    (0..count).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])))
}

/// The sum and the carry of two or three bits.
pub(super) fn adder(graph: &mut Graph, bits: &[Lit]) -> [Lit; 2] {
    let (sum, carry) = graph.add(&bits[..1], &bits[1..2], bits.get(2).copied().unwrap_or_default());
    [sum[0], carry]
}
