//! The cases that a real chip is hard to steer into.

use flitforge_spec::packet::header::TAG;
use flitforge_spec::packet::{Header, Kind};
use flitforge_spec::registers::{PORT_LIST, Window};

use super::*;
use crate::target::Target;

/// A scoreboard whose destination 0 is at port 0. Packets are lone reads, told by their tags.
struct Script {
    board: Scoreboard,
    cycle: u64,
}

fn config() -> Config {
    Config::from_preset("gen1", &["tenants=0", "port_interface=stream"]).unwrap()
}

fn read(tag: u64) -> Header {
    Header::new(Kind::Read).with(TAG, tag)
}

impl Script {
    fn new() -> Self {
        let board = Scoreboard::with_model(&config(), crate::benchmarks::model(&config()));
        Self { board, cycle: 0 }
    }

    fn enter_since(&mut self, began: u64, port: usize, tag: u64) {
        self.cycle += 1;
        let (packet, input) = (Packet::new(read(tag), vec![]), Stream::request(port));
        self.board.enter(Expected::new(packet, input, began, self.cycle)).unwrap();
    }

    fn enter(&mut self, port: usize, tags: &[u64]) {
        tags.iter().for_each(|&tag| self.enter_since(self.cycle + 1, port, tag));
    }

    fn leave(&mut self, port: usize, tags: &[u64]) -> Checked {
        tags.iter().try_for_each(|&tag| {
            self.cycle += 1;
            let seen = Seen {
                header: read(tag),
                translated: None,
                body: &[],
                poisoned: false,
                offered: self.cycle,
                taken: self.cycle,
            };
            self.board.leave(Stream::request(port), &seen, self.cycle).map(drop)
        })
    }

    fn reroute_to(&mut self, port: u32, oldest_header: Option<u64>) {
        let address = PORT_LIST.address(Window::AllPorts, 0);
        let target = Target::at(&config(), address).unwrap();
        self.board.begin_write(&target, 0x100 | port, true, false, self.cycle).unwrap().unwrap();
        self.board.end_write(self.cycle, oldest_header);
    }
}

fn kind(result: Checked) -> Option<FailureKind> {
    match result {
        Ok(()) => None,
        Err(Stop::Failed(failure)) => Some(failure.kind),
        Err(other) => panic!("{other:?}"),
    }
}

#[test]
fn of_all_orders_exactly_the_interleavings_pass() {
    let legal = [[1, 2, 1, 3], [1, 1, 2, 3], [1, 1, 3, 2], [1, 3, 1, 2]];
    for number in 0..81u64 {
        let order = [1, 3, 9, 27].map(|digit| number / digit % 3 + 1);
        let mut script = Script::new();
        script.enter(1, &[1, 2]);
        script.enter(2, &[1, 3]);
        let passed = script.leave(0, &order).is_ok()
            && script.board.suspected_loss().is_none()
            && script.board.owed() == [0, 0];
        assert_eq!(passed, legal.contains(&order), "{order:?}");
    }
}

#[test]
fn one_of_two_twins_is_still_owed() {
    let mut script = Script::new();
    script.enter(1, &[7]);
    script.enter(2, &[7]);
    script.leave(0, &[7]).unwrap();
    assert_ne!(script.board.owed(), [0, 0]);
    script.leave(0, &[7]).unwrap();
    assert_eq!(script.board.owed(), [0, 0]);
    assert_eq!(kind(script.leave(0, &[7])), Some(FailureKind::Duplicated));
}

#[test]
fn too_many_twins_are_inconclusive() {
    let mut script = Script::new();
    (0..18).for_each(|port| script.enter(port, &[7; 4]));
    assert!(matches!(script.leave(0, &[7; 8]), Err(Stop::Inconclusive(_))));
}

#[test]
fn a_packet_may_not_leave_before_it_is_in() {
    let mut script = Script::new();
    script.enter(1, &[7]);
    script.cycle -= 1;
    assert_eq!(kind(script.leave(0, &[7])), Some(FailureKind::Premature));
}

#[test]
fn only_packets_older_than_a_write_may_take_the_old_route() {
    use FailureKind::{Duplicated, Misrouted, Reordered};
    // Tags 1 and 2 are in the chip when the route changes, 3 is coming in, and 4 comes later.
    let outcome = |departures: &[(usize, u64)]| {
        let mut script = Script::new();
        script.enter(1, &[1, 2]);
        script.reroute_to(5, Some(2));
        script.enter_since(2, 1, 3);
        script.enter(1, &[4]);
        kind(departures.iter().try_for_each(|&(port, tag)| script.leave(port, &[tag])))
    };
    assert_eq!(outcome(&[(0, 1), (0, 2), (0, 3), (5, 4)]), None);
    assert_eq!(outcome(&[(5, 2), (5, 3), (5, 4), (0, 1)]), None);
    assert_eq!(outcome(&[(0, 4)]), Some(Misrouted));
    assert_eq!(outcome(&[(6, 1)]), Some(Misrouted));
    assert_eq!(outcome(&[(0, 1), (5, 1)]), Some(Duplicated));
    assert_eq!(outcome(&[(0, 2), (0, 1)]), Some(Reordered));
    assert_eq!(outcome(&[(5, 4), (5, 3)]), Some(Reordered));
}
