//! Faults inside a chip that no sabotage at its pins imitates.

use flitforge_models::{
    Neighbour, Packet, Stamp, Switch, answer_to, program_group, program_member, program_neighbour,
};
use flitforge_spec::Config;
use flitforge_spec::packet::header::{STATUS, TAG};
use flitforge_spec::packet::{Header, Kind, Status};
use flitforge_spec::registers::{GROUP, GROUP_TIMEOUT, RegisterBus, Window};

use crate::FailureKind::{self, *};
use crate::scoreboard::{Expected, Scoreboard, Seen};
use crate::stream::Stream;
use crate::target::Target;
use crate::verdict::{Checked, Stop};

const TIMEOUT: u64 = 1000;

/// Four ports with ten lines each, and member `p` at port `p`. Requests come in at port 0 for
/// group 0, have no data, and are told by their numbers.
struct Script {
    board: Scoreboard,
    cycle: u64,
    kind: Kind,
}

fn config() -> Config {
    Config::from_preset(
        "mini",
        &["groups=1", "reduction_room=1", "tenants=0", "port_interface=stream"],
    )
    .unwrap()
}

impl Script {
    fn new(kind: Kind, members: u128) -> Self {
        let config = config();
        let mut model = Switch::new(&config);
        for port in 0..4 {
            program_member(&mut model, Window::AllPorts, port, port, &[port]).unwrap();
            program_neighbour(&mut model, port, Some(Neighbour::Endpoint(port))).unwrap();
        }
        program_group(&mut model, Window::AllPorts, 0, members).unwrap();
        model.write(GROUP_TIMEOUT.address(Window::AllPorts, 0), TIMEOUT as u32).unwrap();
        Self { board: Scoreboard::with_model(&config, model), cycle: 1, kind }
    }

    fn wait(&mut self, cycles: u64) {
        for _ in 0..cycles {
            self.board.end_cycle(self.cycle, true);
            self.cycle += 1;
        }
    }

    fn enter(&mut self, input: Stream, packet: Packet) {
        let (began, entered) = (self.cycle, self.cycle);
        self.board.enter(Expected::new(packet, input, began, entered)).unwrap();
        self.wait(1);
    }

    fn leave(&mut self, output: Stream, header: Header) -> Checked {
        let seen = Seen {
            header,
            translated: None,
            body: &[],
            poisoned: false,
            offered: self.cycle,
            taken: self.cycle,
        };
        self.board.leave(output, &seen, self.cycle).map(|_| self.wait(1))
    }

    fn ask(&mut self, number: u64) {
        let request = Header::new(self.kind).with(TAG, number);
        self.enter(Stream::request(0), Packet::new(request, vec![]));
    }

    fn copy(&mut self, port: usize, era: u64, sequence: u64) -> Checked {
        self.leave(Stream::request(port), Stamp::new(0, era, sequence).on(Header::new(self.kind)))
    }

    fn answer(&mut self, port: usize, era: u64, sequence: u64) {
        self.answer_with(Status::Ok, port, era, sequence);
    }

    fn answer_with(&mut self, status: Status, port: usize, era: u64, sequence: u64) {
        let copy = Stamp::new(0, era, sequence).on(Header::new(self.kind));
        self.enter(Stream::response(port), answer_to(copy, status, vec![]));
    }

    fn respond(&mut self, number: u64, status: Status) -> Checked {
        let response = Header::new(Kind::Response).with(TAG, number).with(STATUS, status.code());
        self.leave(Stream::response(0), response)
    }
}

fn kind(result: Checked) -> Option<FailureKind> {
    result.err().map(|stop| match stop {
        Stop::Failed(failure) => failure.kind,
        other => panic!("{other:?}"),
    })
}

#[test]
fn a_request_waits_for_a_slot_and_for_lines() {
    for (request, members, fit) in [(Kind::MulticastWrite, 0b10, 32), (Kind::LoadReduce, 0b110, 5)]
    {
        let next_copy = |answers: &[usize]| {
            let mut script = Script::new(request, members);
            (0..=fit).for_each(|number| script.ask(number));
            for number in 0..fit {
                let mut ports = (1..3).filter(|port| members >> port & 1 == 1);
                ports.try_for_each(|port| script.copy(port, 0, number)).unwrap();
            }
            answers.iter().for_each(|&port| script.answer(port, 0, 0));
            kind(script.copy(1, 0, fit))
        };
        assert_eq!([next_copy(&[2]), next_copy(&[2, 1])], [Some(Overcommitted), None]);
    }
}

#[test]
fn time_runs_from_when_a_request_can_have_its_slot() {
    let last_times_out_after = |cycles| {
        let mut script = Script::new(Kind::LoadReduce, 0b1111);
        (0..4).for_each(|number| script.ask(number));
        script.wait(TIMEOUT / 2);
        // The fourth can begin once the first has left the third all its lines.
        let mut ends = Vec::new();
        for number in 0..3 {
            (0..4).for_each(|port| script.copy(port, 0, number).unwrap());
            (0..4).for_each(|port| script.answer(port, 0, number));
            ends.push(script.cycle);
            script.respond(number, Status::Ok).unwrap();
        }
        script.wait(ends[0] + cycles - script.cycle);
        kind(script.respond(3, Status::Timeout))
    };
    assert_eq!([TIMEOUT - 4, TIMEOUT].map(last_times_out_after), [Some(WrongTimeout), None]);
}

