//! Which register of one circuit answers to which of the other. A wrong guess only costs time.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::logic::{Algebra, Lanes};
use crate::netlist::Circuit;

/// Registers that differ only further away than this are taken for alike.
const MOST_ROUNDS: usize = 64;

/// Pairs of registers with the same initial value. No register is in two.
#[derive(Clone, Default, PartialEq)]
pub struct Matching(pub Vec<[usize; 2]>);

/// Gives equal hashes to equal structures.
struct Structure;

impl Algebra for Structure {
    type Value = u64;

    fn and(&mut self, a: u64, b: u64) -> u64 {
        noise(("and", a.min(b), a.max(b)))
    }

    fn xor(&mut self, a: u64, b: u64) -> u64 {
        a ^ b
    }
}

fn noise(of: impl Hash) -> u64 {
    SplitMix64::seed_from_u64(FxBuildHasher.hash_one(of)).next_u64()
}

impl Matching {
    pub fn by_name([gold, gate]: &[Circuit; 2]) -> Self {
        let registers = gate.registers.iter().enumerate();
        let named =
            registers.flat_map(|(index, each)| each.names.iter().map(move |name| (name, index)));
        let named = FxHashMap::from_iter(named);
        let mut taken = FxHashSet::default();
        let pairs = gold.registers.iter().enumerate().filter_map(|(ours, register)| {
            let mut twins = register.names.iter().filter_map(|name| named.get(name).copied());
            let fits =
                |&at: &usize| gate.registers[at].initial == register.initial && taken.insert(at);
            Some([ours, twins.find(fits)?])
        });
        Self(pairs.collect())
    }

    pub fn is_complete(&self, circuits: &[Circuit; 2]) -> bool {
        circuits.iter().all(|circuit| circuit.registers.len() == self.0.len())
    }

    /// Also pairs registers that are built alike, and then those that behave alike.
    pub fn extended(self, circuits: &[Circuit; 2]) -> Self {
        let mut matching =
            self.extended_in(circuits, &mut Structure).extended_in(circuits, &mut Lanes);
        matching.0.sort_unstable();
        matching
    }

    /// The other registers start in one class, which is split by what they would take next.
    fn extended_in(
        mut self,
        circuits: &[Circuit; 2],
        algebra: &mut impl Algebra<Value = u64>,
    ) -> Self {
        if circuits.iter().any(|circuit| circuit.registers.len() == self.0.len()) {
            return self;
        }
        let mut matched = circuits.each_ref().map(|circuit| vec![None; circuit.registers.len()]);
        for (number, pair) in self.0.iter().enumerate() {
            (0..2).for_each(|side| matched[side][pair[side]] = Some(noise(number)));
        }
        let mut classes = circuits.each_ref().map(|circuit| {
            Vec::from_iter(circuit.registers.iter().map(|register| noise(register.initial)))
        });
        let mut count = 0;
        for round in 0..MOST_ROUNDS {
            for side in 0..2 {
                let (circuit, classes) = (&circuits[side], &mut classes[side]);
                let mut values = circuit.graph.values();
                for (name, bits) in &circuit.inputs {
                    for (index, &bit) in bits.iter().enumerate() {
                        values.set(bit, noise((name, index, round)));
                    }
                }
                for (index, register) in circuit.registers.iter().enumerate() {
                    values.set(
                        register.state,
                        noise((matched[side][index].unwrap_or(classes[index]), round)),
                    );
                }
                circuit.graph.evaluate(algebra, &mut values);
                for (class, register) in classes.iter_mut().zip(&circuit.registers) {
                    *class = noise((*class, values.get(register.next)));
                }
            }
            let distinct = FxHashSet::from_iter(classes.iter().flatten()).len();
            if std::mem::replace(&mut count, distinct) == distinct {
                break;
            }
        }

        let mut members = BTreeMap::<u64, [Vec<usize>; 2]>::new();
        for side in 0..2 {
            let open =
                classes[side].iter().enumerate().filter(|&(at, _)| matched[side][at].is_none());
            open.for_each(|(index, &class)| members.entry(class).or_default()[side].push(index));
        }
        let pairs = members.into_values().flat_map(|[gold, gate]| gold.into_iter().zip(gate));
        let initial = |side: usize, index: usize| circuits[side].registers[index].initial;
        self.0.extend(pairs.filter(|&(a, b)| initial(0, a) == initial(1, b)).map(<[_; 2]>::from));
        self
    }
}
