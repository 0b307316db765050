//! Finds how long the X of power-up lasts on the gold side, as far as the structure shows.

use std::ops::Not;

use crate::equiv::model::Miter;
use crate::logic::{Algebra, Lit, Run};

const LONGEST_FLUSH: usize = 16;

#[derive(Clone, Copy)]
pub struct Flush {
    /// After this many steps, no more registers lose their X by themselves.
    pub steps: usize,
    /// Whether no output is X from then on.
    pub is_complete: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    #[default]
    Zero,
    One,
    Either,
}

impl Not for Level {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Zero => Self::One,
            Self::One => Self::Zero,
            Self::Either => Self::Either,
        }
    }
}

struct Constants;

impl Algebra for Constants {
    type Value = Level;

    fn and(&mut self, a: Level, b: Level) -> Level {
        if a.min(b) == Level::Zero { Level::Zero } else { a.max(b) }
    }

    fn xor(&mut self, a: Level, b: Level) -> Level {
        if (a, b) == (Level::One, Level::One) { Level::Zero } else { a.max(b) }
    }
}

pub fn flush(Miter { machine, rails, outputs, .. }: &Miter) -> Flush {
    let inputs = vec![Level::Either; machine.inputs.len()];
    let unknowns = Vec::from_iter(rails[0].iter().filter_map(|rails| rails.unknown));
    let clear = |state: &[Level]| {
        Vec::from_iter(unknowns.iter().copied().filter(|&it| state[it] == Level::Zero))
    };
    let mut run = Run::from_power_up(machine, &vec![Level::Either; machine.power_up.len()]);
    let mut cleared = vec![clear(run.state())];
    for _ in (0..LONGEST_FLUSH).filter(|_| !unknowns.is_empty()) {
        run.cycle(&mut Constants, &inputs);
        cleared.push(clear(run.state()));
    }
    let last = &cleared[cleared.len() - 1];
    let stays_clear = |now: &Vec<usize>| last.iter().all(|latch| now.binary_search(latch).is_ok());
    let steps = cleared.iter().rposition(|now| !stays_clear(now)).map_or(0, |step| step + 1);

    let mut state = vec![Level::Either; machine.latches.len()];
    last.iter().for_each(|&latch| state[latch] = Level::Zero);
    let mut run = Run::from_state(machine, state);
    let values = run.cycle(&mut Constants, &inputs);
    let bits = outputs.values().flat_map(|[gold, _]| gold).map(|bit| bit.unknown);
    let is_known = bits.into_iter().all(|unknown: Lit| values.get(unknown) == Level::Zero);
    Flush { steps, is_complete: is_known && stays_clear(&clear(run.state())) }
}
