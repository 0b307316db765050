//! Words that are well formed, and still must not mislead the chip.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use flitforge_models::Packet;
use flitforge_models::link::{Control, sealed};
use flitforge_spec::Field;
use flitforge_spec::link::control::{ACKNOWLEDGED, REQUEST_LIMIT, RESPONSE_LIMIT};
use flitforge_spec::link::{COUNT_BITS, State};
use flitforge_spec::packet::header::KIND;
use flitforge_spec::packet::{Class, FLIT_BITS, LINE_FLITS, MAX_PACKET_FLITS};
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::{Rng, SeedableRng};

const RANGE: u16 = 1 << COUNT_BITS;
const STALL_CYCLES: u64 = 512;
const WRAPS: usize = 3;
/// The flits before and after a wrap among which things go wrong.
const NEAR_WRAP: u16 = 100;
/// Stale values come from this many words back, at most.
const OLDEST_WORD: usize = 1000;

/// One port sends to itself, so the positions of both directions wrap at about the same time.
pub fn wrap(bench: &mut Bench, random: &mut Random) -> Checked {
    let port = bench.focus();
    let id = Addressing::program(bench, random)?.id(port);
    let is_near = Rc::new(Cell::new(false));
    let corrupter = |random: &mut Random| {
        let (is_near, mut random) = (is_near.clone(), Random::from_rng(random));
        move |word: u128| match is_near.get() && random.random_ratio(1, 60) {
            true => word ^ 1 << random.random_range(0..FLIT_BITS),
            false => word,
        }
    };
    let (mut inward, mut outward, mut ages) =
        (corrupter(random), corrupter(random), Random::from_rng(random));
    bench.lines[port].tamper_from_chip = Some(Box::new(move |word| Some(outward(word))));
    let mut history = VecDeque::new();
    bench.lines[port].tamper_to_chip = Some(Box::new(move |word| {
        let is_lone_control = super::is_lone_control(word);
        history.push_front(is_lone_control.then_some(word));
        history.truncate(OLDEST_WORD);
        if !is_lone_control || ages.random_ratio(1, 4) {
            return Some(inward(word));
        }
        let aged = |word, field: Field| {
            let old = history.range(ages.random_range(0..history.len())..).flatten().next();
            field.set(word, field.get(*old.unwrap_or(&word)))
        };
        Some(inward(sealed(
            &[],
            [ACKNOWLEDGED, REQUEST_LIMIT, RESPONSE_LIMIT].into_iter().fold(word, aged),
        )))
    }));

    let (mut wraps, mut last) = (0, 0);
    while wraps < WRAPS || is_near.get() {
        let position = bench.lines[port].chip_position();
        wraps += usize::from(position < std::mem::replace(&mut last, position));
        is_near.set(position >= RANGE - NEAR_WRAP || (wraps > 0 && position < NEAR_WRAP));
        for class in
            Class::ALL.into_iter().filter(|_| random.random_ratio(1, 16)).collect::<Vec<_>>()
        {
            bench.top_up(Stream { class, port }, || packets::unicast(random, class, id));
        }
        // A stale credit does harm only once the neighbour's buffer is full.
        let is_stalled = bench.cycle() % (4 * STALL_CYCLES) < STALL_CYCLES;
        Class::ALL.into_iter().for_each(|class| bench.stall_outputs(class, is_stalled));
        bench.step()?;
    }
    Ok(())
}

/// Each data flit is a good control word that says `down`, and half of the headers are lost.
pub fn imitation(bench: &mut Bench, random: &mut Random) -> Checked {
    let port = bench.focus();
    let id = Addressing::program(bench, random)?.id(port);
    let down =
        Control { state: State::Down, requests: 0, position: 0, acknowledged: 0, limits: [0; 2] };
    let mut losses = Random::from_rng(random);
    bench.lines[port].tamper_to_chip =
        Some(Box::new(move |word| (KIND.get(word) == 0 || losses.random()).then_some(word)));
    for class in Class::ALL.into_iter().cycle().take(24) {
        let header = packets::sized(random, class, id, MAX_PACKET_FLITS).header();
        bench.send(
            Stream { class, port },
            Packet::new(header, vec![sealed(&[], down.word()); LINE_FLITS]),
        );
    }
    Ok(())
}
