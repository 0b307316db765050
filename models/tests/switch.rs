//! The golden switch against the manual, with addresses and values written out.

use flitforge_models::{
    Malformation, Outcome, Packet, RouteError, Switch, program_hash_seed, program_route,
};
use flitforge_spec::Config;
use flitforge_spec::packet::Class::{Request, Response};
use flitforge_spec::packet::header::*;
use flitforge_spec::packet::{Class, Header, Kind, Status};
use flitforge_spec::registers::{BusError, RegisterBus, Window};

/// The manual's example: endpoint 3 writes 32 bytes at 0x1000 of endpoint 5, with tag 7.
const WRITE: Header = Header(0x0080_0000_e018_0a22);

/// Four ports, 8 routes, 8 list entries and no groups; endpoint 5 is at port 2.
fn switch() -> Switch {
    let settings = ["ports=4", "endpoints=8", "port_list_entries=8", "groups=0", "tenants=0"];
    let mut switch = Switch::new(&Config::from_preset("mini", &settings).unwrap());
    program_route(&mut switch, Window::AllPorts, 5, 0, &[2]).unwrap();
    switch
}

fn packet(header: Header, body_flits: usize) -> Packet {
    Packet::new(header, vec![0xda7a; body_flits])
}

fn to_5(kind: Kind, length: u64) -> Header {
    Header::new(kind).with(DESTINATION, 5).with(LENGTH, length)
}

/// Malformed requests and responses, then refused requests and responses, at port 1.
fn counters(switch: &mut Switch) -> [u32; 4] {
    [0x810_0100, 0x810_0104, 0x810_0108, 0x810_010c].map(|address| switch.read(address).unwrap())
}

#[test]
fn well_formed_packets_are_forwarded_uncounted() {
    let mut switch = switch();
    for (class, header, body) in [
        (Request, WRITE, 2),
        (Request, to_5(Kind::Write, 0), 0),
        (Request, to_5(Kind::Write, 16), 16),
        (Request, to_5(Kind::Read, 1).with(ADDRESS, 15), 0),
        (Request, to_5(Kind::Atomic, 8).with(MASKED, 1).with(TYPE, 15), 9),
        (Response, to_5(Kind::Response, 16).with(ADDRESS, 15).with(STATUS, 15), 16),
    ] {
        let poisoned = packet(header, body).with_poison(true);
        assert_eq!(switch.receive(1, class, &poisoned), Outcome::Forward(2), "{header}");
    }
    assert_eq!(counters(&mut switch), [0; 4]);
}

#[test]
fn malformed_packets_are_dropped_and_counted_by_stream() {
    use Malformation::*;
    let mut switch = switch();
    for (class, header, body, rule) in [
        (Request, WRITE.with(KIND, 0), 2, NoKind),
        (Request, to_5(Kind::Response, 0), 0, WrongClass),
        (Response, WRITE, 2, WrongClass),
        (Request, Header(WRITE.0 | 1 << 82), 2, LinkBits),
        (Request, Header(WRITE.0 | 1 << 127), 2, LinkBits),
        (Response, to_5(Kind::Response, 17), 17, OverLength),
        (Request, to_5(Kind::Read, 2).with(ADDRESS, 31), 0, CrossesLine),
        (Request, to_5(Kind::Write, 0).with(MASKED, 1), 1, BadMask),
        (Request, to_5(Kind::Write, 9).with(MASKED, 1), 10, BadMask),
        (Request, to_5(Kind::Read, 1).with(MASKED, 1), 1, BadMask),
        (Request, to_5(Kind::LoadReduce, 1).with(MASKED, 1), 1, BadMask),
        (Response, to_5(Kind::Response, 1).with(MASKED, 1), 2, BadMask),
        (Request, WRITE, 1, FlitCount),
        (Request, WRITE, 3, FlitCount),
        (Request, to_5(Kind::Read, 2), 2, FlitCount),
        (Request, to_5(Kind::MulticastWrite, 2), 0, FlitCount),
    ] {
        let outcome = switch.receive(1, class, &packet(header, body));
        assert_eq!(outcome, Outcome::Malformed(rule), "{header}");
    }
    assert_eq!(counters(&mut switch), [13, 3, 0, 0]);
    assert_eq!(switch.read(0x800_0100), Ok(0));
}

#[test]
fn groups_are_unsupported_even_with_a_route() {
    let mut switch = switch();
    let multicast = packet(WRITE.with(KIND, 6), 2).with_poison(true);
    assert_eq!(switch.receive(1, Request, &multicast), Outcome::Refuse(Header(0x100_e018_0604)));
    let stamped = packet(to_5(Kind::Response, 0).with(STAMPED, 1), 0);
    assert_eq!(switch.receive(1, Response, &stamped), Outcome::Discard(Status::Unsupported));
    assert_eq!(counters(&mut switch), [0, 0, 1, 1]);
}

