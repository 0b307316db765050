//! Admission against `docs/isolation.md`, with the tables written out.

use flitforge_models::{Outcome, Packet, Switch, logged, program_route, returned};
use flitforge_spec::Config;
use flitforge_spec::packet::header::*;
use flitforge_spec::packet::{Class, Header, Kind, Status};
use flitforge_spec::registers::Cause::{self, *};
use flitforge_spec::registers::{RegisterBus, Window};

/// Endpoint 3 writes nothing at 0x5000 of endpoint 5, with tag 7.
const WRITE: Header =
    Header::new(Kind::Write).with(SOURCE, 3).with(DESTINATION, 5).with(TAG, 7).with(ADDRESS, 0x500);
/// The same, for group 1, with stamp 5.
const MULTICAST: Header = WRITE.with(KIND, 6).with(GROUP, 1);
const RESPONSE: Header = Header::new(Kind::Response).with(SOURCE, 3).with(DESTINATION, 5);
const ANSWER: Header = RESPONSE.with(STAMPED, 1).with(RESPONSE_STAMP, 2);

/// Tenant 1 has ports 0 to 2, endpoint 3 at the access port 1, and endpoint 5 at port 2. Endpoint 3
/// may write frames 5 and 6 of endpoint 5, and frame 5 of group 1. Port 0 is a trunk.
fn switch(groups: &str, changes: &[(u32, u32)]) -> Switch {
    let keys = ["ports=4", "endpoints=8", "port_list_entries=8", "tenants=3", groups];
    let mut switch = Switch::new(&Config::from_preset("mini", &keys).unwrap());
    program_route(&mut switch, Window::AllPorts, 5, 0, &[2]).unwrap();
    let tenants = [(0x7f0_800c, 0x101), (0x7f0_8014, 0x101), (0x7f0_d010, 0b0111)];
    let ports = [(0x800_0300, 0x3_0000), (0x810_0300, 0x1_0003)];
    let range = [(0x810_9014, 5), (0x810_a014, 0x2000_0006)];
    let group = [(0x810_b004, 0x2_0005), (0x810_c004, 0x2002_0005), (0x7f0_0200, 0x101)];
    let members = [(0x7f0_3008, 0x400), (0x7f0_4010, 0b100)];
    let with_groups = [&group[..], &members].concat();
    let with_groups = if groups == "groups=0" { &[] } else { &with_groups[..] };
    for (address, value) in [&tenants[..], &ports, &range, with_groups, changes].concat() {
        switch.write(address, value).unwrap();
    }
    switch
}

fn class_of(header: Header) -> Class {
    if header.kind() == Some(Kind::Response) { Class::Response } else { Class::Request }
}

fn cause(switch: &Switch, input: usize, header: Header) -> Option<Cause> {
    switch.cause(input, class_of(header), &Packet::new(header, Vec::new()))
}

#[test]
fn each_row_decides_before_those_below_it() {
    let faults = [
        (Partition, (0x810_d010, 0b0011)),
        (NoRoute, (0x810_1014, 0)),
        (Permission, (0x810_a014, 0x5000_0006)),
        (Range, (0x810_9014, 6)),
        (Destination, (0x810_8014, 0x102)),
        (Source, (0x810_800c, 0x001)),
        (Closed, (0x810_0300, 0x3)),
    ];
    let (mut switch, write) = (switch("groups=2", &[]), Packet::new(WRITE, Vec::new()));
    assert_eq!(switch.receive(1, Class::Request, &write), Outcome::Forward(2));
    for (expected, (address, value)) in faults {
        switch.write(address, value).unwrap();
        assert_eq!(cause(&switch, 1, WRITE), Some(expected));
        let status = if expected == NoRoute { Status::NoRoute } else { Status::Denied };
        let refusal = Header(0xe028_0604).with(STATUS, status.code());
        assert_eq!(switch.receive(1, Class::Request, &write), Outcome::Refuse(refusal));
        assert_eq!(cause(&switch, 0, WRITE), None, "each port has its own tables");
    }
    assert_eq!(cause(&switch, 1, WRITE.with(LINK, 1)), Some(Malformed));
    assert_eq!(switch.read(0x810_0108), Ok(7));
}

#[test]
fn only_an_access_port_replaces_the_source_and_checks_ranges() {
    let switch = switch("groups=2", &[]);
    let forged = WRITE.with(SOURCE, 6);
    assert_eq!((switch.identify(1, forged), switch.identify(0, forged)), (WRITE, forged));
    assert_eq!((switch.tenant_of(1, forged), switch.tenant_of(0, forged)), (Some(1), None));
    assert_eq!((cause(&switch, 1, forged), cause(&switch, 0, forged)), (None, Some(Source)));
    // Port 3 is as after a reset: closed, and facing endpoint 0.
    assert_eq!(
        (switch.identify(3, forged).get(SOURCE), cause(&switch, 3, forged)),
        (0, Some(Closed))
    );

    for (address, expected) in
        [(0x4ff, Some(Range)), (0x500, None), (0x6ff, None), (0x700, Some(Range))]
    {
        let write = WRITE.with(ADDRESS, address);
        assert_eq!((cause(&switch, 1, write), cause(&switch, 0, write)), (expected, None));
    }
    assert_eq!(cause(&switch, 1, RESPONSE), None);
}

