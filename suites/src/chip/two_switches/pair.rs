//! Two chips whose first ports are trunks to each other. The rest of their first four have endpoints.

use std::collections::{BTreeMap, HashMap};

use flitforge_models::{
    Identity, Memory, Neighbour, Packet, program_hash_seed, program_identity, program_member,
    program_neighbour, program_partition, program_route,
};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::Window;
use flitforge_testbench::FailureKind::Hang;
use flitforge_testbench::drivers::Agenda;
use flitforge_testbench::stimulus::{adopt_endpoint, open_group, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Rig, Stream};
use rand::Rng;

const PORTS: usize = 4;
/// The number of each chip as a member at the other. An endpoint has that of its port.
const SWITCH: usize = 0;
/// The packets that a trunk takes before its far end has them.
const TRUNK_PACKETS: usize = 2;
/// Longer than any of these tests needs to come to rest.
const PATIENCE: u64 = 100_000;

/// A port of one of the chips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plug {
    pub chip: usize,
    pub port: usize,
}

impl Plug {
    /// The ID of its endpoint.
    pub fn id(self) -> u64 {
        (self.chip * PORTS + self.port) as u64
    }
}

pub struct Pair<'b, 'a> {
    pub chips: [&'b mut Bench<'a>; 2],
    /// The cycles that a request takes to a trunk's far end, or to be answered by an endpoint.
    /// With `None` it never is.
    pub delays: HashMap<Plug, Option<u64>>,
    trunks: usize,
    memories: HashMap<Plug, Memory>,
    on_the_way: Agenda<(Plug, Class, Packet)>,
    now: u64,
}

impl Pair<'_, '_> {
    /// Runs `script` on two fresh chips with routes, in which `tenant_of` each port's endpoints have
    /// a partition. If the chips have groups, those endpoints are the group of their tenant's number.
    pub fn check<T>(
        rig: &Rig,
        random: &mut Random,
        trunks: usize,
        tenant_of: fn(usize) -> u8,
        script: impl FnOnce(&mut Pair, &mut Random) -> Checked<T>,
    ) -> Checked<T> {
        let seeds: [u64; 2] = random.random();
        rig.check_fresh(seeds[0], |first| {
            rig.check_fresh(seeds[1], |second| {
                let mut pair = Pair {
                    chips: [first, second],
                    delays: HashMap::new(),
                    trunks,
                    memories: HashMap::new(),
                    on_the_way: Agenda::default(),
                    now: 0,
                };
                (0..2).try_for_each(|chip| pair.program(chip, random, tenant_of))?;
                let result = script(&mut pair, random)?;
                pair.come_to_rest().map(|()| result)
            })
        })
    }

    fn program(&mut self, chip: usize, random: &mut Random, tenant_of: fn(usize) -> u8) -> Checked {
        let (trunks, bench) = (Vec::from_iter(0..self.trunks), &mut *self.chips[chip]);
        let (all, id) = (Window::AllPorts, |chip, port| Plug { chip, port }.id() as usize);
        let [isolates, has_groups] =
            [Feature::Isolation, Feature::Groups].map(|each| bench.config.has(each));
        bench.await_links()?;
        // Without this bit, a chip's two endpoints pick the same one of two trunks for a line.
        bench.program(|bus| program_hash_seed(bus, random.random::<u64>() & !(1 << 11)))?;
        let mut tenancies = BTreeMap::<u8, u128>::new();
        for port in 0..PORTS {
            let is_trunk = trunks.contains(&port);
            let (identity, neighbour, links) = match is_trunk {
                true => (Identity::Trunk, Neighbour::Switch(SWITCH), &trunks[..]),
                false => (Identity::Access(id(chip, port)), Neighbour::Endpoint(port), &[port][..]),
            };
            if !is_trunk {
                *tenancies.entry(tenant_of(port)).or_default() |= 1 << port;
                bench.program(|bus| program_route(bus, all, id(chip, port), port, links))?;
                bench.program(|bus| program_route(bus, all, id(1 - chip, port), 0, &trunks))?;
            }
            if isolates {
                bench.program(|bus| program_identity(bus, Window::Port(port as u8), identity))?;
            }
            if isolates && !is_trunk {
                (0..2).try_for_each(|at| adopt_endpoint(bench, tenant_of(port), id(at, port)))?;
            }
            if has_groups {
                // Copies pick the other trunk than unicast requests.
                let (first, links) =
                    (PORTS + links[0], Vec::from_iter(links.iter().copied().rev()));
                bench.program(|bus| program_member(bus, all, neighbour.member(), first, &links))?;
                bench.program(|bus| program_neighbour(bus, port, Some(neighbour)))?;
            }
        }
        for (tenant, ports) in tenancies {
            if isolates {
                let partition = ports | ((1 << trunks.len()) - 1);
                bench.program(|bus| program_partition(bus, all, tenant.into(), partition))?;
            }
            if usize::from(tenant) < bench.config.groups() {
                set_group(bench, tenant.into(), ports | 1 << SWITCH)?;
                open_group(bench, tenant.into())?;
            }
        }
        Ok(())
    }

