//! Writes what declares and drives one signal.

use super::logic::block;
use super::printer::{Dialect, Printer};
use super::{Body, Storage, Variable};
use crate::tree::{
    Clock, Driver, Encoding, FIRST_DATA_INPUT, FlipFlop, RESET, Ram, Signal, Statement, Writer,
};

impl Printer<'_> {
    pub fn declare(&self, signal: &Signal, body: &mut Body) {
        let (Signal { name, width, driver, .. }, shape) = (signal, &signal.shape());
        let variable = |suffix: &str, initial, storage| {
            Variable::new(format!("{name}{suffix}"), *width, initial, storage)
        };
        match driver {
            Driver::Block { .. } => body.line(format!("reg {shape}{name};")),
            Driver::OpenCase(_) => body.register(shape, variable("", None, Storage::Latched)),
            Driver::Latch(latch) => {
                body.register(shape, variable("", latch.initial, Storage::Latched));
            }
            Driver::ListedBlock { .. } => body.register(shape, variable("", None, Storage::Stale)),
            Driver::Temporary { .. } => {
                body.register(shape, variable("", None, Storage::Stale));
                body.register(shape, variable("_temporary", None, Storage::Stale));
            }
            Driver::FlipFlop(FlipFlop { encoding: Encoding::Binary, initial, .. }) => {
                body.register(shape, variable("", *initial, Storage::Clocked));
            }
            Driver::FlipFlop(FlipFlop { encoding, initial, .. }) => {
                let bits = if *encoding == Encoding::OneHot { 1 << width } else { *width };
                let initial = initial.map(|value| encoding.of(value, *width));
                let code = Variable::new(format!("{name}_code"), bits, initial, Storage::Clocked);
                body.register(&format!("[{}:0] ", bits - 1), code);
                body.line(format!("wire {shape}{name};"));
            }
            Driver::Ram(ram) => {
                body.line(format!("reg {shape}{name}_words [0:{}];", ram.words - 1));
                body.line(format!("wire {shape}{name};"));
                let word = |at| variable(&format!("_words[{at}]"), ram.initial, Storage::Clocked);
                body.state.extend((0..ram.words).map(word));
            }
            _ => body.line(format!("wire {shape}{name};")),
        }
        if self.has_next_value(driver) {
            body.line(format!("reg {shape}{name}_next;"));
            if self.dialect == Dialect::Merging {
                body.line(format!("reg [63:0] {name}_next_stack;"));
            }
        }
    }

    fn has_next_value(&self, driver: &Driver) -> bool {
        match driver {
            Driver::FlipFlop(flip_flop) if flip_flop.encoding != Encoding::Binary => true,
            Driver::FlipFlop(_) | Driver::Block { .. } => self.dialect == Dialect::Merging,
            _ => false,
        }
    }

    /// Makes a flip-flop's own clock and reset in the top module, and returns their names.
    pub fn controls(
        &self,
        signal: &Signal,
        top: &mut Body,
        logic: &mut Vec<String>,
    ) -> Vec<String> {
        let (Driver::FlipFlop(flip_flop), name) = (&signal.driver, &signal.name) else {
            return Vec::new();
        };
        let in_reset = self.active(self.name(RESET));
        let clock = match &flip_flop.clock {
            Clock::Main | Clock::Second => None,
            Clock::Inverted => Some(("", "~clk".to_owned())),
            Clock::TiedOff => Some(("", "1'b0".to_owned())),
            Clock::BareAnd => Some(("", "clk & en".to_owned())),
            Clock::Divided { initial } => {
                let half = format!("{name}_half");
                top.register("", Variable::new(half.clone(), 1, *initial, Storage::Clocked));
                logic.push(format!("always @(posedge clk) {half} <= {in_reset} ? 1'b0 : ~{half};"));
                if self.dialect == Dialect::Merging {
                    // A clock that stays X may have ticked, though a simulator sees no edge.
                    let unit = if signal.in_submodule { &format!("{name}_unit.") } else { "" };
                    let in_doubt = format!("!({in_reset}) && {half} === 1'bx");
                    logic
                        .push(format!("always @(posedge clk) if ({in_doubt}) {unit}{name} <= 'x;"));
                }
                // Or its edge would race with the logic behind the other flip-flops.
                Some(("#1 ", half))
            }
            Clock::LatchAndGate { enable, open_in_reset } => {
                let (open, enable) = (format!("{name}_open"), self.expression(enable));
                let or_reset =
                    if *open_in_reset { format!(" | {in_reset}") } else { String::new() };
                top.register("", Variable::new(open.clone(), 1, None, Storage::Latched));
                logic.push(format!("always @* if (!clk) {open} = (|{enable}){or_reset};"));
                Some(("", format!("clk & {open}")))
            }
        };
        let tied_off = flip_flop.reset.is_some_and(|reset| reset.tied_off);
        let reset = tied_off.then(|| ("", format!("1'b{}", u8::from(self.design.reset_is_low))));
        let mut wires = Vec::new();
        for (role, source) in [("clock", clock), ("clear", reset)] {
            let Some((delay, source)) = source else { continue };
            top.line(format!("wire {name}_{role};"));
            logic.push(format!("assign {delay}{name}_{role} = {source};"));
            wires.push(format!("{name}_{role}"));
        }
        wires
    }

    fn active(&self, reset: &str) -> String {
        format!("{}{reset}", if self.design.reset_is_low { "!" } else { "" })
    }

    pub fn drive(&self, signal: &Signal) -> Vec<String> {
        let Signal { name, width, driver, .. } = signal;
        let [a, b] = [0, 1].map(|number| self.name(FIRST_DATA_INPUT + number));
        vec![match driver {
            Driver::Input | Driver::Undriven => return Vec::new(),
            Driver::FlipFlop(flip_flop) => return self.flip_flop(signal, flip_flop),
            Driver::Ram(ram) => return self.ram(name, ram),
            Driver::Output(value) | Driver::Wire(value) => {
                format!("assign {name} = {};", self.expression(value))
            }
            Driver::TwoConstants([first, second]) => {
                format!("assign {name} = {first};\nassign {name} = {second};")
            }
            Driver::Block { first, body } => {
                let through_next = self.has_next_value(driver);
                let target = format!("{name}{}", if through_next { "_next" } else { "" });
                let first = format!("{target} = {};", self.name(*first));
                let mut steps = vec![first, self.update(body, &target, *width)];
                steps.extend(through_next.then(|| format!("{name} = {target};")));
                format!("always @* {}", block(&steps))
            }
            Driver::OpenCase(case) => {
                format!("always @* {}", block(&[self.case(case, &format!("{name} ="))]))
            }
            Driver::ListedBlock { value, complete } => {
                let list = if *complete { &format!("{a} or {b}") } else { a };
                format!("always @({list}) {name} = {};", self.expression(value))
            }
            Driver::Temporary { value, read_first } => {
                let mut steps = [
                    format!("{name}_temporary = {};", self.expression(value)),
                    format!("{name} = {name}_temporary + {a};"),
                ];
                steps.rotate_left(usize::from(*read_first));
                format!("always @* {}", block(&steps))
            }
            Driver::Latch(latch) => {
                let not = if latch.open_when_high { "" } else { "!" };
                let (control, data) = (self.name(latch.control), self.expression(&latch.data));
                // Not blocking, so that a flip-flop samples what was there before its edge.
                format!("always @* if ({not}{control}) {name} <= {data};")
            }
        }]
    }

    fn flip_flop(&self, signal: &Signal, flip_flop: &FlipFlop) -> Vec<String> {
        let Signal { name, width, .. } = signal;
        let next = format!("{name}_next");
        let (stored, encoded, decoded) = flip_flop.encoding.forms(name, &next, *width);
        let mut body = flip_flop.body.clone();
        if let Some(enable) = &flip_flop.enable {
            body = Statement::choose(enable.clone(), body, Statement::Keep);
        }
        let mut action = block(&if self.has_next_value(&signal.driver) {
            let update = self.update(&body, &next, *width);
            vec![format!("{next} = {name};"), update, format!("{stored} <= {encoded};")]
        } else {
            vec![self.statement(&body, &format!("{name} <="))]
        });

        let edge = |falling| if falling { "negedge" } else { "posedge" };
        let mut events = match flip_flop.clock {
            Clock::Main => format!("{} clk", edge(flip_flop.falling)),
            Clock::Second => format!("{} clk2", edge(flip_flop.falling)),
            _ => format!("{} {name}_clock", edge(flip_flop.falling)),
        };
        if let Some(reset) = flip_flop.reset {
            let wire = if reset.tied_off { &format!("{name}_clear") } else { self.name(RESET) };
            if reset.asynchronous {
                events += &format!(" or {} {wire}", edge(self.design.reset_is_low));
            }
            let value = flip_flop.encoding.of(reset.value, *width);
            action = format!("if ({}) {stored} <= {value}; else {action}", self.active(wire));
        }
        let decoder = decoded.map(|decoded| format!("assign {name} = {decoded};"));
        decoder.into_iter().chain([format!("always @({events}) {action}")]).collect()
    }

    fn ram(&self, name: &str, ram: &Ram) -> Vec<String> {
        let word = |at: &dyn std::fmt::Display| format!("{name}_words[{at}]");
        let write = |writer: &Writer| {
            let [enable, address] = [writer.enable, writer.address].map(|bits| self.slice(bits));
            let mut text =
                format!("if ({enable}) {} <= {};", word(&address), self.expression(&writer.data));
            if self.dialect == Dialect::Merging {
                for at in 0..ram.words {
                    let may_hit = format!("({enable} && {address} == {at}) === 1'bx");
                    text += &format!("\nif ({may_hit}) {} <= 1'bx;", word(&at));
                }
            }
            text
        };
        let writes: Vec<_> = ram.writers.iter().map(write).collect();
        let blocks = writes.chunks(if ram.racing { 1 } else { writes.len() });
        let mut lines: Vec<_> =
            blocks.map(|writes| format!("always @(posedge clk) {}", block(writes))).collect();
        if let Some(value) = ram.initial {
            lines.extend((0..ram.words).map(|at| format!("initial {} = {value};", word(&at))));
        }
        lines.push(format!("assign {name} = {};", word(&self.slice(ram.read_address))));
        lines
    }
}

impl Encoding {
    fn of(self, value: u32, width: u32) -> u32 {
        match self {
            Self::Binary => value,
            Self::Inverted => value ^ ((1 << width) - 1),
            Self::OneHot => 1 << value,
        }
    }

    /// The register, the code of `next`, and the value that the register stands for.
    fn forms(self, name: &str, next: &str, width: u32) -> (String, String, Option<String>) {
        let code = format!("{name}_code");
        let (encoded, decoded) = match (self, width) {
            (Self::Binary, _) => return (name.to_owned(), next.to_owned(), None),
            (Self::Inverted, _) => (format!("~{next}"), format!("~{code}")),
            (Self::OneHot, 1) => (format!("{{{next}, ~{next}}}"), format!("{code}[1]")),
            (Self::OneHot, _) => {
                (format!("4'd1 << {next}"), format!("{{|{code}[3:2], {code}[3] | {code}[1]}}"))
            }
        };
        (code, encoded, Some(decoded))
    }
}