#[test]
fn only_an_answer_that_may_have_been_late_allows_a_time_out() {
    let answered_after = |cycles| {
        let mut script = Script::new(Kind::MulticastWrite, 0b10);
        script.ask(0);
        script.copy(1, 0, 0).unwrap();
        script.wait(cycles);
        script.answer(1, 0, 0);
        script.wait(2 * TIMEOUT);
        kind(script.respond(0, Status::Timeout))
    };
    assert_eq!([TIMEOUT - 100, TIMEOUT - 10].map(answered_after), [Some(WrongTimeout), None]);
}

#[test]
fn the_sequence_number_steps_with_each_request_and_the_era_with_each_time_out() {
    let second_stamp = |first_ends: Status, era, sequence| {
        let mut script = Script::new(Kind::MulticastWrite, 0b10);
        script.ask(0);
        script.copy(1, 0, 0).unwrap();
        if first_ends == Status::Ok {
            script.answer(1, 0, 0);
            script.respond(0, first_ends).unwrap();
        } else {
            script.wait(TIMEOUT);
            script.respond(0, first_ends).unwrap();
            script.answer(1, 0, 0);
        }
        script.ask(1);
        script.copy(1, era, sequence).unwrap();
        script.answer(1, era, sequence);
        kind(script.respond(1, Status::Ok))
    };
    assert_eq!([second_stamp(Status::Ok, 0, 1), second_stamp(Status::Timeout, 1, 1)], [None; 2]);
    for (status, era, sequence) in [
        (Status::Ok, 0, 0),
        (Status::Ok, 0, 33),
        (Status::Ok, 1, 1),
        (Status::Timeout, 0, 1),
        (Status::Timeout, 2, 1),
    ] {
        assert_eq!(second_stamp(status, era, sequence), Some(WrongStamp), "{status} {era}");
    }
}

#[test]
fn an_answer_that_says_timeout_may_end_the_era_only_if_it_raced_the_homes_own() {
    let eras_allowed_after = |cycles| {
        let is_allowed = |&era: &u64| {
            let mut script = Script::new(Kind::MulticastWrite, 0b10);
            script.ask(0);
            script.copy(1, 0, 0).unwrap();
            script.wait(cycles);
            script.answer_with(Status::Timeout, 1, 0, 0);
            script.wait(TIMEOUT);
            script.respond(0, Status::Timeout).unwrap();
            script.ask(1);
            script.copy(1, era, 1).unwrap();
            script.answer(1, era, 1);
            kind(script.respond(1, Status::Ok)).is_none()
        };
        Vec::from_iter((0..3).filter(is_allowed))
    };
    assert_eq!([TIMEOUT - 100, TIMEOUT - 10].map(eras_allowed_after), [vec![0], vec![0, 1]]);
}

#[test]
fn a_request_is_refused_while_a_member_owes_an_answer_and_only_then() {
    let second_request = |has_caught_up: bool, status| {
        let mut script = Script::new(Kind::MulticastWrite, 0b10);
        script.ask(0);
        script.copy(1, 0, 0).unwrap();
        script.wait(TIMEOUT);
        script.respond(0, Status::Timeout).unwrap();
        if has_caught_up {
            script.answer(1, 0, 0);
        }
        script.wait(100);
        script.ask(1);
        if status == Status::Ok {
            script.copy(1, 1, 1).unwrap();
            script.answer(1, 1, 1);
        }
        kind(script.respond(1, status))
    };
    assert_eq!(
        [second_request(false, Status::Timeout), second_request(true, Status::Ok)],
        [None; 2]
    );
    let wrong = [second_request(false, Status::Ok), second_request(true, Status::Timeout)];
    assert_eq!(wrong, [Some(WrongTimeout); 2]);
}

#[test]
fn a_group_that_changes_gives_the_old_members_or_the_new() {
    let serves = |is_older_than_the_write: bool, members: u32| {
        let mut script = Script::new(Kind::MulticastWrite, 0b0011);
        if is_older_than_the_write {
            script.ask(0);
        }
        let group = Target::at(&config(), GROUP.address(Window::AllPorts, 0)).unwrap();
        script.board.begin_write(&group, 0b0110, true, false, script.cycle).unwrap().unwrap();
        script.board.end_write(script.cycle, None);
        script.wait(1);
        if !is_older_than_the_write {
            script.ask(0);
        }
        let mut ports = (0..4).filter(|port| members >> port & 1 == 1);
        let served =
            ports.try_for_each(|port| script.copy(port, 0, 0).map(|()| script.answer(port, 0, 0)));
        kind(served.and_then(|()| script.respond(0, Status::Ok))).is_none()
    };
    let passing = |is_older| Vec::from_iter((0..16).filter(|&members| serves(is_older, members)));
    assert_eq!([passing(true), passing(false)], [vec![0b0011, 0b0110], vec![0b0110]]);
}

#[test]
fn a_refusal_and_a_response_with_the_same_bits_may_leave_in_either_order() {
    let departures = |tags: &[u64]| {
        let mut script = Script::new(Kind::MulticastWrite, 0);
        [5, 6].into_iter().for_each(|tag| script.ask(tag));
        let unroutable = Header::new(Kind::Read).with(TAG, 5);
        script.enter(Stream::request(0), Packet::new(unroutable, vec![]));
        kind(tags.iter().try_for_each(|&tag| script.respond(tag, Status::NoRoute)))
    };
    assert_eq!([departures(&[5, 5, 6]), departures(&[5, 6, 5])], [None; 2]);
    assert_eq!(departures(&[6]), Some(Reordered));
    assert!(departures(&[5, 6, 5, 5]).is_some());
}
