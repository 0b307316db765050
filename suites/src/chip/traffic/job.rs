//! One tenant's endpoints, which send all kinds of packet to each other and check the responses.

use flitforge_models::{Outcome, Packet};
use flitforge_spec::packet::Class;
use flitforge_spec::packet::header::STAMPED;
use flitforge_testbench::FailureKind::WrongResponse;
use flitforge_testbench::pins::set_bits;
use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Groups, Membership, group_packets, malformed, packets,
};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::requester::Requester;

/// How a job behaves for a while.
pub struct Phase {
    /// An idle source begins a request in one of this many cycles.
    pub sparseness: u32,
    /// A port that draws a quarter of the requests.
    pub hotspot: Option<usize>,
    /// One of this many requests goes to a group, if the job has any.
    pub group_rarity: u32,
    /// The most cycles that an endpoint takes to serve a request.
    pub longest_delay: u64,
}

/// What a job's ports have been given.
#[derive(Clone, Copy)]
pub struct Allocation<'a> {
    pub tenant: u8,
    pub ports: u128,
    pub addressing: &'a Addressing,
    pub groups: Option<(&'a Groups, &'a Membership)>,
    pub spaces: &'a AddressSpaces,
}

/// It draws only on its own randomness, so nothing but the chip can change what it does.
pub struct Job<'a> {
    given: Allocation<'a>,
    ports: Vec<usize>,
    /// By port.
    endpoints: Vec<Option<Requester>>,
    random: Random,
}

impl<'a> Job<'a> {
    /// With a `page`, a number of 2 MiB, its unicast requests stay within that.
    pub fn new(given: Allocation<'a>, page: Option<u64>, mut random: Random) -> Self {
        let ports = Vec::from_iter(set_bits(given.ports));
        let mut endpoints = Vec::from_iter((0..given.addressing.ports()).map(|_| None));
        for &port in &ports {
            endpoints[port] = Some(Requester::new(given.addressing.id(port), page, &mut random));
        }
        Self { given, ports, endpoints, random }
    }

    pub fn is_idle(&self) -> bool {
        self.endpoints.iter().flatten().all(Requester::is_idle)
    }

    /// Begins new requests. Call it at most once a cycle.
    pub fn request(&mut self, bench: &mut Bench, phase: &Phase) {
        for port in set_bits(self.given.ports) {
            let (input, random) = (Stream::request(port), &mut self.random);
            if bench.sources[input].backlog() > 0
                || !self.endpoints[port].as_ref().is_some_and(Requester::may_request)
                || !random.random_ratio(1, phase.sparseness)
            {
                continue;
            }
            let target = match phase.hotspot {
                Some(hot) if random.random_ratio(1, 4) => hot,
                _ => *self.ports.choose(random).expect("`port` is one"),
            };
            let destination = self.given.addressing.id(target);
            let template = match (random.random_range(0..32), self.given.groups) {
                (0, _) => {
                    bench.send(input, malformed::any(random, input.class, destination));
                    continue;
                }
                (1 | 2, _) => self.refusable(input),
                (_, Some((groups, _))) if random.random_ratio(1, phase.group_rarity) => {
                    let group = groups.any(random);
                    group_packets::any(random, group)
                }
                _ => packets::unicast(random, input.class, destination),
            };
            self.send(bench, port, &template);
        }
    }

    /// Has the endpoint at `port` send a request like `template`.
    pub fn send(&mut self, bench: &mut Bench, port: usize, template: &Packet) {
        let Allocation { tenant, addressing, groups, spaces, .. } = self.given;
        let endpoint = self.endpoints[port].as_mut().expect("the port is the job's");
        let request = endpoint.adopt(template, &mut self.random);
        let outputs = match (bench.model().decide(port, Class::Request, &request), groups) {
            (Outcome::Serve, Some((_, membership))) => {
                let service = bench.model().serve(port, request.header());
                let outputs = service.outputs();
                let members =
                    set_bits(outputs).map(|port| (membership.member_at(port), addressing.id(port)));
                endpoint.expect_merged_response(&request, service, members);
                outputs
            }
            (outcome, _) => {
                endpoint.expect_response(&request, outcome);
                if let Outcome::Forward(output) = outcome { 1 << output } else { 0 }
            }
        };
        spaces.cover(bench, &mut self.random, tenant, outputs, request.header());
        bench.send(Stream::request(port), request);
    }

    /// Sends the responses that are ready. Call it before each cycle.
    pub fn respond(&mut self, bench: &mut Bench) {
        for input in set_bits(self.given.ports).map(Stream::response) {
            if bench.sources[input].backlog() == 0
                && let Some(endpoint) = &mut self.endpoints[input.port]
                && let Some(response) = endpoint.next_response(bench.cycle())
            {
                // Each stray lengthens the wait at the end, so a larger chip has fewer.
                let is_answer = response.header().get(STAMPED) == 1;
                if is_answer && self.random.random_ratio(1, 8 * bench.ports() as u32) {
                    bench.send(input, response.clone());
                }
                bench.send(input, response);
                let own = self.given.addressing.id(input.port);
                match self.random.random_range(0..32) {
                    0 => bench.send(input, malformed::any(&mut self.random, input.class, own)),
                    1 => bench.send(input, self.refusable(input)),
                    _ => {}
                }
            }
        }
    }

    /// Serves the requests and checks the responses that its ports got. Call it after each cycle.
    pub fn receive(&mut self, bench: &Bench, longest_delay: u64) -> Checked {
        for delivery in bench.deliveries() {
            let (packet, output) = (&delivery.packet, delivery.output);
            let Some(endpoint) = &mut self.endpoints[output.port] else { continue };
            if output.class == Class::Request {
                // The scoreboard has checked the physical address, so memory can go by the other.
                let due = bench.cycle() + self.random.random_range(0..=longest_delay);
                endpoint.serve(&packet.clone().with_header(delivery.sent), due);
            } else if let Err(expected) = endpoint.check_response(packet) {
                let actual = format!("{packet} with data {:x?}", packet.body());
                return Err(bench.fail(WrongResponse, Place::Output(output), expected, actual));
            }
        }
        Ok(())
    }

    /// Runs until every request has had its response.
    pub fn finish(&mut self, bench: &mut Bench) -> Checked {
        while !self.is_idle() {
            self.respond(bench);
            bench.step()?;
            self.receive(bench, 0)?;
        }
        Ok(())
    }

    fn refusable(&mut self, input: Stream) -> Packet {
        let (Allocation { addressing, groups, .. }, random) = (self.given, &mut self.random);
        // In a chip with groups, a random stamp would now and then be that of a request.
        if (groups.is_none() || input.class == Class::Request) && random.random() {
            packets::for_group(random, input.class, addressing.id(input.port))
        } else {
            let destination = addressing.unrouted_id(random);
            packets::unicast(random, input.class, destination)
        }
    }
}
