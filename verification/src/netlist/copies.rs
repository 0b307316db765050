//! Registers that are copies of each other, which synthesis merges.

use rustc_hash::FxHashMap;

use super::gates::Gate;
use super::{Circuit, Unknowns};
use crate::logic::{Graph, Lit, Trit, Values};

/// Registers that differ only further away than this are left as they are.
const MOST_ROUNDS: usize = 16;

impl Circuit {
    /// Drops each copy that is not `kept`, in favour of another. They then power up alike.
    pub fn merge_copies(&mut self, kept: &[bool]) {
        let Some(classes) = self.classes() else { return };
        let mut order = Vec::from_iter(0..self.registers.len());
        order.sort_by_key(|&index| self.registers[index].value);
        let (mut firsts, mut is_dropped) = (FxHashMap::default(), vec![false; order.len()]);
        let mut is_kept = kept.to_vec();
        // The one that stays must come first among the gates, so it takes over the others' names.
        for index in order {
            let first = *firsts.entry(classes[index]).or_insert(index);
            if first != index && !(is_kept[first] && is_kept[index]) {
                let (value, names) =
                    (self.registers[index].value, std::mem::take(&mut self.registers[index].names));
                self.gates.replace(value, Gate::And(self.registers[first].value, Lit::TRUE));
                self.registers[first].names.extend(names);
                (is_kept[first], is_dropped[index]) = (is_kept[first] || is_kept[index], true);
            }
        }
        let mut is_dropped = is_dropped.into_iter();
        self.registers.retain(|_| is_dropped.next() == Some(false));
    }

    /// By register. Those of one class start alike, and have the very same logic if they are alike.
    fn classes(&self) -> Option<Vec<usize>> {
        let mut classes =
            Vec::from_iter(self.registers.iter().map(|it| it.initial.map_or(2, usize::from)));
        let mut count = 0;
        for _ in 0..MOST_ROUNDS {
            let (mut graph, mut values) =
                (Graph::default(), Values::<Trit>::new(self.gates.size()));
            let mut any = || Trit { value: graph.variable(), unknown: Lit::FALSE };
            self.inputs.values().flatten().for_each(|&input| values.set(input, any()));
            let states = Vec::from_iter((0..classes.len() + 3).map(|_| any()));
            self.registers
                .iter()
                .zip(&classes)
                .for_each(|(it, &class)| values.set(it.value, states[class]));
            self.gates.evaluate(|_| true, &mut graph, &mut values, &mut Unknowns::Kept);

            let mut numbers = FxHashMap::default();
            for (class, register) in classes.iter_mut().zip(&self.registers) {
                let (pins, next) = (register.inputs().map(|pin| values.get(pin)), numbers.len());
                *class = *numbers
                    .entry((*class, pins.map(|pin| [pin.value, pin.unknown])))
                    .or_insert(next);
            }
            if numbers.len() == classes.len()
                || std::mem::replace(&mut count, numbers.len()) == count
            {
                return Some(classes);
            }
        }
        None
    }
}
