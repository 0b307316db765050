//! The collectives' results, whatever the timing.

use flitforge_models::Reduction;
use flitforge_spec::Config;
use flitforge_spec::packet::{Class, DataType, FLIT_BITS, Flit, LINE_FLITS, Operation};
use flitforge_testbench::stimulus::set_group;
use flitforge_testbench::{Bench, Checked, FailureKind, Random, Rig, Stop, Stream, seeded};
use rand::Rng;
use rand::seq::index;

use super::{Algorithm, Collective, Deployment, Inputs, Line, Program, program};
use crate::tests::rig::on_rig;

const MEMBERS: usize = 8;

fn with_rig(test: impl FnOnce(&Rig)) {
    on_rig(&Config::from_preset("mini", &["ports=8"]).unwrap(), test);
}

fn add(data_type: DataType) -> Reduction {
    Reduction::new(Operation::Add, data_type).unwrap()
}

/// `f32` or `bf16` values below 2, but for two huge ones in each lane that cancel. What is added
/// between those two loses bits, so the sum depends on the order.
fn inputs(data_type: DataType, line: Line) -> Inputs {
    let random = &mut seeded(0, &line.to_string());
    let bits = data_type.bits();
    let mut inputs = vec![vec![0; LINE_FLITS]; MEMBERS];
    for flit in 0..LINE_FLITS {
        for at in (0..FLIT_BITS).step_by(bits) {
            let mut lane = [(); MEMBERS].map(|()| random.random_range(-2.0..2.0f32));
            let (pair, huge) = (index::sample(random, MEMBERS, 2), random.random_range(1e6..1e7));
            (lane[pair.index(0)], lane[pair.index(1)]) = (huge, -huge);
            for (input, value) in inputs.iter_mut().zip(lane) {
                input[flit] |= Flit::from(value.to_bits() >> (32 - bits)) << at;
            }
        }
    }
    inputs
}

fn begin(bench: &mut Bench, algorithm: Algorithm, of: DataType) -> Checked<Collective<'static>> {
    let deployment = Deployment::program(bench)?;
    let program = Program::new(bench.config, algorithm, add(of), LINE_FLITS);
    let members = bench.ports();
    Collective::new(bench, &deployment, program, move |line| inputs(of, line)[..members].to_vec())
}

fn upset_timing(bench: &mut Bench, collective: &mut Collective, random: &mut Random) {
    bench.randomize_paces(random);
    collective.longest_delay = random.random_range(0..400);
}

#[test]
fn an_all_reduce_gives_every_member_the_same_bits_under_15_timings() {
    assert_same_bits_under(15);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn an_all_reduce_gives_every_member_the_same_bits_under_100_timings() {
    assert_same_bits_under(100);
}

fn assert_same_bits_under(timings: u64) {
    const ROUNDS: usize = 6;
    let lines = Vec::from_iter((0..MEMBERS).flat_map(|owner| Line::all_of(owner).take(ROUNDS)));
    for data_type in [DataType::F32, DataType::Bf16] {
        let sum_in = |order: [usize; MEMBERS]| {
            let sums = lines.iter().map(|&line| inputs(data_type, line)).flat_map(|inputs| {
                let operands = move |flit: usize| order.map(|member| inputs[member][flit]);
                (0..LINE_FLITS).map(move |flit| add(data_type).fold_flits(operands(flit)).unwrap())
            });
            Vec::from_iter(sums)
        };
        let ascending = sum_in([0, 1, 2, 3, 4, 5, 6, 7]);
        let swapped = sum_in([0, 1, 2, 4, 3, 5, 6, 7]);
        let differing = ascending.iter().zip(&swapped).filter(|(a, b)| a != b).count();
        assert!(differing > ascending.len() / 4, "the order of {data_type} hardly matters");

        with_rig(|rig| {
            for seed in 0..timings {
                let random = &mut seeded(seed, "timing");
                let run = rig.check(seed, |bench| {
                    let mut collective = begin(bench, Algorithm::AllReduce, data_type)?;
                    upset_timing(bench, &mut collective, random);
                    collective.finish(bench, random, ROUNDS as u64)?;
                    Ok(collective.members)
                });
                for mut member in run.unwrap_or_else(|stop| panic!("seed {seed}: {stop:?}")) {
                    let held = Vec::from_iter(lines.iter().flat_map(|&line| member.load(line)));
                    assert!(
                        held == ascending,
                        "{data_type}, seed {seed}, member {}",
                        member.port()
                    );
                }
            }
        });
    }
}

#[test]
fn every_collective_does_all_its_chunks_under_back_pressure() {
    use Algorithm::*;
    const ROUNDS: usize = Line::PER_OWNER + 3;
    with_rig(|rig| {
        for algorithm in [AllReduce, ReduceScatter, AllGather, Broadcast, RingAllReduce] {
            let random = &mut seeded(1, &format!("{algorithm:?}"));
            let run = rig.check(1, |bench| {
                let mut collective = begin(bench, algorithm, DataType::Bf16)?;
                upset_timing(bench, &mut collective, random);
                collective.finish(bench, random, ROUNDS as u64)?;
                Ok(collective.progress())
            });
            let chunks = if algorithm == Broadcast { ROUNDS } else { ROUNDS * MEMBERS };
            assert!((run.unwrap() - chunks as f64).abs() < 1e-6, "{algorithm:?}");
        }
    });
}

#[test]
fn a_member_that_the_group_leaves_out_is_noticed() {
    use Algorithm::*;
    with_rig(|rig| {
        for algorithm in [AllReduce, ReduceScatter, AllGather, Broadcast] {
            let run = rig.check(1, |bench| {
                let mut collective = begin(bench, algorithm, DataType::F32)?;
                set_group(bench, program::GROUP, 0b0111_1111)?;
                collective.finish(bench, &mut seeded(1, "timing"), 1)
            });
            let Err(Stop::Failed(failure)) = run else { panic!("{algorithm:?}: {run:?}") };
            assert_eq!(failure.kind, FailureKind::WrongResponse, "{failure}");
            assert!(failure.expected.contains("to end as"), "{failure}");
        }
    });
}

#[test]
fn on_streams_too_a_member_moves_one_flit_a_cycle_each_way() {
    let flits_moved = |bench: &Bench| {
        let streams = Class::ALL.map(|class| Stream { class, port: 3 });
        let sent = streams.iter().map(|&input| bench.sources[input].flits_taken());
        let received = streams.iter().map(|&output| bench.sinks[output].flits_taken());
        [sent.sum::<u64>(), received.sum()]
    };
    on_rig(&Config::from_preset("mini", &["port_interface=stream"]).unwrap(), |rig| {
        let run = rig.check(1, |bench| {
            let random = &mut seeded(1, "timing");
            let mut collective = begin(bench, Algorithm::AllReduce, DataType::F32)?;
            let mut history = Vec::new();
            for _ in 0..3000 {
                collective.step(bench, random, u64::MAX)?;
                history.push(flits_moved(bench));
            }
            collective.finish(bench, random, 0).map(|()| history)
        });
        let history = run.unwrap();
        let most_in_50_cycles =
            |way: usize| history.windows(51).map(|span| span[50][way] - span[0][way]).max();
        assert_eq!([0, 1].map(most_in_50_cycles), [Some(50), Some(51)]);
    });
}
