//! Statements: loops are unrolled, and branches become multiplexers.

use rust_hdl::core::ast::{
    VerilogBlockOrConditional, VerilogCase, VerilogExpression, VerilogLink, VerilogOp,
    VerilogStatement,
};

use super::expression::Typed;
use super::{Lowered, Lowering, Symbol};
use crate::annotation::literal;
use crate::netlist::{NetId, NodeId, Op, Role};

impl Lowering {
    pub(super) fn block(&mut self, statements: &[VerilogStatement]) -> Lowered<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &VerilogStatement) -> Lowered<()> {
        match statement {
            VerilogStatement::Comment(text) => {
                let digits = text
                    .strip_prefix("comment")
                    .map(|mark| mark.trim_matches([' ', '!', '(', ')']));
                let line = digits.and_then(|digits| digits.trim_end_matches("usize").parse().ok());
                self.line = line.or(self.line);
                Ok(())
            }
            VerilogStatement::Assignment(target, value) => {
                let value = self.expression(value)?;
                self.assign(target_name(target)?, value)
            }
            VerilogStatement::SliceAssignment { base, width, offset, replacement } => {
                let (name, offset) = (self.resolve(target_name(base)?)?, self.expression(offset)?);
                let (net, value) = (self.driven_net(&name)?.0, self.expression(replacement)?);
                let (offset, part) = (offset.position()?, self.sized(value, *width, false)?);
                if offset + width > self.nets[net].width {
                    return Err(format!(
                        "the field lies beyond the top of `{}`",
                        self.nets[net].path
                    ));
                }
                let whole = self.assigned_so_far(net, self.assigned[net]);
                let whole = self.graph.splice(whole, offset, part);
                self.record(net, whole);
                Ok(())
            }
            VerilogStatement::If(choice) => {
                let condition = self.expression(&choice.test)?;
                self.branch(
                    condition,
                    |then| then.block(&choice.then),
                    |otherwise| match &choice.otherwise {
                        VerilogBlockOrConditional::Block(block) => otherwise.block(block),
                        VerilogBlockOrConditional::Conditional(next) => otherwise.statement(next),
                        VerilogBlockOrConditional::None => Ok(()),
                    },
                )
            }
            VerilogStatement::Match(choice) => {
                let subject = self.expression(&choice.test)?;
                self.arms(&subject, &choice.cases)
            }
            // The tree spells `self.step` and `step` alike.
            VerilogStatement::Loop(each) if self.symbols.contains_key(&each.index) => {
                Err(format!("the loop variable `{}` has the name of a signal", each.index))
            }
            VerilogStatement::Loop(each) => {
                let bound = |bound| Typed::Integer(literal(bound).0).position();
                for pass in bound(&each.from)?..bound(&each.to)? {
                    self.loop_variables.push((each.index.clone(), pass));
                    self.block(&each.block)?;
                    self.loop_variables.pop();
                }
                Ok(())
            }
            VerilogStatement::Link(links) => links.iter().try_for_each(|link| self.link(link)),
            VerilogStatement::Macro(statements) => self.block(statements),
        }
    }

    fn arms(&mut self, subject: &Typed, arms: &[VerilogCase]) -> Lowered<()> {
        match arms {
            [] => Ok(()),
            // rustc has checked that the arms cover everything.
            [last] => self.block(&last.block),
            [arm, ..] if arm.condition == "default" => self.block(&arm.block),
            [arm, rest @ ..] => {
                let pattern = self.pattern(&arm.condition)?;
                let matches = self.binary(subject.clone(), &VerilogOp::Eq, pattern)?;
                self.branch(
                    matches,
                    |then| then.block(&arm.block),
                    |others| others.arms(subject, rest),
                )
            }
        }
    }

    fn branch(
        &mut self,
        condition: Typed,
        then: impl FnOnce(&mut Self) -> Lowered<()>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        // The branch that a constant rules out may name parts that this configuration lacks.
        match self.known_truth(&condition) {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None => {}
        }
        let condition = self.sized(condition, 1, false)?;
        let was_conditional = std::mem::replace(&mut self.is_conditional, true);
        let before = self.assigned.clone();
        then(self)?;
        let if_true = std::mem::replace(&mut self.assigned, before);
        otherwise(self)?;
        self.is_conditional = was_conditional;

        for (net, if_true) in if_true.into_iter().enumerate() {
            if if_true != self.assigned[net] {
                let if_true = self.assigned_so_far(net, if_true);
                let if_false = self.assigned_so_far(net, self.assigned[net]);
                self.assigned[net] = Some(self.graph.mux(condition, if_true, if_false));
            }
        }
        Ok(())
    }

    fn link(&mut self, link: &VerilogLink) -> Lowered<()> {
        let (field, from, to) = match link {
            VerilogLink::Forward(ends) => (&ends.my_name, &ends.owner_name, &ends.other_name),
            VerilogLink::Backward(ends) => (&ends.my_name, &ends.other_name, &ends.owner_name),
            VerilogLink::Bidirectional(_) => return Err("a link cannot be bidirectional".into()),
        };
        let field = field.replace('.', "$");
        let value = self.read(&format!("{from}{field}"))?;
        self.assign(&format!("{to}{field}"), value)
    }

    fn assign(&mut self, target: &str, value: Typed) -> Lowered<()> {
        let name = self.resolve(target)?;
        if let Some(Symbol::PartClock { connected }) = self.symbols.get_mut(&name) {
            if self.is_conditional || !matches!(value, Typed::Clock) {
                return Err("a part's clock must always be the block's own".into());
            }
            *connected = true;
            return Ok(());
        }
        let (net, signed) = self.driven_net(&name)?;
        if let (0, &Typed::Bits { node, .. }) = (self.nets[net].width, &value) {
            self.nets[net].width = self.graph.width(node);
        }
        let value = self.sized(value, self.nets[net].width, signed);
        let value = value
            .map_err(|problem| format!("cannot assign `{}`: {problem}", self.nets[net].path))?;
        self.record(net, value);
        Ok(())
    }

    fn driven_net(&self, name: &str) -> Lowered<(NetId, bool)> {
        let Symbol::Net { net, signed } = self.symbol(name)? else {
            return Err("only a part's clock can be assigned".into());
        };
        match self.nets[net].role {
            Role::Output | Role::Local | Role::PartInput => Ok((net, signed)),
            Role::Input | Role::PartOutput => {
                Err(format!("`{}` is driven elsewhere", self.nets[net].path))
            }
        }
    }

    fn record(&mut self, net: NetId, value: NodeId) {
        self.assigned[net] = Some(value);
        if let Some(line) = self.line {
            self.lines.entry(net).or_insert(line);
        }
    }

    fn assigned_so_far(&mut self, net: NetId, value: Option<NodeId>) -> NodeId {
        value.unwrap_or_else(|| self.graph.node(Op::Unassigned(net), self.nets[net].width))
    }
}

fn target_name(target: &VerilogExpression) -> Lowered<&str> {
    match target {
        VerilogExpression::Signal(name) => Ok(name.strip_suffix("$next").unwrap_or(name)),
        _ => Err("only a signal can be assigned".into()),
    }
}
