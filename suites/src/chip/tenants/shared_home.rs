//! A trunk is the home of two tenants' group requests, so both can send it answers.

use flitforge_models::{Neighbour, program_neighbour, program_partition};
use flitforge_spec::latency;
use flitforge_spec::packet::header::SOURCE;
use flitforge_spec::packet::{GROUP_SLOTS, Header, Kind, MAX_PACKET_FLITS, Status};
use flitforge_spec::registers::{GROUP_TIMEOUT, MEMBER_RESET, Window};
use flitforge_testbench::stimulus::{
    Addressing, Membership, adopt_endpoint, group_packets, open_group, packets, program_tenancy,
    set_group,
};
use flitforge_testbench::{Bench, Checked, Random, Stream};

use super::two_tenants;
use crate::allowance;
use crate::chip::access::set;
use crate::chip::groups::replies::await_copies;
use crate::chip::groups::suspects::{multicast, require_status, require_suspects};

const REQUESTS: usize = 8;
/// A time-out that an answer given at once can beat.
const RACE: u64 = allowance::ROUND_TRIP - 2 * MAX_PACKET_FLITS as u64;

/// The impostor's port bears the number of the one member, and its answer comes first.
pub fn foreign_answers(bench: &mut Bench, random: &mut Random) -> Checked {
    let [tenant, enemy] = two_tenants(bench, random);
    let trunk = bench.focus();
    let impostor = (trunk + 1) % bench.ports();
    let addressing = Addressing::program(bench, random)?;
    program_tenancy(bench, &addressing, tenant, 0, 1 << trunk)?;
    program_tenancy(bench, &addressing, enemy, 1 << impostor, 1 << trunk)?;
    adopt_endpoint(bench, tenant, addressing.id(trunk))?;
    let member = Membership::program(bench, random, &addressing)?.member_at(trunk);
    bench.program(|bus| program_neighbour(bus, impostor, Some(Neighbour::Endpoint(member))))?;
    set_group(bench, 0, 1 << member)?;
    open_group(bench, 0)?;

    let source = addressing.id(trunk) as u64;
    for kind in [Kind::LoadReduce, Kind::MulticastWrite].into_iter().cycle().take(REQUESTS) {
        let request = group_packets::sized(random, kind, 0, 1);
        let header = request.header().with(SOURCE, source);
        bench.send(Stream::request(trunk), request.with_header(header));
        bench.run_until(|bench| !bench.deliveries().is_empty())?;
        let copy = bench.deliveries()[0].packet.header();
        bench.send(Stream::response(impostor), group_packets::spoiler(random, copy));
        bench.settle()?;
        let answer = group_packets::good_answer(random, copy);
        let header = answer.header().with(SOURCE, source);
        bench.send(Stream::response(trunk), answer.with_header(header));
        bench.drain()?;
    }
    Ok(())
}

/// One of two tenants whose requests come in by a trunk, for the one member behind that same trunk.
#[derive(Clone, Copy)]
struct Client {
    tenant: u8,
    id: usize,
    trunk: usize,
}

impl Client {
    fn send(self, bench: &mut Bench, random: &mut Random) {
        let request = group_packets::sized(random, Kind::LoadReduce, 0, 1);
        bench.send(Stream::request(self.trunk), packets::sent_by(self.id, request));
    }

    fn ask(self, bench: &mut Bench, random: &mut Random) -> Checked<Header> {
        self.send(bench, random);
        Ok(await_copies(bench, 1)?[0].1)
    }

    fn answer(self, bench: &mut Bench, random: &mut Random, copy: Header) {
        let answer = group_packets::good_answer(random, copy);
        bench.send(Stream::response(self.trunk), packets::sent_by(self.id, answer));
    }

    /// Returns the copy for which the member then owes.
    fn lapse(self, bench: &mut Bench, random: &mut Random) -> Checked<Header> {
        let copy = self.ask(bench, random)?;
        require_status(bench, self.trunk, Status::Timeout).map(|()| copy)
    }

