//! Inputs on which the operands of products vary, though random ones leave them constant. A sign
//! bit may be set only by one instruction in 100,000.

use flitforge_eda::Deadline;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Abc, Answer, Engine};
use crate::Error;
use crate::logic::{Lanes, Lit, Machine, Operator, PATTERN_WORDS, Run, Words};

const MOST_SEEDS: usize = 7;
/// A signal is rare unless it has each value in this many patterns.
const OFTEN: u32 = 32;

/// By input: the value that it must have, if any.
type Seed = Vec<Option<bool>>;

impl Abc {
    /// [`PATTERN_WORDS`] words for all inputs of a machine without latches.
    pub(super) fn patterns(
        &self,
        machine: &Machine,
        deadline: Deadline,
    ) -> Result<Vec<Vec<u64>>, Error> {
        let products = machine.hints.sums.iter().filter(|sum| sum.operator == Operator::Multiply);
        let mut operands = Vec::from_iter(products.flat_map(|sum| sum.operands.concat()));
        operands.sort_unstable();
        operands.dedup();
        operands.retain(|bit| bit.constant().is_none());
        let (mut cone, operands) = machine.cone(&operands);
        let mut wanted = Vec::from_iter(operands.iter().flat_map(|&bit| [bit, !bit]));

        let mut seeds = vec![vec![None; cone.inputs.len()]];
        while seeds.len() <= MOST_SEEDS {
            let mut counts = vec![0; wanted.len()];
            for words in around(&seeds) {
                let values = evaluate(&cone, &words, &wanted);
                counts
                    .iter_mut()
                    .zip(values)
                    .for_each(|(count, lanes)| *count += lanes.count_ones());
            }
            let mut counts = counts.into_iter();
            wanted.retain(|_| counts.next() < Some(OFTEN));
            let Some(&first) = wanted.first() else { break };
            // All at once is best, for the product of two signs.
            let mut found = None;
            for goal in [cone.graph.all(&wanted), first] {
                if let (None, Answer::Reached(trace)) =
                    (&found, self.solve(&cone, &[goal], Engine::Sweeping, deadline)?)
                {
                    found = Some(loosened(&cone, goal, &trace.inputs[0]));
                }
            }
            wanted.remove(0);
            seeds.extend(found);
        }
        Ok(around(&seeds))
    }
}

/// Frees as many inputs of a solution as `goal` can do without, as far as random values show.
fn loosened(machine: &Machine, goal: Lit, solution: &[bool]) -> Seed {
    let (cone, goal) = machine.cone(&[goal]);
    let is_used = cone.graph.cone(&goal, |_| None);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut seed = Vec::from_iter(
        solution.iter().zip(&cone.inputs).map(|(&bit, input)| is_used[input.node()].then_some(bit)),
    );
    for index in 0..seed.len() {
        let Some(bit) = seed[index].take() else { continue };
        let words = Vec::from_iter(seed.iter().map(|&it| word(it, &mut random)));
        if evaluate(&cone, &words, &goal)[0].count_zeros() > 8 {
            seed[index] = Some(bit);
        }
    }
    seed
}

fn around(seeds: &[Seed]) -> Vec<Vec<u64>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let seeds = seeds.iter().cycle().take(PATTERN_WORDS);
    seeds.map(|seed| seed.iter().map(|&bit| word(bit, &mut random)).collect()).collect()
}

fn word(bit: Option<bool>, random: &mut impl Rng) -> u64 {
    bit.map_or_else(|| random.random(), |bit| u64::from(bit).wrapping_neg())
}

fn evaluate(machine: &Machine, inputs: &[u64], signals: &[Lit]) -> Vec<u64> {
    Run::from_state(machine, Vec::new()).cycle(&mut Lanes, inputs).get_all(signals)
}
