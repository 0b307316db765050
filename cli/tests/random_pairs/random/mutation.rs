//! Changes a design in one place. Whether that does harm is for the oracles to find.

use super::logic::Palette;
use super::{Dice, rewrite};
use crate::tree::{
    CLOCK, Clock, Design, Driver, ENABLE, Encoding, Expression, FIRST_DATA_INPUT, FlipFlop, Id,
    Latch, Ram, Reset, Statement,
};

listed_enum! {
    Mutation:
    Operator Constant Sign Identity SwappedArms Pragma Guard HiddenText Check Stale Race Drivers
    Edge Clock Reset InitialValue ClockGate FlipFlopToLatch Encoding Names Hierarchy
}

pub fn mutate(design: &mut Design, dice: &mut Dice) -> Mutation {
    use Mutation::*;
    // Those that fit few designs are drawn more often, or they would hardly occur.
    let choosy = [Race, Race, Race, ClockGate, ClockGate, Stale, Pragma, FlipFlopToLatch];
    let favoured = [Operator, Constant, Guard, Drivers, Edge, Clock, Reset, InitialValue, Encoding];
    let mutations = [Mutation::ALL, &choosy, &choosy, &favoured].concat();
    loop {
        let mutation = dice.pick(&mutations);
        for _ in 0..8 {
            let mut mutant = design.clone();
            let id = dice.pick(&design.ids(|driver| *driver != Driver::Input));
            apply(mutation, &mut mutant, id, dice);
            if mutant != *design && !has_loop(&mutant, id) {
                *design = mutant;
                return mutation;
            }
        }
    }
}

/// Changes nothing if the mutation does not fit the signal.
fn apply(mutation: Mutation, design: &mut Design, id: Id, dice: &mut Dice) {
    let earlier = Palette::plain(design, FIRST_DATA_INPUT..id);
    let signal = &mut design.signals[id];
    let is_output = matches!(signal.driver, Driver::Output(_));
    match (mutation, &mut signal.driver) {
        (Mutation::Operator, driver) => rewrite::operator(driver, dice),
        (Mutation::Constant, driver) => rewrite::constant(driver, dice),
        (Mutation::Identity, driver) => rewrite::identity(driver, dice),
        (Mutation::SwappedArms, driver) => rewrite::swap_arms(driver, dice),
        (Mutation::Pragma, driver) => rewrite::toggle_pragma(driver, dice),
        (Mutation::Guard, driver) => rewrite::toggle_guard(driver, &earlier, dice),
        (Mutation::HiddenText, driver) => rewrite::toggle_hidden_text(driver, &earlier, dice),
        (Mutation::Check, driver) => rewrite::add_check(driver, &earlier, dice),
        (Mutation::Sign, _) if !is_output => signal.signed ^= true,
        (Mutation::Hierarchy, _) if !is_output => signal.in_submodule ^= true,
        (Mutation::Names, _) => rename(design, dice),
        (Mutation::Stale, Driver::ListedBlock { complete, .. }) => *complete ^= true,
        (Mutation::Stale, Driver::Temporary { read_first, .. }) => *read_first ^= true,
        (Mutation::Race, Driver::Ram(ram)) if ram.writers.len() > 1 => ram.racing ^= true,
        (Mutation::Drivers, Driver::TwoConstants([value, _])) => {
            let constant = Expression::Constant { width: 1, signed: false, value: *value };
            signal.driver = Driver::Wire(constant);
        }
        (Mutation::Drivers, Driver::Undriven) => signal.driver = Driver::TwoConstants([0, 1]),
        (Mutation::Drivers, Driver::Wire(_)) => signal.driver = Driver::Undriven,
        (Mutation::Edge, Driver::Latch(latch)) => latch.open_when_high ^= true,
        (Mutation::Edge, Driver::FlipFlop(flip_flop)) => change_edge(flip_flop, dice),
        (Mutation::Clock, Driver::FlipFlop(flip_flop)) => change_clock(flip_flop, dice),
        (Mutation::Reset, Driver::FlipFlop(flip_flop)) => change_reset(flip_flop, dice),
        (Mutation::ClockGate, Driver::FlipFlop(flip_flop)) => toggle_clock_gate(flip_flop, dice),
        (Mutation::Encoding, Driver::FlipFlop(flip_flop)) => {
            flip_flop.encoding = dice.pick(&[Encoding::Inverted, Encoding::OneHot]);
        }
        (
            Mutation::InitialValue,
            Driver::FlipFlop(FlipFlop { initial, .. })
            | Driver::Latch(Latch { initial, .. })
            | Driver::Ram(Ram { initial, .. }),
        ) => *initial = dice.percent(70).then(|| dice.bits(signal.width)),
        (
            Mutation::FlipFlopToLatch,
            Driver::FlipFlop(FlipFlop { body: Statement::Assign(data), initial, .. }),
        ) => {
            let (data, initial, open_when_high) = (data.clone(), *initial, dice.percent(70));
            signal.driver = Driver::Latch(Latch { control: CLOCK, open_when_high, initial, data });
        }
        _ => {}
    }
}

