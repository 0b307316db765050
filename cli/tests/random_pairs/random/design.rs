//! Draws a gold design, small enough that all its states can be visited.

use super::Dice;
use super::logic::Palette;
use crate::tree::{
    CLOCK, Clock, Design, Driver, ENABLE, Encoding, Expression, FIRST_DATA_INPUT, FlipFlop, Id,
    Latch, Ram, Reset, Signal, Slice, Writer,
};

const DATA_INPUTS: [Id; 2] = [FIRST_DATA_INPUT, FIRST_DATA_INPUT + 1];

pub fn design(dice: &mut Dice) -> Design {
    let (reset, reset_is_low) =
        dice.pick(&[("rst", false), ("reset", false), ("rst_n", true), ("resetn", true)]);
    let mut draft = Draft {
        design: Design { signals: Vec::new(), reset_is_low },
        palette: Palette {
            signals: Vec::new(),
            unknowns: dice.percent(35),
            ambiguities: dice.percent(40),
        },
        dice,
    };
    for name in ["clk", "clk2", reset, "en"] {
        draft.declare(name, 1, false, Driver::Input);
    }
    if draft.dice.percent(62) {
        draft.sequential();
    } else {
        draft.combinational();
    }
    draft.outputs();
    draft.design
}

struct Draft<'a> {
    design: Design,
    /// The signals that the next one may read.
    palette: Palette,
    dice: &'a mut Dice,
}

