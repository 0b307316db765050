//! What the block shows a neighbour, and how it bears one that fails or cheats.

use flitforge_models::Packet;
use flitforge_models::link::{Checkpoint, Control, Receiver, class_of, crc, sealed, sequence};
use flitforge_spec::link::{COUNT_BITS, CRC, State, Topic};
use flitforge_spec::packet::header::LENGTH;
use flitforge_spec::packet::{Class, Flit, Kind, LINE_FLITS, MAX_PACKET_FLITS};
use rand::Rng;

use super::ends::{End, Rtl};
use super::pair::packet;
use super::{against_itself, against_peer, cable, config};
use flitforge_testbench::sim::testing::random;

/// The model computes its CRC with the `crc` crate, and a receiver that disagreed would have an error.
#[test]
fn every_crc_is_that_of_the_crc_crate() {
    let mut pair = against_peer(&config(), &cable(0, [0.0; 3], false));
    (0..20_000).for_each(|_| pair.step_in_traffic());
    pair.finish();
    assert!(pair.packets[0] > 1000 && pair.b.counts().errors == 0);
    let idle = pair.words[0].unwrap();
    assert_eq!(CRC.get(idle), u64::from(crc(&[], idle)));
}

/// Each limit that the block sends is its depth plus the flits that it had offered two cycles before. The peer
/// fails if its own buffer overflows. So held, in flight, used and returning credit always add up to the depth.
#[test]
fn credit_is_conserved_in_every_cycle_through_stalls_and_replays() {
    let (mut pair, depth) = (
        against_peer(&config(), &cable(20, [2e-5, 0.0, 1e-3], false)),
        config().link_buffer_flits(),
    );
    let (mut tap, mut taken, mut checked, mut fullest) = (Receiver::default(), [[0; 2]; 3], 0, 0);
    for _ in 0..200_000 {
        taken = [taken[1], taken[2], pair.a.flits_offered];
        pair.step_in_traffic();
        let limits = match tap.step(pair.words[0], false).checkpoint {
            Some(Checkpoint::Control(Control { limits, .. })) => limits.map(Some),
            Some(Checkpoint::Header { feedback: (topic, limit), .. }) => {
                [Topic::RequestLimit, Topic::ResponseLimit]
                    .map(|each| (each == topic).then_some(limit))
            }
            _ => [None; 2],
        };
        for (at, class) in Class::ALL.into_iter().enumerate() {
            if let Some(limit) = limits[at] {
                assert_eq!(usize::from(limit), (depth + taken[0][at]) % (1 << COUNT_BITS));
                checked += 1;
            }
            let away = pair.b.flits_begun(class) as usize - pair.a.flits_offered[at];
            assert!(pair.b.credits(class) + away <= depth);
            fullest = fullest.max(away);
        }
    }
    pair.finish();
    assert_eq!(Class::ALL.map(|class| pair.b.credits(class)), [depth; 2]);
    assert!(checked > 50_000 && fullest == depth && pair.b.counts().replays > 50);
}

#[test]
fn a_link_recovers_from_every_kind_of_outage_with_no_repeat() {
    let mut pair = against_itself(&config(), &cable(30, [1e-5, 0.0, 0.0], false));
    pair.a.dut.set("tries", 3u8);
    pair.b.dut.set("tries", 3u8);
    for outage in 0..60 {
        pair.may_lose = true;
        (0..pair.random.random_range(300..600)).for_each(|_| pair.step_in_traffic());
        match outage % 5 {
            0 => pair.a.reset(),
            1 => pair.b.dut.set("cut_off", true),
            way => pair
                .wires
                .iter_mut()
                .zip([2, 3])
                .for_each(|(wire, spared)| wire.is_pulled = way != spared),
        }
        while pair.a.is_up() || pair.b.is_up() {
            pair.step_in_traffic();
        }
        pair.b.dut.set("cut_off", false);
        pair.wires.iter_mut().for_each(|wire| wire.is_pulled = false);
        pair.ready = [[true; 2]; 2];
        pair.await_up();
    }
    pair.a.dut.set("tries", 32u8);
    pair.b.dut.set("tries", 32u8);
    (0..3000).for_each(|_| pair.step_in_traffic());
    pair.finish();
}

