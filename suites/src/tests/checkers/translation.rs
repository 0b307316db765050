//! Sabotage of a chip with translation.

use std::collections::VecDeque;

use flitforge_spec::pages::entry::{LEAF, RESERVED, VALID, WRITE};
use flitforge_spec::registers::fields::{ALL_TENANTS, INVALIDATING, PAGE};
use flitforge_spec::registers::{
    INVALIDATE, OFFSET, PORT_STATUS, Register, STATUS, TLB_MISSES, WALK_TIMEOUT, Window,
};
use flitforge_testbench::FailureKind::{self, *};
use flitforge_testbench::Verdict;

use super::saboteur::{OnInputs, OnOutputs, Sabotage, Wires};
use super::{failure_in, measure, options, run_on};
use crate::tests::rig::small_chip_with_tenants as chip;

type Edit = fn(u128) -> u128;

#[track_caller]
fn assert_named(
    (kind, text): (FailureKind, &str),
    test: &str,
    sabotage: impl Sabotage + Clone + 'static,
) {
    let failure = failure_in(run_on(&chip(), &options(test), sabotage));
    assert!(failure.kind == kind && failure.to_string().contains(text), "{failure}");
}

fn change(wires: &mut Wires, name: &str, to: impl FnOnce(u128) -> u128) {
    let pin = wires.pin(name);
    wires.set(pin, to(wires.get(pin)));
}

fn entries(to: Edit) -> impl Sabotage + Clone {
    OnInputs(move |wires: &mut Wires| change(wires, "axi_rdata", to))
}

fn is_accessing(wires: &Wires, register: Register) -> bool {
    OFFSET.get(wires.get(wires.pins.apb.address)) == u64::from(register.offset)
}

fn writes_to(register: Register, pin: &'static str, to: Edit) -> impl Sabotage + Clone {
    OnInputs(move |wires: &mut Wires| {
        if is_accessing(wires, register) {
            change(wires, pin, to);
        }
    })
}

fn reads_of(register: Register, to: Edit) -> impl Sabotage + Clone {
    OnOutputs(move |wires: &mut Wires| {
        if is_accessing(wires, register) {
            change(wires, "apb_prdata", to);
        }
    })
}

#[test]
fn a_wrong_address_or_right_is_named() {
    let moved = entries(|entry| entry ^ u128::from(LEAF.get(entry)) << 38);
    assert_named((Mistranslated, ""), "translation", moved);
    assert_named((Mistranslated, ""), "translation", entries(|entry| entry | 0x1c));
    let read_only = entries(|entry| entry & !WRITE.mask());
    let refusal = failure_in(run_on(&chip(), &options("translation"), read_only));
    let life = refusal.life.join("\n");
    assert!(refusal.kind == Unexpected && refusal.actual.contains("denied"), "{refusal}");
    assert!(life.contains("to be forwarded") && life.contains("by ROUTE["), "{refusal}");
}

#[test]
fn a_wrong_walk_is_named() {
    let other_tenant = OnOutputs(|wires: &mut Wires| change(wires, "axi_araddr", |at| at ^ 0x1000));
    assert_named((WrongWalk, "a first read"), "translation", other_tenant);
    assert_named((Register, "TLB_MISSES"), "translation", reads_of(TLB_MISSES, |count| count + 1));
}

#[test]
fn a_wrong_fault_is_named() {
    // The status is the same, so only the log shows it.
    let bad = entries(|entry| if entry == 0 { VALID.mask() | RESERVED.mask() } else { entry });
    assert_named((Register, "FAULT"), "translation", bad);
    assert_named(
        (Hang, "walk-timeout"),
        "translation",
        writes_to(WALK_TIMEOUT, "apb_pwdata", |_| 0),
    );
    let early = writes_to(WALK_TIMEOUT, "apb_pwdata", |cycles| cycles / 2);
    assert_named((Unexpected, "unmapped"), "translation", early);
}

#[test]
fn an_invalidation_that_leaves_a_mapping_is_named() {
    let edits: [(&str, Edit); 3] = [
        ("apb_pwdata", |command| command ^ 1 << PAGE.offset),
        ("apb_pwdata", |command| command & !ALL_TENANTS.mask()),
        ("apb_paddr", |at| match at == u128::from(INVALIDATE.address(Window::AllPorts, 0)) {
            true => INVALIDATE.address(Window::Port(0), 0).into(),
            false => at,
        }),
    ];
    for (pin, edit) in edits {
        assert_named((Mistranslated, ""), "invalidation", writes_to(INVALIDATE, pin, edit));
    }
}

#[test]
fn a_completion_that_is_early_or_never_comes_is_named() {
    for register in [PORT_STATUS, STATUS] {
        let early = reads_of(register, |status| status & !INVALIDATING.mask());
        let failure = failure_in(run_on(&chip(), &options("invalidation"), early));
        assert!([Mistranslated, Register].contains(&failure.kind), "{failure}");
    }
    let set = |status| status | INVALIDATING.mask();
    let stuck = (reads_of(PORT_STATUS, set), reads_of(STATUS, set));
    assert_named((Hang, "to complete"), "invalidation", stuck);
}

/// Shows memory no read while it owes a reply, as a walker that serves one port at a time would.
#[derive(Clone, Default)]
struct OneReadAtATime {
    is_waiting: bool,
}

impl Sabotage for OneReadAtATime {
    fn before(&mut self, wires: &mut Wires) {
        change(wires, "axi_arready", |ready| ready & u128::from(!self.is_waiting));
    }

    fn after(&mut self, wires: &mut Wires) {
        change(wires, "axi_arvalid", |valid| valid & u128::from(!self.is_waiting));
        let is_high = |name| !wires.reset && wires.get(wires.pin(name)) == 1;
        self.is_waiting &= !is_high("axi_rvalid");
        self.is_waiting |= is_high("axi_arvalid") && is_high("axi_arready");
    }
}

#[test]
fn a_walker_that_makes_ports_wait_for_each_other_is_named() {
    assert_named((Hang, "waits for memory"), "tlb-miss", OneReadAtATime::default());

    // Port 0 hears of each reply too late for its next turn.
    let mut held = VecDeque::new();
    let unfair = OnInputs(move |wires: &mut Wires| {
        let pins = ["axi_rvalid", "axi_rid", "axi_rdata", "axi_rresp"].map(|name| wires.pin(name));
        let beat @ [valid, id, ..] = pins.map(|pin| wires.get(pin));
        if valid == 1 && id == 0 {
            held.push_back((wires.cycle + 150, beat));
            wires.set(pins[0], 0);
        } else if valid == 0 && held.front().is_some_and(|&(due, _)| due <= wires.cycle) {
            let (_, beat) = held.pop_front().unwrap();
            pins.into_iter().zip(beat).for_each(|(pin, value)| wires.set(pin, value));
        }
    });
    assert_named((Starved, "in its turn"), "tlb-miss", unfair);
}

#[test]
fn perf_measures_with_translation_on_and_without_a_miss() {
    // Memory fails from the given cycle on: at once, or when the set-up is long over.
    for (cycle, verdict) in [(0, Verdict::Failed), (2000, Verdict::Passed)] {
        let failing = OnInputs(move |wires: &mut Wires| {
            if wires.cycle >= cycle {
                change(wires, "axi_rresp", |_| 2);
            }
        });
        assert_eq!(measure(&chip(), failing).verdict, verdict);
    }
}
