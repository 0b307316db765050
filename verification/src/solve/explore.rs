//! Random simulation that is steered towards what it has not seen.
//!
//! Plain random inputs get a processor no further than its first illegal instruction. Here a run
//! that makes any signal take a new value is kept, and later runs go on from where it got, or repeat
//! it with small changes.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::simulate::Stimulus;
use crate::logic::{Lanes, Lit, Machine, Run, Trace};

/// The cycles of a usual round.
const SHORT: usize = 12;
/// In bits, of all states that are kept.
const MOST_KEPT: usize = 1 << 30;

type Bits = bitvec::vec::BitVec<u64>;

/// A state, and how it was reached.
struct Find {
    /// `None` for the first 64, which come from power-up.
    parent: Option<usize>,
    inputs: Vec<Bits>,
    state: Bits,
    /// How often it was gone on from.
    visits: usize,
    /// How many of the wishes it does not meet.
    burden: usize,
}

/// The inputs of a find, from a cycle on.
#[derive(Clone, Copy)]
struct Model {
    find: usize,
    first: usize,
    /// Whether those of that one cycle are held.
    stays: bool,
}

pub struct Explorer<'a> {
    machine: &'a Machine,
    random: Xoshiro256PlusPlus,
    finds: Vec<Find>,
    power_ups: Vec<Bits>,
    /// The signals that have never been true.
    unseen: Vec<Lit>,
    /// Those of them that count the most.
    leads: Vec<Lit>,
    /// The finds that showed one of those, and what came of them.
    promising: Vec<usize>,
    /// Latches, each with the value that it should have.
    wishes: Vec<(usize, bool)>,
    /// Each of these finds has met more wishes than any before it.
    records: Vec<usize>,
    /// The finds that showed a new signal. The later, the rarer.
    novel: Vec<usize>,
    /// The cycles of one round after another.
    stretches: &'static [usize],
    rounds: u64,
}

impl<'a> Explorer<'a> {
    /// Its runs start with `lead_in` random cycles, at least one.
    pub fn new(machine: &'a Machine, lead_in: usize) -> Self {
        let mut stimulus = Stimulus::new(machine, 0);
        let power_up = stimulus.power_up(machine);
        let (mut run, inputs) = (
            Run::from_power_up(machine, &power_up),
            Vec::from_iter((0..lead_in).map(|_| stimulus.cycle())),
        );
        inputs.iter().for_each(|inputs| _ = run.cycle(&mut Lanes, inputs));
        let find = |it| Find {
            parent: None,
            inputs: inputs.iter().map(|words| lane(words, it)).collect(),
            state: lane(run.state(), it),
            visits: 0,
            burden: usize::MAX,
        };
        Self {
            machine,
            random: Xoshiro256PlusPlus::seed_from_u64(0),
            finds: (0..64).map(find).collect(),
            power_ups: (0..64).map(|it| lane(&power_up, it)).collect(),
            unseen: machine.graph.signals().flat_map(|signal| [signal, !signal]).collect(),
            leads: Vec::new(),
            wishes: Vec::new(),
            records: vec![0],
            novel: vec![0],
            stretches: &[SHORT],
            promising: Vec::new(),
            rounds: 0,
        }
    }

    /// For a long search. A run that makes one of `leads` true is followed up first. One that clears the
    /// latches of `unknowns` is kept too, and so is one that takes those of `values` further from
    /// their start: a multiplier shows no fault while the registers are mostly zero.
    pub fn hunting(self, leads: Vec<Lit>, unknowns: &[usize], values: &[usize]) -> Self {
        let changes = values.iter().map(|&latch| (latch, !self.finds[0].state[latch]));
        let wishes = unknowns.iter().map(|&latch| (latch, false)).chain(changes).collect();
        Self {
            leads,
            wishes,
            stretches: &[SHORT, SHORT, 4 * SHORT, SHORT, SHORT, 16 * SHORT],
            ..self
        }
    }

    /// Enough idle rounds to have seen what is common in a machine of this size.
    pub fn patience(machine: &Machine) -> usize {
        (machine.latches.len() / 16).clamp(3, 32)
    }