    fn require(self, bench: &mut Bench, random: &mut Random, status: Status) -> Checked {
        bench.settle()?;
        if status == Status::Ok {
            let copy = self.ask(bench, random)?;
            self.answer(bench, random, copy);
        } else {
            self.send(bench, random);
        }
        require_status(bench, self.trunk, status)?;
        bench.drain()
    }

    fn set_partition(self, bench: &mut Bench, ports: u128) -> Checked {
        bench.program(|bus| program_partition(bus, Window::AllPorts, self.tenant.into(), ports))
    }
}

/// A member's debt to one tenant stops only that tenant's requests, and ends with its partition.
pub fn debts_by_tenant(bench: &mut Bench, random: &mut Random) -> Checked {
    let trunk = bench.focus();
    let addressing = Addressing::program(bench, random)?;
    let tenants = two_tenants(bench, random);
    let [first, second] =
        [0, 1].map(|at| Client { tenant: tenants[at], id: addressing.id(at), trunk });
    for client in [first, second] {
        program_tenancy(bench, &addressing, client.tenant, 0, 1 << trunk)?;
        adopt_endpoint(bench, client.tenant, client.id)?;
    }
    let member = Membership::program(bench, random, &addressing)?.member_at(trunk);
    set_group(bench, 0, 1 << member)?;
    set(bench, trunk, GROUP_TIMEOUT, 200)?;
    bench.copies = Some(Default::default());

    let copy = first.lapse(bench, random)?;
    second.require(bench, random, Status::Ok)?;
    second.answer(bench, random, copy);
    first.require(bench, random, Status::Timeout)?;
    first.answer(bench, random, copy);
    first.require(bench, random, Status::Ok)?;

    // Once it owes for both, it must pay both before either is served.
    let copies = [first.lapse(bench, random)?, second.lapse(bench, random)?];
    for client in [first, second] {
        client.set_partition(bench, 0)?;
        client.set_partition(bench, 1 << trunk)?;
        require_suspects(bench, trunk, 1 << member)?;
    }
    first.answer(bench, random, copies[0]);
    first.require(bench, random, Status::Timeout)?;
    second.answer(bench, random, copies[1]);
    require_suspects(bench, trunk, 0)?;

    // Another tenant's stray pays nothing, even in the very cycle of the time-out.
    set(bench, trunk, GROUP_TIMEOUT, RACE as u32)?;
    for delay in 0..RACE - latency::CROSSING / 2 {
        let copy = first.ask(bench, random)?;
        bench.run(delay)?;
        second.answer(bench, random, copy);
        bench.run_until(Bench::is_empty)?;
        require_suspects(bench, trunk, 1 << member)?;
        set(bench, trunk, MEMBER_RESET, member as u32)?;
    }

    // The most that it can owe.
    set(bench, trunk, GROUP_TIMEOUT, allowance::ALL_SLOTS_OPEN as u32)?;
    let mut owed = Vec::new();
    for is_pardoned in [true, false] {
        for client in [first, second] {
            owed.extend(multicast(bench, random, trunk, client.id, 0, GROUP_SLOTS)?);
            bench.drain()?;
        }
        if is_pardoned {
            set(bench, trunk, MEMBER_RESET, member as u32)?;
            require_suspects(bench, trunk, 0)?;
            owed.clear();
        }
    }
    for copy in owed {
        require_suspects(bench, trunk, 1 << member)?;
        first.answer(bench, random, copy);
    }
    require_suspects(bench, trunk, 0)?;
    set(bench, trunk, GROUP_TIMEOUT, 200)?;

    first.lapse(bench, random)?;
    for (client, suspects) in [(second, 1 << member), (first, 0)] {
        client.set_partition(bench, 1 << trunk)?;
        require_suspects(bench, trunk, 1 << member)?;
        client.set_partition(bench, 0)?;
        require_suspects(bench, trunk, suspects)?;
        client.set_partition(bench, 1 << trunk)?;
    }
    first.ask(bench, random)?;
    first.set_partition(bench, 0)?;
    require_status(bench, trunk, Status::Timeout)?;
    first.set_partition(bench, 1 << trunk)?;
    first.require(bench, random, Status::Ok)
}
