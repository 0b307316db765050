//! The latencies and the rates of the data sheet are promises.

pub mod latencies;
pub mod rates;

use std::iter::repeat_with;

use flitforge_models::Packet;
use flitforge_spec::packet::header::{ADDRESS, LINE, LINE_OFFSET};
use flitforge_spec::packet::{Class, Kind};
use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Membership, group_packets, open_group, packets, program_tenancy,
    set_group,
};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

const GROUP: usize = 0;

/// A chip as in service: every port is an access port, and translates by a page that its TLB has.
struct Service {
    addressing: Addressing,
    spaces: AddressSpaces,
}

impl Service {
    fn program(bench: &mut Bench, random: &mut Random) -> Checked<Self> {
        let (ports, addressing) = (bench.every_port(), Addressing::program(bench, random)?);
        program_tenancy(bench, &addressing, 0, ports, 0)?;
        if bench.config.groups() > 0 {
            Membership::program_in_order(bench, &addressing)?;
            open_group(bench, GROUP)?;
        }
        let service = Self { addressing, spaces: AddressSpaces::program(bench, ports)? };
        for port in 0..bench.ports() {
            let packet = service.unicast(random, Class::Request, port, 1);
            service.spaces.cover(bench, random, 0, 1 << port, packet.header());
            bench.send(Stream::request(port), packet);
        }
        bench.drain().map(|()| service)
    }

    fn unicast(&self, random: &mut Random, class: Class, output: usize, flits: usize) -> Packet {
        let packet = any_of_length(random, class, self.addressing.id(output), flits);
        if class == Class::Request { in_first_page(packet) } else { packet }
    }

    fn for_group(&self, random: &mut Random, kind: Kind, length: usize) -> Packet {
        in_first_page(group_packets::sized(random, kind, GROUP, length))
            .with_poison(random.random())
    }

    /// Makes the group the `count` ports after `home`, and returns those in the order of members.
    fn regroup(&self, bench: &mut Bench, home: usize, count: usize) -> Checked<Vec<usize>> {
        let mut ports = Vec::from_iter((1..=count).map(|step| (home + step) % bench.ports()));
        ports.sort_unstable();
        set_group(bench, GROUP, ports.iter().map(|port| 1 << port).sum()).map(|()| ports)
    }
}

/// No kind, mask or poison mark may cost time.
fn any_of_length(random: &mut Random, class: Class, destination: usize, flits: usize) -> Packet {
    let mut all = repeat_with(|| packets::unicast(random, class, destination));
    let packet = all.find(|it| it.flits() == flits).expect("it has no end");
    packet.with_poison(random.random())
}

fn in_first_page(request: Packet) -> Packet {
    let header = request.header();
    let moved = header.with(ADDRESS, header.get(LINE_OFFSET)).with(LINE, header.get(LINE) % 4096);
    request.with_header(moved)
}
