//! Which parts of the language a design uses, and what the manual says of each.

use std::collections::BTreeSet;

use super::ids::Id;
use super::{Clock, Design, Driver, Expression, FlipFlop, Pragma, Ram, Statement};

listed_enum! {
    Construct:
    Arithmetic Signed Division Power Shift Select UnknownConstant Undriven TwoDrivers Submodule
    GuardOnInput GuardOnSignal BranchOnUnknown UnknownCaseItem Case OpenCase
    PragmaComment PragmaAttribute PragmaKeyword HiddenText ShortList ReadBeforeAssign Check
    Ram OrderedWriters RacingWriters InitialValue Uninitialised Latch
    SynchronousReset AsynchronousReset NoReset TiedOffReset
    FallingEdge InvertedClock SecondClock TiedOffClock DividedClock LatchAndGate BareAnd
}

impl Construct {
    /// Whether the manual refuses it, or gives it two readings.
    pub fn is_ambiguous(self) -> bool {
        use Construct::*;
        matches!(
            self,
            TwoDrivers
                | GuardOnInput
                | GuardOnSignal
                | BranchOnUnknown
                | UnknownCaseItem
                | PragmaComment
                | PragmaAttribute
                | PragmaKeyword
                | HiddenText
                | ShortList
                | ReadBeforeAssign
                | RacingWriters
        )
    }

    /// Whether more happens in time than rising edges of one clock.
    pub fn needs_steps(self) -> bool {
        use Construct::*;
        matches!(
            self,
            Latch
                | OpenCase
                | FallingEdge
                | InvertedClock
                | SecondClock
                | TiedOffClock
                | DividedClock
                | LatchAndGate
                | BareAnd
        )
    }
}

impl Design {
    pub fn constructs(&self) -> BTreeSet<Construct> {
        let mut found = BTreeSet::new();
        let unknown = self.signals_that_may_be_unknown();
        for signal in &self.signals {
            let driver = &signal.driver;
            found.extend(signal.signed.then_some(Construct::Signed));
            found.extend(signal.in_submodule.then_some(Construct::Submodule));
            found.extend(of_driver(driver));
            found.extend(driver.expressions().iter().filter_map(|part| self.of_expression(part)));
            found.extend(driver.statements().iter().filter_map(of_statement));
            driver.clone().for_each_case(&mut |case| {
                found.insert(Construct::Case);
                found.extend(case.pragma.map(|pragma| match pragma {
                    Pragma::Comment(_) => Construct::PragmaComment,
                    Pragma::Attribute(_) => Construct::PragmaAttribute,
                    Pragma::Keyword(_) => Construct::PragmaKeyword,
                }));
                if case.arms.iter().any(|(pattern, _)| pattern.contains('x')) {
                    found.insert(Construct::UnknownCaseItem);
                }
            });
            let mut deciding = driver.conditions().into_iter().flat_map(|each| each.parts());
            if deciding.any(|part| may_be_unknown(&part, &unknown)) {
                found.insert(Construct::BranchOnUnknown);
            }
        }
        found
    }

    /// Those that an X can reach which is not from power-up.
    pub fn signals_that_may_be_unknown(&self) -> BTreeSet<Id> {
        let mut unknown = BTreeSet::new();
        loop {
            let reached = self.ids(|driver| match driver {
                Driver::Undriven | Driver::TwoConstants(_) => true,
                Driver::Ram(ram) if 1 << ram.read_address.width > ram.words => true,
                _ => driver.expressions().iter().any(|part| may_be_unknown(part, &unknown)),
            });
            if reached.len() == unknown.len() {
                return unknown;
            }
            unknown.extend(reached);
        }
    }

    fn of_expression(&self, expression: &Expression) -> Option<Construct> {
        Some(match expression {
            Expression::Binary("+" | "-" | "*", _) => Construct::Arithmetic,
            Expression::Binary("/" | "%", _) => Construct::Division,
            Expression::Binary("**", _) => Construct::Power,
            Expression::Binary("<<" | ">>" | "<<<" | ">>>", _) => Construct::Shift,
            Expression::Select { .. } => Construct::Select,
            Expression::Unknown { .. } => Construct::UnknownConstant,
            Expression::Guard(_, slice) => match self.signals[slice.signal].driver {
                Driver::Input => Construct::GuardOnInput,
                _ => Construct::GuardOnSignal,
            },
            _ => return None,
        })
    }
}

fn may_be_unknown(part: &Expression, unknown: &BTreeSet<Id>) -> bool {
    use Expression::{Binary, Select, Unknown};
    matches!(part, Unknown { .. } | Select { .. } | Binary("/" | "%" | "**", _))
        || part.signal().is_some_and(|signal| unknown.contains(&signal))
}

fn of_statement(statement: &Statement) -> Option<Construct> {
    match statement {
        Statement::Print(_) | Statement::Assert(_) => Some(Construct::Check),
        Statement::Hidden(_, inner) => match **inner {
            Statement::Print(_) | Statement::Assert(_) => None,
            _ => Some(Construct::HiddenText),
        },
        _ => None,
    }
}

fn of_driver(driver: &Driver) -> Vec<Construct> {
    match driver {
        Driver::Undriven => vec![Construct::Undriven],
        Driver::TwoConstants(_) => vec![Construct::TwoDrivers],
        Driver::OpenCase(_) => vec![Construct::OpenCase, Construct::Uninitialised],
        Driver::ListedBlock { complete: false, .. } => vec![Construct::ShortList],
        Driver::Temporary { read_first: true, .. } => vec![Construct::ReadBeforeAssign],
        Driver::Latch(latch) => vec![Construct::Latch, of_power_up(latch.initial)],
        Driver::Ram(ram) => of_ram(ram),
        Driver::FlipFlop(flip_flop) => of_flip_flop(flip_flop),
        _ => Vec::new(),
    }
}

fn of_power_up(initial: Option<u32>) -> Construct {
    if initial.is_some() { Construct::InitialValue } else { Construct::Uninitialised }
}

fn of_ram(ram: &Ram) -> Vec<Construct> {
    let mut found = vec![Construct::Ram, of_power_up(ram.initial)];
    if ram.writers.len() > 1 {
        found.push(if ram.racing { Construct::RacingWriters } else { Construct::OrderedWriters });
    }
    found
}

fn of_flip_flop(flip_flop: &FlipFlop) -> Vec<Construct> {
    let mut found = vec![of_power_up(flip_flop.initial)];
    found.extend(flip_flop.falling.then_some(Construct::FallingEdge));
    found.push(match flip_flop.reset {
        None => Construct::NoReset,
        Some(reset) if reset.tied_off => Construct::TiedOffReset,
        Some(reset) if reset.asynchronous => Construct::AsynchronousReset,
        Some(_) => Construct::SynchronousReset,
    });
    match flip_flop.clock {
        Clock::Main => {}
        Clock::Second => found.push(Construct::SecondClock),
        Clock::Inverted => found.push(Construct::InvertedClock),
        Clock::TiedOff => found.push(Construct::TiedOffClock),
        Clock::Divided { initial } => found.extend([Construct::DividedClock, of_power_up(initial)]),
        Clock::LatchAndGate { .. } => found.push(Construct::LatchAndGate),
        Clock::BareAnd => found.push(Construct::BareAnd),
    }
    found
}
