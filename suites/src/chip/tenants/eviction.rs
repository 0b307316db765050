//! A tenant is drained and its ports go to another, beside one that keeps running.

use flitforge_models::{Packet, Rights, evict_tenant, program_route};
use flitforge_spec::latency;
use flitforge_spec::packet::header::{ADDRESS, LINE, SOURCE, TAG};
use flitforge_spec::packet::{Class, FLIT_BYTES, Kind, MAX_PACKET_FLITS};
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};
use flitforge_spec::registers::{GROUP_TIMEOUT, Window};
use flitforge_testbench::FailureKind::Leak;
use flitforge_testbench::drivers::Pace;
use flitforge_testbench::pins::set_bits;
use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Membership, adopt_endpoint, group_packets, open_group, packets,
    program_tenancy, set_group,
};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::drain::most_polls;
use super::{some_of, two_tenants};
use crate::chip::access::control;

const EVICTIONS: usize = 3;
const GROUP_TIMEOUT_CYCLES: u32 = 150;

/// A tenant with its ports, and an endpoint beyond the trunk if there is one.
struct Side {
    tenant: u8,
    access_ports: u128,
    /// Each endpoint's port and ID.
    endpoints: Vec<(usize, usize)>,
}

struct Scene {
    leaving: Side,
    staying: Side,
    trunk: u128,
    spaces: AddressSpaces,
    /// Every request is for this line, so that an old mapping would be used again.
    line: u64,
    tag: u64,
}

pub fn reassignment(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let mut scene = Scene::program(bench, random, &addressing)?;
    for _ in 0..EVICTIONS {
        scene.entangle(bench, random)?;
        scene.evict(bench, random)?;

        // The same number with other pages is the hardest case: nothing tells old from new.
        let Side { tenant, access_ports, .. } = scene.leaving;
        scene.map(bench, random, &scene.leaving);
        program_tenancy(bench, &addressing, tenant, access_ports, scene.trunk)?;
        for port in set_bits(access_ports) {
            Class::ALL
                .into_iter()
                .for_each(|class| bench.sinks[Stream { class, port }].stalled = false);
            control(bench, port, CONNECT)?;
        }
        bench.await_links()?;
        scene.send(bench, random, true, 8);
        bench.drain()?;
    }
    Ok(())
}

impl Scene {
    fn program(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked<Self> {
        let spare = addressing.spare_id(bench, random).filter(|_| bench.ports() > 2);
        let trunk_port = spare.map(|_| random.random_range(0..bench.ports()));
        let trunk = trunk_port.map_or(0, |port| 1 << port);
        let old_ports = some_of(bench.every_port() & !trunk, random);
        let tenants = two_tenants(bench, random);
        let remote_ids = [trunk_port.map(|port| addressing.id(port)), spare];
        let mut sides = Vec::new();
        for (side, access_ports) in
            [old_ports, bench.every_port() & !trunk & !old_ports].into_iter().enumerate()
        {
            let tenant = tenants[side];
            program_tenancy(bench, addressing, tenant, access_ports, trunk)?;
            let mut endpoints =
                Vec::from_iter(set_bits(access_ports).map(|port| (port, addressing.id(port))));
            if let Some((port, id)) = trunk_port.zip(remote_ids[side]) {
                bench.program(|bus| {
                    program_route(bus, Window::AllPorts, id, addressing.entry(port), &[port])
                })?;
                adopt_endpoint(bench, tenant, id)?;
                endpoints.push((port, id));
            }
            sides.push(Side { tenant, access_ports, endpoints });
        }
        if bench.config.groups() > 0 {
            let membership = Membership::program(bench, random, addressing)?;
            set_group(bench, 0, membership.members_at(old_ports | trunk))?;
            open_group(bench, 0)?;
            bench.write(Window::AllPorts, GROUP_TIMEOUT, GROUP_TIMEOUT_CYCLES)?;
        }
        let spaces = AddressSpaces::program(bench, bench.every_port() & !trunk)?;
        let (staying, leaving) = sides.pop().zip(sides.pop()).expect("there are two");
        // Within the window of group 0, so that copies use the same page.
        let line = random.random_range(0..1 << 20);
        let scene = Self { leaving, staying, trunk, spaces, line, tag: 0 };
        [&scene.leaving, &scene.staying]
            .into_iter()
            .for_each(|side| scene.map(bench, random, side));
        Ok(scene)
    }

    fn map(&self, bench: &mut Bench, random: &mut Random, side: &Side) {
        let address = (self.line << (ADDRESS.width - LINE.width)) * FLIT_BYTES as u64;
        for port in set_bits(side.access_ports) {
            self.spaces.map(bench, random, side.tenant, port, address, Rights::ALL);
        }
    }

    /// Each endpoint of a side queues `count` packets of each class.
    fn send(&mut self, bench: &mut Bench, random: &mut Random, leaving: bool, count: usize) {
        let side = if leaving { &self.leaving } else { &self.staying };
        for &(port, id) in &side.endpoints {
            for class in Class::ALL.into_iter().cycle().take(2 * count) {
                let &(_, destination) = side.endpoints.choose(random).expect("it has some");
                let is_for_group = leaving
                    && class == Class::Request
                    && bench.config.groups() > 0
                    && random.random_ratio(1, 8);
                let packet: Packet = match is_for_group {
                    true => group_packets::sized(random, Kind::MulticastWrite, 0, 4),
                    false => packets::sized(random, class, destination, MAX_PACKET_FLITS),
                };
                self.tag += 1;
                let header = packet
                    .header()
                    .with(SOURCE, id as u64)
                    .with(LINE, self.line)
                    .with(TAG, self.tag);
                bench.send(Stream { class, port }, packet.with_header(header));
            }
        }
    }

    /// Leaves the old tenant's packets in every kind of place: its endpoints stall, some in
    /// mid-packet, and the trunk is slow.
    fn entangle(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        self.send(bench, random, true, 40 + bench.room_beyond_output() / 8);
        bench.run(60)?;
        for port in set_bits(self.leaving.access_ports) {
            for stream in Class::ALL.map(|class| Stream { class, port }) {
                bench.sinks[stream].stalled = true;
            }
        }
        for port in set_bits(self.trunk) {
            Class::ALL
                .into_iter()
                .for_each(|class| bench.sinks[Stream { class, port }].pace = Pace::Slow);
        }
        bench.run(700 + 4 * bench.room_beyond_output() as u64)
    }

    fn evict(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        let (Side { tenant, access_ports, .. }, trunk) = (&self.leaving, self.trunk);
        let (tenant, access_ports) = (*tenant, *access_ports);
        // No pin would show whether a header that came in with the partition's change saw it.
        set_bits(access_ports).try_for_each(|port| control(bench, port, CUT_OFF))?;
        bench.run_until(Bench::has_taken_all)?;
        bench.run(latency::ADMISSION + 1)?;

        self.send(bench, random, false, 40);
        let port = set_bits(self.staying.access_ports).choose(random).expect("it has one");
        let (input, started) = (Stream::request(port), bench.cycle());
        let before = bench.sources[input].flits_taken();
        let most_polls = most_polls(bench);
        bench.program(|bus| evict_tenant(bus, tenant.into(), access_ports, trunk, most_polls))?;
        bench.expect_gone(tenant)?;
        if bench.sources[input].flits_taken() - before < MAX_PACKET_FLITS as u64 {
            let actual = format!("not one packet in {} cycles", bench.cycle() - started);
            return Err(bench.fail(
                Leak,
                Place::Input(input),
                "the other tenant to keep running",
                actual,
            ));
        }
        Ok(())
    }
}
