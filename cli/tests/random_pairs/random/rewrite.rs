//! Mutations of expressions and statements.

use super::Dice;
use super::logic::{OPERATOR_FAMILIES, Palette, UNARY_OPERATORS, pragma};
use crate::tree::{Driver, Expression, Statement};

pub fn operator(driver: &mut Driver, dice: &mut Dice) {
    change_an_expression(driver, dice, |expression, dice| match expression {
        Expression::Unary(operator, _) => *operator = dice.pick(UNARY_OPERATORS),
        Expression::Binary(operator, _) => {
            let family = OPERATOR_FAMILIES.iter().find(|family| family.contains(operator));
            *operator = family.map_or("<<", |family| dice.pick(family));
        }
        _ => {}
    });
}

pub fn constant(driver: &mut Driver, dice: &mut Dice) {
    change_an_expression(driver, dice, |expression, dice| match expression {
        Expression::Constant { width, .. } if dice.percent(25) => {
            *expression = Expression::Unknown { width: *width };
        }
        Expression::Constant { width, value, .. } => *value ^= 1 << dice.below(*width),
        Expression::Integer(value) => *value += 1,
        &mut Expression::Unknown { width } => {
            *expression = Expression::Constant { width, signed: false, value: dice.bits(width) };
        }
        _ => {}
    });
}

/// Applies a law of algebra, which X, widths and signs may break.
pub fn identity(driver: &mut Driver, dice: &mut Dice) {
    change_an_expression(driver, dice, |expression, _| {
        let Expression::Binary(operator, operands) = expression.clone() else { return };
        let [left, right] = *operands;
        let (binary, not) = (Expression::binary, |operand| Expression::unary("~", operand));
        *expression = match operator {
            "+" | "*" | "~^" | "&&" | "||" => binary(right, operator, left),
            "-" => binary(left, "+", Expression::unary("-", right)),
            "&" => not(binary(not(left), "|", not(right))),
            "|" => binary(binary(left.clone(), "^", right.clone()), "^", binary(left, "&", right)),
            "^" => binary(binary(left.clone(), "|", right.clone()), "-", binary(left, "&", right)),
            "<" => binary(right, ">", left),
            ">=" => Expression::unary("!", binary(left, "<", right)),
            "==" => Expression::unary("!", binary(left, "!=", right)),
            "%" => {
                let quotient = binary(left.clone(), "/", right.clone());
                binary(left, "-", binary(quotient, "*", right))
            }
            "/" => {
                let zero = Expression::Constant { width: 1, signed: true, value: 0 };
                Expression::Choice(Box::new([right, expression.clone(), zero]))
            }
            _ => return,
        };
    });
}

/// Harmless for an `if` unless its condition is X, and for a `case` unless its arms overlap.
pub fn swap_arms(driver: &mut Driver, dice: &mut Dice) {
    change_a_statement(driver, dice, |statement, _| match statement {
        Statement::If(condition, arms) => {
            *condition = Expression::unary("!", condition.clone());
            arms.reverse();
        }
        Statement::Case(case) => case.arms.reverse(),
        Statement::Sequence(parts) => parts.reverse(),
        _ => {}
    });
}

pub fn toggle_pragma(driver: &mut Driver, dice: &mut Dice) {
    driver.for_each_case(&mut |case| case.pragma = case.pragma.is_none().then(|| pragma(dice)));
}

pub fn toggle_guard(driver: &mut Driver, palette: &Palette, dice: &mut Dice) {
    change_a_statement(driver, dice, |statement, dice| match statement {
        Statement::If(Expression::Guard(..), arms) => *statement = arms[1].clone(),
        Statement::Assign(_) => {
            let (guard, guarded) = (palette.guard(dice), palette.guarded_assignment(dice));
            *statement = Statement::choose(guard, guarded, statement.clone());
        }
        _ => {}
    });
}

pub fn toggle_hidden_text(driver: &mut Driver, palette: &Palette, dice: &mut Dice) {
    change_a_statement(driver, dice, |statement, dice| match statement {
        Statement::Hidden(_, inner) if dice.percent(50) => *statement = (**inner).clone(),
        Statement::Hidden(..) => *statement = Statement::Keep,
        Statement::If(..) | Statement::Case(_) => {
            *statement = statement.clone().then(palette.hidden(dice));
        }
        _ => {}
    });
}

pub fn add_check(driver: &mut Driver, palette: &Palette, dice: &mut Dice) {
    if let Some(body) = driver.statement() {
        *body = body.clone().then(palette.check(dice));
    }
}

fn change_an_expression(
    driver: &mut Driver,
    dice: &mut Dice,
    change: impl Fn(&mut Expression, &mut Dice),
) {
    change_one(dice, change, |visit| driver.for_each_expression(visit));
}

fn change_a_statement(
    driver: &mut Driver,
    dice: &mut Dice,
    change: impl Fn(&mut Statement, &mut Dice),
) {
    if let Some(body) = driver.statement() {
        change_one(dice, change, |visit| body.for_each(visit));
    }
}

/// Applies `change` to one of the nodes that it makes a difference to.
fn change_one<Node: Clone + PartialEq>(
    dice: &mut Dice,
    change: impl Fn(&mut Node, &mut Dice),
    mut for_each: impl FnMut(&mut dyn FnMut(&mut Node)),
) {
    let (mut candidates, mut position) = (Vec::new(), 0);
    for_each(&mut |node| {
        let mut changed = node.clone();
        change(&mut changed, dice);
        if changed != *node {
            candidates.push((position, changed));
        }
        position += 1;
    });
    if candidates.is_empty() {
        return;
    }
    let (chosen, changed) = &candidates[dice.below(candidates.len() as u32) as usize];
    position = 0;
    for_each(&mut |node| {
        if position == *chosen {
            node.clone_from(changed);
        }
        position += 1;
    });
}
