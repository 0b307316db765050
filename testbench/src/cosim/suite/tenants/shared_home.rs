//! A trunk is the home of two tenants' group requests, so both can send it answers.

use flitforge_models::{Neighbour, program_neighbour};
use flitforge_spec::packet::Kind;
use flitforge_spec::packet::header::SOURCE;
use rand::Rng;

use super::two_tenants;
use crate::bench::Bench;
use crate::random::Random;
use crate::stimulus::{
    Addressing, Membership, adopt_endpoint, group_packets, open_group, program_tenancy, set_group,
};
use crate::stream::Stream;
use crate::verdict::Checked;

const REQUESTS: usize = 8;

/// The impostor's port bears the number of the one member, and its answer comes first.
pub fn foreign_answers(bench: &mut Bench, random: &mut Random) -> Checked {
    let [tenant, enemy] = two_tenants(bench, random);
    let trunk = random.random_range(0..bench.ports());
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
