//! Proves that a mutant's difference stays within some registers, and never reaches a pin or a RAM.
//!
//! The chip and the mutant share all other registers, so each of those must be shown to get the same value
//! in both. One that may not joins the registers that are kept apart. Logic that is far from the difference
//! is left free, which can only cost a proof.

use std::collections::HashMap;
use std::sync::Arc;

use flitforge_eda::Deadline;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flat::{Flat, Shared, substituted};
use super::vicinity::{Difference, Reach, Register};
use crate::Error;
use crate::logic::{Algebra, Graph, Latch, Lit, Words};
use crate::solve::{Abc, Answer, Engine, simulate};

/// The two fields of a [`Reach`], for one attempt after another.
const REACHES: [(usize, usize); 10] =
    [(0, 1), (4, 1), (2, 0), (8, 1), (6, 0), (14, 1), (12, 0), (22, 1), (34, 1), (50, 1)];
const MOST_NARROW_BITS: usize = 8;
const SIMULATED_CYCLES: usize = 64;

type Names = FxHashSet<Arc<str>>;

pub struct Containment<'a> {
    abc: &'a Abc,
    graph: Graph,
    reset: Lit,
    gold: &'a Flat,
    mutant: &'a Flat,
    /// The chip's, by their states.
    registers: FxHashMap<Lit, Register>,
}

/// The chip's side, and the mutant's.
#[derive(Default)]
struct Sides {
    latches: [Vec<Latch>; 2],
    /// Each two must be equal.
    signals: [Vec<Lit>; 2],
    /// For each of those, the shared word that stores it. An output or a write has none.
    words: Vec<Option<Arc<str>>>,
}

impl Sides {
    fn compare(&mut self, gold: Lit, mutant: Lit, word: Option<&Arc<str>>) {
        if gold != mutant {
            self.signals[0].push(gold);
            self.signals[1].push(mutant);
            self.words.push(word.cloned());
        }
    }
}

impl<'a> Containment<'a> {
    pub fn new(abc: &'a Abc, shared: Shared, gold: &'a Flat, mutant: &'a Flat) -> Self {
        let (reset, mut graph, mut widths) =
            (shared.reset(), shared.graph, HashMap::<_, usize>::new());
        gold.bits.iter().for_each(|bit| *widths.entry(&bit.word).or_default() += 1);
        let registers = gold.bits.iter().map(|bit| {
            let initial = bit.after_reset.map_or_else(|| graph.variable(), Lit::from);
            let latch = Latch { state: bit.state, next: bit.next, initial };
            (bit.state, Register { latch, is_wide: widths[&bit.word] > MOST_NARROW_BITS })
        });
        let registers = registers.collect();
        Self { abc, graph, reset, gold, mutant, registers }
    }

    /// Both start after an edge of reset, with the same junk in the registers that it leaves open.
    pub fn is_proved(&mut self, deadline: Deadline) -> Result<bool, Error> {
        let starts_apart = self.mutant.bits.iter().filter(|bit| {
            self.registers
                .get(&bit.state)
                .is_none_or(|twin| twin.latch.initial.constant() != bit.after_reset)
        });
        let at_first = Names::from_iter(starts_apart.map(|bit| bit.word.clone()));
        for (tried, (distance, past_and)) in REACHES.into_iter().enumerate() {
            let reach = Reach { distance, past_and };
            let share =
                deadline.within(deadline.remaining() / (REACHES.len() - tried).min(4) as u32);
            if self.is_proved_within(reach, at_first.clone(), share)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_proved_within(
        &mut self,
        reach: Reach,
        mut apart: Names,
        deadline: Deadline,
    ) -> Result<bool, Error> {
        while !deadline.has_passed() {
            let Sides { latches, signals, words } = &self.sides(&apart);
            let difference = Difference {
                graph: &self.graph,
                reset: self.reset,
                shared: &self.registers,
                latches,
                signals,
            };
            let (mut machine, goals) = difference.within(reach);
            let any = machine.graph.any(&goals);
            let answer = match simulate(&machine, any, SIMULATED_CYCLES, 0, deadline) {
                Some(trace) => Answer::Reached(trace),
                None => self.abc.solve(&machine, &goals, Engine::Pdr, deadline)?,
            };
            let trace = match answer {
                Answer::Never => return Ok(true),
                Answer::Unknown => break,
                Answer::Reached(trace) => trace,
            };
            let last = machine.replay(&trace, &goals).pop().unwrap_or_default();
            let reached = words.iter().zip(last).filter(|&(_, is_reached)| is_reached);
            let Some(reached) = reached.map(|(word, _)| word.clone()).collect::<Option<Vec<_>>>()
            else {
                break;
            };
            apart.extend(reached);
        }
        Ok(false)
    }

    fn sides(&mut self, apart: &Names) -> Sides {
        let (graph, bits) = (&mut self.graph, &self.mutant.bits);
        let own = bits.iter().filter(|bit| apart.contains(&bit.word));
        let own = FxHashMap::from_iter(own.map(|bit| (bit.state, graph.variable())));
        let copies = substituted(graph, &own);

        let mut nexts = Vec::from_iter(bits.iter().map(|bit| copies.get(bit.next)));
        for (gold, mutant) in self.gold.reads.iter().zip(&self.mutant.reads) {
            let addresses = gold.address.iter().zip(copies.get_all(&mutant.address));
            let differences =
                Vec::from_iter(addresses.map(|(&gold, mutant)| graph.xor(gold, mutant)));
            let elsewhere = graph.any(&differences);
            let fetches_other = graph.and(elsewhere, copies.get(mutant.enable));
            for next in
                nexts[mutant.register.clone()].iter_mut().filter(|_| fetches_other != Lit::FALSE)
            {
                let other = graph.variable();
                *next = graph.mux(fetches_other, other, *next);
            }
        }

        let mut sides = Sides::default();
        for (&gold, mutant) in self.gold.effects.iter().zip(copies.get_all(&self.mutant.effects)) {
            sides.compare(gold, mutant, None);
        }
        for (bit, next) in bits.iter().zip(nexts) {
            let twin = self.registers.get(&bit.state).map(|twin| twin.latch);
            let Some(&state) = own.get(&bit.state) else {
                sides.compare(
                    twin.expect("one without a twin starts apart").next,
                    next,
                    Some(&bit.word),
                );
                continue;
            };
            let junk = twin.map(|twin| twin.initial).filter(|initial| initial.constant().is_none());
            let initial =
                bit.after_reset.map(Lit::from).or(junk).unwrap_or_else(|| graph.variable());
            sides.latches[0].extend(twin);
            sides.latches[1].push(Latch { state, next, initial });
        }
        sides
    }
}