/// Old responses are in the block when its link falls, come during the outage, and straddle its end.
#[test]
fn the_block_drops_the_responses_from_before_an_outage_and_keeps_the_requests() {
    let mut pair = against_peer(&config(), &cable(5, [0.0; 3], false));
    let mut random = random();
    let mut line = |kind| packet(&mut random, kind, LINE_FLITS);
    // Once the neighbour's credit has run out, the block holds the rest.
    pair.ready[0] = [false; 2];
    let responses = config().link_buffer_flits() / MAX_PACKET_FLITS + 6;
    (0..responses).for_each(|_| pair.a.send(Class::Response, line(Kind::Response)));
    (0..1000).for_each(|_| pair.step());
    assert!(!pair.a.is_hungry(Class::Response));
    pair.b.reset();
    pair.ready[0] = [true; 2];
    while pair.a.is_up() {
        pair.step();
    }
    pair.send(0, Class::Request, line(Kind::Write));
    while !pair.a.is_up() {
        if pair.a.is_hungry(Class::Response) {
            pair.a.send(Class::Response, line(Kind::Response));
        }
        pair.step();
    }
    assert!(!pair.a.is_hungry(Class::Response), "a response straddles the end of the outage");
    pair.send(0, Class::Response, line(Kind::Response));
    pair.finish();
    assert_eq!(pair.packets[0], 2);

    // This one pauses for a whole outage.
    pair.a.send(Class::Response, line(Kind::Response));
    (0..5).for_each(|_| pair.step());
    pair.a.gap_every = Some(1);
    pair.b.reset();
    pair.await_up();
    pair.a.gap_every = None;
    pair.send(0, Class::Response, line(Kind::Response));
    pair.finish();
    assert_eq!(pair.packets[0], 3);
}

/// A neighbour whose words the test writes.
struct Cheat {
    block: Rtl,
    position: u16,
    /// The headers since its last control word.
    headers: usize,
    /// What its next checkpoint closes.
    open: Vec<Flit>,
    ready: bool,
    received: Vec<(Class, Packet)>,
}

impl Cheat {
    fn new() -> Self {
        let block = Rtl::verilated(&config(), false);
        let mut cheat = Self {
            block,
            position: 0,
            headers: 0,
            open: Vec::new(),
            ready: true,
            received: Vec::new(),
        };
        while !cheat.block.is_up() {
            cheat.control(State::Ready);
        }
        cheat
    }

    fn word(&mut self, word: Flit) {
        self.block.step(Some(word), [self.ready; 2], &mut self.received);
    }

    fn checkpoint(&mut self, word: Flit) {
        let word = sealed(&std::mem::take(&mut self.open), word);
        self.word(word);
    }

    fn control(&mut self, state: State) {
        self.headers = 0;
        self.checkpoint(
            Control {
                state,
                requests: 0,
                position: self.position,
                acknowledged: 0,
                limits: [0; 2],
            }
            .word(),
        );
    }

    fn packet(&mut self, packet: &Packet) {
        self.checkpoint(packet.header().0);
        packet.body().iter().for_each(|&flit| self.word(flit));
        let topic = Topic::ALL[self.headers % Topic::ALL.len()];
        self.open = [&[sequence(self.position, topic)], packet.body()].concat();
        self.position += packet.flits() as u16;
        self.headers += 1;
    }

    fn collect(&mut self) -> Vec<Packet> {
        self.control(State::Up);
        self.ready = true;
        (0..500).for_each(|_| self.control(State::Up));
        assert!(self.received.iter().all(|(class, packet)| *class == class_of(packet.header())));
        self.received.drain(..).map(|(_, packet)| packet).collect()
    }
}

#[test]
fn packets_beyond_its_credit_are_refused_and_harm_none_before_them() {
    let (mut cheat, mut random) = (Cheat::new(), random());
    let fitting = config().link_buffer_flits() / (1 + LINE_FLITS);
    let packets =
        Vec::from_iter((0..fitting + 5).map(|_| packet(&mut random, Kind::Write, LINE_FLITS)));
    cheat.ready = false;
    packets.iter().for_each(|packet| cheat.packet(packet));
    assert_eq!(cheat.collect(), packets[..fitting]);
}

#[test]
fn an_overlong_header_or_a_wrong_sequence_is_an_error_and_framing_comes_back() {
    let (mut cheat, mut random) = (Cheat::new(), random());
    for (length, flits, topics) in
        [(17, 0, 0), (31, 0, 0), (1, 1, 0), (0, 2048, 0), (1, 0, 1), (0, 0, 2)]
    {
        let (good, start) = (packet(&mut random, Kind::Response, 2), cheat.position);
        cheat.position += flits;
        cheat.headers += topics;
        cheat.packet(&Packet::new(good.header().with(LENGTH, length), vec![7; length as usize]));
        assert_eq!(cheat.collect(), []);
        cheat.position = start;
        cheat.control(State::Up);
        cheat.packet(&good);
        assert_eq!(cheat.collect(), [good]);
    }
}

#[test]
fn a_malformed_packet_is_dropped_before_the_link_and_gaps_do_no_harm() {
    let mut pair = against_peer(&config(), &cable(0, [0.0; 3], false));
    let good = packet(&mut pair.random, Kind::Write, 4);
    for flits in [3, 5, 40] {
        pair.a.send(Class::Request, Packet::new(good.header(), vec![1; flits]));
        pair.send(0, Class::Request, good.clone());
    }
    pair.a.gap_every = Some(3);
    pair.finish();
    assert_eq!((pair.packets[0], pair.b.counts().errors), (3, 0));
}
