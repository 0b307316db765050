//! A fault in the netlist does what it says, and nothing else.

use flitforge_hdl::faults::Fault;
use flitforge_hdl::prelude::*;
use flitforge_hdl::{Design, export};
use rand::Rng;

use flitforge_sim::testing::{random, run_in_icarus};

#[derive(Default, LogicBlock, Simulate)]
struct Summer {
    pub clock: Signal<In, ClockReset>,
    pub a: Signal<In, Bits<8>>,
    pub b: Signal<In, Bits<8>>,
    pub twice: Signal<Out, Bits<8>>,
    pub copy: Signal<Out, Bits<8>>,
    pub total: Signal<Out, Bits<8>>,
    so_far: Reg<Bits<8>>,
}

#[exportable]
impl Logic for Summer {
    fn update(&mut self) {
        let sum = self.a.val() + self.b.val();
        self.twice.next = sum << 1;
        self.copy.next = self.a.val();
        self.so_far.d.next = self.so_far.q.val() + sum;
        self.total.next = self.so_far.q.val();
    }
}

fn design() -> Design {
    export(&Summer::default(), "t_").unwrap()
}

/// The outputs after a reset and two cycles of 3 and 4.
fn outputs(design: &Design) -> String {
    let bench = "module bench;
        reg clk = 0, rst = 1, on = 1, off = 0;
        wire [7:0] twice, copy, total;
        t_summer u (clk, rst, 8'd3, 8'd4, twice, copy, total);
        always #1 clk = !clk;
        initial begin #2 rst = 0; #4 $display(\"%0d %0d %0d\", twice, copy, total); $finish(0); end
    endmodule";
    run_in_icarus(design, bench).trim().to_owned()
}

fn with(signal: &str, becomes: &str, switch: Option<&str>) -> Design {
    let changes = design().changes(Fault { block: "summer", signal, becomes }).unwrap();
    design().with(changes.iter().map(|change| (change, switch)))
}

#[test]
fn a_named_fault_reaches_its_readers_alone() {
    let cases = [
        ("sum", "a", "6 3 6"),
        ("sum", "sum + 1", "16 3 16"),
        ("sum in twice", "b[2..3]", "2 3 14"),
        ("sum in so_far", "if a[0] { b } else { 0 }", "14 3 8"),
        ("a", "0", "8 0 8"),
        ("so_far + sum", "sum", "14 3 7"),
        ("copy", "!copy", "14 252 14"),
        ("rst", "false", "14 3 x"),
    ];
    assert_eq!(outputs(&design()), "14 3 14");
    for (signal, becomes, expected) in cases {
        assert_eq!(outputs(&with(signal, becomes, None)), expected, "{signal} as {becomes}");
    }
}

#[test]
fn a_switched_fault_holds_only_while_its_switch_does() {
    assert_eq!(outputs(&with("sum", "a", Some("bench.on"))), "6 3 6");
    assert_eq!(outputs(&with("sum", "a", Some("bench.off"))), "14 3 14");
}

#[test]
fn a_fault_that_could_not_show_is_refused() {
    let cases = [
        ("adder", "sum", "0", "no such block"),
        ("summer", "product", "0", "`product` is not a name"),
        ("summer", "a - b", "0", "nothing reads it"),
        ("summer", "sum", "a + b", "changes nothing"),
        ("summer", "sum in copy", "0", "does not change `copy`"),
        ("summer", "sum", "c", "`c` is not a name"),
        ("summer", "sum", "a[8]", "`a[8]` is not a name"),
        ("summer", "sum", "256", "256"),
    ];
    for (block, signal, becomes, expected) in cases {
        let refusal = design().changes(Fault { block, signal, becomes }).unwrap_err().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn a_mutation_is_shown_on_its_line_and_is_the_same_when_switched_on() {
    let (design, mut random) = (design(), random());
    let mutations = design.mutations(0, &mut random);
    let shown = Vec::from_iter(mutations.iter().map(|mutation| design.show(mutation)));
    let swap = shown.iter().position(|it| (&*it.old, &*it.new) == ("a + b", "a - b")).unwrap();
    let line = design.files[0].text.lines().nth(shown[swap].line - 1).unwrap();
    assert_eq!(line.trim(), "wire [7:0] sum = a + b;");
    assert_eq!(outputs(&design.with([(&mutations[swap], None)])), "254 3 254");

    let chosen = random.random_range(0..mutations.len());
    let switch = |number| Some(if number == chosen { "bench.on" } else { "bench.off" });
    let all = design.with(mutations.iter().enumerate().map(|(number, it)| (it, switch(number))));
    assert_eq!(outputs(&all), outputs(&design.with([(&mutations[chosen], None)])));
}
