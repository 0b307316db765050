//! Three chips in a row, each with its own scoreboard, reduce as one tree.

use flitforge_models::{
    Neighbour, Packet, Reduction, answer_to, is_group_request, program_neighbour,
};
use flitforge_spec::packet::header::TAG;
use flitforge_spec::packet::{DataType, Flit, Operation, Status};
use flitforge_testbench::stimulus::{Addressing, Membership, group_packets, set_group};
use flitforge_testbench::{Bench, Checked, Random, Stream, seeded};
use rand::Rng;

use crate::tests::rig::{on_rig, small_chip_with_tenants};

/// A chip and one of its three ports. Member `p` of each chip is at its port `p`.
type Plug = (usize, usize);

const CABLES: [(Plug, Plug); 2] = [((0, 2), (1, 0)), ((1, 2), (2, 1))];
const ENDPOINTS: [Plug; 5] = [(0, 0), (0, 1), (1, 1), (2, 0), (2, 2)];
const ROUNDS: u64 = 8;

fn far_end(plug: Plug) -> Option<Plug> {
    let both_ways = CABLES.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.filter(|&(near, _)| near == plug).map(|(_, far)| far).next()
}

fn add() -> Reduction {
    Reduction::new(Operation::Add, DataType::F16).unwrap()
}

/// What the endpoint at `plug` holds: `f16` numbers from 1 to 2, whose sums need rounding.
fn operand(plug: Plug) -> Flit {
    let lanes = Flit::MAX / 0xffff;
    seeded(1, &format!("{plug:?}")).random::<Flit>() & (0x03ff * lanes) | (0x3c00 * lanes)
}

/// The response that a load-reduce into `plug` must get. Each switch rounds its own result.
fn sum_behind(plug @ (chip, _): Plug) -> Flit {
    let members = (0..3).map(|port| (chip, port)).filter_map(|member| match far_end(member) {
        Some(far) => (member != plug).then(|| sum_behind(far)),
        None => Some(operand(member)),
    });
    add().fold_flits(Vec::from_iter(members)).unwrap()
}

fn program(chip: usize, bench: &mut Bench) -> Checked {
    let addressing = Addressing::program_in_order(bench)?;
    let everyone = Membership::program_in_order(bench, &addressing)?.everyone();
    for port in (0..3).filter(|&port| far_end((chip, port)).is_some()) {
        bench.program(|bus| program_neighbour(bus, port, Some(Neighbour::Switch(port))))?;
    }
    set_group(bench, 0, everyone)
}

/// Runs one cycle of every chip, carries packets along the cables, and returns the others.
fn step(chips: &mut [&mut Bench; 3]) -> Checked<Vec<(Plug, Packet)>> {
    let mut at_endpoints = Vec::new();
    for chip in 0..chips.len() {
        chips[chip].step()?;
        let left = chips[chip].deliveries().iter().map(|each| (each.output, each.packet.clone()));
        for (output, packet) in Vec::from_iter(left) {
            match far_end((chip, output.port)) {
                Some((next, port)) => chips[next].send(output.at(port), packet),
                None => at_endpoints.push(((chip, output.port), packet)),
            }
        }
    }
    Ok(at_endpoints)
}

fn reduce_from_every_endpoint(mut chips: [&mut Bench; 3], random: &mut Random) -> Checked {
    for (chip, bench) in chips.iter_mut().enumerate() {
        program(chip, bench)?;
        bench.randomize_paces(random);
    }
    for (chip, port) in ENDPOINTS {
        for tag in 0..ROUNDS {
            let header = group_packets::load_reduce(random, add(), 0, 1).header();
            chips[chip].send(Stream::request(port), Packet::new(header.with(TAG, tag), vec![]));
        }
    }
    let (mut copies, mut responses) = (0, 0);
    while responses < ROUNDS as usize * ENDPOINTS.len() {
        assert!(chips[0].cycle() < 20_000, "only {responses} responses came");
        for (plug @ (chip, port), packet) in step(&mut chips)? {
            if is_group_request(packet.header()) {
                let answer = answer_to(packet.header(), Status::Ok, vec![operand(plug)]);
                chips[chip].send(Stream::response(port), answer);
                copies += 1;
            } else {
                assert_eq!(packet.body(), [sum_behind(plug)], "{packet} at {plug:?}");
                responses += 1;
            }
        }
    }
    assert_eq!(copies, responses * ENDPOINTS.len());
    Ok(())
}

#[test]
fn a_tree_of_switches_reduces_with_a_rounding_at_each() {
    let rounded_once = add().fold_flits(ENDPOINTS.map(operand)).unwrap();
    assert!(ENDPOINTS.iter().any(|&plug| sum_behind(plug) != rounded_once));

    on_rig(&small_chip_with_tenants(), |rig| {
        let random = &mut seeded(1, "script");
        rig.check(1, |a| {
            rig.check(2, |b| rig.check(3, |c| reduce_from_every_endpoint([a, b, c], random)))
        })
        .unwrap();
    });
}
