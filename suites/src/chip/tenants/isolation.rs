//! Whatever one tenant sends, another cannot tell that it is there.
//!
//! Each scenario runs twice from the same seeds: with the attacker silent, and at work. The victim must
//! get the same packets in the same cycles, and the scoreboard and its endpoints judge both runs.

use flitforge_models::{Neighbour, Rights, program_neighbour, program_route};
use flitforge_spec::packet::header::GROUP;
use flitforge_spec::packet::{Class, Kind};
use flitforge_spec::pages::{ADDRESS_BITS, PageSize};
use flitforge_spec::registers::{GROUP_TIMEOUT, Window};
use flitforge_testbench::FailureKind::Leak;
use flitforge_testbench::pins::{has_bit, set_bits};
use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Groups, Membership, adopt_endpoint, group_packets, open_group,
    packets, program_tenancy, set_group,
};
use flitforge_testbench::{Bench, Checked, Place, Random, Rig};
use rand::seq::{IteratorRandom, index};
use rand::{Rng, SeedableRng};

use super::attacker::Attacker;
use super::{some_of, two_tenants};
use crate::chip::trace::Trace;
use crate::chip::traffic::{Allocation, Job, Phase};

const SHORTEST_ATTACK: u64 = 1_000;
const LONGEST_ATTACK: u64 = 20_000;
const ATTACKERS_GROUP_TIMEOUT: u32 = 60;
/// The gibibytes, and so the pages, that the attacker has. It misses on nearly every request.
const ATTACKERS_PAGES: usize = 300;

/// Goes on until attackers have sent `packets`.
pub fn campaign(rig: &Rig, random: &mut Random, packets: u64) -> Checked {
    let mut sent = 0;
    while sent < packets {
        let cycles = (packets - sent).clamp(SHORTEST_ATTACK, LONGEST_ATTACK);
        let (chip, scenario) = (random.random(), Random::from_rng(random));
        let run = |attacks| {
            rig.check_fresh(chip, |bench| play(bench, &mut scenario.clone(), cycles, attacks))
        };
        let (alone, _) = run(false)?;
        let (attacked, hostile_packets) = run(true)?;
        attacked.compare(&alone, Leak, "when the victim ran alone")?;
        sent += hostile_packets;
    }
    Ok(())
}

/// Returns the victim's trace, and how many packets the attacker sent.
fn play(
    bench: &mut Bench,
    random: &mut Random,
    cycles: u64,
    attacks: bool,
) -> Checked<(Trace, u64)> {
    let [tenant, enemy] = two_tenants(bench, random);
    let ports = some_of(bench.every_port(), random);
    let hostile = bench.every_port() & !ports;
    let addressing = &Addressing::program(bench, random)?;
    program_tenancy(bench, addressing, tenant, ports, 0)?;
    program_tenancy(bench, addressing, enemy, hostile, 0)?;
    let spaces = &AddressSpaces::program(bench, bench.every_port())?;

    let mut ids = Vec::from_iter((0..bench.ports()).map(|port| addressing.id(port)));
    ids.extend(misroute(bench, random, addressing, enemy, ports)?);
    map_attackers_pages(bench, random, spaces, enemy, hostile);
    let (tables, groups_in_use) = match bench.config.groups() {
        0 => (None, Vec::new()),
        _ => {
            let (groups, membership, numbers) = program_groups(bench, random, addressing, ports)?;
            (Some((groups, membership)), numbers)
        }
    };

    // The walker's memory is shared, so the victim keeps to two pages that any TLB holds: one of
    // each size.
    let group = tables.as_ref().map_or(0, |(groups, _)| groups.whole_chip() as u64);
    let groups_gibibyte = group << (ADDRESS_BITS - GROUP.width) >> PageSize::Large.offset_bits();
    let pages_per_gibibyte = 1 << (PageSize::Large.offset_bits() - PageSize::Small.offset_bits());
    let page =
        (groups_gibibyte ^ 1) * pages_per_gibibyte + random.random_range(0..pages_per_gibibyte);
    let groups = tables.as_ref().map(|(groups, membership)| (groups, membership));
    let given = Allocation { tenant, ports, addressing, groups, spaces };
    let mut victim = Job::new(given, Some(page), Random::from_rng(random));
    for port in set_bits(ports) {
        victim.send(bench, port, &packets::sized(random, Class::Request, addressing.id(port), 1));
    }
    if let (Some(_), Some(port)) = (groups, set_bits(ports).next()) {
        victim.send(
            bench,
            port,
            &group_packets::sized(random, Kind::MulticastWrite, group as usize, 0),
        );
    }
    victim.finish(bench)?;

    let mut attacker = Attacker::new(bench, hostile, ids, groups_in_use, Random::from_rng(random));
    let group_rarity = random.random_range(2..=4) * ports.count_ones();
    let phase = Phase { sparseness: 1, hotspot: None, group_rarity, longest_delay: 4 };
    let (mut trace, end) = (Trace::default(), bench.cycle() + cycles);
    while bench.cycle() < end || !victim.is_idle() {
        if bench.cycle() < end {
            victim.request(bench, &phase);
        }
        victim.respond(bench);
        if attacks {
            attacker.act(bench);
        }
        bench.step()?;
        victim.receive(bench, phase.longest_delay)?;
        check_senders(bench, ports)?;
        trace.record(bench, ports);
    }
    Ok((trace, attacker.sent))
}

