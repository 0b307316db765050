//! The bits of a load-reduce.

use std::collections::VecDeque;

use flitforge_models::{Reduction, answer_to};
use flitforge_spec::packet::{DataType, FLIT_BITS, Flit, LINE_FLITS, Operation, Status};
use flitforge_testbench::FailureKind::WrongResponse;
use flitforge_testbench::stimulus::{group_packets, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;
use rand::seq::SliceRandom;

use super::replies::{Replies, answer_all, await_copies, await_response};
use super::{Tables, any_port};

pub fn every_operation(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let with_lengths = |reduction| (0..=LINE_FLITS).map(move |length| (reduction, length));
    let cases = Vec::from_iter(Reduction::all().flat_map(with_lengths));
    let input = Stream::request(bench.focus());
    // Each home has every reduction on a whole line, and its share of the other lengths.
    let (lines, shorter): (Vec<_>, Vec<_>) =
        cases.into_iter().partition(|case| case.1 == LINE_FLITS);
    let mut cases = Vec::from_iter(lines.into_iter().chain(bench.share_of(shorter)));
    // Each then follows one of another type through the pipeline.
    cases.shuffle(random);
    for (reduction, length) in cases {
        let group = tables.groups.any(random);
        bench.send(input, group_packets::load_reduce(random, reduction, group, length));
    }
    answer_all(bench, random)
}

/// Sums of two members, whose operands are variations on the same values.
pub fn cancellation(bench: &mut Bench, random: &mut Random) -> Checked {
    const LINES_PER_BYTE: usize = 16;
    let tables = Tables::program(bench, random)?;
    let group = tables.groups.whole_chip();
    set_group(bench, group, tables.members_from(bench, any_port(bench, random), 2))?;
    let input = Stream::request(bench.focus());
    for float in floats(bench) {
        let add = Reduction::new(Operation::Add, float).expect("every type has it");
        // A line holds fewer of the wide types, which also have more bits to cancel.
        for _ in 0..LINES_PER_BYTE * float.bits() / 8 {
            bench.send(input, group_packets::load_reduce(random, add, group, LINE_FLITS));
        }
    }
    Replies::default().finish(bench, |replies, port, copy| {
        replies.send(port, 0, group_packets::kindred_answer(random, copy.header()));
    })
}

/// Every two edges of each float format meet in every lane, and so do its ties.
pub fn edges(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (group, home, first) = (tables.groups.whole_chip(), bench.focus(), any_port(bench, random));
    set_group(bench, group, tables.members_from(bench, first, 2))?;
    let mut operands = [VecDeque::new(), VecDeque::new()];
    for float in floats(bench) {
        let edges = edges_of(float);
        let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]));
        let pairs = Vec::from_iter(pairs.chain(ties_of(float)));
        for line in pairs.chunks(LINE_FLITS) {
            let extreme = if random.random() { Operation::Min } else { Operation::Max };
            for operation in [Operation::Add, extreme] {
                let reduction = Reduction::new(operation, float).expect("every float has it");
                bench.send(
                    Stream::request(home),
                    group_packets::load_reduce(random, reduction, group, line.len()),
                );
                for (side, operands) in operands.iter_mut().enumerate() {
                    operands.push_back(Vec::from_iter(
                        line.iter().map(|pair| in_every_lane(float, pair[side])),
                    ));
                }
            }
        }
    }
    Replies::default().finish(bench, |replies, port, copy| {
        let data = operands[usize::from(port == first)].pop_front().unwrap_or_default();
        replies.send(port, 0, answer_to(copy.header(), Status::Ok, data));
    })
}

/// Of both signs: zero, the ends of the subnormals and of the finite numbers, half of the largest one's
/// last place, infinity and two NaNs. `e4m3` has numbers in the place of all but the last.
fn edges_of(float: DataType) -> Vec<Flit> {
    let (sign, fraction_bits) = (1 << (float.bits() - 1), fraction_bits(float));
    let (normal, infinity): (Flit, Flit) = (1 << fraction_bits, sign - (1 << fraction_bits));
    let half_place = infinity - (fraction_bits + 2) * normal;
    let magnitudes =
        [0, 1, normal - 1, normal, half_place, infinity - 1, infinity, infinity + 1, sign - 1];
    magnitudes.into_iter().flat_map(|magnitude| [magnitude, sign | magnitude]).collect()
}

