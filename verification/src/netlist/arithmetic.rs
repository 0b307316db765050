//! The operators that give X if any bit of their operands is X.

use super::Cell;
use super::gates::Gates;
use super::operands::{Outcome, constant, resized};
use crate::logic::{Algebra, Lit, Operator, Words};

/// `None` unless the cell is one of them.
pub fn outcome(gates: &mut Gates, cell: &Cell, a: &[Lit], b: &[Lit]) -> Option<Outcome> {
    let (a_signed, b_signed) = (cell.number("A_SIGNED") != 0, cell.number("B_SIGNED") != 0);
    let (width, is_signed) = (cell.bits("Y").len(), a_signed && b_signed);
    let both = |width| [a, b].map(|word| resized(word, width, is_signed));
    // One more bit lets a difference or a magnitude show its sign.
    let [left, right] = both(a.len().max(b.len()) + 1);
    let mut is_less = |a: &[Lit], b: &[Lit]| gates.subtract(a, b).0[a.len() - 1];
    let word = match (cell.kind.as_str(), both(width)) {
        ("$lt", _) => vec![is_less(&left, &right)],
        ("$gt", _) => vec![is_less(&right, &left)],
        ("$ge", _) => vec![!is_less(&left, &right)],
        ("$le", _) => vec![!is_less(&right, &left)],
        ("$neg", _) => gates.negated_if(Lit::TRUE, &resized(a, width, a_signed)),
        ("$add", [a, b]) => gates.add(&a, &b, Lit::FALSE).0,
        ("$sub", [a, b]) => gates.subtract(&a, &b).0,
        ("$mul", [a, b]) => gates.multiply(&a, &b),
        (kind @ ("$div" | "$mod"), _) => {
            let [quotient, remainder] = divide(gates, &left, &right);
            let word = resized(if kind == "$div" { &quotient } else { &remainder }, width, true);
            return Some(Outcome { word, fails: Some((!gates.any(b), "a division by zero")) });
        }
        ("$pow", _) => return Some(power(gates, (a, a_signed), (b, b_signed), width)),
        _ => return None,
    };
    Some(Outcome { word, fails: None })
}

pub fn operator(kind: &str) -> Option<Operator> {
    match kind {
        "$add" => Some(Operator::Add),
        "$sub" => Some(Operator::Subtract),
        "$mul" => Some(Operator::Multiply),
        _ => None,
    }
}

/// Of signed words. It rounds towards zero.
fn divide(gates: &mut Gates, dividend: &[Lit], divisor: &[Lit]) -> [Vec<Lit>; 2] {
    let signs = [dividend, divisor].map(|word| word[word.len() - 1]);
    let magnitudes = [gates.negated_if(signs[0], dividend), gates.negated_if(signs[1], divisor)];
    let [quotient, remainder] = gates.divide(&magnitudes[0], &magnitudes[1]);
    let is_negative = gates.xor(signs[0], signs[1]);
    [gates.negated_if(is_negative, &quotient), gates.negated_if(signs[0], &remainder)]
}

/// Each operand with whether it is signed.
fn power(
    gates: &mut Gates,
    base: (&[Lit], bool),
    exponent: (&[Lit], bool),
    width: usize,
) -> Outcome {
    let (one, mut square) = (constant(1, width), resized(base.0, width, base.1));
    let significant = exponent.0.iter().rposition(|&bit| bit != Lit::FALSE).map_or(0, |it| it + 1);
    let mut word = one.clone();
    for (place, &bit) in exponent.0[..significant].iter().enumerate() {
        if place > 0 {
            square = gates.multiply(&square, &square);
        }
        let factor = gates.choose(bit, &square, &one);
        word = gates.multiply(&word, &factor);
    }

    // With a negative exponent, only 1 and -1 leave more than a fraction.
    let is_negative = exponent.0.last().copied().filter(|_| exponent.1).unwrap_or_default();
    let whole = resized(base.0, base.0.len() + 1, base.1);
    let is_unit =
        [constant(1, whole.len()), vec![Lit::TRUE; whole.len()]].map(|it| gates.equal(&whole, &it));
    let (is_unit, is_zero) = (gates.any(&is_unit), !gates.any(base.0));
    let vanishes = gates.and(is_negative, !is_unit);
    let word = gates.choose(vanishes, &constant(0, width), &word);
    Outcome { word, fails: Some((gates.and(is_negative, is_zero), "zero to a negative power")) }
}