/// This holds even if the model is wrong.
fn check_senders(bench: &Bench, victim: u128) -> Checked {
    for each in bench.deliveries() {
        if has_bit(victim, each.output.port) != has_bit(victim, each.input.port) {
            let actual = format!("{} from port {}", each.packet, each.input.port);
            return Err(bench.fail(
                Leak,
                Place::Output(each.output),
                "its own tenant's packets",
                actual,
            ));
        }
    }
    Ok(())
}

/// Gives `tenant` an ID whose route leads to one of the victim's `ports`, if there is one to spare.
fn misroute(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    tenant: u8,
    ports: u128,
) -> Checked<Option<usize>> {
    let Some(id) = addressing.spare_id(bench, random) else { return Ok(None) };
    let port = set_bits(ports).choose(random).expect("the victim has one");
    bench
        .program(|bus| program_route(bus, Window::AllPorts, id, addressing.entry(port), &[port]))?;
    adopt_endpoint(bench, tenant, id).map(|()| Some(id))
}

fn map_attackers_pages(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &AddressSpaces,
    tenant: u8,
    ports: u128,
) {
    for port in set_bits(ports) {
        for _ in 0..ATTACKERS_PAGES {
            let address = random.random_range(0..1 << ADDRESS_BITS);
            let [read, write, atomic] = [(); 3].map(|()| random.random_ratio(7, 8));
            spaces.map(bench, random, tenant, port, address, Rights { read, write, atomic });
        }
    }
}

/// The victim's group, and with it the numbers of all: the attacker has its own, and one of
/// everyone. One of its ports may even bear the number of a member of the victim's.
fn program_groups(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    victim: u128,
) -> Checked<(Groups, Membership, Vec<usize>)> {
    let membership = Membership::program(bench, random, addressing)?;
    let hostile = bench.every_port() & !victim;
    let numbers =
        index::sample(random, bench.config.groups(), bench.config.groups().min(3)).into_vec();
    let groups = Groups::program_one(bench, numbers[0], membership.members_at(victim))?;
    for (&group, ports) in numbers[1..].iter().zip([hostile, bench.every_port()]) {
        set_group(bench, group, membership.members_at(ports))?;
    }
    numbers.iter().try_for_each(|&group| open_group(bench, group))?;
    for port in set_bits(hostile) {
        bench.write(Window::Port(port as u8), GROUP_TIMEOUT, ATTACKERS_GROUP_TIMEOUT)?;
    }
    if random.random() {
        let [twin, original] =
            [hostile, victim].map(|ports| set_bits(ports).choose(random).expect("each has one"));
        let member = Neighbour::Endpoint(membership.member_at(original));
        bench.program(|bus| program_neighbour(bus, twin, Some(member)))?;
    }
    Ok((groups, membership, numbers))
}
