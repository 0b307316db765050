//! Random protection tables that allow most things, and packets that probe their edges.

use std::ops::RangeInclusive;

use flitforge_models::{Neighbour, Packet, program_neighbour, program_partition, program_route};
use flitforge_spec::Field;
use flitforge_spec::config::MAX_TENANTS;
use flitforge_spec::packet::header::{ADDRESS, DESTINATION, GROUP, RESPONSE_STAMP, SOURCE, TAG};
use flitforge_spec::packet::stamp::HOME;
use flitforge_spec::packet::{Class, FLIT_BYTES};
use flitforge_spec::pages::FRAME_BYTES;
use flitforge_spec::registers::fields::{ATOMIC, FRAME, OPEN, READ, TRUNK, VALID, WRITE};
use flitforge_spec::registers::{
    GROUP_BASE, GROUP_LIMIT, GROUP_TIMEOUT, IDENTITY, RANGE_BASE, RANGE_LIMIT, ROUTE, Register,
    TENANT, Window,
};
use flitforge_testbench::stimulus::{
    Addressing, Membership, group_packets, malformed, packets, set_group,
};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::chip::access::set;

const FLITS_PER_FRAME: u64 = (FRAME_BYTES / FLIT_BYTES) as u64;
const FRAMES_PER_GROUP: u64 = 1 << (FRAME.width - GROUP.width);
/// Nobody answers the copies.
const GROUP_TIMEOUT_CYCLES: u32 = 20;

pub struct Policy {
    addressing: Addressing,
    membership: Option<Membership>,
    /// By port: the frames of the range for its endpoint.
    ranges: Vec<RangeInclusive<u64>>,
    group: usize,
    group_range: RangeInclusive<u64>,
    /// It runs on, so that no two refusals are alike.
    tag: u64,
}

impl Policy {
    pub fn new(bench: &mut Bench, random: &mut Random) -> Checked<Self> {
        let addressing = Addressing::program(bench, random)?;
        let mut membership = None;
        if bench.config.groups() > 0 {
            membership = Some(Membership::program(bench, random, &addressing)?);
            bench.write(Window::AllPorts, GROUP_TIMEOUT, GROUP_TIMEOUT_CYCLES)?;
        }
        let ranges = vec![0..=0; bench.ports()];
        Ok(Self { addressing, membership, ranges, group: 0, group_range: 0..=0, tag: 0 })
    }

    /// Draws new tables. The chip must be drained.
    pub fn change(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        let count = bench.config.tenants();
        let [usual, other] = [(); 2].map(|()| random.random_range(0..count));
        // One that the chip lacks, and that differs from a real one only in its upper bits.
        let beyond = (usual + count.next_power_of_two()).min(MAX_TENANTS - 1);
        for tenant in [other, usual] {
            let outside = [(); 2].map(|()| {
                u128::from(random.random_ratio(1, 3)) << random.random_range(0..bench.ports())
            });
            let ports = bench.every_port() & !outside[0] & !outside[1];
            bench.program(|bus| program_partition(bus, Window::AllPorts, tenant, ports))?;
        }
        for port in 0..bench.ports() {
            let id = self.addressing.id(port);
            let identity = OPEN.set(id as u128, random.random_ratio(9, 10).into());
            let is_trunk = random.random_ratio(1, 3);
            set(bench, port, IDENTITY, TRUNK.set(identity, is_trunk.into()) as u32)?;

            let tenant = [other, beyond].get(random.random_range(0..12)).copied().unwrap_or(usual);
            let entry = VALID.set(tenant as u128, random.random_ratio(11, 12).into());
            bench.write_at(TENANT.address(Window::AllPorts, id), entry as u32)?;
            self.ranges[port] =
                program_range(bench, random, [RANGE_BASE, RANGE_LIMIT], id, 0..=FRAME.max())?;

            let entry = self.addressing.entry(port);
            match random.random_ratio(7, 8) {
                true => {
                    bench.program(|bus| program_route(bus, Window::AllPorts, id, entry, &[port]))?
                }
                false => bench.write_at(ROUTE.address(Window::AllPorts, id), 0)?,
            }
            if let Some(member) = self.membership.as_ref().map(|each| each.member_at(port)) {
                let kind = if is_trunk { Neighbour::Switch } else { Neighbour::Endpoint };
                let neighbour = random.random_ratio(7, 8).then(|| kind(member));
                bench.program(|bus| program_neighbour(bus, port, neighbour))?;
            }
        }
        if let Some(membership) = &self.membership {
            self.group = random.random_range(0..bench.config.groups());
            set_group(bench, self.group, membership.some(random))?;
            let first = self.group as u64 * FRAMES_PER_GROUP;
            let window = first + 1..=first + FRAMES_PER_GROUP - 2;
            self.group_range =
                program_range(bench, random, [GROUP_BASE, GROUP_LIMIT], self.group, window)?;
        }
        Ok(())
    }