#[test]
fn each_kind_needs_its_own_right_in_its_own_table() {
    for (bit, kind) in [(28, 1), (29, 2), (30, 3)] {
        let switch = switch(
            "groups=2",
            &[(0x810_a014, 1 << bit | 6), (0x810_c004, (7 << 28 ^ 1 << bit) | 0x2_0005)],
        );
        for other in 1..=3 {
            let (unicast, group) = (WRITE.with(KIND, other), MULTICAST.with(KIND, other + 4));
            assert_eq!(cause(&switch, 1, unicast), (other != kind).then_some(Permission));
            assert_eq!(cause(&switch, 1, group), (other == kind).then_some(Permission));
        }
        assert_eq!(cause(&switch, 1, MULTICAST.with(GROUP, 2)), Some(Range));
    }
}

#[test]
fn an_endpoint_has_no_tenant_in_three_ways() {
    for entry in [0x001, 0x103] {
        let switch = switch("groups=2", &[(0x800_8014, entry), (0x800_8010, entry)]);
        assert_eq!(cause(&switch, 0, WRITE), Some(Destination));
        assert_eq!(cause(&switch, 0, WRITE.with(SOURCE, 4)), Some(Source));
    }
    let switch = switch("groups=2", &[(0x830_0300, 0x3_0000)]);
    assert_eq!(cause(&switch, 0, WRITE.with(DESTINATION, 13)), Some(Destination));
    assert_eq!(cause(&switch, 0, WRITE.with(SOURCE, 11)), Some(Source));
    assert_eq!(cause(&switch, 3, WRITE), Some(Source), "port 3 is outside the partition");
}

#[test]
fn an_answer_needs_a_neighbour_and_a_home_in_its_partition() {
    let switch_with = |changes| switch("groups=2", changes);
    let homes = [(2, None), (3, Some(Partition)), (4, Some(NoRoute))];
    for (home, expected) in homes {
        let answer = ANSWER.with(RESPONSE_STAMP, home).with(DESTINATION, 7);
        assert_eq!(cause(&switch_with(&[]), 1, answer), expected);
    }
    assert_eq!(cause(&switch_with(&[(0x810_0200, 1)]), 1, ANSWER), Some(NoRoute));
    let without_groups = switch("groups=0", &[]);
    assert_eq!(cause(&without_groups, 1, ANSWER), Some(Unsupported));
    assert_eq!(cause(&without_groups, 0, MULTICAST.with(SOURCE, 6)), Some(Source));
}

#[test]
fn a_group_request_is_refused_in_the_form_of_its_response() {
    let refusal = Header(0xe018_0604).with(STATUS, Status::Denied.code());
    let stamped = refusal.with(STAMPED, 1).with(RESPONSE_STAMP, 5);
    let request = Packet::new(MULTICAST.with(SOURCE, 6), Vec::new());
    for (neighbour, expected) in [(0x101, refusal), (0x301, stamped)] {
        let at_input = switch("groups=2", &[(0x810_0200, neighbour), (0x810_c004, 0)]);
        assert_eq!(at_input.decide(1, Class::Request, &request), Outcome::Refuse(expected));

        let at_home = switch("groups=2", &[(0x810_0200, neighbour), (0x810_d010, 0b0011)]);
        assert_eq!(at_home.decide(1, Class::Request, &request), Outcome::Serve);
        let service = at_home.serve(1, request.header());
        assert_eq!((service.cause(), service.outputs()), (Some(Partition), 0));
        assert_eq!(service.response().unwrap().header(), expected);
    }
    assert_eq!(switch("groups=2", &[]).serve(1, MULTICAST).outputs(), 0b100);
    let also_linkless = switch("groups=2", &[(0x810_d010, 0b0011), (0x810_4010, 0b1100)]);
    assert_eq!(also_linkless.serve(1, MULTICAST).cause(), Some(NoRoute));
}

#[test]
fn a_returned_request_is_answered_in_its_targets_place_and_logged() {
    let statuses = [
        (Unmapped, 7),
        (BadEntry, 7),
        (WalkError, 7),
        (WalkTimeout, 7),
        (PagePermission, 6),
        (CutOff, 8),
    ];
    for (cause, status) in statuses {
        assert_eq!(
            returned(WRITE.with(LENGTH, 3), cause),
            Header(0xe028_0604).with(STATUS, status)
        );
        let answer = Header(0xe018_0604).with(STATUS, status).with(STAMPED, 1);
        assert_eq!(returned(MULTICAST, cause), answer.with(RESPONSE_STAMP, 5));
    }
    assert_eq!(logged(CutOff, WRITE.with(ADDRESS, 0x7_1234_5678)), [0x14_0350, 0x2345_6780, 0x71]);
}
