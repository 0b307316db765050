//! Finds the first cycles, in which an output only shows what a pipeline held at power-up.

use std::ops::Not;

use super::miter::Miter;
use crate::logic::{Algebra, Run};

/// An output that still shows power-up contents after this many cycles is compared from the first.
pub const LONGEST_FLUSH: usize = 16;

/// What a bit depends on, as far as the structure shows.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    #[default]
    Zero,
    One,
    Inputs,
    PowerUp,
}

impl Not for Source {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Zero => Self::One,
            Self::One => Self::Zero,
            other => other,
        }
    }
}

struct Dependence;

impl Algebra for Dependence {
    type Value = Source;

    fn and(&mut self, a: Source, b: Source) -> Source {
        if a.min(b) == Source::Zero { Source::Zero } else { a.max(b) }
    }

    fn xor(&mut self, a: Source, b: Source) -> Source {
        if (a, b) == (Source::One, Source::One) { Source::Zero } else { a.max(b) }
    }
}

/// By output and bit: the set of cycles in which both sides show power-up contents, if that ends.
pub fn junk_cycles(miter: &Miter) -> Vec<Vec<u32>> {
    let machine = &miter.machine;
    let mut run = Run::from_power_up(machine, &vec![Source::PowerUp; machine.power_up.len()]);
    let mut junk = Vec::from_iter(miter.outputs.values().map(|[gold, _]| vec![0; gold.len()]));
    for cycle in 0..=LONGEST_FLUSH {
        let values = run.cycle(&mut Dependence, &vec![Source::Inputs; machine.inputs.len()]);
        for (junk, [gold, gate]) in junk.iter_mut().zip(miter.outputs.values()) {
            for (junk, (gold, gate)) in junk.iter_mut().zip(gold.iter().zip(gate)) {
                let shows = [gold, gate].map(|bit| values.get(bit.value) == Source::PowerUp);
                if cycle == LONGEST_FLUSH && shows.contains(&true) {
                    *junk = 0;
                } else if shows == [true; 2] {
                    *junk |= 1 << cycle;
                }
            }
        }
    }
    junk
}
