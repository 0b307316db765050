//! What registers and RAMs hold at power-up never shows, not even in when a packet leaves.

use flitforge_spec::packet::Class;
use flitforge_testbench::FailureKind::Unrepeatable;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Random, Rig, Stream};
use rand::{Rng, SeedableRng};

use super::random_traffic;
use super::trace::Trace;

const POWER_UPS: u64 = 4;
const PACKETS_PER_PORT: u64 = 150;

pub fn same_cycles(rig: &Rig, random: &mut Random, _: u64) -> Checked {
    for scenario in [first_contests, first_choices, traffic] {
        let (chip, stimulus) = (random.random(), Random::from_rng(random));
        let run = |power_up| {
            let rig = Rig { power_up, ..*rig };
            rig.check_fresh(chip, |bench| scenario(bench, &mut stimulus.clone()))
        };
        let first = run(0)?;
        for salt in 1..POWER_UPS {
            run(salt)?.compare(&first, Unrepeatable, "after another power-up")?;
        }
    }
    Ok(())
}

/// An arbiter forgets its past with its first grant, so all inputs must compete for that one.
fn first_contests(bench: &mut Bench, random: &mut Random) -> Checked<Trace> {
    bench.admit_everyone()?;
    let (addressing, mut trace) = (Addressing::program(bench, random)?, Trace::default());
    for output in 0..bench.ports() {
        for input in bench.streams() {
            bench.send(input, packets::sized(random, input.class, addressing.id(output), 1));
        }
        while !bench.is_empty() {
            bench.step()?;
            trace.record(bench, u128::MAX);
        }
    }
    Ok(trace)
}

/// Likewise two outputs for an input's first packet. Both are jammed until each input has one for each.
fn first_choices(bench: &mut Bench, random: &mut Random) -> Checked<Trace> {
    bench.admit_everyone()?;
    let (addressing, mut trace) = (Addressing::program(bench, random)?, Trace::default());
    let (filler, mut turns) = (random.random_range(0..bench.ports()), [0; 2]);
    Class::ALL.into_iter().for_each(|class| bench.stall_outputs(class, true));
    bench.fill(&[Stream::request(filler), Stream::response(filler)], |input| {
        turns[input.class as usize] ^= 1;
        packets::sized(random, input.class, addressing.id(turns[input.class as usize]), 1)
    })?;
    for input in bench.streams().filter(|input| input.port != filler) {
        for output in 0..2 {
            bench.send(input, packets::sized(random, input.class, addressing.id(output), 1));
        }
    }
    bench.settle()?;
    Class::ALL.into_iter().for_each(|class| bench.stall_outputs(class, false));
    while !bench.is_empty() {
        bench.step()?;
        trace.record(bench, u128::MAX);
    }
    Ok(trace)
}

fn traffic(bench: &mut Bench, random: &mut Random) -> Checked<Trace> {
    let packets = bench.packets_checked() + PACKETS_PER_PORT * bench.ports() as u64;
    let mut trace = Trace::default();
    random_traffic::run_with(bench, random, packets, |bench, _, _| {
        bench.step().map(|()| trace.record(bench, u128::MAX))
    })?;
    Ok(trace)
}
