//! Short scenarios from proptest, each on a chip of its own, so that a failing one can shrink.

use std::time::{Duration, Instant};

use flitforge_models::Packet;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_testbench::drivers::Pace;
use flitforge_testbench::stimulus::{Addressing, malformed, packets};
use flitforge_testbench::{Bench, Checked, Failure, Random, Rig, Stop, Stream};
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rand::{Rng, SeedableRng};

const SCENARIOS: usize = 8;
const MOST_SENDS: usize = 48;
const MOST_SHRINK_RUNS: usize = 400;
const MOST_SHRINK_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
struct Scenario {
    sends: Vec<Send>,
    source_pace: Pace,
    sink_pace: Pace,
    /// How long the outputs are stalled at first.
    stall: u64,
}

/// One packet. Each field shrinks toward the plainest.
#[derive(Clone, Debug)]
struct Send {
    /// Cycles after the one before.
    delay: u64,
    input: Stream,
    output: usize,
    shape: Shape,
    flits: usize,
    poisoned: bool,
    /// Seeds the remaining bits. It does not shrink, so they stay the same while the rest does.
    contents: u64,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Sized,
    AnyKind,
    Unroutable,
    Group,
    Malformed,
}

fn scenarios(ports: usize) -> impl Strategy<Value = Scenario> {
    use Shape::*;
    let input = (select(&Class::ALL), 0..ports).prop_map(|(class, port)| Stream { class, port });
    let shape = select(&[Sized, Sized, Sized, AnyKind, AnyKind, Unroutable, Group, Malformed]);
    let (flits, contents) = (1..=MAX_PACKET_FLITS, any::<u64>().no_shrink());
    let send = (0..4u64, input, 0..ports, shape, flits, any::<bool>(), contents).prop_map(
        |(delay, input, output, shape, flits, poisoned, contents)| Send {
            delay,
            input,
            output,
            shape,
            flits,
            poisoned,
            contents,
        },
    );
    (vec(send, 1..=MOST_SENDS), select(&Pace::ALL), select(&Pace::ALL), 0..100u64).prop_map(
        |(sends, source_pace, sink_pace, stall)| Scenario { sends, source_pace, sink_pace, stall },
    )
}

pub fn search(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    let generator = TestRng::from_seed(RngAlgorithm::ChaCha, &random.random::<[u8; 32]>());
    let mut runner = TestRunner::new_with_rng(Config::default(), generator);
    for _ in 0..SCENARIOS {
        let tree =
            scenarios(rig.config.ports()).new_tree(&mut runner).expect("nothing is filtered");
        let seed = random.random();
        if let Some(failure) = attempt(rig, &tree.current(), seed)? {
            return Err(shrink(rig, tree, seed, failure).into());
        }
    }
    Ok(())
}

/// The failure of the smallest failing scenario that is found in the time allowed.
fn shrink(
    rig: &Rig,
    mut tree: impl ValueTree<Value = Scenario>,
    seed: u64,
    first: Failure,
) -> Failure {
    let started = Instant::now();
    let mut smallest = (tree.current(), first);
    let mut has_candidate = tree.simplify();
    for _ in 0..MOST_SHRINK_RUNS {
        if !has_candidate || started.elapsed() > MOST_SHRINK_TIME {
            break;
        }
        let candidate = tree.current();
        has_candidate = match attempt(rig, &candidate, seed) {
            Ok(Some(failure)) => {
                smallest = (candidate, failure);
                tree.simplify()
            }
            Ok(None) => tree.complicate() || tree.simplify(),
            Err(_) => false,
        };
    }
    // The waves are those of the latest run.
    let (scenario, failure) = smallest;
    attempt(rig, &scenario, seed).ok().flatten().unwrap_or(failure)
}

fn attempt(rig: &Rig, scenario: &Scenario, seed: u64) -> Checked<Option<Failure>> {
    let mut story = Vec::new();
    match rig.check(seed, |bench| scenario.play(bench, seed, &mut story)) {
        Ok(()) => Ok(None),
        Err(Stop::Failed(mut failure)) => {
            failure.shrunk = story;
            Ok(Some(*failure))
        }
        Err(other) => Err(other),
    }
}

impl Scenario {
    fn play(&self, bench: &mut Bench, seed: u64, story: &mut Vec<String>) -> Checked {
        let Self { sends, source_pace, sink_pace, stall } = self;
        let addressing = Addressing::program(bench, &mut Random::seed_from_u64(!seed))?;
        bench.sources.values_mut().for_each(|source| source.pace = *source_pace);
        bench.sinks.values_mut().for_each(|sink| sink.pace = *sink_pace);
        let paces = format!("{source_pace:?} sources and {sink_pace:?} sinks").to_lowercase();
        story.push(format!("{paces}, with the outputs stalled for {stall} cycles"));

        let release = bench.cycle() + stall;
        let step = |bench: &mut Bench| {
            let stalled = bench.cycle() < release;
            bench.sinks.values_mut().for_each(|sink| sink.stalled = stalled);
            bench.step()
        };
        for send in sends {
            (0..send.delay).try_for_each(|_| step(bench))?;
            let (packet, Stream { class, port }) = (send.packet(&addressing), send.input);
            story.push(format!("cycle {}, {class} input {port}: {packet}", bench.cycle() + 1));
            bench.send(send.input, packet);
        }
        while bench.cycle() < release {
            step(bench)?;
        }
        Ok(())
    }
}

impl Send {
    fn packet(&self, addressing: &Addressing) -> Packet {
        let (random, class) = (&mut Random::seed_from_u64(self.contents), self.input.class);
        let routed = addressing.id(self.output);
        let unrouted = addressing.unrouted_id(random);
        let packet = match self.shape {
            Shape::Sized => packets::sized(random, class, routed, self.flits),
            Shape::AnyKind => packets::unicast(random, class, routed),
            Shape::Unroutable => packets::sized(random, class, unrouted, self.flits),
            Shape::Group => packets::for_group(random, class, routed),
            Shape::Malformed => malformed::any(random, class, routed),
        };
        packet.with_poison(self.poisoned)
    }
}
