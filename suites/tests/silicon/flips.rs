//! Flips one flip-flop of `mini` under traffic, and sees what leaves the chip.

use std::collections::BTreeMap;

use flitforge_hdl::faults::FlipFlops;
use flitforge_rtl::{Block, generate};
use flitforge_spec::Config;
use flitforge_spec::registers::fields::TRUNK;
use flitforge_testbench::sim::testing::{random, seed};
use flitforge_testbench::sim::{BuildOptions, VerilatorModel};
use rand::Rng;
use rayon::prelude::*;

use crate::judge::{Outcome, is_marked, judge};
use crate::stage::{Record, Stage};

/// The patterns of traffic. Every fourth has FEC on.
const PATTERNS: usize = 16;
/// The cycles that the chip takes to fill.
const WARM_UP: u64 = 60;

struct Campaign {
    config: Config,
    model: VerilatorModel,
    registers: Vec<FlipFlops>,
    seed: u64,
    /// By pattern: its run without a flip.
    sound: Vec<Record>,
}

impl Campaign {
    fn new(settings: &[&str]) -> Self {
        let config = Config::from_preset("mini", settings).unwrap();
        let (design, registers) = generate(&config, Block::Switch, "sw_").unwrap().with_flips();
        let model = VerilatorModel::of_design(&design, &BuildOptions::from_env().unwrap()).unwrap();
        let mut campaign = Self { config, model, registers, seed: seed(), sound: Vec::new() };
        campaign.sound =
            (0..PATTERNS).map(|pattern| campaign.run(pattern, (0, 0), usize::MAX)).collect();
        for run in &campaign.sound {
            let refused = run.received.iter().filter(|(_, packet)| is_marked(packet)).count();
            assert!(!run.interrupts && (10..60).contains(&refused) && run.received.len() > 300);
        }
        campaign
    }

    fn run(&self, pattern: usize, flip: (u64, u32), due: usize) -> Record {
        let seed = self.seed * PATTERNS as u64 + pattern as u64;
        Stage::new(&self.config, &self.model, seed, pattern % 4 == 3).run(seed, flip, due)
    }

    /// Flips each in a run of its own, in the first two thirds of the traffic.
    fn outcomes(&self, flip_flops: impl Iterator<Item = u32>) -> BTreeMap<Outcome, usize> {
        let mut random = random();
        let trials =
            Vec::from_iter(flip_flops.zip((0..PATTERNS).cycle()).map(|(number, pattern)| {
                (
                    pattern,
                    (random.random_range(WARM_UP..self.sound[pattern].cycles * 2 / 3), number),
                )
            }));
        let outcomes = trials.par_iter().map(|&(pattern, (cycle, number))| {
            let sound = &self.sound[pattern];
            let (outcome, example) =
                judge(&self.run(pattern, (cycle, number), sound.received.len()), sound);
            if outcome <= Outcome::HarmWithoutFault {
                let register =
                    self.registers.iter().find(|it| it.numbers.contains(&number)).unwrap();
                let example = example.map(|(port, packet)| format!("{packet} at port {port}"));
                let (path, bit) = (&register.path, number - register.numbers.start);
                println!(
                    "{outcome:?}: {path}[{bit}] in cycle {cycle} of pattern {pattern}: {example:?}"
                );
            }
            outcome
        });
        let mut counts = BTreeMap::new();
        outcomes.collect::<Vec<_>>().into_iter().for_each(|it| *counts.entry(it).or_default() += 1);
        println!("{counts:#?}");
        counts
    }

    fn assert_contains(&self, flips: usize) {
        let (mut random, end) = (random(), self.registers.last().unwrap().numbers.end);
        random.set_stream(1);
        println!("{flips} flips among {} flip-flops", end - 1);
        let counts = self.outcomes((0..flips).map(|_| random.random_range(1..end)));
        let count = |outcome| counts.get(&outcome).copied().unwrap_or(0);
        assert_eq!((count(Outcome::Crossed), count(Outcome::HarmWithoutFault)), (0, 0));
        assert!(count(Outcome::WrongAndUnmarked) <= flips / 1000);
    }

    /// The worst outcomes of a flip in `IDENTITY.trunk`, in what a home knows of its lines, and in a packet's output.
    fn worst_of_known_weak_spots(&self) -> [Outcome; 3] {
        let named = |name: &'static str| {
            self.registers
                .iter()
                .filter(move |it| it.path.contains(name) && !it.path.ends_with("check"))
        };
        let trunks =
            Vec::from_iter(named("identity").map(|it| it.numbers.start + TRUNK.mask().ilog2()));
        let bits = |name| named(name).flat_map(|it| it.numbers.clone());
        let lines = Vec::from_iter(bits("free_lines").chain(bits("pass_line")));
        [trunks, lines, bits("packet_output").collect()].map(|numbers| {
            *self.outcomes(numbers.into_iter().cycle().take(128)).keys().next().unwrap()
        })
    }
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn ten_thousand_flips_cross_no_tenants_and_give_no_wrong_data() {
    Campaign::new(&[]).assert_contains(10_000);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn flips_are_contained_with_wire_stages_gates_and_flop_rams_too() {
    Campaign::new(&["wire_stages=2", "clock_gating=true", "smallest_ram_words=9"])
        .assert_contains(1000);
}

#[test]
#[ignore = "slow: scripts/signoff runs it"]
fn only_without_ecc_do_flips_forge_writes_spoil_sums_and_cross_tenants() {
    use Outcome::{Crossed, PortHalted, WrongAndUnmarked};
    let worst = |ecc| Campaign::new(&[ecc]).worst_of_known_weak_spots();
    let [trunks, lines, outputs] = worst("ecc=false");
    assert!(trunks <= WrongAndUnmarked && lines <= WrongAndUnmarked && outputs == Crossed);
    assert_eq!(worst("ecc=true"), [PortHalted; 3]);
}
