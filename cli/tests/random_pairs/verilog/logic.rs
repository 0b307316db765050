//! Writes expressions and statements.

use super::printer::{Dialect, Printer};
use crate::tree::{Case, Expression, Guard, Hiding, Pragma, Slice, Statement};

pub fn indent(text: &str) -> String {
    format!("  {}", text.replace('\n', "\n  "))
}

pub fn block(statements: &[String]) -> String {
    format!("begin\n{}\nend", indent(&statements.join("\n")))
}

impl Printer<'_> {
    pub fn slice(&self, slice: Slice) -> String {
        format!("{}[{}:0]", self.name(slice.signal), slice.width - 1)
    }

    pub fn expression(&self, expression: &Expression) -> String {
        let text = |operand| self.expression(operand);
        match expression {
            Expression::Read(id) => self.name(*id).to_owned(),
            Expression::Slice(slice) => self.slice(*slice),
            Expression::Constant { width, signed, value } => {
                format!("{width}'{}d{value}", if *signed { "s" } else { "" })
            }
            Expression::Integer(value) => format!("({value})"),
            Expression::Unknown { width } => format!("{width}'bx"),
            Expression::Unary(operator, operand) => format!("({operator}({}))", text(operand)),
            // Under a negative exponent Icarus takes such a base for -1, against the standard.
            Expression::Binary("**", operands) if matches!(operands[0], Expression::Constant { width, signed: false, value } if value + 1 == 1 << width) =>
            {
                format!("({} ** $unsigned({}))", text(&operands[0]), text(&operands[1]))
            }
            Expression::Binary(operator, operands) => {
                format!("({} {operator} {})", text(&operands[0]), text(&operands[1]))
            }
            Expression::Choice(operands) => {
                let [condition, taken, otherwise] = operands.each_ref().map(text);
                format!("({condition} ? {taken} : {otherwise})")
            }
            Expression::Concatenation(parts) => {
                format!("{{{}, {}}}", text(&parts[0]), text(&parts[1]))
            }
            Expression::Select { signal, index, width } => {
                let range = if *width > 1 { format!(" +: {width}") } else { String::new() };
                format!("{}[{}{range}]", self.name(*signal), text(index))
            }
            Expression::Guard(guard, slice) => self.guard(*guard, *slice),
        }
    }

    fn guard(&self, guard: Guard, slice: Slice) -> String {
        let (bits, width) = (self.slice(slice), slice.width);
        match (guard, self.dialect == Dialect::Synthesis) {
            (Guard::IsUnknown | Guard::ParityIsX, true) => "1'b0".to_owned(),
            (Guard::ParityIsNotX, true) => "1'b1".to_owned(),
            (Guard::Identical(value), true) => format!("({bits} == {width}'d{value})"),
            (Guard::NotIdentical(value), true) => format!("({bits} != {width}'d{value})"),
            (Guard::IsUnknown, _) if self.dialect == Dialect::Source => {
                format!("$isunknown({bits})")
            }
            (Guard::IsUnknown | Guard::ParityIsX, false) => format!("(^{bits} === 1'bx)"),
            (Guard::ParityIsNotX, false) => format!("(^{bits} !== 1'bx)"),
            (Guard::Identical(value), false) => format!("({bits} === {width}'d{value})"),
            (Guard::NotIdentical(value), false) => format!("({bits} !== {width}'d{value})"),
        }
    }

    /// `assign` stands before each value, as `q <=` does.
    pub fn statement(&self, statement: &Statement, assign: &str) -> String {
        let text = |inner| self.statement(inner, assign);
        let has_checks = matches!(self.dialect, Dialect::Source | Dialect::Simulation);
        match statement {
            Statement::Assign(value) => format!("{assign} {};", self.expression(value)),
            // Yosys 0.69 lets an earlier `<=` within a branch win over a bare later one.
            Statement::Sequence(parts) if self.dialect == Dialect::Synthesis => {
                block(&[text(&parts[0]), format!("if (1) {}", block(&[text(&parts[1])]))])
            }
            Statement::Sequence(parts) => block(&parts.each_ref().map(text)),
            Statement::If(condition, arms) => {
                let condition = self.expression(condition);
                let taken = format!("if ({condition}) {}", block(&[text(&arms[0])]));
                match &arms[1] {
                    Statement::Keep => taken,
                    otherwise => format!("{taken} else {}", block(&[text(otherwise)])),
                }
            }
            Statement::Case(case) => self.case(case, assign),
            Statement::Hidden(hiding, inner) => {
                let (start, end) = match hiding {
                    Hiding::TranslateOff => {
                        ("// synopsys translate_off", "// synopsys translate_on")
                    }
                    Hiding::IfdefSynthesis => ("`ifdef SYNTHESIS", "`endif"),
                    Hiding::IfndefSynthesis => ("`ifndef SYNTHESIS", "`endif"),
                };
                format!("{start}\n{}\n{end}", text(inner))
            }
            Statement::Print(slice) if has_checks => {
                format!("if (&{0}) $display(\"%b\", {0});", self.slice(*slice))
            }
            Statement::Assert(slice) if has_checks => {
                format!("assert ({} !== 2'd3) else $error(\"three\");", self.slice(*slice))
            }
            Statement::Keep | Statement::Print(_) | Statement::Assert(_) => "begin end".to_owned(),
        }
    }

    pub fn case(&self, case: &Case, assign: &str) -> String {
        let (before, after) = match case.pragma {
            None => Default::default(),
            Some(Pragma::Comment(words)) => (String::new(), format!(" // synopsys {words}")),
            Some(Pragma::Attribute(words)) => (format!("(* {words} *) "), String::new()),
            Some(Pragma::Keyword(word)) => (format!("{word} "), String::new()),
        };
        let has_wildcard = case.arms.iter().any(|(pattern, _)| pattern.contains('?'));
        let keyword = if has_wildcard { "casez" } else { "case" };
        let arms = (case.arms.iter())
            .filter(|(pattern, _)| self.dialect != Dialect::Synthesis || !pattern.contains('x'))
            .map(|(pattern, arm)| (format!("{}'b{pattern}", pattern.len()), arm))
            .chain(case.default.as_deref().map(|arm| ("default".to_owned(), arm)))
            .map(|(label, arm)| format!("{label}: {}", self.statement(arm, assign)));
        let arms = indent(&arms.collect::<Vec<_>>().join("\n"));
        format!("{before}{keyword} ({}){after}\n{arms}\nendcase", self.slice(case.selector))
    }

    /// Updates `variable`, which has `width` bits, with blocking assignments.
    pub fn update(&self, statement: &Statement, variable: &str, width: u32) -> String {
        if self.dialect != Dialect::Merging {
            return self.statement(statement, &format!("{variable} ="));
        }
        // Both arms run, and `?:` chooses. The values that wait for that are kept on a stack.
        let text = |inner| self.update(inner, variable, width);
        let merge = |condition: String, taken: String, otherwise: String| {
            let (stack, top) = (format!("{variable}_stack"), format!("[{}:0]", width - 1));
            block(&[
                format!("{stack} = {{{stack}, {variable}}};"),
                taken,
                format!("{{{variable}, {stack}{top}}} = {{{stack}{top}, {variable}}};"),
                otherwise,
                format!("{variable} = {condition} ? {stack}{top} : {variable};"),
                format!("{stack} = {stack} >> {width};"),
            ])
        };
        match statement {
            Statement::If(condition, arms) => {
                merge(self.expression(condition), text(&arms[0]), text(&arms[1]))
            }
            Statement::Case(case) => {
                let default = text(case.default.as_deref().unwrap_or(&Statement::Keep));
                case.arms.iter().rfold(default, |later, (pattern, arm)| {
                    merge(self.matches(case.selector, pattern), text(arm), later)
                })
            }
            Statement::Sequence(parts) => block(&parts.each_ref().map(text)),
            Statement::Hidden(Hiding::IfdefSynthesis, _) => text(&Statement::Keep),
            Statement::Hidden(_, inner) => text(inner),
            _ => self.statement(statement, &format!("{variable} =")),
        }
    }

    fn matches(&self, selector: Slice, pattern: &str) -> String {
        let (bits, width) = (self.slice(selector), selector.width);
        if pattern.contains('x') {
            return format!("({bits} === {width}'b{pattern})");
        }
        let (mask, value) =
            (pattern.replace('0', "1").replace('?', "0"), pattern.replace('?', "0"));
        format!("(({bits} & {width}'b{mask}) == {width}'b{value})")
    }
}
