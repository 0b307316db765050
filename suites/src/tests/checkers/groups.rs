//! Sabotage of copies, of group responses, and of the settings that a chip is given.

use flitforge_models::is_group_request;
use flitforge_spec::packet::header::{REQUEST_STAMP, STATUS, TAG};
use flitforge_spec::packet::{Class, Header, Status};
use flitforge_spec::registers::{
    GROUP, GROUP_TIMEOUT, GROUP_TIMEOUTS, OFFSET, REDUCTION_LIMIT, Register, STRAY_ANSWERS,
};
use flitforge_testbench::FailureKind::{self, *};

use super::relay::{Flits, once, relay, relay_of};
use super::saboteur::{OnInputs, OnOutputs, Sabotage, Wires};
use super::{failure_in, options, run_on};
use crate::tests::rig::small_chip_with_groups;

#[track_caller]
fn assert_named(
    (kind, text): (FailureKind, &str),
    test: &str,
    sabotage: impl Sabotage + Clone + 'static,
) {
    let failure = failure_in(run_on(&small_chip_with_groups(), &options(test), sabotage));
    assert!(failure.kind == kind && failure.to_string().contains(text), "{failure}");
}

/// Replaces the first response for which `edit` has something else.
fn first_response(
    edit: impl Fn(&Flits) -> Option<Vec<Flits>> + Clone + Send + Sync,
) -> impl Sabotage + Clone {
    let mut done = false;
    relay_of(Class::Response, move |port, _, flits| {
        let edited = edit(&flits).filter(|_| !done);
        done |= edited.is_some();
        edited.unwrap_or(vec![flits]).into_iter().map(|flits| (port, flits)).collect()
    })
}

fn flipped(mut flits: Flits, flit: usize, bits: u128) -> Flits {
    flits[flit].data ^= bits;
    flits
}

/// The first response that has `status` is marked `ok`.
fn passing_off(status: Status) -> impl Sabotage + Clone {
    first_response(move |flits| {
        let is_hit = STATUS.get(flits[0].data) == status.code();
        is_hit.then(|| vec![flipped(flits.clone(), 0, STATUS.set(0, status.code()))])
    })
}

fn addresses(wires: &Wires, register: Register) -> bool {
    let offset = OFFSET.get(wires.get(wires.pins.apb.address)) as u32;
    let words = register.entries(&small_chip_with_groups());
    (register.offset..register.offset + 4 * words).contains(&offset)
}

/// The chip gets another value in each write to `register` than the model does.
fn miswriting(register: Register, change: fn(u128) -> u128) -> impl Sabotage + Clone {
    OnInputs(move |wires: &mut Wires| {
        if addresses(wires, register) {
            let pin = wires.pins.apb.write_data;
            wires.set(pin, change(wires.get(pin)));
        }
    })
}

#[test]
fn honest_relays_pass() {
    for test in ["multicast", "load-reduce", "bad-answers", "silent-member"] {
        let [requests, responses] =
            Class::ALL.map(|class| relay_of(class, |port, _, flits| vec![(port, flits)]));
        let report = run_on(&small_chip_with_groups(), &options(test), (requests, responses));
        assert!(report.passed, "{report}");
    }
}

#[test]
fn a_missing_copy_is_named() {
    assert_named((Lost, "a copy of load-reduce"), "fold-order", once(4, |_, _| vec![]));
    assert_named((Reordered, "late or lost"), "crossed-copies", once(4, |_, _| vec![]));
}

#[test]
fn an_extra_copy_is_named() {
    let twice = once(4, |port, flits| vec![(port, flits); 2]);
    assert_named((Duplicated, "only one copy"), "crossed-copies", twice);
    // The group has two of the three ports, and the chip is told of all three.
    assert_named((Misrouted, "copies only on"), "crossed-copies", miswriting(GROUP, |_| 0b111));
}

#[test]
fn an_altered_copy_is_named() {
    let changes: [fn(&mut Flits); 3] = [
        |flits| flits[0].data ^= 1 << 60,
        |flits| flits[16].data ^= 1,
        |flits| flits[16].user ^= true,
    ];
    for change in changes {
        let altering = once(4, move |port, mut flits| {
            change(&mut flits);
            vec![(port, flits)]
        });
        assert_named((Altered, "a copy of"), "crossed-copies", altering);
    }
}

