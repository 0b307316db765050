//! Two ends and a cable, with a check that each gets what the other sent.

use std::collections::VecDeque;

use flitforge_models::link::Word;
use flitforge_models::{Packet, body_flits};
use flitforge_spec::packet::header::{ADDRESS, KIND, LENGTH, LINK, MASKED};
use flitforge_spec::packet::{Class, Header, Kind, LINE_FLITS};
use flitforge_testbench::Cable;
use flitforge_testbench::drivers::Wire;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::ends::End;
use flitforge_testbench::sim::testing::random;

/// Longer than bring-up, or than all tries together.
pub const PATIENCE: u64 = 40_000;

pub struct Pair<A, B> {
    pub a: A,
    pub b: B,
    /// From `a`, and from `b`. So is every pair below.
    pub wires: [Wire; 2],
    pub words: [Word; 2],
    pub ready: [[bool; 2]; 2],
    /// And then by class.
    pub due: [[VecDeque<Packet>; 2]; 2],
    pub packets: [u64; 2],
    pub data_flits: [u64; 2],
    /// Packets may go missing, as in an outage.
    pub may_lose: bool,
    pub random: ChaCha8Rng,
    received: Vec<(Class, Packet)>,
    quiet: u64,
}

pub fn packet(random: &mut ChaCha8Rng, kind: Kind, length: usize) -> Packet {
    let header = Header(random.random())
        .with(KIND, kind.code())
        .with(LENGTH, length as u64)
        .with(MASKED, 0)
        .with(LINK, 0);
    let header = header.with(ADDRESS, header.get(ADDRESS) & !0xf);
    Packet::new(header, (0..body_flits(header)).map(|_| random.random()).collect())
}

pub fn any_packet(random: &mut ChaCha8Rng, class: Class) -> Packet {
    let kinds = [Kind::Read, Kind::Write, Kind::Atomic, Kind::LoadReduce, Kind::MulticastWrite];
    let kind = if class == Class::Response {
        Kind::Response
    } else {
        kinds[random.random_range(0..kinds.len())]
    };
    let length = [0, 1, LINE_FLITS, random.random_range(0..=LINE_FLITS)][random.random_range(0..4)];
    packet(random, kind, length).with_poison(random.random_ratio(1, 8))
}

impl<A: End, B: End> Pair<A, B> {
    /// Returns once the link is up.
    pub fn new(a: A, b: B, cable: &Cable) -> Self {
        let mut random = random();
        let wires = [(); 2].map(|()| Wire::new(cable, random.random()));
        let (words, due, packets, data_flits, received) = Default::default();
        let mut pair = Self {
            a,
            b,
            wires,
            words,
            ready: [[true; 2]; 2],
            due,
            packets,
            data_flits,
            may_lose: false,
            random,
            received,
            quiet: 0,
        };
        pair.await_up();
        pair
    }

    pub fn await_up(&mut self) {
        self.quiet = 0;
        while !(self.a.is_up() && self.b.is_up()) {
            self.step();
        }
    }

    fn end(&mut self, side: usize) -> &mut dyn End {
        if side == 0 { &mut self.a } else { &mut self.b }
    }

    /// Keeps `side` busy with packets of `class`.
    pub fn top_up(
        &mut self,
        side: usize,
        class: Class,
        make: impl FnOnce(&mut ChaCha8Rng) -> Packet,
    ) {
        if self.end(side).is_hungry(class) {
            let packet = make(&mut self.random);
            self.send(side, class, packet);
        }
    }

    pub fn send(&mut self, side: usize, class: Class, packet: Packet) {
        self.due[side][class as usize].push_back(packet.clone());
        self.end(side).send(class, packet);
    }

    pub fn step(&mut self) {
        self.quiet += 1;
        assert!(self.quiet < PATIENCE, "nothing has arrived for {PATIENCE} cycles");
        let arriving = [0, 1].map(|from| self.wires[from].carry(self.words[from]));
        for (from, word) in arriving.into_iter().enumerate() {
            let (mut received, ready) = (std::mem::take(&mut self.received), self.ready[from]);
            self.words[1 - from] = self.end(1 - from).step(word, ready, &mut received);
            for (class, packet) in received.drain(..) {
                let due = &mut self.due[from][class as usize];
                while self.may_lose && due.front().is_some_and(|due| *due != packet) {
                    due.pop_front();
                }
                assert_eq!(due.pop_front().as_ref(), Some(&packet), "a {class} from side {from}");
                self.packets[from] += 1;
                self.data_flits[from] += packet.body().len() as u64;
                self.quiet = 0;
            }
            self.received = received;
        }
    }

    /// Both ends send all they can, and take at a pace that keeps changing.
    pub fn step_in_traffic(&mut self) {
        for (side, class) in
            [0, 1].into_iter().flat_map(|side| Class::ALL.map(|class| (side, class)))
        {
            self.top_up(side, class, |random| any_packet(random, class));
            let ready = &mut self.ready[side][class as usize];
            *ready ^= self.random.random_ratio(1, if *ready { 2000 } else { 400 });
        }
        self.step();
    }

    pub fn finish(&mut self) {
        self.ready = [[true; 2]; 2];
        while self.due.iter().flatten().any(|due| !due.is_empty()) {
            self.step();
        }
        // A repeat would come within a few round trips.
        (0..2000).for_each(|_| self.step());
    }
}
