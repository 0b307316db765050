//! Single errors change nothing, so the scoreboard judges the chip as ever.

use flitforge_models::link::sealed;
use flitforge_spec::packet::header::KIND;
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS};
use flitforge_spec::registers::{ECC_CORRECTIONS, INVALIDATE, Memory, Window};
use flitforge_testbench::FailureKind::Register;
use flitforge_testbench::{Bench, Checked, Place, Random, Rig};
use rand::{Rng, SeedableRng};

use super::{ANY_PART, BEYOND_EVERY_WORD, Upset, describe, rewrite_entry, word_bits};
use crate::chip::random_traffic;

const PACKETS_PER_PORT: u64 = 100;
/// How often the traffic is doubled before every error must have shown.
const MOST_DOUBLINGS: u32 = 6;
/// What it takes to hit each bit of the words that are written once for a group request, or less often.
const PACKETS_FOR_EVERY_BIT: u64 = 8000;

/// With more, a port seldom sees two group requests between one injection and the next.
const MOST_PORTS_TO_SKIP: usize = 4;

/// The errors of one port.
#[derive(Clone, Copy)]
struct Aim {
    part: usize,
    /// If only one of the two fields names the bit, which.
    field: Option<usize>,
}

pub fn single_errors(rig: &Rig, random: &mut Random, packets: u64) -> Checked {
    let (memories, ports) = (Vec::from_iter(Memory::all_in(rig.config)), rig.config.ports());
    let (share, least) = (packets / memories.len() as u64, PACKETS_PER_PORT * ports as u64);
    for memory in memories {
        let is_seldom_written =
            matches!(memory, Memory::Answers | Memory::Records | Memory::Refusals | Memory::Tlb);
        let packets = share.max(if is_seldom_written {
            PACKETS_FOR_EVERY_BIT.min(20 * least)
        } else {
            least
        });
        let anywhere = vec![Aim { part: ANY_PART, field: None }; ports];
        rig.check_fresh(random.random(), |bench| upset(bench, random, memory, &anywhere, packets))?;

        // A port has one counter, so it can vouch for only one part.
        let aims = |part| [0, 1].map(|field| Aim { part, field: Some(field) });
        let mut unseen = Vec::from_iter((1..=memory.parts_in(rig.config)).flat_map(aims));
        for doublings in 0.. {
            let is_last = doublings == MOST_DOUBLINGS;
            for aims in std::mem::take(&mut unseen).chunks(ports) {
                unseen.extend(rig.check_fresh(random.random(), |bench| {
                    let unseen = upset(bench, random, memory, aims, least << doublings)?;
                    let Some(aim) = unseen.first().filter(|_| is_last) else { return Ok(unseen) };
                    let place = describe(memory, aim.part);
                    let expected = format!("ECC_CORRECTIONS to count errors in {place}");
                    Err(bench.fail(Register, Place::Apb(None), expected, 0))
                })?);
            }
            if unseen.is_empty() {
                break;
            }
        }
    }
    Ok(())
}

impl Aim {
    fn upset(self, random: &mut Random, memory: Memory, ports: usize) -> Upset {
        let [narrowest, widest] = word_bits(memory);
        let mut bits = [BEYOND_EVERY_WORD; 2];
        match self.field {
            Some(field) => bits[field] = random.random_range(1..narrowest),
            None => bits.fill(random.random_range(0..widest)),
        }
        // Each aim must show by itself, so between them the two fields also vouch for both delays.
        let skip = match self.field {
            Some(field) if ports <= MOST_PORTS_TO_SKIP => field as u64,
            Some(_) => 0,
            None => random.random_range(0..2_usize) as u64,
        };
        let skip = if memory == Memory::Tables { 0 } else { skip };
        Upset { memory, part: self.part, bits, skip }
    }
}

/// Gives the first ports their `aims` under traffic, and returns those that no correction has shown.
fn upset(
    bench: &mut Bench,
    random: &mut Random,
    memory: Memory,
    aims: &[Aim],
    packets: u64,
) -> Checked<Vec<Aim>> {
    if memory == Memory::Replay {
        for line in &mut bench.lines {
            let mut losses = Random::from_rng(random);
            line.tamper_from_chip = Some(Box::new(move |word| {
                let is_idle = KIND.get(word) == 0 && sealed(&[], word) == word;
                (is_idle || !losses.random_ratio(1, 100)).then_some(word)
            }));
        }
    }
    let (mut armed, packets) = (None, bench.packets_checked() + packets);
    random_traffic::run_with(bench, random, packets, |bench, random, addressing| {
        match (armed.take(), memory) {
            (Some(armed), Memory::Tables) => {
                let target = random.random_range(0..bench.ports());
                rewrite_entry(bench, random, armed, addressing, target)
            }
            (Some(_), Memory::Tlb) if random.random_ratio(1, 8) => {
                let everything = ALL_PAGES.mask() | ALL_TENANTS.mask();
                bench.write(Window::AllPorts, INVALIDATE, everything as u32)
            }
            _ if random.random_ratio(1, 2) => {
                let port = random.random_range(0..aims.len());
                let aim = aims[*armed.insert(port)];
                let window =
                    if aim.field.is_some() { Window::Port(port as u8) } else { Window::AllPorts };
                aim.upset(random, memory, bench.ports()).inject(bench, window)
            }
            _ => bench.step(),
        }
    })?;
    let mut unseen = Vec::new();
    for (port, &aim) in aims.iter().enumerate() {
        let corrections = bench.read(Window::Port(port as u8), ECC_CORRECTIONS)?;
        unseen.extend((corrections == 0).then_some(aim));
    }
    Ok(unseen)
}
