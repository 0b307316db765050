//! Two ends of a link, over cables that delay, corrupt and lose words.

use std::collections::VecDeque;

use flitforge_models::Packet;
use flitforge_models::link::{Control, Counts, Peer, Settings, Word, class_of, sealed, sequence};
use flitforge_spec::link::control::POSITION;
use flitforge_spec::link::{State, Topic};
use flitforge_spec::packet::header::{ADDRESS, KIND, LENGTH};
use flitforge_spec::packet::{Class, Flit, Header, Kind};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// What a cable does to a word.
type Noise = Box<dyn FnMut(Flit) -> Word>;

/// A peer, its traffic, and the cable by which it sends.
struct End {
    peer: Peer,
    cable: VecDeque<Word>,
    noise: Noise,
    /// How likely each of its buffers is to give up a flit in a cycle.
    appetite: f64,
    sent: [Vec<Packet>; 2],
    received: [Vec<Packet>; 2],
}

impl End {
    fn send(&mut self, packet: Packet) {
        let class = class_of(packet.header());
        self.sent[class as usize].push(packet.clone());
        self.peer.send(class, packet);
    }
}

struct Link {
    ends: [End; 2],
    random: ChaCha8Rng,
}

/// The sizes that the manual gives a chip.
fn settings(delay: usize, fec: bool) -> Settings {
    let flits = 2 * delay + 104 + if fec { 64 } else { 0 };
    let timeout = flits as u32 + 64;
    Settings { buffer_flits: flits, replay_flits: flits, timeout, tries: 30, fec, cut_off: false }
}

impl Link {
    fn up(delay: usize, settings: Settings) -> Self {
        let ends = [(); 2].map(|()| End {
            peer: Peer::new(settings.clone()),
            cable: vec![None; delay].into(),
            noise: Box::new(Some),
            appetite: 1.0,
            sent: Default::default(),
            received: Default::default(),
        });
        let mut link = Self { ends, random: ChaCha8Rng::seed_from_u64(1) };
        link.until(|link| link.ends.iter().all(|end| end.peer.credits(Class::Request) > 0));
        link
    }

    fn run(&mut self, cycles: usize) {
        for _ in 0..cycles {
            let [forth, back] = self.ends.each_mut().map(|end| {
                end.cable.push_back((end.noise)(end.peer.transmit()));
                end.cable.pop_front().flatten()
            });
            for (end, word) in self.ends.iter_mut().zip([back, forth]) {
                end.peer.receive(word);
                for class in Class::ALL {
                    if self.random.random_bool(end.appetite) {
                        end.received[class as usize].extend(end.peer.take_flit(class));
                    }
                }
            }
        }
    }

    /// Runs until `is_done`, and says for how many cycles.
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) -> usize {
        for cycle in 0..500_000 {
            if is_done(self) {
                return cycle;
            }
            self.run(1);
        }
        panic!("stuck in {:?} with {:?}", self.states(), self.counts());
    }

    fn drain(&mut self) {
        let is_idle = |End { peer, .. }: &End| {
            let is_empty = |class| peer.backlog(class) == 0 && peer.front(class).is_none();
            peer.unacknowledged() == 0 && Class::ALL.into_iter().all(is_empty)
        };
        self.until(|link| link.ends.iter().all(is_idle));
    }

    /// Queues so many packets at each end, no two alike.
    fn load(&mut self, packets: usize) {
        let random = &mut self.random;
        for end in &mut self.ends {
            for _ in 0..packets {
                let kind = [Kind::Read, Kind::Write, Kind::Response][random.random_range(0..3)];
                let length = random.random_range(0..=16);
                let header = Header::new(kind).with(LENGTH, length).with(ADDRESS, random.random());
                let body = (0..length).filter(|_| kind != Kind::Read).map(|_| random.random());
                end.send(Packet::new(header, body.collect()).with_poison(random.random()));
            }
        }
    }

    fn states(&self) -> [State; 2] {
        self.ends.each_ref().map(|end| end.peer.state())
    }

    fn counts(&self) -> [Counts; 2] {
        self.ends.each_ref().map(|end| end.peer.counts())
    }

    fn assert_all_arrives(&mut self) {
        self.drain();
        let [near, far] = &self.ends;
        assert!(near.sent == far.received && far.sent == near.received, "{:?}", self.counts());
        assert_eq!(self.counts().map(|counts| (counts.outages, counts.overflows)), [(0, 0); 2]);
    }
}

/// Flips bits, loses words, and makes bursts of either, once in `period` words in all.
fn noise(seed: u64, period: u32) -> Noise {
    let (mut random, mut burst) = (ChaCha8Rng::seed_from_u64(seed), 0);
    Box::new(move |word| {
        if burst == 0 && random.random_ratio(1, period) {
            burst = if random.random_ratio(1, 4) { random.random_range(2..40) } else { 1 };
        }
        if burst == 0 {
            return Some(word);
        }
        burst -= 1;
        [None, Some(word ^ 1 << random.random_range(0..128)), Some(random.random())]
            [random.random_range(0..3)]
    })
}

