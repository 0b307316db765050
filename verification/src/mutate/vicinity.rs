//! The logic in which two circuits differ, with only so much of what they share.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::logic::{Algebra, Graph, Latch, Lit, Machine, Node};

/// How far each leads away. Parities and wide registers are data, on which a proof seldom rests.
const PAST_XOR: usize = 4;
const PAST_NARROW_REGISTER: usize = 2;
const PAST_WIDE_REGISTER: usize = 12;

/// How much is kept around the difference.
#[derive(Clone, Copy)]
pub struct Reach {
    /// In about the gates on a path.
    pub distance: usize,
    /// How far an AND gate leads away. At 0, control logic is kept back to its registers, however deep.
    pub past_and: usize,
}

pub struct Register {
    pub latch: Latch,
    pub is_wide: bool,
}

pub struct Difference<'a> {
    pub graph: &'a Graph,
    pub reset: Lit,
    /// By their states.
    pub shared: &'a FxHashMap<Lit, Register>,
    /// On each side: the latches that are kept apart, and the signals that are compared.
    pub latches: &'a [Vec<Latch>; 2],
    pub signals: &'a [Vec<Lit>; 2],
}

impl Difference<'_> {
    /// A machine in which any signal beyond `reach` is an input, and for each two signals whether they differ.
    pub fn within(&self, reach: Reach) -> (Machine, Vec<Lit>) {
        let is_kept = self.kept(reach);
        let own =
            FxHashMap::from_iter(self.latches.iter().flatten().map(|latch| (latch.state, latch)));
        let (mut machine, mut copies, mut latches) =
            (Machine::default(), self.graph.values(), Vec::new());
        for (&signal, &is_kept) in is_kept.iter().filter(|(signal, _)| signal.constant().is_none())
        {
            let latch = own.get(&signal).copied().or(self.shared.get(&signal).map(|it| &it.latch));
            let copy = match (self.graph.node(signal), latch) {
                (Node::And(a, b), _) if is_kept => machine.graph.and(copies.get(a), copies.get(b)),
                (Node::Xor(a, b), _) if is_kept => machine.graph.xor(copies.get(a), copies.get(b)),
                (_, Some(&latch)) if is_kept => {
                    latches.push(latch);
                    machine.graph.variable()
                }
                _ if signal == self.reset => machine.rare_input(),
                _ => machine.input(),
            };
            copies.set(signal, copy);
        }
        let mut junk = FxHashMap::default();
        for Latch { state, next, initial } in latches {
            let initial = match initial.constant() {
                Some(_) => initial,
                None => *junk.entry(initial).or_insert_with(|| machine.choice_at_power_up()),
            };
            machine.latches.push(Latch {
                state: copies.get(state),
                next: copies.get(next),
                initial,
            });
        }
        let pairs = self.signals[0].iter().zip(&self.signals[1]);
        let differences =
            pairs.map(|(&a, &b)| machine.graph.xor(copies.get(a), copies.get(b))).collect();
        (machine, differences)
    }

    /// Each signal that is met, and whether what drives it is kept too.
    fn kept(&self, reach: Reach) -> BTreeMap<Lit, bool> {
        let roots = [0, 1].map(|side| {
            let latches = self.latches[side].iter().flat_map(|latch| [latch.state, latch.next]);
            Vec::from_iter(latches.chain(self.signals[side].iter().copied()))
        });
        let [first, second] = roots.each_ref().map(|roots| self.graph.cone(roots, |_| None));
        let own = FxHashSet::from_iter(self.latches.iter().flatten().map(|latch| latch.state));
        let (mut is_kept, mut pending) = (
            BTreeMap::new(),
            BinaryHeap::from_iter(roots.concat().into_iter().map(|root| (Reverse(0), root))),
        );
        while let Some((Reverse(distance), signal)) = pending.pop() {
            let signal = Lit::of_node(signal.node());
            if is_kept.contains_key(&signal) {
                continue;
            }
            let (step, drivers) = match (self.graph.node(signal), self.shared.get(&signal)) {
                _ if own.contains(&signal) => (0, vec![]),
                (Node::And(a, b) | Node::Xor(a, b), _)
                    if first[signal.node()] != second[signal.node()] =>
                {
                    (0, vec![a, b])
                }
                (Node::And(a, b), _) => (reach.past_and, vec![a, b]),
                (Node::Xor(a, b), _) => (PAST_XOR, vec![a, b]),
                (_, Some(Register { latch, is_wide })) => (
                    if *is_wide { PAST_WIDE_REGISTER } else { PAST_NARROW_REGISTER },
                    vec![latch.next],
                ),
                (_, None) => (0, vec![]),
            };
            let is_near = distance + step <= reach.distance;
            is_kept.insert(signal, is_near);
            pending.extend(
                drivers
                    .into_iter()
                    .filter(|_| is_near)
                    .map(|driver| (Reverse(distance + step), driver)),
            );
        }
        is_kept
    }
}
