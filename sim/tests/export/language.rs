//! What a block without `#[hdl_gen]` may say, and what its Verilog keeps of the Rust.

use flitforge_hdl::prelude::*;
use flitforge_hdl::{Design, export};

use crate::first_difference;
use flitforge_sim::testing::assert_accepted;

const LAST: u64 = 9;

#[derive(Clone, Copy, Debug, PartialEq, LogicState, Value)]
enum Phase {
    Waiting,
    Counting,
    Done,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct, Value)]
struct Command {
    starts: Bit,
    amount: Bits<4>,
}

#[exportable]
impl Command {
    fn is_large(self) -> bool {
        self.amount > 7
    }
}

#[bundle(Taking)]
struct Giving {
    pub valid: Signal<Out, Bit>,
    pub data: Signal<Out, Bits<8>>,
    pub ready: Signal<In, Bit>,
}

/// Adds up what passes.
#[derive(Default, LogicBlock, Simulate)]
struct Adder {
    pub clock: Signal<In, ClockReset>,
    pub input: Taking,
    pub output: Giving,
    /// Starts the sum again.
    pub command: Signal<In, Command>,
    pub alarms: Signal<Out, Bits<4>>,
    pub sum: Signal<Out, Bits<8>>,
    total: Reg<Bits<8>>,
    _step: u64,
}

#[exportable]
impl Logic for Adder {
    fn update(&mut self) {
        connect!(self.input => self.output);
        let command = self.command.val();
        // Nothing counts twice.
        let passes = self.input.valid.val() & self.output.ready.val();
        if command.starts {
            self.total.d.next = 0.into();
        } else if passes {
            self.total.d.next = self.total.q.val() + self.input.data.val() + self._step;
        }
        self.output.data.next = self.input.data.val() ^ self.total.q.val();
        self.alarms.next = self.total.q.val().get_bits::<4>(4).only_if(command.is_large());
        self.sum.next = self.total.q.val();
    }
}

#[derive(Default, LogicBlock, Simulate)]
struct Doubler {
    pub clock: Signal<In, ClockReset>,
    pub command: Signal<In, Command>,
    pub alarms: Signal<Out, Bits<4>>,
    earlier: Reg<Bits<4>>,
}

#[exportable(inline)]
impl Logic for Doubler {
    fn update(&mut self) {
        self.earlier.d.next = self.command.val().amount << 1;
        self.alarms.next = self.earlier.q.val();
    }
}

#[derive(Default, LogicBlock, Simulate)]
struct Chain {
    pub clock: Signal<In, ClockReset>,
    pub input: Taking,
    pub output: Giving,
    pub command: Signal<In, Command>,
    pub alarms: Signal<Out, Bits<4>>,
    pub mixed: Signal<Out, Bits<8>>,
    pub echo: Signal<Out, Command>,
    pub is_busy: Signal<Out, Bit>,
    first: Adder,
    second: Option<Adder>,
    doublers: Vec<Doubler>,
    phase: Reg<Phase>,
    count: Reg<Bits<4>>,
}

impl Chain {
    fn new(has_second: bool) -> Self {
        Self {
            first: Adder { _step: 1, ..Adder::default() },
            second: has_second.then(|| Adder { _step: 2, ..Adder::default() }),
            doublers: many(2, Doubler::default),
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Chain {
    fn update(&mut self) {
        share!(command, alarms => first, second, doublers);
        connect!(self.input => self.first.input);
        let mut mixed = self.first.sum.val();
        if let Some(second) = &mut self.second {
            connect!(self.first.output => second.input);
            connect!(second.output => self.output);
            mixed ^= second.sum.val();
        } else {
            connect!(self.first.output => self.output);
        }
        for shift in 1..=2 {
            mixed ^= mixed >> shift;
        }
        self.mixed.next = if self.count.q.val().any() { mixed } else { !mixed };

        let phase = self.phase.q.val();
        let count = self.count.q.val();
        self.phase.d.next = match phase {
            Phase::Waiting => {
                if self.command.val().starts {
                    Phase::Counting
                } else {
                    phase
                }
            }
            Phase::Counting => {
                if count == LAST {
                    Phase::Done
                } else {
                    phase
                }
            }
            Phase::Done => Phase::Waiting,
        };
        if phase == Phase::Counting {
            self.count.d.next = count + 1;
        }
        self.is_busy.next = match phase {
            Phase::Counting | Phase::Done => true,
            Phase::Waiting => false,
        };
        let amount = gather!(doublers.alarms) ^ count;
        self.echo.next = Command { amount, ..self.command.val() };
    }
}

/// Assignments in the midst of expressions, which count only if and when Rust reaches them.
#[derive(Default, LogicBlock, Simulate)]
struct Effects {
    pub a: Signal<In, Command>,
    pub b: Signal<In, Command>,
    pub y: Signal<Out, Command>,
}

#[exportable]
impl Logic for Effects {
    fn update(&mut self) {
        let b = self.b.val();
        let mut std = self.a.val();
        let both = std.starts && {
            std.amount += b.amount;
            b.starts
        };
        // The module's name.
        let t_effects = b.starts || {
            std.amount ^= 5;
            both
        };
        if t_effects && {
            std.amount <<= 1;
            std.amount.get_bit(2)
        } {
            std.amount += 1;
        }
        self.y.next = Command {
            starts: {
                std.amount += 3;
                both
            },
            ..std
        };
    }
}

#[test]
fn assignments_within_expressions_agree() {
    let design = export(&Effects::default(), "t_").unwrap();
    assert_accepted(&design);
    assert_eq!(first_difference(Effects::default(), &design, 3000), None);
}

fn text<'a>(design: &'a Design, module: &str) -> &'a str {
    &design.files.iter().find(|file| file.module() == module).expect(module).text
}

#[test]
fn it_agrees_with_and_without_an_optional_part() {
    for has_second in [false, true] {
        let design = export(&Chain::new(has_second), "t_").unwrap();
        assert_accepted(&design);
        assert_eq!(first_difference(Chain::new(has_second), &design, 3000), None);
    }
}

#[test]
fn wrappers_are_inlined_and_constants_become_parameters() {
    let design = export(&Chain::new(true), "t_").unwrap();
    assert_eq!(Vec::from_iter(design.files.iter().map(|it| it.module())), ["t_adder", "t_chain"]);
    assert!(text(&design, "t_adder").contains("parameter [7:0] STEP = 8'd1"));
    assert!(text(&design, "t_chain").contains(".STEP(8'd2)"));

    let specialised = design.specialised("t_").unwrap();
    assert!(!text(&specialised, "t_chain").contains("#("));
    assert!(text(&specialised, "t_adder_second").contains("parameter [7:0] STEP = 8'd2"));
}

#[test]
fn the_verilog_has_the_names_and_comments_of_the_rust() {
    let design = export(&Chain::new(true), "t_").unwrap();
    let expected = [
        ("t_adder", "// From sim/tests/export/language.rs\n"),
        ("t_adder", "// Adds up what passes.\n"),
        ("t_adder", "// Starts the sum again.\n    input wire [4:0] command,"),
        ("t_adder", "// Nothing counts twice.\n    wire passes = input_valid & output_ready;"),
        ("t_adder", "wire [3:0] command_amount = command[4:1];"),
        ("t_chain", "localparam [3:0] LAST = 4'd9;"),
        ("t_chain", "localparam [1:0] PHASE_COUNTING = 2'd1;"),
    ];
    for (module, part) in expected {
        assert!(text(&design, module).contains(part), "no `{part}` in\n{}", text(&design, module));
    }
}