fn line(kind: Kind, flit: Flit) -> Packet {
    Packet::new(Header::new(kind).with(LENGTH, 16), vec![flit; 16])
}

/// A control word of a neighbour that has sent no packet.
fn control(state: State, requests: u8, acknowledged: u16, limit: u16) -> Flit {
    sealed(&[], Control { state, requests, position: 0, acknowledged, limits: [limit; 2] }.word())
}

/// What `peer` sends while it hears `word` for so many cycles.
fn hearing(peer: &mut Peer, word: Flit, cycles: usize) -> Vec<Flit> {
    let cycle = |_| {
        let sent = peer.transmit();
        peer.receive(Some(word));
        sent
    };
    (0..cycles).map(cycle).collect()
}

/// A peer that is up, for a test to be the neighbour of.
fn lone_peer(limit: u16) -> Peer {
    let mut peer = Peer::new(Settings { timeout: 100, tries: 2, ..settings(0, false) });
    hearing(&mut peer, control(State::Ready, 0, 0, 0), 101);
    hearing(&mut peer, control(State::Up, 0, 0, limit), 1);
    assert_eq!(peer.state(), State::Up);
    peer
}

#[test]
fn each_packet_arrives_once_intact_and_in_order() {
    for fec in [false, true] {
        for (delay, period, appetite) in [(0, 150, 1.0), (20, 400, 0.1), (100, 1500, 1.0)] {
            let mut link = Link::up(delay, settings(delay, fec));
            for (end, seed) in link.ends.iter_mut().zip(0..) {
                (end.noise, end.appetite) = (noise(seed, period), appetite);
            }
            link.load(4000);
            link.assert_all_arrives();
            for End { peer, .. } in &link.ends {
                assert!(Class::ALL.iter().all(|&class| peer.flits_begun(class) > 2 * 4096));
                let counts = peer.counts();
                assert!(counts.errors > 0 && counts.replays > 0, "{counts:?}");
                assert_eq!((counts.corrections > 0, peer.packets_accepted()), (fec, 4000));
            }
        }
    }
}

#[test]
fn a_clean_cable_carries_16_data_flits_in_17_words() {
    for (fec, cycles) in [(false, 17 * 300), (true, 17 * 320)] {
        for senders in [1, 2] {
            let mut link = Link::up(100, settings(100, fec));
            for end in &mut link.ends[..senders] {
                (0..500).for_each(|index| end.send(line(Kind::Write, index)));
            }
            link.run(1000);
            let before = link.ends[1].peer.packets_accepted();
            link.run(cycles);
            assert_eq!(link.ends[1].peer.packets_accepted() - before, 300, "{fec} {senders}");
            link.assert_all_arrives();
            assert_eq!(link.counts(), [Counts::default(); 2]);
        }
    }
}

#[test]
fn an_outage_loses_only_packets_that_were_under_way_and_responses_that_were_owed() {
    let causes: [fn(&mut Link); 3] = [
        |link| link.ends[0].noise = Box::new(|_| None),
        |link| link.ends.iter_mut().for_each(|end| end.noise = Box::new(|_| None)),
        |link| link.ends[0].peer.settings.cut_off = true,
    ];
    for (cause, fec) in causes.into_iter().flat_map(|cause| [(cause, false), (cause, true)]) {
        let mut link = Link::up(30, settings(30, fec));
        link.ends[1].appetite = 0.02;
        link.load(300);
        link.run(500);
        cause(&mut link);
        link.until(|link| !link.states().contains(&State::Up));
        let begun = link.ends.each_ref().map(|End { peer, sent, .. }| {
            Class::ALL.map(|class| sent[class as usize].len() - peer.backlog(class))
        });
        link.run(400);
        for end in &mut link.ends {
            end.peer.send(Class::Response, line(Kind::Response, 0xdead));
            (end.noise, end.peer.settings.cut_off) = (Box::new(Some), false);
        }
        link.until(|link| link.states() == [State::Up; 2]);
        link.ends.iter_mut().for_each(|end| end.send(line(Kind::Response, 0xf2e5)));
        link.drain();

        assert_eq!(link.counts().map(|counts| (counts.outages, counts.overflows)), [(1, 0); 2]);
        for (from, class) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let (early, late) = link.ends[from].sent[class].split_at(begun[from][class]);
            let before = link.ends[1 - from].received[class].strip_suffix(late);
            assert!(before.is_some_and(|before| !before.is_empty() && early.starts_with(before)));
            assert_eq!(late.len() > 1, class == Class::Request as usize);
        }
        for End { peer, received, .. } in &link.ends {
            assert_eq!(peer.packets_accepted(), received.concat().len() as u64);
        }
    }
}

#[test]
fn data_that_imitates_control_words_does_no_harm_when_its_header_is_lost() {
    let mut link = Link::up(10, settings(10, false));
    let mut headers = 0;
    link.ends[0].noise = Box::new(move |word| {
        headers += u32::from(KIND.get(word) != 0);
        Some(word).filter(|_| KIND.get(word) == 0 || headers % 10 != 5)
    });
    for index in 0..50 {
        link.ends[0].send(line(Kind::Write, control(State::Down, 0, index, 0)));
    }
    link.assert_all_arrives();
    assert!(link.counts()[1].errors >= 5);
}

