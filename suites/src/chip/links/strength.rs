//! Errors that the CRC must catch every time, and that random noise would hardly ever make.

use flitforge_models::Packet;
use flitforge_models::link::Word;
use flitforge_spec::link::CRC;
use flitforge_spec::packet::header::LENGTH;
use flitforge_spec::packet::{Class, FLIT_BITS, Flit, LINE_FLITS, MAX_PACKET_FLITS};
use flitforge_spec::registers::CRC_ERRORS;
use flitforge_testbench::FailureKind::{Altered, BrokenLink};
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;
use rand::seq::index::sample;

use super::value_at;

/// The bits that flip in a longest span, counted in the wire's order.
type Pattern = Vec<usize>;

const BODY_BITS: usize = LINE_FLITS * FLIT_BITS;
const SPAN_BITS: usize = BODY_BITS + FLIT_BITS;
const LONGEST_BURST: usize = 32;

/// A 24-bit CRC, Interlaken's, misses each of these from any byte on. The last is a burst of 21 bits.
const MISSED_BY_24_BITS: [&[usize]; 5] = [
    &[0, 59, 542, 850],
    &[0, 285, 798, 889],
    &[0, 37, 783, 996],
    &[0, 554, 848, 2035],
    &[7, 9, 10, 11, 13, 15, 16, 22, 23, 24, 26, 27],
];

/// Each port sends longest packets to itself, one at a time, and each meets one pattern.
pub fn sly_errors(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let mut injected = vec![0; bench.ports()];
    // Each round of the test gives every port other patterns.
    let mut patterns = patterns(random);
    patterns.rotate_left(bench.focus());
    for round in patterns.chunks(bench.ports()) {
        let mut bodies = Vec::new();
        for (port, pattern) in round.iter().enumerate() {
            let (input, id) = (Stream::request(port), addressing.id(port));
            let header = packets::sized(random, Class::Request, id, MAX_PACKET_FLITS).header();
            let body = Vec::from_iter((0..LINE_FLITS).map(|_| random.random::<Flit>()));
            bench.lines[port].tamper_to_chip = Some(Box::new(once_from(body[0], pattern)));
            bench.send(input, Packet::new(header, body.clone()));
            // So that a header closes it, and not a control word.
            if random.random() {
                bench.send(input, packets::sized(random, Class::Request, id, 1));
            }
            bodies.push(body);
            injected[port] += 1;
        }
        // The scoreboard knows a packet only as it was at the chip's pins, after the cable.
        let mut arrivals = vec![None; round.len()];
        bench.run_until(|bench| {
            for each in bench.deliveries().iter().filter(|each| each.output.port < round.len()) {
                arrivals[each.output.port].get_or_insert_with(|| each.packet.clone());
            }
            arrivals.iter().all(Option::is_some)
        })?;
        for (port, arrived) in arrivals.into_iter().flatten().enumerate() {
            if arrived.body() != bodies[port] {
                let expected = format!("a replay, since the bits {:?} had flipped", round[port]);
                let place = Place::Output(Stream::request(port));
                return Err(bench.fail(Altered, place, expected, arrived));
            }
        }
        bench.drain()?;
    }
    for (port, injected) in injected.into_iter().enumerate() {
        let counted = value_at(bench, port, CRC_ERRORS)?;
        if counted != injected {
            let expected = format!("{injected} in CRC_ERRORS");
            return Err(bench.fail(BrokenLink, Place::Link(port), expected, counted));
        }
    }
    Ok(())
}

fn patterns(random: &mut Random) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    for bits in MISSED_BY_24_BITS.repeat(2) {
        let start = 8 * random.random_range(0..(BODY_BITS - bits[bits.len() - 1]) / 8);
        patterns.push(bits.iter().map(|bit| start + bit).collect());
    }
    for weight in [2, 3, 4, 5].repeat(3) {
        patterns.push(sample(random, SPAN_BITS, weight).into_vec());
    }
    // Over each border between two words, and over that of `crc`.
    for border in (FLIT_BITS..SPAN_BITS).step_by(FLIT_BITS).chain([BODY_BITS + CRC.offset]) {
        let last = border + random.random_range(0..CRC.width - 1);
        let first = last + 1 - LONGEST_BURST;
        let inner = (first + 1..last).filter(|_| random.random());
        patterns.push(inner.chain([first, last]).collect());
    }
    // Each bit that says where the next checkpoint is, and each that a receiver must compare.
    let alone = (0..LENGTH.offset + LENGTH.width).chain(CRC.offset..FLIT_BITS);
    patterns.extend(alone.map(|bit| vec![BODY_BITS + bit]));
    patterns
}

/// Flips `pattern` in the span that begins with the flit `first`, and spares its replay.
fn once_from(first: Flit, pattern: &[usize]) -> impl FnMut(Flit) -> Word + use<> {
    let mut flips = [0; MAX_PACKET_FLITS];
    pattern.iter().for_each(|bit| flips[bit / FLIT_BITS] |= 1 << (bit % FLIT_BITS));
    let (mut flips, mut has_begun) = (flips.into_iter(), false);
    move |word| {
        has_begun |= word == first;
        Some(if has_begun { word ^ flips.next().unwrap_or(0) } else { word })
    }
}
