//! Sabotage of single pins.

use flitforge_spec::packet::Class;
use flitforge_spec::registers::{MALFORMED_RESPONSES, STATUS, Window};
use flitforge_testbench::FailureKind::{self, *};

use super::failure;
use super::saboteur::{OnInputs, OnOutputs, Sabotage, Wires};

#[track_caller]
fn assert_named(
    (kind, interface, text): (FailureKind, &str, &str),
    test: &str,
    sabotage: impl Sabotage + Clone + 'static,
) {
    let failure = failure(test, sabotage);
    assert_eq!((failure.kind, failure.interface), (kind, interface), "{failure}");
    assert!(failure.to_string().contains(text), "{failure}");
}

/// Applies `change` while response output 1 holds a flit that was not taken in the cycle before.
fn while_held(change: fn(&mut Wires)) -> impl Sabotage + Clone {
    let mut held = false;
    OnOutputs(move |wires: &mut Wires| {
        let pins = wires.pins.output(Class::Response);
        if held {
            change(wires);
        }
        held = !wires.reset && wires.bit(pins.valid, 1) && !wires.bit(pins.ready, 1);
    })
}

/// Cuts the streams of `class` into the chip while `blocked`, as a low `tready` would.
fn blocking_inputs(class: Class, blocked: fn(&Wires) -> bool) -> impl Sabotage + Clone {
    (
        OnInputs(move |wires: &mut Wires| {
            if blocked(wires) {
                wires.set(wires.pins.input(class).valid, 0);
            }
        }),
        OnOutputs(move |wires: &mut Wires| {
            if blocked(wires) {
                wires.set(wires.pins.input(class).ready, 0);
            }
        }),
    )
}

#[test]
fn a_held_flit_must_stay() {
    let changes: [fn(&mut Wires); 3] = [
        |wires| wires.set_bit(wires.pins.output(Class::Response).valid, 1, false),
        |wires| wires.values[wires.pins.output(Class::Response).data][7] ^= 1,
        |wires| {
            wires.set(
                wires.pins.output(Class::Response).last,
                wires.get(wires.pins.output(Class::Response).last) ^ 2,
            )
        },
    ];
    for change in changes {
        let named = (Handshake, "rsp_out", "held until it is taken");
        assert_named(named, "random-traffic", while_held(change));
    }
}

#[test]
fn tuser_must_be_low_before_the_last_flit() {
    let early = OnOutputs(|wires: &mut Wires| {
        let pins = wires.pins.output(Class::Request);
        wires.set(pins.user, wires.get(pins.user) | !wires.get(pins.last) & 0b111);
    });
    assert_named((Handshake, "req_out", "tuser=0 before"), "poison", early);
}

#[test]
fn a_chip_that_heeds_junk_on_its_inputs_fails() {
    let mut marked = 0;
    let sticky_poison = OnInputs(move |wires: &mut Wires| {
        let pins = wires.pins.input(Class::Request);
        let (valid, last) = (wires.get(pins.valid), wires.get(pins.last));
        marked |= valid & !last & wires.get(pins.user);
        wires.set(pins.user, wires.get(pins.user) | marked);
        marked &= !(valid & last);
    });
    assert_named((Altered, "req_out", "poisoned"), "poison", sticky_poison);

    let ignoring_tvalid = OnInputs(|wires: &mut Wires| {
        let pins = wires.pins.input(Class::Request);
        wires.set(pins.valid, wires.get(pins.valid) | wires.get(pins.last));
    });
    assert_named((Altered, "req_out", "; flit"), "poison", ignoring_tvalid);
}

#[test]
fn tvalid_must_not_wait_for_tready() {
    let mut offering = 0;
    let shy = OnOutputs(move |wires: &mut Wires| {
        let pins = wires.pins.output(Class::Request);
        offering = wires.get(pins.valid) & (offering | wires.get(pins.ready));
        wires.set(pins.valid, offering);
    });
    assert_named((Lost, "req_out", "no flit has moved"), "handshake", shy);
}

#[test]
fn an_input_that_stops_taking_flits_is_a_hang() {
    let deaf = blocking_inputs(Class::Request, |wires| wires.cycle > 300);
    assert_named((Hang, "req_in", "no flit has moved"), "random-traffic", deaf);
}

#[test]
fn responses_that_wait_for_requests_are_a_hang() {
    let coupled = blocking_inputs(Class::Response, |wires| {
        wires.get(wires.pins.output(Class::Request).ready) == 0
    });
    assert_named((Hang, "rsp_in", "stalls 3 of the outputs"), "class-independence", coupled);
}

#[test]
fn a_stalled_output_that_holds_up_others_is_a_hang() {
    // While one output is not ready, no other moves.
    let coupled = |wires: &Wires| wires.get(wires.pins.output(Class::Request).ready) != 0b111;
    assert_named(
        (Hang, "req_in", "stalls 2 of"),
        "stalled-output",
        blocking_inputs(Class::Request, coupled),
    );
}

