//! Draws expressions and statements.

use super::Dice;
use crate::tree::{Case, Design, Expression, Guard, Hiding, Id, Pragma, Slice, Statement};

const ARITHMETIC: &[&str] = &["+", "-", "*"];
const BITWISE: &[&str] = &["&", "|", "^", "~^"];
const SHIFTS: &[&str] = &["<<", ">>", "<<<", ">>>"];
const COMPARISONS: &[&str] = &["==", "!=", "<", "<=", ">", ">="];
const LOGICAL: &[&str] = &["&&", "||"];
const DIVISIONS: &[&str] = &["/", "%"];
pub const OPERATOR_FAMILIES: [&[&str]; 6] =
    [ARITHMETIC, BITWISE, SHIFTS, COMPARISONS, LOGICAL, DIVISIONS];
pub const UNARY_OPERATORS: &[&str] = &["~", "~", "-", "!", "&", "|", "^", "$signed", "$unsigned"];

/// What logic may be drawn from.
#[derive(Clone)]
pub struct Palette {
    /// Each whole.
    pub signals: Vec<Slice>,
    /// Allows what gives X.
    pub unknowns: bool,
    /// Allows what simulation and synthesis read differently.
    pub ambiguities: bool,
}

impl Palette {
    pub fn plain(design: &Design, ids: impl IntoIterator<Item = Id>) -> Self {
        let whole = |signal: Id| Slice { signal, width: design.signals[signal].width };
        Self { signals: ids.into_iter().map(whole).collect(), unknowns: false, ambiguities: false }
    }

    pub fn slice(&self, dice: &mut Dice, most_bits: u32) -> Slice {
        let whole = dice.pick(&self.signals);
        Slice { width: whole.width.min(most_bits), ..whole }
    }

    pub fn read(&self, dice: &mut Dice) -> Expression {
        Expression::Read(dice.pick(&self.signals).signal)
    }

    fn leaf(&self, dice: &mut Dice) -> Expression {
        let width = dice.one_to(3);
        match dice.below(100) {
            0..14 => {
                Expression::Constant { width, signed: dice.percent(40), value: dice.bits(width) }
            }
            14..24 => Expression::Slice(self.slice(dice, width)),
            24..29 if self.unknowns => Expression::Unknown { width },
            _ => self.read(dice),
        }
    }

    pub fn expression(&self, dice: &mut Dice, depth: u32) -> Expression {
        if depth == 0 {
            return self.leaf(dice);
        }
        let operand = |dice: &mut Dice| {
            let depth = dice.below(depth);
            self.expression(dice, depth)
        };
        let operators = match dice.below(if self.unknowns { 130 } else { 100 }) {
            0..28 => ARITHMETIC,
            28..52 => BITWISE,
            52..64 => SHIFTS,
            64..70 => return self.condition(dice),
            70..80 => return Expression::unary(dice.pick(UNARY_OPERATORS), operand(dice)),
            80..86 => return Expression::Concatenation(Box::new([operand(dice), operand(dice)])),
            86..97 => {
                let operands = [self.condition(dice), operand(dice), operand(dice)];
                return Expression::Choice(Box::new(operands));
            }
            97..106 => &["**"],
            106..120 => DIVISIONS,
            _ => {
                let (signal, index) = (self.slice(dice, 1).signal, Box::new(operand(dice)));
                return Expression::Select { signal, index, width: dice.one_to(2) };
            }
        };
        Expression::binary(operand(dice), dice.pick(operators), operand(dice))
    }

    pub fn condition(&self, dice: &mut Dice) -> Expression {
        match dice.below(100) {
            0..20 if self.ambiguities => self.guard(dice),
            20..50 => Expression::binary(self.read(dice), dice.pick(COMPARISONS), self.leaf(dice)),
            50..58 => Expression::binary(self.read(dice), dice.pick(LOGICAL), self.leaf(dice)),
            58..66 => {
                // Only under a comparison, where its 32 bits cannot make a wide divider.
                let offset = Expression::Integer(dice.pick(&[-2, -1, 1, 2]));
                let sum = Expression::binary(self.read(dice), "+", offset);
                Expression::binary(sum, dice.pick(COMPARISONS), self.leaf(dice))
            }
            66..76 => self.read(dice),
            _ => Expression::Slice(self.slice(dice, 1)),
        }
    }

