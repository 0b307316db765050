//! Sabotage of whole packets, behind a handshake that stays right.

use flitforge_spec::packet::Header;
use flitforge_spec::packet::header::{DESTINATION, LENGTH, TAG};
use flitforge_testbench::FailureKind::{self, *};
use flitforge_testbench::Verdict;
use flitforge_testbench::pins::Beat;

use super::relay::{Flits, once, relay};
use super::saboteur::Sabotage;
use super::{failure, measure, options, run};
use crate::tests::rig::small_chip;

/// Each change is made to the first packet from the 20th on that has data.
fn altering(change: fn(&mut Flits)) -> impl Sabotage + Clone {
    let mut done = false;
    relay(move |port, number, mut flits| {
        if !done && number >= 20 && flits.len() > 2 {
            change(&mut flits);
            done = true;
        }
        vec![(port, flits)]
    })
}

#[track_caller]
fn assert_named(kind: FailureKind, test: &str, sabotage: impl Sabotage + Clone + 'static) {
    let failure = failure(test, sabotage);
    assert_eq!((failure.kind, failure.interface), (kind, "req_out"), "{failure}");
}

#[test]
fn an_honest_relay_passes() {
    for test in ["poison", "rerouting", "shrinking", "random-traffic"] {
        let report = run(&options(test), relay(|port, _, flits| vec![(port, flits)]));
        assert!(report.passed, "{report}");
    }
}

#[test]
fn a_lost_packet_is_named() {
    assert_named(Lost, "random-traffic", once(20, |_, _| vec![]));
}

#[test]
fn an_output_that_ends_one_packet_short_never_passes() {
    // The test forwards two requests of each length from each port.
    assert_named(Lost, "poison", once(2 * 17 * 3 - 1, |_, _| vec![]));
}

#[test]
fn a_duplicate_is_named_even_after_the_last_packet() {
    for number in [20, 2 * 17 * 3 - 1] {
        assert_named(Duplicated, "poison", once(number, |port, flits| vec![(port, flits); 2]));
    }
}

#[test]
fn each_kind_of_alteration_is_named() {
    let changes: [fn(&mut Flits); 7] = [
        |flits| flits[0].data ^= TAG.mask(),
        |flits| flits[0].data ^= 1 << 127,
        |flits| flits[2].data ^= 1 << 100,
        |flits| flits.last_mut().unwrap().user ^= true,
        |flits| _ = flits.remove(1),
        |flits| flits.insert(1, flits[1]),
        |flits| *flits.last_mut().unwrap() = flits[1],
    ];
    for change in changes {
        assert_named(Altered, "poison", altering(change));
    }
}

#[test]
fn a_misrouted_packet_is_named() {
    assert_named(Misrouted, "poison", once(20, |port, flits| vec![((port + 1) % 3, flits)]));
}

#[test]
fn a_reordered_packet_is_named() {
    let mut held = None;
    let late = relay(move |port, number, flits| match number {
        20 => held.replace((port, flits)).into_iter().collect(),
        60 => held.take().into_iter().chain([(port, flits)]).collect(),
        _ => vec![(port, flits)],
    });
    assert_named(Reordered, "poison", late);
}

#[test]
fn a_packet_from_nowhere_is_named() {
    let stray = vec![Beat { data: !0, last: true, user: false }];
    let extra = once(20, move |port, flits| vec![(port, stray.clone()), (port, flits)]);
    assert_named(Unexpected, "poison", extra);
}

#[test]
fn a_packet_that_breaks_off_is_a_hang() {
    let cut = once(2 * 17 * 3 - 1, |port, flits| vec![(port, flits[..1].to_vec())]);
    assert_named(Hang, "poison", cut);
}

#[test]
fn a_packet_that_waits_too_long_is_starved() {
    let is_victim = |flits: &Flits| Header(flits[0].data).get(DESTINATION) == 1;
    let withheld =
        relay(move |port, _, flits| if is_victim(&flits) { vec![] } else { vec![(port, flits)] });
    assert_named(Starved, "starvation", withheld);
}

#[test]
fn the_report_decodes_both_packets_and_its_replay_repeats_it() {
    let mut options = options("");
    (options.setup.seed, options.packets) = (7, Some(300));
    options.setup.design_arguments = "--ports 3".into();
    let sabotage = || altering(|flits| flits[0].data ^= 1 << TAG.offset);
    let report = run(&options, sabotage());
    let in_suite = report.tests.last().unwrap().failure.as_ref().unwrap();
    let command = "flitforge cosim --ports 3 --test random-traffic --seed 7 --packets 300";
    assert_eq!(in_suite.replay, format!("{command} --sim verilator"));
    let earlier = report.tests.iter().find(|test| test.name == "poison").unwrap();
    let command = "flitforge cosim --ports 3 --test poison --seed 7 --sim verilator";
    assert_eq!(earlier.failure.as_ref().unwrap().replay, command);

    let tag = |text: &str| -> u64 {
        text.split_once("tag=").unwrap().1.split_once(' ').unwrap().0.parse().unwrap()
    };
    assert_eq!(tag(&in_suite.expected) ^ tag(&in_suite.actual), 1);
    let place = format!("cycle {} on req_out, port {}", in_suite.cycle, in_suite.port.unwrap());
    assert!(report.to_string().contains(&format!("random-traffic: altered packet at {place}")));
    assert!(report.to_junit().contains(&format!("<failure message=\"altered packet at {place}")));

    options.filter = Some("random-traffic".into());
    assert_eq!(run(&options, sabotage()).tests[0].failure.as_ref(), Some(in_suite));
}

#[test]
fn a_failing_scenario_shrinks_to_the_one_packet_that_matters() {
    let long_ones_at_port_1 = || {
        relay(|port, _, mut flits| {
            if port == 1 && flits.len() > 9 && Header(flits[0].data).get(LENGTH) > 8 {
                flits[9].data ^= 1;
            }
            vec![(port, flits)]
        })
    };
    let shrunk = failure("shrinking", long_ones_at_port_1());
    assert_eq!(shrunk.kind, Altered);
    let [conditions, packet] = &shrunk.shrunk[..] else { panic!("{shrunk}") };
    assert_eq!(conditions, "full sources and full sinks, with the outputs stalled for 0 cycles");
    assert!(
        packet.contains("request input 0: write") && packet.ends_with("(10 flits)"),
        "{packet}"
    );
    assert_eq!(failure("shrinking", long_ones_at_port_1()), shrunk);
}

#[test]
fn perf_gives_no_figures_for_a_chip_that_fails() {
    let report = measure(&small_chip(), once(100, |_, _| vec![]));
    assert_eq!((report.verdict, report.failure.unwrap().kind), (Verdict::Failed, Lost));
    assert!(report.figures.is_none());
}
