//! Groups in the golden switch against the manual, with addresses and values written out.

use flitforge_models::{
    Memory, Neighbour, Outcome, Packet, Service, Stamp, Switch, answer_to, program_group,
    program_hash_seed, program_member, program_neighbour,
};
use flitforge_spec::Config;
use flitforge_spec::packet::Class::{Request, Response};
use flitforge_spec::packet::header::*;
use flitforge_spec::packet::{Flit, Header, Kind, Status};
use flitforge_spec::registers::{BusError, RegisterBus, Window};

/// Endpoint 3 asks group 2 for the `f32` sum of one flit, with tag 7.
const SUM: Header = Header(0x0200_0000_5000_e018_0015);
/// Its response, with `ok` and no data.
const DONE: Header = Header(0xe018_0604);

fn chip(settings: &[&str]) -> Switch {
    Switch::new(
        &Config::from_preset("gen1", &[&["groups=3", "tenants=0"], settings].concat()).unwrap(),
    )
}

/// Member `m` is at port 5 - `m`, and group 2 has members 0 to 3.
fn switch() -> Switch {
    let mut switch = chip(&["ports=6"]);
    for member in 0..4 {
        program_member(&mut switch, Window::AllPorts, member, member, &[5 - member]).unwrap();
        program_neighbour(&mut switch, 5 - member, Some(Neighbour::Endpoint(member))).unwrap();
    }
    program_group(&mut switch, Window::AllPorts, 2, 0b1111).unwrap();
    switch
}

fn answer(status: u64, data: &[Flit]) -> Packet {
    let good = answer_to(SUM, Status::Ok, data.to_vec());
    Packet::new(good.header().with(STATUS, status), data.to_vec())
}

fn merged(request: Header, answers: [Packet; 4]) -> Packet {
    let mut service = switch().serve(1, request);
    for (member, answer) in answers.iter().enumerate() {
        assert_eq!(service.response(), None);
        assert!(service.take_answer(member, answer));
    }
    service.response().unwrap()
}

#[test]
fn a_group_changes_with_its_word_0() {
    let mut switch = chip(&["ports=70"]);
    let group_1 = |switch: &mut Switch, port: u32| {
        [0x10, 0x14, 0x18, 0x1c].map(|word| switch.read(0x800_4000 + (port << 20) + word).unwrap())
    };
    // Words are held per port, whichever group they are written to.
    for (address, value) in [(0x7f0_4004, 0xb), (0x810_4028, !0), (0x810_401c, !0)] {
        switch.write(address, value).unwrap();
    }
    assert_eq!(switch.write(0x810_4034, 0xbad), Err(BusError::Refused(0x810_4034)));
    assert_eq!(group_1(&mut switch, 1), [0; 4]);
    switch.write(0x7f0_4010, 0xa).unwrap();
    assert_eq!(group_1(&mut switch, 0), [0xa, 0xb, 0, 0]);
    assert_eq!(group_1(&mut switch, 1), [0xa, 0xb, 0x3f, 0]);
    switch.write(0x810_4010, 0xc).unwrap();
    assert_eq!(group_1(&mut switch, 1), [0xc, 0, 0, 0]);
}

#[test]
fn programming_writes_the_manuals_registers_and_names_a_bad_number() {
    let mut switch = chip(&["ports=128", "reduction_room=2", "fp8=true"]);
    program_member(&mut switch, Window::Port(1), 9, 4, &[7, 8]).unwrap();
    program_neighbour(&mut switch, 1, Some(Neighbour::Switch(9))).unwrap();
    program_group(&mut switch, Window::Port(1), 2, 1 << 127 | 1 << 32 | 5).unwrap();
    let addresses =
        [0x14, 0x18, 0x1c, 0x810_3024, 0x810_2014, 0x810_0200, 0x810_4020, 0x810_4024, 0x810_402c];
    let values = [3, 140, 1, 0x804, 0x108, 0x309, 5, 1, 1 << 31];
    assert_eq!(addresses.map(|address| switch.read(address).unwrap()), values);

    let error = program_group(&mut switch, Window::AllPorts, 1024, 1).unwrap_err();
    assert_eq!(error.to_string(), "the group is 1024, and can be at most 1023");
    assert!(program_group(&mut switch, Window::AllPorts, 3, 1).is_err());
    assert!(program_member(&mut switch, Window::AllPorts, 128, 0, &[0]).is_err());
    assert!(program_neighbour(&mut switch, 0, Some(Neighbour::Endpoint(128))).is_err());
}

#[test]
fn a_load_reduce_folds_in_the_order_of_members_and_not_of_answers() {
    // 1e8 + 1 - 1e8 + 1 is 1 from left to right, and 0 or 2 in most other orders.
    let operands = [0x4cbe_bc20, 0x3f80_0000, 0xccbe_bc20, 0x3f80_0000];
    let mut switch = switch();
    assert_eq!(switch.receive(1, Request, &Packet::new(SUM, vec![])), Outcome::Serve);
    let mut service = switch.serve(1, SUM.with(LENGTH, 2));
    assert_eq!((service.members(), service.outputs(), service.lines()), (0b1111, 0b11_1100, 4));
    for member in [3, 1, 0, 2] {
        assert!(service.take_answer(member, &answer(0, &[operands[member], 0x3f80_0000 << 96])));
    }
    let sum = Packet::new(DONE.with(LENGTH, 2), vec![0x3f80_0000, 0x4080_0000 << 96]);
    assert_eq!(service.response(), Some(sum));
}

