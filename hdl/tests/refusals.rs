//! What the export cannot translate rightly, it refuses, and it says where.

use flitforge_hdl::export;
use flitforge_hdl::prelude::*;

/// The error's text, and the source line that it names, if any.
fn refusal(block: &dyn Block) -> (String, Option<&'static str>) {
    let message = export(block, "t_").expect_err("the block should be refused").to_string();
    let line = message
        .split_once("refusals.rs:")
        .and_then(|(_, rest)| rest.split(':').next()?.parse().ok());
    let source = line.and_then(|line: usize| include_str!("refusals.rs").lines().nth(line - 1));
    (message, source.map(str::trim))
}

#[derive(Default, LogicBlock)]
struct Inverter {
    pub a: Signal<In, Bit>,
    pub y: Signal<Out, Bit>,
}

#[exportable]
impl Logic for Inverter {
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = !self.a.val();
    }
}

/// Sound but for the one fault that `_fault` picks.
#[derive(Default, LogicBlock)]
struct Faulty {
    pub clock: Signal<In, ClockReset>,
    pub a: Signal<In, Bit>,
    pub nibble: Signal<In, Bits<4>>,
    pub word: Signal<In, Word>,
    pub y: Signal<Out, Bit>,
    pub sum: Signal<Out, Word>,
    pub pair: Signal<Out, Pair>,
    local: Signal<Local, Bit>,
    inverter: Inverter,
    state: Reg<Bit>,
    row: Vec<Signal<Local, Bit>>,
    _fault: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, LogicStruct)]
struct Pair {
    low: Bit,
    high: Bit,
}

impl Faulty {
    fn new(fault: usize) -> Self {
        Self {
            word: word(6),
            sum: word(6),
            row: many(2, Signal::default),
            _fault: fault,
            ..Self::default()
        }
    }
}

#[exportable]
impl Logic for Faulty {
    #[hdl_gen]
    fn update(&mut self) {
        if self._fault != 1 {
            self.y.next = self.a.val();
        } else if self.a.val() {
            self.y.next = true; // latch
        }
        self.pair.next.low = true; // half a latch
        if self._fault != 2 {
            self.pair.next.high = false;
        }
        if self._fault != 3 {
            self.sum.next = self.word.val();
        }
        if self._fault != 4 {
            self.state.clock.next = self.clock.val();
        }
        self.state.d.next = self.a.val(); // loops alone
        self.inverter.a.next = self.a.val(); // first in the loop
        match self._fault {
            5 => self.state.d.next = !self.state.d.val(),
            6 => self.inverter.a.next = self.inverter.y.val(),
            7 => {
                if self.local.val() {
                    self.y.next = false;
                }
            }
            8 => self.y.next = self.row[0].next,
            9 => self.sum.next = self.word.val() + bit_cast_to(self.nibble.val(), 4),
            10 => self.sum.next = self.nibble.val().into(),
            11 => self.sum.next = self.word.val() + 64,
            12 => self.a.next = true,
            13 => self.inverter.y.next = true,
            14 => self.y.next = self.row[self._fault - 12].val(),
            15 => self.y.next = self.nibble.val().index() < self._fault - 16,
            16 => self.y.next = self.nibble.val() == !0,
            17 => self.y.next = self.clock.val() == self.clock.val(),
            18 => {
                if self.a.val() {
                    self.state.clock.next = self.clock.val(); // gated
                }
            }
            _ => {}
        }
        self.local.next = self.a.val();
    }
}

#[test]
fn the_block_is_sound_without_a_fault() {
    assert_eq!(export(&Faulty::new(0), "t_").unwrap().top, "t_faulty");
}

