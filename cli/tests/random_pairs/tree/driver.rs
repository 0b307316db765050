//! Ways into the logic that drives a signal.

use super::ids::{CLOCK, ENABLE, FIRST_DATA_INPUT, Id, RESET, SECOND_CLOCK};
use super::{Case, Clock, Driver, Expression, FlipFlop, Latch, Statement};

impl Driver {
    pub fn statement(&mut self) -> Option<&mut Statement> {
        match self {
            Self::Block { body, .. } | Self::FlipFlop(FlipFlop { body, .. }) => Some(body),
            _ => None,
        }
    }

    pub fn for_each_case(&mut self, visit: &mut dyn FnMut(&mut Case)) {
        if let Self::OpenCase(case) = self {
            visit(case);
        } else if let Some(body) = self.statement() {
            body.for_each(&mut |statement| {
                if let Statement::Case(case) = statement {
                    visit(case);
                }
            });
        }
    }

    /// Visits every expression and its parts, but for those of enables and clock gates.
    pub fn for_each_expression(&mut self, visit: &mut dyn FnMut(&mut Expression)) {
        match self {
            Self::Input | Self::Undriven | Self::TwoConstants(_) => {}
            Self::Output(value)
            | Self::Wire(value)
            | Self::ListedBlock { value, .. }
            | Self::Temporary { value, .. }
            | Self::Latch(Latch { data: value, .. }) => value.for_each(visit),
            Self::Block { body, .. } | Self::FlipFlop(FlipFlop { body, .. }) => {
                body.for_each_expression(visit);
            }
            Self::OpenCase(case) => {
                case.arms.iter_mut().for_each(|(_, arm)| arm.for_each_expression(visit));
            }
            Self::Ram(ram) => ram.writers.iter_mut().for_each(|writer| writer.data.for_each(visit)),
        }
    }

    /// What decides between the arms of an `if` or a `case`, or whether a clock ticks.
    pub fn conditions(&self) -> Vec<Expression> {
        let mut conditions = Vec::new();
        match self {
            Self::FlipFlop(flip_flop) => {
                conditions.extend(flip_flop.enable.clone());
                if let Clock::LatchAndGate { enable, .. } = &flip_flop.clock {
                    conditions.push(enable.clone());
                }
            }
            Self::Ram(ram) => {
                let slices = ram.writers.iter().flat_map(|writer| [writer.enable, writer.address]);
                conditions.extend(slices.map(Expression::Slice));
            }
            Self::OpenCase(case) => conditions.push(Expression::Slice(case.selector)),
            _ => {}
        }
        for statement in self.statements() {
            match statement {
                Statement::If(condition, _) => conditions.push(condition),
                Statement::Case(case) => conditions.push(Expression::Slice(case.selector)),
                _ => {}
            }
        }
        conditions
    }

    pub fn statements(&self) -> Vec<Statement> {
        let mut statements = Vec::new();
        if let Some(body) = self.clone().statement() {
            body.for_each(&mut |statement| statements.push(statement.clone()));
        }
        statements
    }

    /// Every expression that has a part in the value, and their parts.
    pub fn expressions(&self) -> Vec<Expression> {
        let mut all: Vec<_> = self.conditions().iter().flat_map(Expression::parts).collect();
        self.clone().for_each_expression(&mut |part| all.push(part.clone()));
        match self {
            Self::Block { first, .. } => all.push(Expression::Read(*first)),
            Self::Ram(ram) => all.push(Expression::Slice(ram.read_address)),
            Self::Temporary { .. } | Self::ListedBlock { .. } => {
                all.extend([FIRST_DATA_INPUT, FIRST_DATA_INPUT + 1].map(Expression::Read));
            }
            _ => {}
        }
        all
    }

    pub fn reads(&self) -> Vec<Id> {
        let mut ids: Vec<_> = self.expressions().iter().filter_map(Expression::signal).collect();
        for statement in self.statements() {
            if let Statement::Print(slice) | Statement::Assert(slice) = statement {
                ids.push(slice.signal);
            }
        }
        match self {
            Self::Latch(latch) => ids.push(latch.control),
            Self::Ram(_) => ids.push(CLOCK),
            Self::FlipFlop(flip_flop) => {
                ids.extend(flip_flop.reset.map(|_| RESET));
                ids.extend_from_slice(match flip_flop.clock {
                    Clock::Second => &[SECOND_CLOCK],
                    Clock::Divided { .. } | Clock::LatchAndGate { .. } => &[CLOCK, RESET],
                    Clock::BareAnd => &[CLOCK, ENABLE],
                    Clock::Main | Clock::Inverted | Clock::TiedOff => &[CLOCK],
                });
            }
            _ => {}
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}
