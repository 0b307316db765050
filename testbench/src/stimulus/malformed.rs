//! Packets that break one rule of the format and keep the others where they can.

use flitforge_models::Packet;
use flitforge_spec::packet::header::{KIND, LENGTH, LINE_OFFSET, LINK, MASKED};
use flitforge_spec::packet::{Class, Header, Kind, LINE_FLITS, MAX_MASKED_FLITS};
use rand::Rng;

use super::packets::{announced_by, header, is_maskable, sized, unicast, with_body};
use crate::random::Random;

/// Flits too many: one, and enough to wrap a flit counter of 4 to 6 bits back to the right count.
const SURPLUSES: [usize; 5] = [1, 2, 16, 32, 64];

/// Every kind of malformed packet for a stream of `class`, with the boundaries of each rule.
pub fn catalogue(random: &mut Random, class: Class, destination: usize) -> Vec<Packet> {
    let mut packets: Vec<_> = (bad_headers(random, class, destination).into_iter())
        .map(|header| announced_by(random, header))
        .collect();
    for kind in kinds_of(class) {
        for length in [0, 1, MAX_MASKED_FLITS, LINE_FLITS] {
            let masked = is_maskable(kind, length) && random.random();
            let header = header(random, kind, destination, length).with(MASKED, masked.into());
            let right = flitforge_models::body_flits(header);
            let surplus = SURPLUSES[random.random_range(0..SURPLUSES.len())];
            let mut wrong = vec![0, right.saturating_sub(1), length, right + 1, right + surplus];
            wrong.retain(|&flits| flits != right);
            wrong.dedup();
            packets.extend(wrong.into_iter().map(|flits| with_body(random, header, flits)));
        }
    }
    packets.extend(SURPLUSES.map(|surplus| over_long(random, class, destination, surplus)));
    packets
}

/// A good packet and `surplus` more flits, each of which would be a good packet on its own.
pub fn over_long(random: &mut Random, class: Class, destination: usize, surplus: usize) -> Packet {
    let good = unicast(random, class, destination);
    let tail = (0..surplus).map(|_| sized(random, class, destination, 1).header().0);
    Packet::new(good.header(), good.body().iter().copied().chain(tail).collect())
}

/// A packet that is malformed in a random way.
pub fn any(random: &mut Random, class: Class, destination: usize) -> Packet {
    if random.random() {
        let headers = bad_headers(random, class, destination);
        let header = headers[random.random_range(0..headers.len())];
        return announced_by(random, header);
    }
    let good = unicast(random, class, destination);
    let flits = random.random_range(0..2 * LINE_FLITS);
    with_body(random, good.header(), flits + usize::from(flits >= good.body().len()))
}

fn bad_headers(random: &mut Random, class: Class, destination: usize) -> Vec<Header> {
    let mut of = |kind, length| header(random, kind, destination, length);
    let own: Vec<_> = kinds_of(class).collect();
    let mut headers = vec![of(own[0], 0).with(KIND, 0), Header(0)];
    for &foreign in Kind::ALL.iter().filter(|kind| !own.contains(kind)) {
        headers.extend([of(foreign, 0), of(foreign, 2)]);
    }
    for bit in 0..LINK.width {
        headers.push(of(own[bit % own.len()], bit % 2).with(LINK, 1 << bit));
    }
    for &kind in &own {
        for length in [LINE_FLITS as u64 + 1, LENGTH.max()] {
            headers.push(of(kind, LINE_FLITS).with(LENGTH, length));
        }
        for length in [0, 1, MAX_MASKED_FLITS, MAX_MASKED_FLITS + 1, LINE_FLITS] {
            if !is_maskable(kind, length) {
                headers.push(of(kind, length).with(MASKED, 1));
            }
        }
        if class == Class::Request {
            for (offset, length) in [(1, 16), (15, 2), (15, 16)] {
                headers.push(of(kind, length).with(LINE_OFFSET, offset));
            }
        }
    }
    headers
}

fn kinds_of(class: Class) -> impl Iterator<Item = Kind> {
    (Kind::ALL.iter().copied())
        .filter(move |&kind| (kind == Kind::Response) == (class == Class::Response))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use flitforge_models::{Outcome, Switch};
    use flitforge_spec::Config;

    use super::*;
    use crate::random::seeded;

    #[test]
    fn the_catalogue_breaks_every_rule_and_holds_no_good_packet() {
        let model = Switch::new(&Config::from_preset("mini", &[]).unwrap());
        let random = &mut seeded(1, "catalogue");
        for (class, rules) in [(Class::Request, 7), (Class::Response, 6)] {
            let broken = |packet: Packet| match model.decide(0, class, &packet) {
                Outcome::Malformed(rule) => rule,
                other => panic!("{packet} is {other}"),
            };
            let listed: HashSet<_> = catalogue(random, class, 0).into_iter().map(broken).collect();
            let drawn: HashSet<_> = (0..2000).map(|_| broken(any(random, class, 0))).collect();
            assert_eq!((listed.len(), drawn.len()), (rules, rules));
        }
    }
}