    /// Goes on until `goal` is reached, `patience` rounds have shown nothing new, or `may_start` refuses a round's number.
    pub fn run(
        &mut self,
        goal: Lit,
        patience: usize,
        may_start: impl Fn(usize) -> bool,
    ) -> Option<Trace> {
        let mut idle = 0;
        for round in 0.. {
            if idle >= patience || !may_start(round) {
                break;
            }
            let known = self.finds.len();
            if let Some(trace) = self.round(goal) {
                return Some(trace);
            }
            idle = if self.finds.len() > known { 0 } else { idle + 1 };
        }
        None
    }

    /// The signals among `signals` that it has not seen true, by their places.
    pub fn unseen(&self, signals: &[Lit]) -> Vec<usize> {
        (0..signals.len()).filter(|&at| self.unseen.binary_search(&signals[at]).is_ok()).collect()
    }

    /// The states that it has kept, 64 at a time.
    pub fn states(&self) -> impl Iterator<Item = Vec<u64>> {
        self.finds.chunks(64).map(|finds| {
            lanes(self.machine.latches.len(), (0..64).map(|it| &finds[it % finds.len()].state))
        })
    }

    fn round(&mut self, goal: Lit) -> Option<Trace> {
        self.rounds += 1;
        let stretch = self.stretches[self.rounds as usize % self.stretches.len()];
        let (starts, models): (Vec<_>, Vec<_>) = (0..64).map(|_| self.plan()).unzip();
        let inputs = self.inputs(&models, stretch);
        let state =
            lanes(self.machine.latches.len(), starts.iter().map(|&start| &self.finds[start].state));
        let mut run = Run::from_state(self.machine, state);
        // By lane: its last find, and the cycle after that.
        let mut latest = Vec::from_iter(starts.into_iter().map(|start| (start, 0)));
        for cycle in 0..stretch {
            let values = run.cycle(&mut Lanes, &inputs[cycle]);
            let (reached, mut news, mut leads) = (values.get(goal), 0, 0);
            for (signals, news) in [(&mut self.leads, &mut leads), (&mut self.unseen, &mut news)] {
                signals.retain(|&signal| {
                    let lanes = values.get(signal);
                    // One lane is enough to show it.
                    *news |= if lanes & *news == 0 { lanes & lanes.wrapping_neg() } else { 0 };
                    lanes == 0
                });
            }
            let has_room = self.finds.len() * self.machine.latches.len() < MOST_KEPT;
            let is_last = cycle + 1 == stretch && !self.wishes.is_empty();
            let kept = reached | if has_room { news | leads } else { 0 };
            for index in (0..64).filter(|index| kept >> index & 1 == 1 || is_last && has_room) {
                let is_unmet = |&&(latch, wish): &&(usize, bool)| {
                    (run.state()[latch] >> index & 1 == 1) != wish
                };
                let burden = self.wishes.iter().filter(is_unmet).count();
                let is_record =
                    self.records.last().is_some_and(|&it| burden < self.finds[it].burden);
                if kept >> index & 1 == 0 && !is_record {
                    continue;
                }
                self.records.extend(is_record.then_some(self.finds.len()));
                self.novel.extend((kept >> index & 1 == 1).then_some(self.finds.len()));
                let (parent, first) =
                    std::mem::replace(&mut latest[index], (self.finds.len(), cycle + 1));
                let inputs = inputs[first..=cycle].iter().map(|words| lane(words, index)).collect();
                self.promising.extend((leads >> index & 1 == 1).then_some(self.finds.len()));
                self.finds.push(Find {
                    parent: Some(parent),
                    inputs,
                    state: lane(run.state(), index),
                    visits: 0,
                    burden,
                });
                if reached >> index & 1 == 1 {
                    return Some(self.trace(self.finds.len() - 1));
                }
            }
        }
        None
    }

