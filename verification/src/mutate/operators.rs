//! The ways in which an expression can be wrong. Each keeps its width.

use std::ops::Range;

use rand::Rng;

use super::syntax::{Expression, Form, Role, Root};

/// Bytes of a file, and what takes their place.
#[derive(Clone, Debug)]
pub struct Change {
    pub span: Range<usize>,
    pub new: String,
}

/// Every change to `root`. Where one of many bits could change, `random` picks it.
pub fn changes(text: &str, Root { expression, role }: &Root, random: &mut impl Rng) -> Vec<Change> {
    let old = &text[expression.span.clone()];
    let mut changes = Vec::new();
    match *role {
        Role::Condition => add_stuck(expression, &mut changes),
        Role::Value(Some(width)) if expression.form != Form::Constant => {
            changes
                .push(Change { span: expression.span.clone(), new: flipped(old, width, random) });
        }
        Role::Value(_) => {}
    }
    add_within(text, expression, random, &mut changes);
    changes
}

fn add_within(
    text: &str,
    expression: &Expression,
    random: &mut impl Rng,
    changes: &mut Vec<Change>,
) {
    let Expression { span, form, operands } = expression;
    let operand = |index: usize| &text[operands[index].span.clone()];
    let mut add = |new: String| changes.push(Change { span: span.clone(), new });
    match *form {
        Form::Constant => {
            let old = &text[span.clone()];
            let width = old.split('\'').next().and_then(|width| width.parse().ok()).unwrap_or(1);
            add(flipped(old, width, random));
        }
        Form::Unary("!" | "~") => add(operand(0).to_owned()),
        Form::Unary(symbol) => {
            add(format!("{}{}", if symbol == "|" { "&" } else { "|" }, operand(0)))
        }
        Form::Binary(symbol) => {
            add(format!("({}) {} ({})", operand(0), swapped(symbol), operand(1)));
            match symbol {
                "&" | "|" | "^" | "+" => (0..2).for_each(|index| add(operand(index).to_owned())),
                "-" | "<<" | ">>" => add(operand(0).to_owned()),
                _ => {}
            }
        }
        Form::Choice => add_stuck(&operands[0], changes),
        Form::Leaf | Form::Group => {}
    }
    operands.iter().for_each(|operand| add_within(text, operand, random, changes));
}

fn add_stuck(condition: &Expression, changes: &mut Vec<Change>) {
    changes.extend(
        ["1'b0", "1'b1"].map(|new| Change { span: condition.span.clone(), new: new.into() }),
    );
}

fn swapped(symbol: &str) -> &'static str {
    match symbol {
        "&" | "^" => "|",
        "|" => "&",
        "==" => "!=",
        "!=" => "==",
        "<" => "<=",
        "<=" => "<",
        ">" => ">=",
        ">=" => ">",
        "<<" => ">>",
        ">>" => "<<",
        "+" => "-",
        _ => "+",
    }
}

fn flipped(value: &str, width: usize, random: &mut impl Rng) -> String {
    match width {
        1 => format!("!({value})"),
        _ => format!("({value}) ^ ({width}'d1 << {})", random.random_range(0..width)),
    }
}