impl Draft<'_> {
    fn declare(&mut self, name: &str, width: u32, signed: bool, driver: Driver) -> Id {
        let name = name.to_owned();
        self.design.signals.push(Signal { name, width, signed, driver, in_submodule: false });
        self.design.signals.len() - 1
    }

    fn input(&mut self, name: &str, width: u32) {
        let signed = self.dice.percent(35);
        let signal = self.declare(name, width, signed, Driver::Input);
        self.palette.signals.push(Slice { signal, width });
    }

    fn internal(&mut self, width: u32, driver: Driver) -> Id {
        let (name, signed) = (format!("s{}", self.design.signals.len()), self.dice.percent(25));
        let signal = self.declare(&name, width, signed, driver);
        self.design.signals[signal].in_submodule = self.dice.percent(20);
        self.palette.signals.push(Slice { signal, width });
        signal
    }

    fn combinational(&mut self) {
        for (name, most_bits) in [("a", 3), ("b", 2), ("c", 1)] {
            let width = self.dice.one_to(most_bits).max(most_bits - 1);
            self.input(name, width);
        }
        for _ in 0..self.dice.one_to(3) {
            self.logic(4);
        }
    }

    fn sequential(&mut self) {
        self.input("a", 2);
        self.input("b", 1);
        let has_ram = self.dice.percent(22);
        let widths: &[u32] = if has_ram {
            self.dice.pick(&[&[][..], &[], &[1]])
        } else {
            self.dice.pick(&[&[1][..], &[2], &[2], &[1, 1], &[1, 1], &[2, 1]])
        };
        // Declared first, as they may read what reads them.
        let flip_flops: Vec<_> =
            widths.iter().map(|&width| self.internal(width, Driver::Undriven)).collect();
        if has_ram {
            let ram = self.ram();
            self.internal(1, Driver::Ram(ram));
        } else if self.dice.percent(16) {
            let latch = self.latch();
            self.internal(1, Driver::Latch(latch));
        }
        if self.dice.percent(45) {
            self.logic(2);
        }
        for id in flip_flops {
            let flip_flop = self.flip_flop(self.design.signals[id].width);
            self.design.signals[id].driver = Driver::FlipFlop(flip_flop);
        }
    }

    fn logic(&mut self, most_bits: u32) {
        let (dice, palette) = (&mut *self.dice, &self.palette);
        let inputs = Palette::plain(&self.design, DATA_INPUTS);
        let both_inputs = |dice: &mut Dice| {
            let [a, b] = DATA_INPUTS.map(Expression::Read);
            Expression::binary(a, dice.pick(&["+", "^", "&", "<<"]), b)
        };
        let driver = match dice.below(100) {
            0..12 if palette.unknowns => Driver::Undriven,
            12..22 if palette.ambiguities => Driver::TwoConstants([dice.bits(1), dice.bits(1)]),
            22..31 => {
                Driver::ListedBlock { value: both_inputs(dice), complete: !palette.ambiguities }
            }
            31..41 => Driver::Temporary {
                value: inputs.expression(dice, 1),
                read_first: palette.ambiguities,
            },
            41..47 => {
                let selector = inputs.slice(dice, 2);
                let mut case = palette.open_case(dice, selector);
                // The bench powers up from inputs that are X, which such an arm would see.
                case.arms.retain(|(pattern, _)| !pattern.contains('x'));
                Driver::OpenCase(case)
            }
            47..68 => Driver::Wire(palette.expression(dice, 3)),
            _ => Driver::Block { first: dice.pick(&DATA_INPUTS), body: palette.statement(dice, 2) },
        };
        let holds_state = matches!(
            driver,
            Driver::OpenCase(_) | Driver::ListedBlock { .. } | Driver::Temporary { .. }
        );
        let width = if holds_state { 1 } else { dice.one_to(most_bits) };
        self.internal(width, driver);
    }

    fn initial_value(&mut self, width: u32) -> Option<u32> {
        self.dice.percent(25).then(|| self.dice.bits(width))
    }

    fn flip_flop(&mut self, width: u32) -> FlipFlop {
        let initial = self.initial_value(width);
        let dice = &mut *self.dice;
        let clock = match dice.below(100) {
            0..6 => Clock::Second,
            6..10 => Clock::Inverted,
            10..14 => Clock::TiedOff,
            14..20 => Clock::Divided { initial: dice.percent(70).then_some(0) },
            20..25 => Clock::LatchAndGate {
                enable: Expression::Read(ENABLE),
                open_in_reset: dice.percent(50),
            },
            25..29 => Clock::BareAnd,
            _ => Clock::Main,
        };
        let enable = match dice.below(100) {
            0..15 if clock == Clock::Main => Some(Expression::Read(ENABLE)),
            15..35 => Some(self.palette.condition(dice)),
            _ => None,
        };
        let reset = dice.percent(72).then(|| Reset {
            asynchronous: dice.percent(35),
            tied_off: dice.percent(12),
            value: dice.bits(width),
        });
        let falling = clock.may_fall() && dice.percent(10);
        let depth = dice.below(2);
        let body = self.palette.statement(dice, depth);
        FlipFlop { clock, falling, reset, initial, enable, body, encoding: Encoding::Binary }
    }

    fn latch(&mut self) -> Latch {
        let (control, open_when_high) =
            self.dice.pick(&[(CLOCK, true), (CLOCK, false), (ENABLE, true)]);
        let initial = self.initial_value(1);
        Latch { control, open_when_high, initial, data: self.palette.expression(self.dice, 1) }
    }

    fn ram(&mut self) -> Ram {
        let initial = self.initial_value(1);
        let (dice, palette) = (&mut *self.dice, &self.palette);
        let words = if dice.percent(15) { 3 } else { 2 };
        let address_bits = if words == 3 || dice.percent(25) { 2 } else { 1 };
        let writer = |dice: &mut Dice| Writer {
            enable: palette.slice(dice, 2),
            address: palette.slice(dice, address_bits),
            data: palette.expression(dice, 1),
        };
        let writers = (0..dice.pick(&[1, 2, 2])).map(|_| writer(dice)).collect();
        let read_address = palette.slice(dice, address_bits);
        Ram { words, initial, read_address, writers, racing: palette.ambiguities }
    }

    /// Makes an output of each signal that nothing else reads, and of each register.
    fn outputs(&mut self) {
        let signals = &self.design.signals;
        let read: Vec<_> = signals.iter().flat_map(|signal| signal.driver.reads()).collect();
        let mut shown = self.design.ids(|driver| *driver != Driver::Input);
        shown.retain(|id| !read.contains(id) || matches!(signals[*id].driver, Driver::FlipFlop(_)));
        for (number, id) in shown.into_iter().enumerate() {
            let (dice, signal) = (&mut *self.dice, &self.design.signals[id]);
            let (mut value, mut width) = (Expression::Read(id), signal.width);
            if dice.percent(35) {
                let other = self.palette.expression(dice, 1);
                value = Expression::binary(value, dice.pick(&["^", "&", "|", "+"]), other);
                width = dice.one_to(width + 1);
            }
            self.declare(&format!("y{number}"), width, false, Driver::Output(value));
        }
    }
}