    /// A find to start from, and perhaps one whose inputs to take, from some cycle on.
    fn plan(&mut self) -> (usize, Option<Model>) {
        let (picked, find) = (self.pick(), self.novel[late(&mut self.random, self.novel.len())]);
        let first = late(&mut self.random, self.finds[find].inputs.len());
        match (self.random.random_range(0..6), self.finds[picked].parent) {
            (0 | 1, _) => (picked, None),
            (2, Some(parent)) => (parent, Some(Model { find: picked, first: 0, stays: false })),
            (choice, _) => (picked, Some(Model { find, first, stays: choice == 3 })),
        }
    }

    /// By cycle, for the lanes that have these models.
    fn inputs(&mut self, models: &[Option<Model>], stretch: usize) -> Vec<Vec<u64>> {
        let (mut stimulus, machine) = (Stimulus::new(self.machine, self.rounds), self.machine);
        let mut seldom =
            |rarity| (0..rarity).fold(!0, |lanes, _| lanes & self.random.random::<u64>());
        // An input is flipped all through a stretch or not at all, which keeps it apart from the timing.
        let flips = Vec::from_iter(
            machine
                .inputs
                .iter()
                .map(|_| seldom(3) & 0x1111_1111_1111_1111 | seldom(5) & 0x6666_6666_6666_6666),
        );
        let (holding, none) = (seldom(1), Bits::repeat(false, machine.inputs.len()));
        let mut inputs = Vec::<Vec<u64>>::new();
        for cycle in 0..stretch {
            let given = Vec::from_iter(models.iter().map(|model| {
                let Model { find, first, stays } = (*model)?;
                self.finds[find].inputs.get(first + if stays && cycle < SHORT { 0 } else { cycle })
            }));
            let copying =
                given.iter().rev().fold(0, |lanes, given| lanes << 1 | u64::from(given.is_some()));
            let copied = lanes(none.len(), given.into_iter().map(|it| it.unwrap_or(&none)));
            // Half of the others change only now and then.
            let (held, fresh) =
                (if cycle % 4 == 0 { 0 } else { holding & !copying }, stimulus.cycle());
            let mut mixed = Vec::from_iter((0..none.len()).map(|at| {
                let before = inputs.last().map_or(0, |last| last[at]);
                (copied[at] ^ flips[at]) & copying | before & held | fresh[at] & !copying & !held
            }));
            machine.rare_inputs.iter().for_each(|&rare| mixed[rare] = fresh[rare]);
            inputs.push(mixed);
        }
        inputs
    }

    /// One that has led somewhere, one that meets many wishes, or the least visited of a few.
    fn pick(&mut self) -> usize {
        let random = &mut self.random;
        let picked = if !self.promising.is_empty() && random.random_ratio(1, 3) {
            self.promising[late(random, self.promising.len())]
        } else if !self.wishes.is_empty() && random.random_ratio(1, 2) {
            self.records[late(random, self.records.len())]
        } else {
            let few = [(); 3].map(|()| random.random_range(0..self.finds.len()));
            few.into_iter().min_by_key(|&find| self.finds[find].visits).unwrap_or(0)
        };
        self.finds[picked].visits += 1;
        picked
    }

    fn trace(&self, last: usize) -> Trace {
        let mut path =
            Vec::from_iter(std::iter::successors(Some(last), |&it| self.finds[it].parent));
        path.reverse();
        let bools = |bits: &Bits| bits.iter().by_vals().collect();
        let inputs = path.iter().flat_map(|&it| &self.finds[it].inputs).map(bools).collect();
        Trace { power_up: bools(&self.power_ups[path[0]]), inputs }
    }
}

/// A place among `count`, with each order of distance from the end as likely as another.
fn late(random: &mut impl Rng, count: usize) -> usize {
    let reach = count.min(2 << random.random_range(0..=count.ilog2()));
    count - 1 - random.random_range(0..reach)
}

fn lane(words: &[u64], index: usize) -> Bits {
    words.iter().map(|word| word >> index & 1 == 1).collect()
}

fn lanes<'a>(width: usize, each: impl Iterator<Item = &'a Bits>) -> Vec<u64> {
    let mut words = vec![0; width];
    each.enumerate()
        .for_each(|(index, bits)| bits.iter_ones().for_each(|at| words[at] |= 1 << index));
    words
}