#[test]
fn a_request_brings_a_run_and_then_a_replay() {
    let mut peer = lone_peer(100);
    (0..2).for_each(|_| peer.send(Class::Request, line(Kind::Write, 0)));
    hearing(&mut peer, control(State::Up, 0, 0, 100), 20);
    let words = hearing(&mut peer, control(State::Up, 1, 17, 100), 60);
    // 14 flits end the second packet.
    assert_eq!(words.iter().position(|&word| KIND.get(word) != 0), Some(14 + 18));
    assert_eq!((POSITION.get(words[31]), peer.counts().replays), (17, 1));
}

#[test]
fn an_error_brings_a_run_with_a_request_and_no_replay() {
    let mut peer = lone_peer(100);
    peer.receive(None);
    peer.send(Class::Request, line(Kind::Write, 0));
    let words = hearing(&mut peer, control(State::Up, 0, 0, 100), 19);
    assert_eq!(words[..18], [control(State::Up, 1, 0, 104); 18]);
    assert_eq!((KIND.get(words[18]), peer.counts().replays), (Kind::Write.code(), 0));
}

#[test]
fn a_packet_that_is_never_acknowledged_takes_the_link_down_after_its_tries() {
    let mut peer = lone_peer(100);
    peer.send(Class::Request, line(Kind::Write, 0));
    // This acknowledges a flit that was never sent.
    let word = control(State::Up, 0, 18, 100);
    hearing(&mut peer, word, 300);
    assert_eq!((peer.state(), peer.unacknowledged(), peer.counts().replays), (State::Up, 17, 2));
    hearing(&mut peer, word, 1);
    assert_eq!((peer.state(), peer.unacknowledged()), (State::Down, 0));
}

#[test]
fn an_end_that_is_cut_off_ends_its_packet_and_then_waits_out_its_timeout() {
    let mut link = Link::up(5, settings(5, false));
    link.ends[0].send(line(Kind::Write, 1).with_poison(true));
    link.run(1);
    link.ends[0].peer.settings.cut_off = true;
    assert_eq!(link.until(|link| link.states()[0] == State::Down), 16);
    link.ends[0].peer.settings.cut_off = false;
    assert_eq!(link.until(|link| link.states()[0] == State::Ready), 178);
    assert_eq!(link.ends[1].received, link.ends[0].sent);
}

#[test]
fn credit_is_exact_and_the_classes_take_turns() {
    let mut peer = lone_peer(3);
    for kind in [[Kind::Read; 4], [Kind::Response; 4]].concat() {
        let header = Header::new(kind);
        peer.send(class_of(header), Packet::new(header, vec![]));
    }
    // A limit that is behind the last is ignored.
    let words = hearing(&mut peer, control(State::Up, 0, 0, 1), 8);
    let kinds: Vec<u64> = words.iter().map(|&word| KIND.get(word)).collect();
    assert_eq!(kinds, [1, 4, 1, 4, 1, 4, 0, 0]);
}

#[test]
fn short_packets_cannot_keep_a_long_one_out_of_the_replay_buffer() {
    let mut link = Link::up(20, Settings { replay_flits: 17, ..settings(20, false) });
    (0..500).for_each(|_| link.ends[0].send(Packet::new(Header::new(Kind::Read), vec![])));
    link.ends[0].send(line(Kind::Response, 0));
    link.until(|link| link.ends[0].peer.backlog(Class::Response) == 0);
    let peer = &link.ends[0].peer;
    assert_eq!((peer.flits_begun(Class::Request), peer.unacknowledged()), (1, 17));
}

#[test]
fn a_packet_that_does_not_fit_is_not_accepted() {
    let mut peer = lone_peer(0);
    let mut closed = Vec::new();
    for (position, &topic) in (0..107).zip(Topic::ALL.iter().cycle()) {
        hearing(&mut peer, sealed(&closed, Header::new(Kind::Read).0), 1);
        closed = vec![sequence(position, topic)];
    }
    assert_eq!((peer.packets_accepted(), peer.counts().overflows), (104, 1));
    assert_eq!(peer.transmit(), control(State::Up, 0, 104, 104));
}

#[test]
fn fec_can_be_turned_on_and_off() {
    let mut link = Link::up(7, settings(7, false));
    for (fec, corrections) in [(true, 1), (false, 1), (true, 2)] {
        link.ends.iter_mut().for_each(|end| end.peer.settings.fec = fec);
        link.load(100);
        link.assert_all_arrives();
        // Parity words differ from idle ones, and their corrections do not count.
        link.until(|link| link.ends[0].cable.iter().all(|word| word == &link.ends[0].cable[0]));
        link.ends[0].cable[0] = None;
        link.run(100);
        assert_eq!(link.counts()[1].corrections, corrections);
    }
}
