//! A collective on an endless buffer of `f32`s.

use flitforge_models::Reduction;
use flitforge_spec::packet::{DataType, Flit, Operation};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::{Rng, SeedableRng};

use super::Traffic;
use super::plan::Plan;
use super::workload::{Tally, Workload};
use crate::collectives::{Algorithm, Collective, Deployment, Program};

/// Lets the owners start chunks as fast as the plan's load asks for.
pub(super) struct PacedCollective<'a> {
    plan: &'a Plan,
    collective: Collective<'a>,
    owners: usize,
    cycles: u64,
}

impl<'a> PacedCollective<'a> {
    pub fn new(
        bench: &mut Bench,
        random: &mut Random,
        deployment: &Deployment,
        plan: &'a Plan,
        algorithm: Algorithm,
    ) -> Checked<Self> {
        let add = Reduction::new(Operation::Add, DataType::F32).expect("every type has add");
        let program = Program::new(bench.config, algorithm, add, plan.packet_flits - 1);
        let (members, mut random) = (bench.ports(), Random::from_rng(random));
        let mut input = move || Vec::from_iter((0..program.flits).map(|_| floats(&mut random)));
        let inputs = move |_| (0..members).map(|_| input()).collect();
        let collective = Collective::new(bench, deployment, program, inputs)?;
        Ok(Self { plan, collective, owners: program.owners().len(), cycles: 0 })
    }

    fn offered_flits(&self) -> f64 {
        self.cycles as f64 * self.plan.load
    }
}

impl Workload for PacedCollective<'_> {
    fn step(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        self.cycles += 1;
        let round_flits = self.owners as f64 * self.plan.counted_flits();
        self.collective.step(bench, random, (self.offered_flits() / round_flits).ceil() as u64)
    }

    fn tally(&self, bench: &Bench) -> Tally {
        let delivered = if self.plan.traffic == Traffic::Broadcast {
            let members = 1..bench.ports();
            let flits =
                members.clone().map(|port| bench.sinks[Stream::request(port)].flits_taken());
            flits.sum::<u64>() as f64 / members.len() as f64
        } else {
            self.collective.progress() * self.plan.counted_flits()
        };
        Tally { offered: self.offered_flits(), delivered: [delivered, 0.0] }
    }

    fn finish(&mut self, bench: &mut Bench, random: &mut Random) -> Checked {
        self.collective.finish(bench, random, 0)
    }
}

/// Four values of like size, so that every member's shows in the sum.
fn floats(random: &mut Random) -> Flit {
    (0..4).fold(0, |flit, _| flit << 32 | Flit::from(random.random_range(-1.0..1.0f32).to_bits()))
}
