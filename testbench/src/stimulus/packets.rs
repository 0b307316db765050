//! Random well-formed packets.
//!
//! Every bit that a switch does not check is random, reserved codes included, so that each is seen
//! to pass unchanged and no two packets are alike.

use flitforge_models::{Packet, body_flits};
use flitforge_spec::packet::header::{
    DESTINATION, KIND, LENGTH, LINE_OFFSET, LINK, MASKED, SOURCE, STAMPED,
};
use flitforge_spec::packet::{Class, Header, Kind, LINE_FLITS, MAX_MASKED_FLITS};
use rand::Rng;

use crate::random::Random;

const UNICAST_REQUESTS: [Kind; 3] = [Kind::Read, Kind::Write, Kind::Atomic];
const GROUP_REQUESTS: [Kind; 3] = [Kind::LoadReduce, Kind::MulticastWrite, Kind::MulticastAtomic];

/// A packet that a switch forwards if it has a route, of any kind and length, sometimes poisoned.
pub fn unicast(random: &mut Random, class: Class, destination: usize) -> Packet {
    let kind = match class {
        Class::Request => UNICAST_REQUESTS[random.random_range(0..3)],
        Class::Response => Kind::Response,
    };
    of_kind(random, kind, destination)
}

/// A group request or a stamped response, with `destination` where a route would be looked up.
pub fn for_group(random: &mut Random, class: Class, destination: usize) -> Packet {
    match class {
        Class::Request => {
            let kind = GROUP_REQUESTS[random.random_range(0..3)];
            of_kind(random, kind, destination)
        }
        Class::Response => {
            let header = of_kind(random, Kind::Response, destination).header();
            announced_by(random, header.with(STAMPED, 1))
        }
    }
}

/// A write or a response of exactly `flits`.
pub fn sized(random: &mut Random, class: Class, destination: usize, flits: usize) -> Packet {
    let kind = if class == Class::Request { Kind::Write } else { Kind::Response };
    let header = header(random, kind, destination, flits - 1);
    announced_by(random, header)
}

fn of_kind(random: &mut Random, kind: Kind, destination: usize) -> Packet {
    let length = match random.random_range(0..8) {
        0 => 0,
        1 => LINE_FLITS,
        _ => random.random_range(0..=LINE_FLITS),
    };
    let header = header(random, kind, destination, length);
    let masked = is_maskable(kind, length) && random.random();
    announced_by(random, header.with(MASKED, masked.into())).with_poison(random.random_ratio(1, 16))
}

/// Whether a packet of this kind and length may have byte enables.
pub fn is_maskable(kind: Kind, length: usize) -> bool {
    (1..=MAX_MASKED_FLITS).contains(&length)
        && !matches!(kind, Kind::Read | Kind::LoadReduce | Kind::Response)
}

/// An unmasked header for `length` flits that stay within their line.
pub fn header(random: &mut Random, kind: Kind, destination: usize, length: usize) -> Header {
    let header = Header(random.random())
        .with(KIND, kind.code())
        .with(MASKED, 0)
        .with(LENGTH, length as u64)
        .with(DESTINATION, destination as u64)
        .with(LINK, 0);
    if kind == Kind::Response {
        return header.with(STAMPED, 0);
    }
    let last_offset = LINE_FLITS - length.max(1);
    header.with(LINE_OFFSET, random.random_range(0..=last_offset) as u64)
}

/// `header` and as many random flits as it says will follow.
pub fn announced_by(random: &mut Random, header: Header) -> Packet {
    with_body(random, header, body_flits(header))
}

/// `header` and so many random flits, whatever it says.
pub fn with_body(random: &mut Random, header: Header, flits: usize) -> Packet {
    Packet::new(header, (0..flits).map(|_| random.random()).collect())
}

/// `packet` with `id` as its source, so that an answer to it has a route.
pub fn sent_by(id: usize, packet: Packet) -> Packet {
    let header = packet.header().with(SOURCE, id as u64);
    packet.with_header(header)
}