    /// The cycles that both chips have run together.
    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn send(&mut self, from: Plug, request: Packet) {
        self.chips[from.chip].send(Stream::request(from.port), request);
    }

    /// Runs a cycle of both chips, in which the endpoints serve requests. Returns their responses.
    pub fn step(&mut self) -> Checked<Vec<(Plug, Packet)>> {
        self.now += 1;
        while let Some((Plug { chip, port }, class, packet)) = self.on_the_way.take(self.now) {
            if !self.chips[chip].is_cut_off(port) {
                self.chips[chip].send(Stream { class, port }, packet);
            }
        }
        let mut responses = Vec::new();
        for chip in 0..2 {
            for trunk in Stream::all(self.trunks) {
                let is_full = self.chips[1 - chip].sources[trunk].backlog() >= TRUNK_PACKETS;
                self.chips[chip].sinks[trunk].stalled = is_full;
            }
            self.chips[chip].step()?;
            let left = self.chips[chip].deliveries().iter();
            for (output, packet) in
                Vec::from_iter(left.map(|each| (each.output, each.packet.clone())))
            {
                let plug = Plug { chip, port: output.port };
                let delay = self.delays.get(&plug).copied().unwrap_or(Some(0));
                let (delay, next) = match (output.port < self.trunks, output.class) {
                    (true, Class::Request) => {
                        (delay, (Plug { chip: 1 - chip, ..plug }, Class::Request, packet))
                    }
                    (true, Class::Response) => {
                        (Some(0), (Plug { chip: 1 - chip, ..plug }, Class::Response, packet))
                    }
                    (false, Class::Request) => (
                        delay,
                        (
                            plug,
                            Class::Response,
                            self.memories.entry(plug).or_default().serve(&packet),
                        ),
                    ),
                    (false, Class::Response) => {
                        responses.push((plug, packet));
                        continue;
                    }
                };
                if let Some(delay) = delay {
                    self.on_the_way.add(self.now + delay, next);
                }
            }
        }
        Ok(responses)
    }

    /// Runs until nothing is left, and drops the responses.
    pub fn come_to_rest(&mut self) -> Checked {
        let since = self.now;
        while !(self.on_the_way.is_empty() && self.chips.iter().all(|chip| chip.is_empty())) {
            self.step()?;
            self.require_progress(since)?;
        }
        Ok(())
    }

    /// Each bench sees only its own chip stand still, and no packet that is lost between the two.
    pub fn require_progress(&self, since: u64) -> Checked {
        if self.now - since < PATIENCE {
            return Ok(());
        }
        let actual = format!("not all in {PATIENCE} cycles");
        Err(self.chips[1].fail(Hang, Place::Clock, "a response to each request", actual))
    }
}