#[test]
fn each_way_to_lack_a_route_is_refused() {
    let (route, entry) = (0x810_1014, 0x810_2000);
    for (address, value) in [(route, 0), (route, 0x408), (entry, 0x002), (entry, 0x104)] {
        let mut switch = switch();
        switch.write(address, value).unwrap();
        let write = packet(WRITE, 2);
        assert_eq!(switch.receive(1, Request, &write), Outcome::Refuse(Header(0x80_e028_0604)));
        let response = packet(to_5(Kind::Response, 0), 0);
        assert_eq!(switch.receive(1, Response, &response), Outcome::Discard(Status::NoRoute));
        assert_eq!(switch.receive(0, Request, &write), Outcome::Forward(2));
        assert_eq!(counters(&mut switch), [0, 0, 1, 1]);
    }
    let beyond = packet(to_5(Kind::Response, 0).with(DESTINATION, 5 + 8), 0);
    assert_eq!(switch().decide(1, Response, &beyond), Outcome::Discard(Status::NoRoute));
}

#[test]
fn the_hash_scales_to_the_size_of_the_port_set() {
    let mut switch = switch();
    program_route(&mut switch, Window::Port(1), 5, 4, &[3, 0, 1]).unwrap();
    let output =
        |switch: &Switch, class: Class, header| switch.decide(1, class, &packet(header, 0));
    let read = |source| to_5(Kind::Read, 0).with(SOURCE, source);

    // With the reset seed these keys hash to 0xc15, 0x7c1 and 0x21f: the last, middle and first third.
    assert_eq!(output(&switch, Request, read(1)), Outcome::Forward(1));
    assert_eq!(output(&switch, Request, read(16)), Outcome::Forward(0));
    assert_eq!(output(&switch, Request, read(3)), Outcome::Forward(3));

    // Only key bit 40, the top bit of the address, reaches seed bit 51, as hash bit 11.
    program_hash_seed(&mut switch, 1 << 51).unwrap();
    assert_eq!(output(&switch, Request, read(1)), Outcome::Forward(3));
    assert_eq!(output(&switch, Request, read(1).with(ADDRESS, 1 << 34)), Outcome::Forward(0));

    // Key bit 10, the low bit of a response's tag, meets seed bit 21 in hash bit 11.
    program_hash_seed(&mut switch, 1 << 21).unwrap();
    assert_eq!(
        output(&switch, Response, to_5(Kind::Response, 0).with(TAG, 1)),
        Outcome::Forward(0)
    );
    assert_eq!(output(&switch, Request, read(0).with(TAG, 1)), Outcome::Forward(3));
}

#[test]
fn registers_have_their_documented_values() {
    let mut switch = switch();
    for (address, value) in [
        (0x00, 0x464c_4954),
        (0x04, 1),
        (0x08, 4),
        (0x0c, 8),
        (0x10, 8),
        (0x20, 1),
        (0x30, 0x7f4a_7c15),
        (0x34, 0x9e37_79b9),
        (0x830_1014, 0x400),
        (0x830_2000, 0x102),
        (0x830_201c, 0),
    ] {
        assert_eq!(switch.read(address), Ok(value), "{address:#x}");
    }
    for (address, kept) in [(0x30, u32::MAX), (0x800_101c, 0x3_ffff), (0x800_201c, 0x1ff)] {
        switch.write(address, u32::MAX).unwrap();
        assert_eq!(switch.read(address), Ok(kept), "{address:#x}");
    }
}

#[test]
fn bad_accesses_are_refused() {
    let mut switch = switch();
    let unmapped =
        [0x31, 0x3c, 0x100, 0x10_0030, 0x800_0030, 0x800_1020, 0x800_2020, 0x840_1000, 0x1000_0030];
    for address in unmapped.into_iter().chain([0x7f0_1000]) {
        assert_eq!(switch.read(address), Err(BusError::Refused(address)));
    }
    for address in unmapped.into_iter().chain([0x00, 0x20, 0x800_0100, 0x7f0_0100]) {
        assert_eq!(switch.write(address, 9), Err(BusError::Refused(address)));
    }
    assert_eq!(switch.read(0x30), Ok(0x7f4a_7c15));
    assert_eq!(switch.read(0x800_0100), Ok(0));
}

#[test]
fn an_impossible_route_is_named_and_leaves_the_old_one() {
    let mut switch = switch();
    let mut program = |destination, first, ports: &[usize]| {
        program_route(&mut switch, Window::AllPorts, destination, first, ports).unwrap_err()
    };
    let message = "the destination is 1024, and can be at most 1023";
    assert_eq!(program(1024, 0, &[1]).to_string(), message);
    assert!(program(5, 0, &[1; 256]).to_string().contains("number of ports is 256"));
    assert!(program(5, 1023, &[1, 1]).to_string().contains("last list entry is 1024"));
    assert!(program(5, 0, &[1, 128]).to_string().contains("port is 128"));
    assert_eq!(program(5, 7, &[1, 1]), RouteError::Bus(BusError::Refused(0x7f0_2020)));
    assert_eq!(switch.decide(0, Request, &packet(WRITE, 2)), Outcome::Forward(2));
}