    /// A packet of any kind, from any source, at or just beyond an end of its range.
    pub fn probe(&mut self, random: &mut Random, input: Stream) -> Packet {
        let (class, target) = (input.class, random.random_range(0..self.ranges.len()));
        let id = self.addressing.id(target);
        let (packet, range) = match (random.random_range(0..16), class) {
            (0, _) => return malformed::any(random, class, id),
            (1, _) => (packets::for_group(random, class, id), None),
            (2, _) => {
                let nowhere = random.random_range(0..=DESTINATION.max()) as usize;
                (packets::unicast(random, class, nowhere), None)
            }
            (3..=6, Class::Request) if self.membership.is_some() => {
                let packet = packets::for_group(random, class, id);
                let served = group_packets::any(random, self.group);
                (if random.random_ratio(1, 4) { packet } else { served }, Some(&self.group_range))
            }
            (3..=6, Class::Response) => {
                let packet = packets::for_group(random, class, id);
                let stamp = HOME.set(packet.header().get(RESPONSE_STAMP).into(), target as u64);
                let header = packet.header().with(RESPONSE_STAMP, stamp as u64);
                (packet.with_header(header), None)
            }
            _ => (packets::unicast(random, class, id), Some(&self.ranges[target])),
        };
        self.tag += 1;
        let mut header = packet.header().with(TAG, self.tag);
        if random.random_ratio(7, 8) {
            header = header.with(SOURCE, self.addressing.any_id(random) as u64);
        }
        if let Some(range) = range.filter(|_| class == Class::Request) {
            let (first, last) = (*range.start(), *range.end());
            let frames =
                [first.wrapping_sub(1), first, first, first.midpoint(last), last, last, last + 1];
            let frame = frames.choose(random).expect("there are some") & FRAME.max();
            header = header
                .with(ADDRESS, frame * FLITS_PER_FRAME + header.get(ADDRESS) % FLITS_PER_FRAME);
        }
        packet.with_header(header)
    }
}

/// Gives `index` a range `within` those frames at every port, and other rights at one of them.
fn program_range(
    bench: &mut Bench,
    random: &mut Random,
    [base, limit]: [Register; 2],
    index: usize,
    within: RangeInclusive<u64>,
) -> Checked<RangeInclusive<u64>> {
    let first = random.random_range(within.clone());
    let last =
        if random.random_ratio(1, 4) { first } else { random.random_range(first..=*within.end()) };
    bench.write_at(base.address(Window::AllPorts, index), first as u32)?;
    for window in [Window::AllPorts, Window::Port(random.random_range(0..bench.ports()) as u8)] {
        let with_right = |entry, right: Field| right.set(entry, random.random_ratio(3, 4).into());
        let entry = [READ, WRITE, ATOMIC].into_iter().fold(last.into(), with_right);
        bench.write_at(limit.address(window, index), entry as u32)?;
    }
    Ok(first..=last)
}
