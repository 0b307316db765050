//! Things that wait for their cycle.

use std::collections::BTreeMap;

/// A queue in the order of the cycles in which its items are due, and then of their arrival.
#[derive(Clone, Debug)]
pub struct Agenda<T> {
    items: BTreeMap<(u64, u64), T>,
    added: u64,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), added: 0 }
    }
}

impl<T> Agenda<T> {
    /// Adds an item that is due in `cycle`.
    pub fn add(&mut self, cycle: u64, item: T) {
        self.added += 1;
        self.items.insert((cycle, self.added), item);
    }

    /// The first item, if it is due by `cycle`.
    pub fn due(&self, cycle: u64) -> Option<&T> {
        self.items.first_key_value().filter(|(key, _)| key.0 <= cycle).map(|(_, item)| item)
    }

    /// Removes and returns that item.
    pub fn take(&mut self, cycle: u64) -> Option<T> {
        self.items.first_entry().filter(|next| next.key().0 <= cycle).map(|next| next.remove())
    }

    /// Whether nothing waits.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}
