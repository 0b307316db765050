//! An endpoint at every port, in weather that keeps changing.

use flitforge_models::{Outcome, Packet};
use flitforge_spec::packet::Class;
use flitforge_spec::packet::header::STAMPED;
use rand::Rng;

use crate::FailureKind::WrongResponse;
use crate::bench::Bench;
use crate::failure::Place;
use crate::random::Random;
use crate::stimulus::{
    Addressing, Endpoint, Groups, Membership, group_packets, malformed, packets,
};
use crate::stream::Stream;
use crate::verdict::Checked;

const CYCLES_PER_PHASE: u64 = 400;

pub fn run(bench: &mut Bench, random: &mut Random, packets: u64) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let endpoints = (0..bench.ports()).map(|port| Endpoint::new(addressing.id(port), random));
    let mut traffic = Traffic { endpoints: endpoints.collect(), addressing, groups: None };
    if bench.config.groups() > 0 {
        let membership = Membership::program(bench, random, &traffic.addressing)?;
        traffic.groups = Some((Groups::program(bench, random, &membership)?, membership));
    }
    while bench.packets_checked() < packets {
        let phase = Phase::random(bench, random);
        bench.randomize_paces(random);
        for _ in 0..CYCLES_PER_PHASE {
            if bench.packets_checked() < packets {
                traffic.request(bench, random, &phase);
            }
            traffic.respond_and_step(bench, random, phase.longest_delay)?;
        }
    }
    while !traffic.endpoints.iter().all(Endpoint::is_idle) {
        traffic.respond_and_step(bench, random, 0)?;
    }
    Ok(())
}

struct Phase {
    /// An idle source begins a request in one of this many cycles.
    sparseness: u32,
    /// A port that draws a quarter of the requests.
    hotspot: Option<usize>,
    /// One of this many requests goes to a group, in a chip that has them.
    group_rarity: u32,
    longest_delay: u64,
}

impl Phase {
    fn random(bench: &Bench, random: &mut Random) -> Self {
        Self {
            sparseness: [1, 1, 1, 4, 24][random.random_range(0..5)],
            hotspot: random.random_ratio(1, 8).then(|| random.random_range(0..bench.ports())),
            group_rarity: [1, 2, 16][random.random_range(0..3)] * bench.ports() as u32 / 2,
            longest_delay: [0, 8, 100][random.random_range(0..3)],
        }
    }
}

struct Traffic {
    addressing: Addressing,
    endpoints: Vec<Endpoint>,
    groups: Option<(Groups, Membership)>,
}

impl Traffic {
    fn request(&mut self, bench: &mut Bench, random: &mut Random, phase: &Phase) {
        for port in 0..bench.ports() {
            let input = Stream::request(port);
            if bench.sources[input].backlog() > 0
                || !self.endpoints[port].may_request()
                || !random.random_ratio(1, phase.sparseness)
            {
                continue;
            }
            let destination = match phase.hotspot {
                Some(hot) if random.random_ratio(1, 4) => self.addressing.id(hot),
                _ => self.addressing.any_id(random),
            };
            let template = match (random.random_range(0..32), &self.groups) {
                (0, _) => {
                    bench.send(input, malformed::any(random, input.class, destination));
                    continue;
                }
                (1 | 2, _) => self.to_be_refused(random, input),
                (_, Some((groups, _))) if random.random_ratio(1, phase.group_rarity) => {
                    let group = groups.any(random);
                    group_packets::any(random, group)
                }
                _ => packets::unicast(random, input.class, destination),
            };
            let request = self.endpoints[port].adopt(&template, random);
            let endpoint = &mut self.endpoints[port];
            match (bench.model().decide(port, input.class, &request), &self.groups) {
                (Outcome::Serve, Some((_, membership))) => {
                    let service = bench.model().serve(port, request.header());
                    let members = (membership.ports_of(service.members()))
                        .map(|port| (membership.member_at(port), self.addressing.id(port)));
                    endpoint.expect_merged_response(&request, service, members);
                }
                (outcome, _) => endpoint.expect_response(&request, outcome),
            }
            bench.send(input, request);
        }
    }

    fn respond_and_step(&mut self, bench: &mut Bench, random: &mut Random, delay: u64) -> Checked {
        for input in Stream::of_class(Class::Response, bench.ports()) {
            if bench.sources[input].backlog() == 0
                && let Some(response) = self.endpoints[input.port].next_response(bench.cycle())
            {
                // Each stray lengthens the wait at the end, so a larger chip has fewer.
                let is_answer = response.header().get(STAMPED) == 1;
                if is_answer && random.random_ratio(1, 8 * bench.ports() as u32) {
                    bench.send(input, response.clone());
                }
                bench.send(input, response);
                let own = self.addressing.id(input.port);
                match random.random_range(0..32) {
                    0 => bench.send(input, malformed::any(random, input.class, own)),
                    1 => bench.send(input, self.to_be_refused(random, input)),
                    _ => {}
                }
            }
        }
        bench.step()?;

        for delivery in bench.deliveries() {
            let (packet, output) = (&delivery.packet, delivery.output);
            let endpoint = &mut self.endpoints[output.port];
            if output.class == Class::Request {
                endpoint.serve(packet, bench.cycle() + random.random_range(0..=delay));
            } else if let Err(expected) = endpoint.check_response(packet) {
                let actual = format!("{packet} with data {:x?}", packet.body());
                return Err(bench.fail(WrongResponse, Place::Output(output), expected, actual));
            }
        }
        Ok(())
    }

    fn to_be_refused(&self, random: &mut Random, input: Stream) -> Packet {
        // In a chip with groups, a random stamp would now and then be that of a request.
        if (self.groups.is_none() || input.class == Class::Request) && random.random() {
            packets::for_group(random, input.class, self.addressing.id(input.port))
        } else {
            let destination = self.addressing.unrouted_id(random);
            packets::unicast(random, input.class, destination)
        }
    }
}