#[test]
fn each_fault_is_refused_at_its_line() {
    let cases = [
        (1, "`y` would be a latch", Some("// latch")),
        (2, "`pair` would be a latch", Some("// half a latch")),
        (3, "nothing drives `sum`", None),
        (4, "`state` has no clock", None),
        (5, "a combinational loop runs through `state.d`", Some("// loops alone")),
        (6, "loop runs through `inverter.a`, `inverter.y`", Some("// first in the loop")),
        (7, "`local` is read before it is written", Some("if self.local.val() {")),
        (8, "`row[0]` is read before it is written", Some("self.row[0].next,")),
        (9, "4 bits meet 6 bits", Some("self.nibble.val(), 4),")),
        (10, "cannot assign `sum`: 4 bits meet 6 bits", Some("val().into(),")),
        (11, "64 does not fit in 6 bits", Some("+ 64,")),
        (12, "`a` is driven elsewhere", Some("self.a.next = true,")),
        (13, "`inverter.y` is driven elsewhere", Some("self.inverter.y.next = true,")),
        (14, "`row[self._fault-12]` is not a signal", Some("- 12].val(),")),
        (15, "arithmetic on 15 and 16 overflows", Some("- 16,")),
        (16, "0 needs a width", Some("== !0,")),
        (17, "the clock can only be passed on", Some("== self.clock.val(),")),
        (18, "must always be the block's own", Some("// gated")),
    ];
    for (fault, problem, line_end) in cases {
        let (message, line) = refusal(&Faulty::new(fault));
        assert!(message.contains(problem) && message.contains("refusals.rs"), "{fault}: {message}");
        let is_at_line = line.zip(line_end).is_some_and(|(line, end)| line.ends_with(end));
        assert!(
            is_at_line || (line, line_end) == (None, None),
            "{fault}: {message} names {line:?}"
        );
    }
}

#[derive(Default, LogicBlock)]
struct Holder<B: Block> {
    parts: Vec<B>,
}

#[exportable]
impl<B: Block> Logic for Holder<B> {
    #[hdl_gen]
    fn update(&mut self) {}
}

fn refusal_inside(part: impl Block) -> String {
    refusal(&Holder { parts: vec![part] }).0
}

#[test]
fn a_refusal_names_the_instance() {
    let nested = Holder { parts: vec![Holder { parts: vec![Faulty::new(0), Faulty::new(1)] }] };
    assert!(refusal(&nested).0.contains("in `top.parts[0].parts[1]`: `y` would be a latch"));
}

#[test]
fn stock_registers_and_rams_are_refused_for_their_lack_of_a_reset() {
    use rust_hdl::widgets::prelude::{DFF, RAM};
    assert!(refusal_inside(DFF::<Bits<4>>::default()).contains("have no reset"));
    assert!(refusal_inside(RAM::<Bits<4>, 2>::default()).contains("have no reset"));
}

#[test]
fn a_block_whose_source_was_not_checked_is_refused() {
    #[derive(Default, LogicBlock)]
    struct Unchecked {
        y: Signal<Out, Bit>,
    }
    impl Logic for Unchecked {
        #[hdl_gen]
        fn update(&mut self) {
            self.y.next = true;
        }
    }
    assert!(refusal_inside(Unchecked::default()).contains("needs `#[exportable]`"));
}

#[test]
fn ports_that_verilog_cannot_have_are_refused() {
    macro_rules! refusal_of {
        ($($field:ident: $signal:ty),*) => {{
            #[derive(Default, LogicBlock)]
            struct Ports { $($field: $signal),* }
            impl Logic for Ports {
                fn update(&mut self) {}
            }
            refusal(&Ports::default()).0
        }};
    }
    #[derive(Default, LogicInterface)]
    struct Bundle {
        b: Signal<In, Bit>,
    }
    assert!(refusal_of!(logic: Signal<In, Bit>).contains("cannot be called `logic`"));
    assert!(refusal_of!(queue: Signal<In, Bit>).contains("cannot be called `queue`"));
    assert!(refusal_of!(clk: Signal<In, Bit>).contains("cannot be called `clk`"));
    assert!(refusal_of!(a: Signal<In, Word>).contains("`a` has no width"));
    assert!(refusal_of!(a: Signal<InOut, Bit>).contains("bidirectional"));
    assert!(refusal_of!(other: Signal<In, ClockReset>).contains("at most one"));
    assert!(refusal_of!(a: Bundle, a_b: Signal<In, Bit>).contains("both be called `a_b`"));
}

#[test]
fn primitives_cannot_be_empty_or_the_top() {
    assert!(refusal_inside(Ram::new(0, false)).contains("empty"));
    assert!(refusal_inside(Selector::new(0, 1, false)).contains("empty"));
    assert!(refusal(&Ram::new(2, false)).0.contains("the top must be"));
    assert!(refusal(&many(2, Inverter::default)).0.contains("the top must be"));
}

#[test]
fn a_prefix_must_start_a_verilog_name() {
    for prefix in ["1a", "a b", "a$", "../", "é", &"a".repeat(49)] {
        let error = export(&Inverter::default(), prefix).unwrap_err().to_string();
        assert!(error.contains("cannot start a Verilog name"), "{prefix}: {error}");
    }
    assert_eq!(export(&Inverter::default(), "").unwrap().top, "inverter");
}
