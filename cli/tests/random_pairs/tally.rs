//! Counts what occurred, so that the test cannot pass by being empty.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};

use crate::equiv::Verdict;
use crate::judge::Support;
use crate::pair::Pair;
use crate::random::Mutation;
use crate::tree::Construct;

#[derive(Default)]
pub struct Tally {
    pairs: usize,
    netlists: usize,
    verdicts: BTreeMap<Verdict, usize>,
    support: BTreeMap<Support, usize>,
    constructs: BTreeMap<Construct, usize>,
    mutations: BTreeMap<Mutation, usize>,
}

impl Tally {
    pub fn add(&mut self, pair: &Pair, verdict: Verdict, support: Option<Support>) {
        self.pairs += 1;
        self.netlists += usize::from(pair.is_netlist());
        count(&mut self.verdicts, [verdict]);
        count(&mut self.support, support);
        count(&mut self.constructs, pair.constructs.iter().copied());
        count(&mut self.mutations, pair.mutations.iter().copied());
    }

    pub fn assert_fair_shares(&self) {
        use {Support::*, Verdict::*};
        self.assert_share(&self.verdicts, &[Equivalent, Different], 5);
        self.assert_share(&self.verdicts, &[Inconclusive], 30);
        self.assert_share(&self.support, &[BothAgree, BothDiffer], 10);
        self.assert_share(&self.constructs, Construct::ALL, 150);
        self.assert_share(&self.mutations, Mutation::ALL, 300);
        assert!(self.netlists >= self.pairs / 30, "only {} netlists", self.netlists);
    }

    fn assert_share<K: Ord + Debug>(&self, counts: &BTreeMap<K, usize>, keys: &[K], one_in: usize) {
        for key in keys {
            let count = counts.get(key).copied().unwrap_or(0);
            assert!(count >= self.pairs / one_in, "{key:?} in only {count} of {}", self.pairs);
        }
    }
}

fn count<K: Ord>(counts: &mut BTreeMap<K, usize>, keys: impl IntoIterator<Item = K>) {
    keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "pairs: {}, of which {} have a netlist", self.pairs, self.netlists)?;
        writeln!(f, "verdicts: {:?}", self.verdicts)?;
        writeln!(f, "why they stand: {:?}", self.support)?;
        writeln!(f, "constructs: {:?}", self.constructs)?;
        write!(f, "mutations: {:?}", self.mutations)
    }
}