/// Each subnormal power of two, and the least normal one, as half the last place of an even and of an
/// odd number. The slightest error in either turns the rounding of one of those sums.
fn ties_of(float: DataType) -> impl Iterator<Item = [Flit; 2]> {
    let fraction_bits = fraction_bits(float);
    (0..=fraction_bits)
        .flat_map(move |bit| [0, 1].map(|last| [1 << bit, (bit + 2) << fraction_bits | last]))
}

fn fraction_bits(float: DataType) -> Flit {
    match float {
        DataType::E5m2 => 2,
        DataType::E4m3 => 3,
        DataType::Bf16 => 7,
        DataType::F16 => 10,
        DataType::F32 => 23,
        _ => 52,
    }
}

fn floats(bench: &Bench) -> Vec<DataType> {
    let fp8 = [DataType::E4m3, DataType::E5m2].into_iter().filter(|_| bench.config.fp8());
    fp8.chain([DataType::F16, DataType::Bf16, DataType::F32, DataType::F64]).collect()
}

/// In `f32`, 1e8, 1, -1e8 and 1, and the sums of the first one, two, three and four.
const OPERANDS: [u32; 4] = [0x4cbe_bc20, 0x3f80_0000, 0xccbe_bc20, 0x3f80_0000];
const SUMS: [u32; 4] = [0x4cbe_bc20, 0x4cbe_bc20, 0, 0x3f80_0000];

/// These results are written out, so they hold the model to the rules as well as the chip.
pub fn fold_order(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (group, count) = (tables.groups.whole_chip(), bench.ports().min(OPERANDS.len()));
    let members = tables.members_from(bench, any_port(bench, random), count);
    set_group(bench, group, members)?;
    let mut ports = Vec::from_iter(tables.membership.ports_of(members));
    ports.sort_by_key(|&port| tables.membership.member_at(port));

    let lanes = |element: u32| in_every_lane(DataType::F32, element.into());
    for order in orders(count) {
        let answers = order.iter().map(|&rank| (ports[rank], lanes(OPERANDS[rank])));
        let sum = lanes(SUMS[count - 1]);
        check_sum(bench, random, group, DataType::F32, &Vec::from_iter(answers), sum)?;
    }

    for float in floats(bench) {
        let minus_zero = in_every_lane(float, 1 << (float.bits() - 1));
        let answers = Vec::from_iter(ports.iter().map(|&port| (port, minus_zero)));
        check_sum(bench, random, group, float, &answers, minus_zero)?;
    }

    set_group(bench, group, tables.members_from(bench, ports[0], 1))?;
    for operand in [1 << 31, 1, OPERANDS[2]].map(lanes) {
        check_sum(bench, random, group, DataType::F32, &[(ports[0], operand)], operand)?;
    }
    for reduction in Reduction::all() {
        let input = Stream::request(any_port(bench, random));
        bench.send(input, group_packets::load_reduce(random, reduction, group, 2));
    }
    answer_all(bench, random)
}

/// Has the members at these ports answer one after another, with one flit each.
fn check_sum(
    bench: &mut Bench,
    random: &mut Random,
    group: usize,
    data_type: DataType,
    answers: &[(usize, Flit)],
    sum: Flit,
) -> Checked {
    let add = Reduction::new(Operation::Add, data_type).expect("every type has it");
    let home = bench.focus();
    bench.send(Stream::request(home), group_packets::load_reduce(random, add, group, 1));
    let (_, copy) = await_copies(bench, answers.len())?[0];
    for &(port, operand) in answers {
        bench.run(5)?;
        bench.send(Stream::response(port), answer_to(copy, Status::Ok, vec![operand]));
    }
    let response = await_response(bench)?;
    if response.body() == [sum] {
        return Ok(());
    }
    let (expected, actual) = (format!("the {add} {sum:#x}"), format!("{:#x?}", response.body()));
    Err(bench.fail(WrongResponse, Place::Output(Stream::response(home)), expected, actual))
}

fn in_every_lane(data_type: DataType, element: Flit) -> Flit {
    (0..FLIT_BITS).step_by(data_type.bits()).fold(0, |flit, at| flit | element << at)
}

/// Every order of the numbers below `count`.
fn orders(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![Vec::new()], |shorter, number| {
        let insertions = |order: Vec<usize>| {
            (0..=number).map(move |at| [&order[..at], &[number], &order[at..]].concat())
        };
        shorter.into_iter().flat_map(insertions).collect()
    })
}