#[test]
fn an_input_that_holds_too_little_is_named() {
    let unbuffered = blocking_inputs(Class::Request, |wires| {
        wires.get(wires.pins.output(Class::Request).ready) == 0
    });
    assert_named((Capacity, "req_in", "room for 64 flits"), "full-buffers", unbuffered);
}

#[test]
fn an_input_that_misses_its_turn_is_named() {
    // No input gets its packets in while the output is stalled, so the first ones come unevenly.
    let unready = blocking_inputs(Class::Request, |wires| {
        wires.get(wires.pins.output(Class::Request).ready) != 0b111
    });
    assert_named((Starved, "req_out", "again"), "turns", unready);
}

#[test]
fn streams_must_be_closed_until_ready() {
    let eager = OnOutputs(|wires: &mut Wires| {
        wires.set_bit(wires.pins.input(Class::Response).ready, 2, true)
    });
    assert_named((Handshake, "rsp_in", "port 2"), "poison", eager);
    let early = OnOutputs(|wires: &mut Wires| {
        wires.set_bit(wires.pins.output(Class::Request).valid, 1, true)
    });
    assert_named((Handshake, "req_out", "tvalid=0 until ready"), "poison", early);
}

#[test]
fn ready_must_fall_rise_and_stay() {
    let forced = |value: fn(&Wires) -> bool| {
        OnOutputs(move |wires: &mut Wires| wires.set_bit(wires.pins.ready, 0, value(wires)))
    };
    assert_named((Handshake, "ready", "after a reset"), "poison", forced(|_| true));
    let blinking = forced(|wires| wires.bit(wires.pins.ready, 0) && wires.cycle != 200);
    assert_named((Handshake, "ready", "cycle 200"), "poison", blinking);
    let held_in_reset = OnInputs(|wires: &mut Wires| wires.reset = true);
    assert_named((Hang, "ready", "after the reset"), "poison", held_in_reset);
}

#[test]
fn a_reset_that_is_ignored_is_caught() {
    let only_the_first = OnInputs(|wires: &mut Wires| wires.reset &= wires.cycle == 0);
    assert_named((Handshake, "ready", "after a reset"), "reset", only_the_first);
}

#[test]
fn a_design_that_ends_the_simulation_fails() {
    let finishing = OnOutputs(|wires: &mut Wires| wires.finished = wires.cycle == 200);
    assert_named((Stopped, "clk", "cycle 200"), "poison", finishing);
}

/// Applies `change` to the answers to accesses of `address`.
fn answering(address: u32, change: fn(&mut Wires)) -> impl Sabotage + Clone {
    OnOutputs(move |wires: &mut Wires| {
        if wires.get(wires.pins.apb.address) == u128::from(address) {
            change(wires);
        }
    })
}

#[test]
fn a_wrong_counter_fails_any_test() {
    let counter = MALFORMED_RESPONSES.address(Window::Port(2), 0);
    let wrong = answering(counter, |wires| wires.set(wires.pins.apb.read_data, 1));
    assert_named((Register, "apb", "port 2"), "poison", wrong.clone());
    assert_named((Register, "apb", "(MALFORMED_RESPONSES)"), "turns", wrong);
}

#[test]
fn status_must_follow_ready() {
    let status = STATUS.address(Window::Chip, 0);
    let always = answering(status, |wires| wires.set(wires.pins.apb.read_data, 1));
    assert_named((Register, "apb", "expected: pslverr=0 prdata=0x0"), "registers", always);
    let never = answering(status, |wires| wires.set(wires.pins.apb.read_data, 0));
    assert_named((Register, "apb", "expected: pslverr=0 prdata=0x1"), "registers", never);
}

#[test]
fn each_broken_rule_of_access_is_named() {
    let lenient = OnOutputs(|wires: &mut Wires| wires.set(wires.pins.apb.error, 0));
    assert_named((Register, "apb", "expected: pslverr=1"), "registers", lenient);

    let all_strobes = OnInputs(|wires: &mut Wires| {
        wires.set(wires.pins.apb.strobes, 0xf * wires.get(wires.pins.apb.write));
    });
    assert_named((Register, "apb", "pstrb=0x0"), "registers", all_strobes);

    for bit in [0, 1, 14, 19, 26] {
        let undecoded = OnInputs(move |wires: &mut Wires| {
            let is_all_ports = wires.get(wires.pins.apb.address) >> 20 == 0x7f;
            if !is_all_ports {
                wires.set_bit(wires.pins.apb.address, bit, false);
            }
        });
        assert_named((Register, "apb", "expected: pslverr=1"), "registers", undecoded);
    }

    let hasty = OnOutputs(|wires: &mut Wires| wires.set(wires.pins.apb.ready, 1));
    assert_named((Handshake, "apb", "to wait for ready"), "poison", hasty);

    let mute = OnOutputs(|wires: &mut Wires| wires.set(wires.pins.apb.ready, 0));
    assert_named((Slow, "apb", "pready in the write"), "poison", mute);
}