#[test]
fn a_stamp_must_name_the_home_and_be_the_same_in_all_copies() {
    let (home, era) = (1 << REQUEST_STAMP.offset, 1 << (REQUEST_STAMP.offset + 7));
    for (bit, text) in [(home, "in the copies"), (era, "first copy"), (TAG.mask(), "first copy")] {
        let restamping = once(1, move |port, flits| vec![(port, flipped(flits, 0, bit))]);
        assert_named((WrongStamp, text), "fold-order", restamping);
    }
}

#[test]
fn a_wrong_sum_or_status_is_named() {
    let off_by_one =
        first_response(|flits| (flits.len() > 9).then(|| vec![flipped(flits.clone(), 9, 1)]));
    assert_named((WrongResponse, "flit 9 is"), "load-reduce", off_by_one);
    assert_named((WrongResponse, "status=poisoned"), "multicast", passing_off(Status::Poisoned));
}

#[test]
fn a_partial_result_marked_ok_is_named() {
    let named = (Premature, "no response until members");
    assert_named(named, "silent-member", passing_off(Status::Timeout));
}

#[test]
fn a_request_gets_exactly_one_response_in_its_turn() {
    let twice = first_response(|flits| Some(vec![flits.clone(); 2]));
    assert_named((Duplicated, "only once"), "load-reduce", twice);
    assert_named((Lost, "the response to"), "fold-order", first_response(|_| Some(vec![])));
    assert_named((Reordered, "a later request"), "multicast", first_response(|_| Some(vec![])));
}

#[test]
fn a_time_out_must_be_neither_early_nor_late() {
    let early = miswriting(GROUP_TIMEOUT, |cycles| cycles * 3 / 4);
    assert_named((WrongTimeout, "no time-out until"), "silent-member", early);
    let late = miswriting(GROUP_TIMEOUT, |cycles| cycles * 2);
    assert_named((WrongTimeout, "a time-out by"), "silent-member", late);
    let limited = miswriting(GROUP_TIMEOUT, |cycles| if cycles == 0 { 50 } else { cycles });
    assert_named((WrongTimeout, "no time-out, for"), "group-room", limited);
}

#[test]
fn a_time_out_after_good_answers_is_named() {
    // The chip hears no answer while its time-out is that of the test's last, answered, requests.
    let mut is_deaf = false;
    let deafening = OnInputs(move |wires: &mut Wires| {
        if addresses(wires, GROUP_TIMEOUT) && wires.get(wires.pins.apb.select) == 1 {
            is_deaf = wires.get(wires.pins.apb.write_data) == 160;
        }
        if is_deaf {
            wires.set(wires.pins.input(Class::Response).valid, 0);
        }
    });
    assert_named((WrongTimeout, "every member answered in time"), "silent-member", deafening);
}

#[test]
fn too_many_or_too_few_load_reduces_are_named() {
    let laxer = miswriting(REDUCTION_LIMIT, |limit| if limit == 5 { 6 } else { limit });
    assert_named((Overcommitted, "5 load-reduces"), "group-room", laxer);
    let stricter = miswriting(REDUCTION_LIMIT, |limit| if limit == 5 { 4 } else { limit });
    assert_named((Capacity, "5 copies"), "group-room", stricter);
}

#[test]
fn a_miscount_of_strays_or_time_outs_is_named() {
    for (counter, error) in [(STRAY_ANSWERS, u32::MAX), (STRAY_ANSWERS, 20), (GROUP_TIMEOUTS, 1)] {
        let miscounting = OnOutputs(move |wires: &mut Wires| {
            if addresses(wires, counter) {
                let pin = wires.pins.apb.read_data;
                wires.set(pin, (wires.get(pin) as u32).wrapping_add(error).into());
            }
        });
        assert_named((Register, counter.name), "silent-member", miscounting);
    }
}

#[test]
fn a_multicast_that_a_flood_keeps_out_is_starved() {
    let withheld = relay(|port, _, flits| match is_group_request(Header(flits[0].data)) {
        true => vec![],
        false => vec![(port, flits)],
    });
    assert_named((Starved, "the multicast-write from"), "shared-input", withheld);
}

#[test]
fn unicast_and_multicast_that_do_not_take_turns_are_named() {
    // Behind a buffer that never jams, packets leave in the order in which they came.
    let first_come_first_served = relay(|port, _, flits| vec![(port, flits)]);
    assert_named((Starved, "in turn"), "shared-input", first_come_first_served);
}

#[test]
fn a_unicast_request_that_waits_behind_group_requests_is_named() {
    let withheld = relay(|port, _, flits| match is_group_request(Header(flits[0].data)) {
        true => vec![(port, flits)],
        false => vec![],
    });
    assert_named((Capacity, "it waits too"), "group-room", withheld);
}
