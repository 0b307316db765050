//! What the export adds for silicon: check bits, clock gates, and signals that reach every part.

use flitforge_hdl::prelude::*;
use flitforge_hdl::{Broadcaster, Listener, Sentinel, export};
use flitforge_sim::testing::{Dut, assert_accepted, random};
use rand::Rng;

use crate::first_difference;

/// Its registers' values come early, late and very late, so that each gets another kind of check bits.
#[derive(Default, LogicBlock, Simulate)]
struct Pipeline {
    pub clock: Signal<In, ClockReset>,
    pub data: Signal<In, Bits<32>>,
    pub result: Signal<Out, Bits<32>>,
    early: Reg<Bits<32>>,
    late: Reg<Bits<32>>,
    latest: Reg<Bits<32>>,
    is_held: Reg<Bit>,
    held: DataReg<Bits<32>>,
}

#[exportable]
impl Logic for Pipeline {
    fn update(&mut self) {
        let data = self.data.val();
        let early = self.early.q.val();
        let late = self.late.q.val();
        self.early.d.next = data;
        self.late.d.next = early + data;
        self.latest.d.next = late + early + data + self.latest.q.val();
        self.is_held.d.next = true;
        self.held.d.next = self.latest.q.val();
        self.held.matters_if(self.is_held.q.val());
        self.result.next = self.held.q.val().only_if(self.is_held.q.val());
    }
}

#[derive(Default, LogicBlock, Simulate)]
struct Watched {
    pub clock: Signal<In, ClockReset>,
    pub data: Signal<In, Bits<32>>,
    pub result: Signal<Out, Bits<32>>,
    pub alarm: Signal<Out, Bit>,
    pipeline: Pipeline,
    sentinel: Sentinel,
}

#[exportable]
impl Logic for Watched {
    fn update(&mut self) {
        share!(data, result => pipeline);
        share!(alarm, mismatch = false => sentinel);
    }
}

#[test]
fn every_flip_below_a_sentinel_raises_its_alarm_in_the_next_cycle_and_nothing_else_does() {
    let (design, registers) = export(&Watched::default(), "t_").unwrap().with_flips();
    let checks =
        registers.iter().filter(|it| it.path.ends_with("check")).map(|it| it.numbers.len());
    let checks = Vec::from_iter(checks);
    assert!(checks.len() == 5 && [1, 32].iter().all(|bits| checks.contains(bits)), "{checks:?}");

    let (mut dut, mut random) = (Dut::verilated(&design), random());
    for number in registers.into_iter().flat_map(|register| register.numbers) {
        dut.reset();
        let alarms = [0, 0, 0, 0, number, 0].map(|flip| {
            dut.set("data", random.random::<u32>());
            dut.set("flip", flip);
            dut.step();
            dut.get("alarm")
        });
        assert_eq!(alarms[1..], [0, 0, 0, 0, 1], "flip-flop {number}");
    }
}

#[derive(Default, LogicBlock, Simulate)]
struct Unexplained {
    pub clock: Signal<In, ClockReset>,
    pub alarm: Signal<Out, Bit>,
    junk: DataReg<Bit>,
    sentinel: Sentinel,
}

#[exportable]
impl Logic for Unexplained {
    fn update(&mut self) {
        self.junk.d.next = !self.junk.q.val();
        share!(alarm, mismatch = self.junk.q.val() => sentinel);
    }
}

#[test]
fn a_register_without_a_reset_must_say_when_it_matters() {
    let refusal = export(&Unexplained::default(), "t_").unwrap_err().to_string();
    assert!(refusal.contains("junk") && refusal.contains("matters_if"), "{refusal}");
}

/// Its parts run on a gated clock, and with a reset of their own.
#[derive(Default, LogicBlock, Simulate)]
struct Clocks {
    pub clock: Signal<In, ClockReset>,
    pub data: Signal<In, Bits<32>>,
    pub enable: Signal<In, Bit>,
    pub restart: Signal<In, Bit>,
    pub results: Vec<Signal<Out, Bits<32>>>,
    gated: Pipeline,
    restarted: Pipeline,
    was_reset: Reg<Bit>,
    for_gates: Option<Broadcaster<Bit>>,
}

#[exportable]
impl Logic for Clocks {
    fn update(&mut self) {
        let was_reset = self.was_reset.q.val();
        self.was_reset.d.next = false;
        self.gated.clock.next = self.clock.val().gated(self.enable.val());
        self.restarted.clock.next = self.clock.val().with_reset(was_reset | self.restart.val());
        share!(data => gated, restarted);
        share!(value = false => for_gates);
        self.results[0].next = self.gated.result.val();
        self.results[1].next = self.restarted.result.val().only_if(!was_reset);
    }
}

fn clocks(is_closed: bool) -> Clocks {
    let for_gates = is_closed.then(|| Broadcaster::new("test_enable"));
    Clocks {
        results: many(2, Signal::default),
        was_reset: Reg::new(true),
        for_gates,
        ..Clocks::default()
    }
}

#[test]
fn a_clock_gate_and_a_part_with_its_own_reset_agree() {
    let design = export(&clocks(true), "t_").unwrap();
    assert_accepted(&design);
    assert_eq!(first_difference(clocks(true), &design, 2000), None);
}

#[test]
fn test_enable_opens_a_gate() {
    let mut dut = Dut::verilated(&export(&clocks(false), "t_").unwrap());
    dut.set("data", 1_u8);
    for test_enable in [false, true] {
        dut.set("test_enable", test_enable);
        dut.reset();
        (0..8).for_each(|_| dut.step());
        assert_eq!(dut.element("results", 0, 32) != 0, test_enable);
    }
}

#[derive(LogicBlock, Simulate)]
struct Hearer {
    pub heard: Signal<Out, Bits<8>>,
    listener: Listener<Bits<8>>,
}

#[exportable]
impl Logic for Hearer {
    fn update(&mut self) {
        self.heard.next = self.listener.value.val();
    }
}

#[derive(LogicBlock, Simulate)]
struct Speaker {
    pub said: Signal<In, Bits<8>>,
    pub heard: Signal<Out, Bits<8>>,
    broadcaster: Broadcaster<Bits<8>>,
    hearer: Hearer,
}

#[exportable]
impl Logic for Speaker {
    fn update(&mut self) {
        self.broadcaster.value.next = self.said.val();
        share!(heard => hearer);
    }
}

#[test]
fn a_listener_hears_its_broadcaster_in_the_verilog() {
    let (said, heard) = Default::default();
    let hearer = Hearer { heard: Signal::default(), listener: Listener::new("news") };
    let speaker = Speaker { said, heard, broadcaster: Broadcaster::new("news"), hearer };
    let mut dut = Dut::verilated(&export(&speaker, "t_").unwrap());
    dut.set("said", 0xa5_u8);
    dut.step();
    assert_eq!(dut.get("heard"), 0xa5);
}
