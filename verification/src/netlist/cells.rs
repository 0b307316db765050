//! What Yosys's combinational cells compute.

use std::iter;

use super::Cell;
use crate::logic::{Algebra, Graph, Lit};

/// The values at a cell's inputs.
pub struct Operands {
    pub a: Vec<Lit>,
    pub b: Vec<Lit>,
    pub select: Vec<Lit>,
}

/// What stands for X.
#[derive(Clone, Copy)]
pub enum Unknown {
    /// One variable, which the circuit's user knows to be special.
    Marked(Lit),
    /// A new variable for each bit.
    Free,
}

impl Unknown {
    pub fn bit(self, graph: &mut Graph) -> Lit {
        match self {
            Self::Marked(mark) => mark,
            Self::Free => graph.variable(),
        }
    }
}

/// The cell's output `Y`, unless its kind is not one of these.
pub fn output(
    graph: &mut Graph,
    cell: &Cell,
    operands: &Operands,
    unknown: Unknown,
) -> Option<Vec<Lit>> {
    let Operands { a, b, select } = operands;
    let width = cell.bits("Y").len();
    let (a_signed, b_signed) = (cell.number("A_SIGNED") != 0, cell.number("B_SIGNED") != 0);
    let both = |width| [a, b].map(|word| resized(word, width, a_signed && b_signed));
    let sign = a.last().copied().filter(|_| a_signed).unwrap_or_default();
    let widened = || resized(a, width.max(a.len()), a_signed);

    let word = match cell.kind.as_str() {
        "$pos" | "$buf" | "$_BUF_" => widened(),
        "$not" | "$_NOT_" => widened().into_iter().map(|bit| !bit).collect(),
        "$neg" => graph.subtract(&vec![Lit::FALSE; width], &widened()).0,
        "$mux" | "$_MUX_" => graph.choose(select[0], b, a),
        "$pmux" => one_of(graph, select, b, a),
        "$shr" => graph.window(&widened(), b, width, Lit::FALSE),
        "$sshr" => graph.window(&widened(), b, width, sign),
        "$shift" => window_at(graph, &widened(), (b, b_signed), width, Lit::FALSE),
        "$shiftx" => {
            let within = window_at(graph, a, (b, b_signed), width, Lit::FALSE);
            let beyond =
                window_at(graph, &vec![Lit::FALSE; a.len()], (b, b_signed), width, Lit::TRUE);
            graph.bitwise(&within, &beyond, |graph, bit, is_beyond| {
                let unknown = unknown.bit(graph);
                graph.mux(is_beyond, unknown, bit)
            })
        }
        "$shl" | "$sshl" => {
            let reversed = Vec::from_iter(resized(a, width, a_signed).into_iter().rev());
            graph.window(&reversed, b, width, Lit::FALSE).into_iter().rev().collect()
        }
        kind => match arithmetic(graph, kind, both(width)) {
            Some(word) => word,
            // One more bit lets a difference show its sign.
            None => vec![condition(graph, kind, [a, b], both(a.len().max(b.len()) + 1))?],
        },
    };
    Some(resized(&word, width, false))
}

fn arithmetic(graph: &mut Graph, kind: &str, [a, b]: [Vec<Lit>; 2]) -> Option<Vec<Lit>> {
    Some(match kind {
        "$and" | "$_AND_" => graph.bitwise(&a, &b, Graph::and),
        "$or" | "$_OR_" => graph.bitwise(&a, &b, Graph::or),
        "$xor" | "$_XOR_" => graph.bitwise(&a, &b, Graph::xor),
        "$xnor" | "$_XNOR_" => graph.bitwise(&a, &b, |graph, a, b| !graph.xor(a, b)),
        "$add" => graph.add(&a, &b, Lit::FALSE).0,
        "$sub" => graph.subtract(&a, &b).0,
        "$mul" => graph.multiply(&a, &b),
        _ => return None,
    })
}

fn condition(
    graph: &mut Graph,
    kind: &str,
    [a, b]: [&[Lit]; 2],
    [left, right]: [Vec<Lit>; 2],
) -> Option<Lit> {
    let mut is_less = |a: &[Lit], b: &[Lit]| graph.subtract(a, b).0[a.len() - 1];
    Some(match kind {
        "$lt" => is_less(&left, &right),
        "$gt" => is_less(&right, &left),
        "$ge" => !is_less(&left, &right),
        "$le" => !is_less(&right, &left),
        "$eq" | "$eqx" => graph.equal(&left, &right),
        "$ne" | "$nex" => !graph.equal(&left, &right),
        "$reduce_and" => graph.all(a),
        "$reduce_or" | "$reduce_bool" => graph.any(a),
        "$reduce_xor" => graph.parity(a),
        "$reduce_xnor" => !graph.parity(a),
        "$logic_not" => !graph.any(a),
        "$logic_and" | "$logic_or" => {
            let truths = [graph.any(a), graph.any(b)];
            if kind == "$logic_and" { graph.all(&truths) } else { graph.any(&truths) }
        }
        _ => return None,
    })
}

fn resized(word: &[Lit], width: usize, is_signed: bool) -> Vec<Lit> {
    let fill = word.last().copied().filter(|_| is_signed).unwrap_or_default();
    word.iter().copied().chain(iter::repeat(fill)).take(width).collect()
}

pub fn constant(value: usize, width: usize) -> Vec<Lit> {
    let bit = |index| value.checked_shr(index).is_some_and(|rest| rest & 1 == 1).into();
    (0..width as u32).map(bit).collect()
}

/// A window that may also start below the word.
fn window_at(
    graph: &mut Graph,
    word: &[Lit],
    (offset, is_signed): (&[Lit], bool),
    width: usize,
    fill: Lit,
) -> Vec<Lit> {
    if !is_signed {
        return graph.window(word, offset, width, fill);
    }
    // With this much room, an offset that stays negative reads as one beyond the end.
    let bits = offset.len() + (word.len() + 2 * width).ilog2() as usize + 2;
    let (offset, _) = graph.add(&resized(offset, bits, true), &constant(width, bits), Lit::FALSE);
    graph.window(&[&vec![fill; width], word].concat(), &offset, width, fill)
}

/// The case whose bit of `select` is set, as a `case` statement has it.
fn one_of(graph: &mut Graph, select: &[Lit], cases: &[Lit], default: &[Lit]) -> Vec<Lit> {
    let mut picked = vec![Lit::FALSE; default.len()];
    for (&is_picked, case) in select.iter().zip(cases.chunks(default.len())) {
        picked = graph.bitwise(&picked, case, |graph, so_far, bit| {
            let bit = graph.and(is_picked, bit);
            graph.or(so_far, bit)
        });
    }
    let has_case = graph.any(select);
    graph.choose(has_case, &picked, default)
}
