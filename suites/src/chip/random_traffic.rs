//! An endpoint at every port, in weather that keeps changing.

use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Groups, Membership, open_group, program_tenancy,
};
use flitforge_testbench::{Bench, Checked, Random};
use rand::{Rng, SeedableRng};

use crate::chip::traffic::{Allocation, Job, Phase};

const CYCLES_PER_PHASE: u64 = 400;

pub fn run(bench: &mut Bench, random: &mut Random, packets: u64) -> Checked {
    run_with(bench, random, packets, |bench, _, _| bench.step())
}

/// Goes on until the test has checked `packets`, with `step` in the place of each cycle. That may
/// make one register access instead.
pub fn run_with(
    bench: &mut Bench,
    random: &mut Random,
    packets: u64,
    step: impl FnMut(&mut Bench, &mut Random, &Addressing) -> Checked,
) -> Checked {
    run_while(bench, random, |bench| bench.packets_checked() < packets, step)
}

/// The same, for as long as it `goes_on`.
pub fn run_while(
    bench: &mut Bench,
    random: &mut Random,
    goes_on: impl Fn(&Bench) -> bool,
    mut step: impl FnMut(&mut Bench, &mut Random, &Addressing) -> Checked,
) -> Checked {
    let tenant = random.random_range(0..bench.config.tenants().max(1)) as u8;
    let (ports, addressing) = (bench.every_port(), &Addressing::program(bench, random)?);
    program_tenancy(bench, addressing, tenant, ports, 0)?;
    let spaces = &AddressSpaces::program(bench, ports)?;
    let mut tables = None;
    if bench.config.groups() > 0 {
        let membership = Membership::program(bench, random, addressing)?;
        let groups = Groups::program(bench, random, &membership)?;
        groups.numbers().try_for_each(|group| open_group(bench, group))?;
        tables = Some((groups, membership));
    }
    let groups = tables.as_ref().map(|(groups, membership)| (groups, membership));
    let given = Allocation { tenant, ports, addressing, groups, spaces };
    let mut job = Job::new(given, None, Random::from_rng(random));

    while goes_on(bench) {
        let phase = random_phase(bench, random);
        bench.randomize_paces(random);
        let longest_walk = [1, 4, 30][random.random_range(0..3)];
        bench.memory.iter_mut().for_each(|memory| memory.randomize_pace(longest_walk));
        for _ in 0..CYCLES_PER_PHASE {
            if goes_on(bench) {
                job.request(bench, &phase);
            }
            job.respond(bench);
            step(bench, random, addressing)?;
            job.receive(bench, phase.longest_delay)?;
        }
    }
    job.finish(bench)
}

fn random_phase(bench: &Bench, random: &mut Random) -> Phase {
    Phase {
        sparseness: [1, 1, 1, 4, 24][random.random_range(0..5)],
        hotspot: random.random_ratio(1, 8).then(|| random.random_range(0..bench.ports())),
        group_rarity: [1, 2, 16][random.random_range(0..3)] * bench.ports() as u32 / 2,
        longest_delay: [0, 8, 100][random.random_range(0..3)],
    }
}
