//! Finds room in a switch's `PORT_LIST`.

use std::collections::{BTreeMap, BTreeSet};

use flitforge_models::bits::bits;

/// By set of ports: the entry at which its list starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct PortLists(BTreeMap<u128, usize>);

impl PortLists {
    /// Lists of just `sets`, if they fit in `entries`. One that is here already stays, and a new one
    /// keeps clear of all old ones, which routes still use until they are rewritten.
    pub fn followed_by(&self, sets: impl Iterator<Item = u128>, entries: usize) -> Option<Self> {
        let mut is_free = vec![true; entries];
        self.entries().for_each(|(entry, _)| is_free[entry] = false);
        let sets = BTreeSet::from_iter(sets.filter(|&set| set != 0));
        let place = |set: u128| {
            let length = set.count_ones() as usize;
            let room = || is_free.windows(length).position(|run| run.iter().all(|&free| free));
            let first = self.0.get(&set).copied().or_else(room)?;
            is_free[first..][..length].fill(false);
            Some((set, first))
        };
        sets.into_iter().map(place).collect::<Option<_>>().map(Self)
    }

    /// Where the list of `set` starts; 0 for the empty one.
    pub fn first(&self, set: u128) -> usize {
        self.0.get(&set).copied().unwrap_or(0)
    }

    /// Each entry in use, with its port.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().flat_map(|(&set, &first)| (first..).zip(bits(set)))
    }
}