#[test]
fn the_response_has_the_highest_code_that_an_answer_counts_as() {
    let good = || answer(0, &[1]);
    for (first, last, status) in [
        (answer(2, &[]), answer(1, &[]), 2),
        (good(), answer(15, &[1]), 15),
        (answer(5, &[]).with_poison(true), good(), 3),
        (good().with_poison(true), answer(0, &[]), 4),
        (answer(1, &[]), answer(0, &[1, 2]), 4),
    ] {
        let response = merged(SUM, [first, good(), good(), last]);
        assert_eq!(response, Packet::new(DONE.with(STATUS, status), vec![]));
    }
    let acknowledged = || answer(0, &[]);
    for request in [SUM.with(KIND, 6), SUM.with(KIND, 7), SUM.with(LENGTH, 0)] {
        assert_eq!(merged(request, [(); 4].map(|()| acknowledged())), Packet::new(DONE, vec![]));
        let with_data = merged(request, [good(), acknowledged(), acknowledged(), acknowledged()]);
        assert_eq!(with_data.header(), DONE.with(STATUS, 4));
    }
}

#[test]
fn strays_and_time_outs_are_counted_at_the_home() {
    let mut switch = switch();
    let mut service = switch.serve(1, SUM);
    let taken = [0, 0, 4, 128].map(|member| service.take_answer(member, &answer(0, &[1])));
    assert_eq!((taken, service.unanswered()), ([true, false, false, false], 0b1110));
    assert_eq!(service.timeout_response(), Packet::new(Header(0x280_e018_0604), vec![]));
    switch.time_out(&service);
    (0..3).for_each(|_| switch.drop_stray(1));
    assert_eq!([0x810_0110, 0x810_0114].map(|address| switch.read(address).unwrap()), [1, 3]);
}

#[test]
fn an_answer_needs_a_neighbour_and_a_home() {
    let mut switch = switch();
    let for_home = |home| answer_to(Stamp::first(home, 7).on(SUM), Status::Ok, vec![]);
    assert_eq!(switch.receive(3, Response, &for_home(5)), Outcome::Answer(2));
    assert_eq!(switch.receive(3, Response, &for_home(6)), Outcome::Discard(Status::NoRoute));
    assert_eq!(switch.receive(0, Response, &for_home(5)), Outcome::Discard(Status::NoRoute));
    assert_eq!([0x800_010c, 0x830_010c].map(|address| switch.read(address).unwrap()), [1, 1]);
}

#[test]
fn the_first_fault_that_applies_refuses_the_request() {
    let mut switch = switch();
    program_group(&mut switch, Window::AllPorts, 1, 0b1_0001).unwrap();
    let cases = [
        (SUM.with(OPERATION, 6).with(GROUP, 3), 2),
        (SUM.with(TYPE, 14), 2),
        (SUM.with(OPERATION, 5), 2),
        (SUM.with(TYPE, 12), 2),
        (SUM.with(GROUP, 3), 1),
        (SUM.with(GROUP, 0), 1),
        (SUM.with(GROUP, 1), 1),
    ];
    for (request, status) in cases {
        let service = switch.serve(1, request);
        assert_eq!(service.response(), Some(Packet::new(DONE.with(STATUS, status), vec![])));
        assert_eq!((service.outputs(), service.lines()), (0, 0));
        switch.finish(&service);
    }
    assert_eq!(switch.read(0x810_0108), Ok(7));
    assert_eq!(switch.serve(1, SUM.with(KIND, 7).with(TYPE, 14)).refusal(), None);
    let with_fp8 = chip(&["fp8=true"]).serve(1, SUM.with(TYPE, 12));
    assert_eq!(with_fp8.refusal(), Some(Status::NoRoute));
}

#[test]
fn a_switch_gets_no_copy_of_its_own_request_and_a_stamped_response() {
    let mut switch = switch();
    program_neighbour(&mut switch, 4, Some(Neighbour::Switch(1))).unwrap();
    let request = SUM.with(REQUEST_STAMP, 0x155);
    let [from_switch, from_endpoint] = [4, 5].map(|home| switch.serve(home, request));
    assert_eq!([&from_switch, &from_endpoint].map(Service::members), [0b1101, 0b1111]);
    assert_eq!(from_switch.timeout_response().header(), Header(0xaa_8a80_e018_0604));
    assert_eq!(from_endpoint.timeout_response().header(), Header(0x280_e018_0604));

    program_group(&mut switch, Window::AllPorts, 2, 0b10).unwrap();
    assert_eq!(switch.serve(4, request).refusal(), Some(Status::NoRoute));
}

#[test]
fn the_hash_picks_one_link_of_a_member() {
    let mut switch = switch();
    program_member(&mut switch, Window::AllPorts, 0, 8, &[0, 1]).unwrap();
    // With this seed, the top bit of the hash is bit 0 of `source`.
    program_hash_seed(&mut switch, 1 << 11).unwrap();
    let outputs = [2, 3].map(|source| switch.serve(1, SUM.with(SOURCE, source)).outputs());
    assert_eq!(outputs, [0b1_1101, 0b1_1110]);
}

#[test]
fn a_memory_answers_a_copy_with_its_stamp() {
    let (mut memory, stamp) = (Memory::default(), Stamp::new(5, 2, 0x403));
    let copy = |kind: Kind, body| Packet::new(stamp.on(SUM).with(KIND, kind.code()), body);
    let acknowledgement = Header(0x82_8800_6828_0604);
    for kind in [Kind::MulticastWrite, Kind::MulticastAtomic] {
        assert_eq!(memory.serve(&copy(kind, vec![0x3f80_0000])).header(), acknowledgement);
    }
    let read = memory.serve(&copy(Kind::LoadReduce, vec![]));
    assert_eq!(read, Packet::new(acknowledgement.with(LENGTH, 1), vec![0x4000_0000]));
    assert_eq!(Stamp::of(read.header()).to_string(), "home 5, era 2, sequence number 3");
}
