//! A level-sensitive `statetable` with one node, as a latch.

use super::refusal::Refusal;
use super::syntax::{Group, words};
use super::{Function, Store};

const MOST_INPUTS: usize = 8;

pub struct Table<'a> {
    pub inputs: Vec<&'a str>,
    rows: Vec<Row>,
}

struct Row {
    /// What each input must be, and then the node, if it matters.
    when: Vec<Option<bool>>,
    then: Next,
}

#[derive(Clone, Copy)]
enum Next {
    Level(bool),
    Unchanged,
    Unknown,
}

impl<'a> Table<'a> {
    pub fn of(cell: &'a Group, node: &str) -> Result<Self, Refusal> {
        let [group] = Vec::from_iter(cell.groups("statetable"))[..] else {
            return Err(format!("the node `{node}` without exactly one `statetable`"));
        };
        let ([inputs, nodes], Some(text)) = (&group.arguments[..], group.attribute("table")) else {
            return Err("a `statetable` without inputs, nodes or a `table`".into());
        };
        let inputs = Vec::from_iter(words(inputs));
        match Vec::from_iter(words(nodes))[..] {
            [only] if only == node => {}
            [] | [_] => return Err(format!("the node `{node}`, which its `statetable` lacks")),
            ref nodes => return Err(format!("a `statetable` with {} nodes", nodes.len())),
        }
        if inputs.len() > MOST_INPUTS {
            return Err(format!("a `statetable` with over {MOST_INPUTS} inputs"));
        }
        let mut rows = Vec::new();
        for row in text.split(',').map(str::trim).filter(|row| !row.is_empty()) {
            // A row with `L/H` or `H/L` stands for two.
            rows.push(Row::read(row, inputs.len(), false)?);
            rows.push(Row::read(row, inputs.len(), true)?);
        }
        Ok(Self { inputs, rows })
    }

    /// A measure of the work in [`Self::latch`].
    pub fn steps(&self) -> usize {
        self.rows.len() << self.inputs.len()
    }

    pub fn latch(&self, inputs: &[Function]) -> Result<Store, Refusal> {
        let (mut enable, mut data) = (Vec::new(), Vec::new());
        for case in 0..1 << inputs.len() {
            let loaded = match [false, true].map(|state| self.next(case, state)) {
                [Some(false), Some(true)] => None,
                [Some(true), Some(false)] => return Err("a `statetable` that oscillates".into()),
                [Some(level), Some(_)] => Some(level),
                _ => return Err("a `statetable` that leaves its node unknown".into()),
            };
            enable.push(Some(loaded.is_some()));
            data.push(loaded);
        }
        Ok(Store::latch(function_of(&enable, inputs), function_of(&data, inputs)))
    }

    /// The first input is the highest bit of `case`.
    fn next(&self, case: usize, state: bool) -> Option<bool> {
        let inputs = (0..self.inputs.len()).rev().map(|bit| case >> bit & 1 == 1);
        let levels = Vec::from_iter(inputs.chain([state]));
        let fits = |(wanted, &level): (&Option<bool>, _)| wanted.is_none_or(|it| it == level);
        match self.rows.iter().find(|row| row.when.iter().zip(&levels).all(fits))?.then {
            Next::Level(level) => Some(level),
            Next::Unchanged => Some(state),
            Next::Unknown => None,
        }
    }
}

impl Row {
    fn read(text: &str, inputs: usize, is_second: bool) -> Result<Self, Refusal> {
        let malformed = || format!("the malformed `statetable` row `{text}`");
        let level = |word| match word {
            "L" | "H" => Ok(Some(word == "H")),
            "L/H" | "H/L" => Ok(Some((word == "H/L") != is_second)),
            "-" => Ok(None),
            "R" | "F" | "~R" | "~F" => Err("a `statetable` with an edge".to_owned()),
            _ => Err(malformed()),
        };
        let fields = Vec::from_iter(text.split(':').map(str::trim));
        let [given, state, next] = fields[..] else { return Err(malformed()) };
        let when: Vec<_> = words(given).chain([state]).map(level).collect::<Result<_, _>>()?;
        let then = match next {
            "N" => Next::Unchanged,
            "X" => Next::Unknown,
            _ => level(next)?.map_or(Next::Unknown, Next::Level),
        };
        if when.len() == inputs + 1 { Ok(Self { when, then }) } else { Err(malformed()) }
    }
}

/// A function with these values, where they matter. It names no input that it can do without, so
/// that an X on such an input does no harm.
fn function_of(values: &[Option<bool>], inputs: &[Function]) -> Function {
    let [input, others @ ..] = inputs else { return Function::Constant(values[0] == Some(true)) };
    let (low, high) = values.split_at(values.len() / 2);
    let pairs = || low.iter().zip(high);
    if pairs().all(|(low, high)| low.is_none() || high.is_none() || low == high) {
        return function_of(&Vec::from_iter(pairs().map(|(low, high)| low.or(*high))), others);
    }
    let input = input.clone();
    match (function_of(low, others), function_of(high, others)) {
        (Function::Constant(false), Function::Constant(true)) => input,
        (Function::Constant(true), Function::Constant(false)) => !input,
        (Function::Constant(false), high) => input & high,
        (Function::Constant(true), high) => !input | high,
        (low, Function::Constant(false)) => !input & low,
        (low, Function::Constant(true)) => input | low,
        (low, high) => !input.clone() & low | input & high,
    }
}
