//! Single errors change nothing, so the scoreboard judges the chip as ever.

use flitforge_models::link::sealed;
use flitforge_spec::packet::header::KIND;
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS};
use flitforge_spec::registers::{ECC_CORRECTIONS, INVALIDATE, Memory, Window};
use rand::{Rng, SeedableRng};

use super::{Upset, memories, rewrite_entry};
use crate::FailureKind::Register;
use crate::bench::{Bench, Rig};
use crate::cosim::suite::random_traffic;
use crate::failure::Place;
use crate::random::Random;
use crate::verdict::Checked;

const FEWEST_PACKETS: u64 = 400;
/// How many times a kind of memory gets more traffic before it must have shown a correction.
const MOST_ROUNDS: usize = 8;

/// Each kind of memory gets a chip of its own, so that the counts say which it was.
pub fn single_errors(rig: &Rig, random: &mut Random, packets: u64) -> Checked {
    let memories = memories(rig.config);
    let share = (packets / memories.len() as u64).max(FEWEST_PACKETS);
    for memory in memories {
        for round in 1.. {
            let packets = rig.meter.packets() + share;
            let is_corrected = rig.check_fresh(random.random(), |bench| {
                let is_corrected = upset(bench, random, memory, packets)?;
                if !is_corrected && round == MOST_ROUNDS {
                    let expected = format!("ECC_CORRECTIONS to count errors in `{memory}`");
                    return Err(bench.fail(Register, Place::Apb(None), expected, 0));
                }
                Ok(is_corrected)
            })?;
            if is_corrected {
                break;
            }
        }
    }
    Ok(())
}

/// Says whether any error was corrected.
fn upset(bench: &mut Bench, random: &mut Random, memory: Memory, packets: u64) -> Checked<bool> {
    if memory == Memory::Replay {
        for line in &mut bench.lines {
            let mut losses = Random::from_rng(random);
            line.tamper_from_chip = Some(Box::new(move |word| {
                let is_idle = KIND.get(word) == 0 && sealed(&[], word) == word;
                (is_idle || !losses.random_ratio(1, 100)).then_some(word)
            }));
        }
    }
    let mut armed = None;
    random_traffic::run_with(bench, random, packets, |bench, random, addressing| {
        let port = random.random_range(0..bench.ports());
        match (armed.take(), memory) {
            (Some(armed), Memory::Tables) => rewrite_entry(bench, random, armed, addressing, port),
            (Some(_), Memory::Tlb) if random.random_ratio(1, 4) => {
                let everything = ALL_PAGES.mask() | ALL_TENANTS.mask();
                bench.write(INVALIDATE.address(Window::AllPorts, 0), everything as u32)
            }
            _ if random.random_ratio(1, 2) => {
                armed = Some(port);
                let writes = if memory == Memory::Tables { 1 } else { 2 };
                Upset::single(random, memory, writes).inject(bench, Window::AllPorts)
            }
            _ => bench.step(),
        }
    })?;
    let mut is_corrected = false;
    for port in 0..bench.ports() {
        is_corrected |= bench.value_of(ECC_CORRECTIONS.address(Window::Port(port as u8), 0))? > 0;
    }
    Ok(is_corrected)
}
