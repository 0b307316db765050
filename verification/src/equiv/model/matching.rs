//! Which register of one circuit answers to which of the other. A wrong guess only costs time.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::logic::{Algebra, Lanes, Values};
use crate::netlist::{Circuit, Name, Register};

/// Registers that differ only further away than this are taken for alike.
const MOST_ROUNDS: usize = 64;

/// Pairs of registers with the same initial value. No register is in two.
#[derive(Clone, Default, PartialEq)]
pub struct Matching(pub Vec<[usize; 2]>);

/// The register of the gate side that a gold one is likely to equal.
#[derive(Clone, Copy)]
pub struct Partner {
    pub register: usize,
    pub is_namesake: bool,
}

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

/// By gold register: those of the gate side that share a name with it, or else nearly do.
fn namesakes([gold, gate]: &[Circuit; 2]) -> Vec<Vec<usize>> {
    let names = || {
        gate.registers
            .iter()
            .zip(0..)
            .flat_map(|(it, at)| it.names.iter().map(move |name| (name, at)))
    };
    let (exact, loose) = (FxHashMap::from_iter(names()), OnceCell::new());
    // A word that has grown was recoded, and its bits mean other things.
    let own = FxHashSet::from_iter(gold.registers.iter().flat_map(|it| &it.names));
    let is_new = |register: &&Register| !register.names.iter().any(|name| own.contains(name));
    let grown = FxHashSet::from_iter(
        gate.registers.iter().filter(is_new).flat_map(|it| &it.names).map(|it| &it.word),
    );
    let of = |register: &Register| {
        if register.names.iter().any(|name| grown.contains(&name.word)) && register.word.is_some() {
            return Vec::new();
        }
        let mut found =
            Vec::from_iter(register.names.iter().filter_map(|it| exact.get(it).copied()));
        if found.is_empty() {
            let loose = loose
                .get_or_init(|| FxHashMap::from_iter(names().map(|(it, at)| (loosely(it), at))));
            found.extend(register.names.iter().filter_map(|it| loose.get(&loosely(it))));
        }
        found
    };
    gold.registers.iter().map(of).collect()
}

/// The same for `u.count[3]`, `u/count_reg[3]` and `u_count_reg_3_`.
fn loosely(name: &Name) -> String {
    let index = name.index.map(|index| index.to_string());
    let parts = name.word.split(|c: char| !c.is_alphanumeric()).chain(index.as_deref());
    parts.filter(|part| !matches!(*part, "" | "reg")).flat_map(|part| [part, " "]).collect()
}

impl Matching {
    pub fn by_name(circuits: &[Circuit; 2]) -> Self {
        let initial = |side: usize, index: usize| circuits[side].registers[index].initial;
        let mut taken = FxHashSet::default();
        let pairs = namesakes(circuits).into_iter().enumerate().filter_map(|(ours, theirs)| {
            let fits = |&at: &usize| initial(1, at) == initial(0, ours) && taken.insert(at);
            Some([ours, theirs.into_iter().find(fits)?])
        });
        Self(pairs.collect())
    }

    /// By gold register: its twin, or else a register that synthesis may have merged it into.
    pub fn partners(&self, circuits: &[Circuit; 2]) -> Vec<Option<Partner>> {
        let namesakes = namesakes(circuits);
        let named = |found: &Vec<usize>| {
            found.first().map(|&register| Partner { register, is_namesake: true })
        };
        let mut partners = Vec::from_iter(namesakes.iter().map(named));
        for &[gold, register] in &self.0 {
            let is_namesake = namesakes[gold].contains(&register);
            partners[gold] =
                partners[gold].filter(|_| !is_namesake).or(Some(Partner { register, is_namesake }));
        }
        partners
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
                let mut values = Values::new(circuit.gates.size());
                for (name, bits) in &circuit.inputs {
                    for (index, &bit) in bits.iter().enumerate() {
                        values.set(bit, noise((name, index, round)));
                    }
                }
                for (index, register) in circuit.registers.iter().enumerate() {
                    values.set(
                        register.value,
                        noise((matched[side][index].unwrap_or(classes[index]), round)),
                    );
                }
                circuit.gates.evaluate_known(algebra, &mut values);
                for (class, register) in classes.iter_mut().zip(&circuit.registers) {
                    let [_, next, load, loaded] = register.inputs().map(|pin| values.get(pin));
                    *class = noise((*class, algebra.and(!load, next), algebra.and(load, loaded)));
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