    pub fn guard(&self, dice: &mut Dice) -> Expression {
        use Guard::*;
        let slice = self.slice(dice, 2);
        let value = dice.bits(slice.width);
        let guards = [IsUnknown, ParityIsX, ParityIsNotX, Identical(value), NotIdentical(value)];
        Expression::Guard(dice.pick(&guards), slice)
    }

    pub fn assignment(&self, dice: &mut Dice) -> Statement {
        let depth = dice.below(3);
        Statement::Assign(self.expression(dice, depth))
    }

    pub fn statement(&self, dice: &mut Dice, depth: u32) -> Statement {
        if depth == 0 {
            return self.assignment(dice);
        }
        let inner = |dice: &mut Dice| {
            let depth = dice.below(depth);
            self.statement(dice, depth)
        };
        match dice.below(if self.ambiguities { 125 } else { 100 }) {
            0..15 => Statement::choose(self.condition(dice), inner(dice), Statement::Keep),
            15..45 => Statement::choose(self.condition(dice), inner(dice), inner(dice)),
            45..85 => {
                let selector = self.slice(dice, 2);
                let default = dice.percent(40).then(|| Box::new(inner(dice)));
                Statement::Case(Case { default, ..self.open_case(dice, selector) })
            }
            85..92 => inner(dice).then(self.check(dice)),
            92..100 => inner(dice).then(inner(dice)),
            100..113 => inner(dice).then(self.hidden(dice)),
            _ => Statement::choose(self.guard(dice), self.guarded_assignment(dice), inner(dice)),
        }
    }

    pub fn guarded_assignment(&self, dice: &mut Dice) -> Statement {
        let unknown = Statement::Assign(Expression::Unknown { width: 4 });
        if dice.percent(60) { unknown } else { self.assignment(dice) }
    }

    pub fn open_case(&self, dice: &mut Dice, selector: Slice) -> Case {
        let symbols = if dice.percent(50) { ['0', '1', '1', '?'] } else { ['0', '1', '0', '1'] };
        let mut arms: Vec<(String, _)> = (0..dice.one_to(2) + selector.width - 1)
            .map(|_| {
                let pattern = (0..selector.width).map(|_| dice.pick(&symbols)).collect();
                (pattern, self.assignment(dice))
            })
            .collect();
        if self.ambiguities && dice.percent(25) {
            arms.insert(0, ("x".repeat(selector.width as usize), self.assignment(dice)));
        }
        let pragma = (self.ambiguities && dice.percent(70)).then(|| pragma(dice));
        Case { selector, pragma, arms, default: None }
    }

    pub fn check(&self, dice: &mut Dice) -> Statement {
        let slice = self.slice(dice, 2);
        let check =
            if dice.percent(50) { Statement::Print(slice) } else { Statement::Assert(slice) };
        if dice.percent(60) {
            return check;
        }
        let hiding = dice.pick(&[Hiding::TranslateOff, Hiding::IfndefSynthesis]);
        Statement::Hidden(hiding, Box::new(check))
    }

    pub fn hidden(&self, dice: &mut Dice) -> Statement {
        use Hiding::*;
        let hiding = dice.pick(&[TranslateOff, IfdefSynthesis, IfndefSynthesis]);
        Statement::Hidden(hiding, Box::new(self.assignment(dice)))
    }
}

pub fn pragma(dice: &mut Dice) -> Pragma {
    dice.pick(&[
        Pragma::Comment("parallel_case"),
        Pragma::Comment("full_case"),
        Pragma::Comment("full_case parallel_case"),
        Pragma::Attribute("parallel_case"),
        Pragma::Attribute("full_case"),
        Pragma::Attribute("parallel_case, full_case"),
        Pragma::Keyword("unique"),
        Pragma::Keyword("priority"),
    ])
}
