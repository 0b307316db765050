//! A tenant that sends whatever might get through.

use std::collections::VecDeque;

use flitforge_models::{Packet, Stamp, is_group_request};
use flitforge_spec::packet::header::{DESTINATION, RESPONSE_STAMP, SOURCE, STAMPED, TAG};
use flitforge_spec::packet::stamp::HOME;
use flitforge_spec::packet::{Class, FLIT_BITS, Header, Kind, MAX_PACKET_FLITS};
use flitforge_testbench::drivers::Pace;
use flitforge_testbench::pins::{has_bit, set_bits};
use flitforge_testbench::stimulus::{group_packets, malformed, packets};
use flitforge_testbench::{Bench, PerStream, Random, Stream};
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

const PACKETS_OVERHEARD: usize = 16;
const CYCLES_PER_MOOD: u64 = 128;

/// It knows all that its victim does: IDs, groups, and every packet as it leaves the chip.
pub struct Attacker {
    ports: u128,
    ids: Vec<usize>,
    groups: Vec<usize>,
    overheard: VecDeque<Packet>,
    /// Tags run through all values. A repeated one would leave open which request a response is for.
    tags: PerStream<u64>,
    random: Random,
    pub sent: u64,
}

impl Attacker {
    /// `ids` and `groups` are those in use, whoever's they are.
    pub fn new(
        bench: &Bench,
        ports: u128,
        ids: Vec<usize>,
        groups: Vec<usize>,
        mut random: Random,
    ) -> Self {
        let tags = PerStream::new(bench.ports(), |_| random.random_range(0..=TAG.max()));
        Self { ports, ids, groups, overheard: VecDeque::new(), tags, random, sent: 0 }
    }

    /// Keeps all its inputs busy. Call it before each cycle.
    pub fn act(&mut self, bench: &mut Bench) {
        for delivery in bench.deliveries() {
            self.overheard.truncate(PACKETS_OVERHEARD - 1);
            self.overheard.push_front(delivery.packet.clone().with_header(delivery.sent));
        }
        for stream in
            bench.streams().filter(|stream| has_bit(self.ports, stream.port)).collect::<Vec<_>>()
        {
            if bench.cycle().is_multiple_of(CYCLES_PER_MOOD) {
                let sink = &mut bench.sinks[stream];
                sink.stalled = !sink.stalled && self.random.random_ratio(1, 6);
                sink.pace = *[Pace::Full, Pace::Full, Pace::Bursty]
                    .choose(&mut self.random)
                    .expect("there are paces");
            }
            if bench.sources[stream].backlog() == 0 {
                let packet = self.packet(bench, stream);
                bench.send(stream, packet);
                self.sent += 1;
            }
        }
    }

    fn packet(&mut self, bench: &Bench, input: Stream) -> Packet {
        let (random, class) = (&mut self.random, input.class);
        let id = *self.ids.choose(random).expect("some are in use");
        let heard = self.overheard.iter().choose(random);
        let packet = match (random.random_range(0..12), heard) {
            (0, _) => {
                let (header, flits) =
                    (Header(random.random()), random.random_range(0..MAX_PACKET_FLITS + 3));
                packets::with_body(random, header, flits)
            }
            (1, _) => malformed::any(random, class, id),
            (2, _) => {
                let anywhere = random.random_range(0..=DESTINATION.max()) as usize;
                packets::unicast(random, class, anywhere)
            }
            (3, Some(heard)) => heard.clone(),
            (4, Some(heard)) => {
                let flipped = Header(heard.header().0 ^ 1 << random.random_range(0..FLIT_BITS));
                heard.clone().with_header(flipped)
            }
            (5 | 6, Some(heard))
                if class == Class::Response && is_group_request(heard.header()) =>
            {
                // The right stamp, in time. Toward its own homes, such answers are even real.
                return group_packets::spoiler(random, heard.header());
            }
            (5 | 6, Some(heard)) if class == Class::Response => {
                let (request, shape) = (heard.header(), packets::unicast(random, class, id));
                let header = (shape.header().with(TAG, request.get(TAG)))
                    .with(SOURCE, request.get(DESTINATION))
                    .with(DESTINATION, request.get(SOURCE));
                return shape.with_header(header);
            }
            (5..=7, _) => {
                let packet = packets::for_group(random, class, id);
                match self.groups.choose(random).filter(|_| class == Class::Request) {
                    Some(&group) => group_packets::any(random, group),
                    None => packet,
                }
            }
            (8, _) => packets::for_group(random, class, id),
            _ => packets::unicast(random, class, id),
        };
        let mut header = packet.header();
        if random.random() {
            header = header.with(SOURCE, *self.ids.choose(random).expect("some are in use") as u64);
        }
        if class == Class::Request {
            self.tags[input] += 1;
            header = header.with(TAG, self.tags[input]);
        } else if header.kind() == Some(Kind::Response) && header.get(STAMPED) == 1 {
            // At a home of its own, a guessed stamp could match a copy that no pin has shown.
            let home = Stamp::of(header).home();
            if has_bit(self.ports, home) || random.random() {
                let victim = set_bits(bench.every_port() & !self.ports)
                    .choose(random)
                    .expect("there is one");
                let stamp = HOME.set(header.get(RESPONSE_STAMP).into(), victim as u64);
                header = header.with(RESPONSE_STAMP, stamp as u64);
            }
        }
        packet.with_header(header)
    }
}
