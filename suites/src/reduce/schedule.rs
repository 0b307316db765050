//! Spreads lines of operands over the ALU's lanes and positions.
//!
//! Lines of any lengths share a position, a lane each, and none is padded. Where a line ends, the
//! flit goes in as `last`, which leaves the position as it was; if longer lines remain, the same
//! flit then goes in again to be kept.

use std::collections::VecDeque;

use flitforge_models::Reduction;
use flitforge_spec::packet::{FLIT_BITS, Flit};
use flitforge_testbench::drivers::{Alu, AluInputs};

use super::ReduceError;

/// The lines at one position.
struct Fold<'a> {
    position: usize,
    first_line: usize,
    lines: &'a [Vec<u64>],
    /// Which operand of each line is next.
    column: usize,
    /// Whether the lines that end in `column` have asked for their results.
    asked: bool,
    ready_at: u64,
}

impl Fold<'_> {
    fn ending_lanes(&self) -> impl Iterator<Item = usize> {
        (0..self.lines.len()).filter(|&lane| self.lines[lane].len() == self.column + 1)
    }

    fn inputs(&self, reduction: Reduction) -> AluInputs {
        let elements = self.lines.iter().map(|line| line.get(self.column).copied().unwrap_or(0));
        let bits = reduction.data_type().bits();
        AluInputs {
            valid: true,
            operand: elements.rfold(0, |flit, element| flit << bits | Flit::from(element)),
            reduction,
            position: self.position,
            first: self.column == 0,
            last: !self.asked && self.ending_lanes().next().is_some(),
        }
    }

    fn advance(&mut self, after: AluInputs, cycle: u64) {
        self.asked = after.last;
        if !after.last {
            self.column += 1;
            self.ready_at = cycle + Alu::SPACING;
        }
    }

    fn is_done(&self) -> bool {
        self.asked && self.lines.iter().all(|line| line.len() <= self.column + 1)
    }
}

/// The result of each of `lines`, none of which is empty.
pub(super) fn fold(
    alu: &mut Alu,
    reduction: Reduction,
    lines: &[Vec<u64>],
) -> Result<Vec<u64>, ReduceError> {
    let bits = reduction.data_type().bits();
    let lanes = FLIT_BITS / bits;
    let mut waiting = (0..).step_by(lanes).zip(lines.chunks(lanes));
    let mut start = |position| {
        let (first_line, lines) = waiting.next()?;
        Some(Fold { position, first_line, lines, column: 0, asked: false, ready_at: 0 })
    };
    let mut turns = VecDeque::from_iter((0..Alu::POSITIONS).map_while(&mut start));
    // For each result on its way, the lines that it ends.
    let mut due = VecDeque::new();
    let mut results = vec![0; lines.len()];

    let mut cycle = 0;
    while !(turns.is_empty() && due.is_empty()) {
        let result = if turns.front().is_some_and(|fold| fold.ready_at <= cycle) {
            let mut fold = turns.pop_front().expect("it has a front");
            let inputs = fold.inputs(reduction);
            if inputs.last {
                let ending = fold.ending_lanes().map(|lane| fold.first_line + lane);
                due.push_back(Vec::from_iter(ending));
            }
            fold.advance(inputs, cycle);
            turns.extend(if fold.is_done() { start(fold.position) } else { Some(fold) });
            alu.step(inputs)?
        } else {
            alu.idle()?
        };
        if let Some(flit) = result {
            for line in due.pop_front().expect("the ALU's timing is checked") {
                results[line] = (flit >> (line % lanes * bits)) as u64 & u64::MAX >> (64 - bits);
            }
        }
        cycle += 1;
    }
    Ok(results)
}