/// Whether the signal depends on itself, other than through a flip-flop.
fn has_loop(design: &Design, start: Id) -> bool {
    let sources = |id: Id| match &design.signals[id].driver {
        Driver::FlipFlop(_) => Vec::new(),
        driver => driver.reads(),
    };
    let mut pending = sources(start);
    while let Some(id) = pending.pop() {
        if id == start {
            return true;
        }
        pending.extend(sources(id));
    }
    false
}

/// Half the time by exchanging names, which misleads a tool that pairs registers by them.
fn rename(design: &mut Design, dice: &mut Dice) {
    let ids = design.ids(|driver| !matches!(driver, Driver::Input | Driver::Output(_)));
    let mut names: Vec<_> = ids.iter().map(|&id| design.signals[id].name.clone()).collect();
    if dice.percent(50) {
        names.rotate_left(1);
    } else {
        names.iter_mut().for_each(|name| name.insert(0, 'n'));
    }
    for (id, name) in ids.into_iter().zip(names) {
        design.signals[id].name = name;
    }
}

fn change_edge(flip_flop: &mut FlipFlop, dice: &mut Dice) {
    flip_flop.falling ^= flip_flop.clock.may_fall();
    if flip_flop.clock == Clock::Main && dice.percent(40) {
        flip_flop.clock = Clock::Inverted;
    }
}

fn change_clock(flip_flop: &mut FlipFlop, dice: &mut Dice) {
    flip_flop.clock = match dice.below(6) {
        0 => Clock::Second,
        1 => Clock::Inverted,
        2 => Clock::TiedOff,
        3 => Clock::Divided { initial: dice.percent(70).then(|| dice.bits(1)) },
        _ => Clock::Main,
    };
    flip_flop.falling &= flip_flop.clock.may_fall();
}

fn change_reset(flip_flop: &mut FlipFlop, dice: &mut Dice) {
    flip_flop.reset = match (flip_flop.reset, dice.below(4)) {
        (None, _) => Some(Reset { asynchronous: dice.percent(50), tied_off: false, value: 0 }),
        (Some(reset), 0) => Some(Reset { asynchronous: !reset.asynchronous, ..reset }),
        (Some(reset), 1) => Some(Reset { tied_off: !reset.tied_off, ..reset }),
        (Some(reset), 2) => Some(Reset { value: reset.value ^ 1, ..reset }),
        (Some(_), _) => None,
    };
}

fn toggle_clock_gate(flip_flop: &mut FlipFlop, dice: &mut Dice) {
    let enable_input = Expression::Read(ENABLE);
    (flip_flop.clock, flip_flop.enable) = match (&flip_flop.clock, flip_flop.enable.clone()) {
        (Clock::Main, Some(enable)) if enable == enable_input && dice.percent(35) => {
            (Clock::BareAnd, None)
        }
        (Clock::Main, Some(enable)) => {
            let synchronous = flip_flop.reset.is_some_and(|reset| !reset.asynchronous);
            (Clock::LatchAndGate { enable, open_in_reset: synchronous ^ dice.percent(20) }, None)
        }
        (Clock::LatchAndGate { enable, .. }, None) => (Clock::Main, Some(enable.clone())),
        (Clock::BareAnd, None) => (Clock::Main, Some(enable_input)),
        _ => return,
    };
}
