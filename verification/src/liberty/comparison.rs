//! Whether two definitions of a cell, as in two corners of a library, do the same.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::{Behaviour, Cell, Function, Level, Port, Role, StoreKind};

/// Functions of more must be written alike.
const MOST_VARIABLES: usize = 12;

pub fn do_the_same(first: &Cell, second: &Cell) -> bool {
    if signal_ports(first) != signal_ports(second) {
        return false;
    }
    if (&first.behaviour, &second.behaviour) == (&Behaviour::Macro, &Behaviour::Macro) {
        return true;
    }
    let (Some(ours), Some(theirs)) = (Outline::of(first), Outline::of(second)) else {
        return false;
    };
    let mut pairs = ours.functions.values().zip(theirs.functions.values());
    ours.stores == theirs.stores
        && ours.functions.keys().eq(theirs.functions.keys())
        && pairs.all(|(ours, theirs)| are_equal([(first, ours), (second, theirs)]))
}

fn signal_ports(cell: &Cell) -> BTreeSet<&Port> {
    cell.ports.iter().filter(|port| !matches!(port.role, Role::Power | Role::Ground)).collect()
}

/// A pin or a store's variable, named so that the order of the ports does not matter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Name<'a> {
    Pin(&'a str, usize),
    Store(usize, bool),
}

#[derive(Default)]
struct Outline<'a> {
    /// By what each belongs to, and what it is for.
    functions: BTreeMap<(Name<'a>, &'static str), &'a Function>,
    stores: Vec<[Level; 2]>,
}

impl<'a> Outline<'a> {
    fn of(cell: &'a Cell) -> Option<Self> {
        let Behaviour::Known { outputs, stores } = &cell.behaviour else { return None };
        let mut outline = Self::default();
        for output in outputs {
            let name = Name::Pin(&cell.ports[output.pin.port].name, output.pin.bit);
            outline.functions.insert((name, "value"), &output.value);
            outline.functions.extend(output.floats.iter().map(|it| ((name, "floats"), it)));
        }
        for (index, store) in stores.iter().enumerate() {
            let own = match &store.kind {
                StoreKind::FlipFlop { clock, next } => [("clock", clock), ("next", next)],
                StoreKind::Latch { enable, data } => [("enable", enable), ("data", data)],
            };
            let all = own.into_iter().chain([("clear", &store.clear), ("preset", &store.preset)]);
            outline.functions.extend(all.map(|(job, it)| ((Name::Store(index, false), job), it)));
            outline.stores.push(store.both);
        }
        Some(outline)
    }
}

fn are_equal(sides: [(&Cell, &Function); 2]) -> bool {
    let mut names = IndexSet::new();
    let [first, second] = sides.map(|(cell, function)| numbered(cell, function, &mut names));
    first == second
        || names.len() <= MOST_VARIABLES
            && (0..1 << names.len()).all(|case| value(&first, case) == value(&second, case))
}

/// The function with each variable as the store whose index is its place in `names`.
fn numbered<'a>(cell: &'a Cell, function: &Function, names: &mut IndexSet<Name<'a>>) -> Function {
    let mut both =
        |pair: &[Function; 2]| Box::new(pair.each_ref().map(|it| numbered(cell, it, names)));
    let name = match function {
        Function::Constant(_) => return function.clone(),
        Function::And(pair) => return Function::And(both(pair)),
        Function::Or(pair) => return Function::Or(both(pair)),
        Function::Xor(pair) => return Function::Xor(both(pair)),
        Function::Not(inner) => return !numbered(cell, inner, names),
        Function::Pin(pin) => Name::Pin(&cell.ports[pin.port].name, pin.bit),
        Function::Store { index, second } => Name::Store(*index, *second),
    };
    Function::Store { index: names.insert_full(name).0, second: false }
}

/// Of a [`numbered`] function, with a bit of `case` for each variable.
fn value(function: &Function, case: usize) -> bool {
    match function {
        Function::Constant(level) => *level,
        Function::Pin(_) => unreachable!("a numbered function has no pins"),
        Function::Store { index, .. } => case >> index & 1 == 1,
        Function::Not(inner) => !value(inner, case),
        Function::And(pair) => pair.iter().all(|it| value(it, case)),
        Function::Or(pair) => pair.iter().any(|it| value(it, case)),
        Function::Xor(pair) => value(&pair[0], case) != value(&pair[1], case),
    }
}
