//! Traffic on bad cables.

use std::array::from_fn;

use flitforge_spec::config::Feature;
use flitforge_spec::link::{BLOCK_WORDS, UNLOCKING_BLOCKS};
use flitforge_spec::packet::header::KIND;
use flitforge_spec::packet::{FLIT_BYTES, MAX_PACKET_FLITS};
use flitforge_spec::registers::{CRC_ERRORS, FEC_CORRECTIONS, REPLAYS, Register};
use flitforge_testbench::pins::set_bits;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Cable, Checked, Random, Rig, Stop};
use rand::{Rng, SeedableRng};

use super::value_at;
use crate::chip::random_traffic;
use crate::chip::traffic::Chatter;

const PACKETS_PER_PORT: u64 = 150;
/// Far more than any crossing gives.
const SKIP_RATE: f64 = 1.0 / 32.0;

pub fn errors(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    let plain = Cable::default();
    let long = Cable { delay: rig.config.cable_delay(), bit_error_rate: 1e-4, ..plain };
    let rough =
        Cable { delay: random.random_range(0..8), burst_rate: 3e-3, loss_rate: 3e-3, ..plain };
    [long, rough].into_iter().try_for_each(|cable| run(rig, random, cable, &[CRC_ERRORS, REPLAYS]))
}

/// Either class has more credit than the chip can keep for a replay. An input has less, so several
/// send to one output.
pub fn long_cable(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    let kept = rig.config.link_buffer_flits();
    let cable = Cable { delay: kept * 3 / 4, ..Cable::default() };
    Rig { cable, ..*rig }.check(random.random(), |bench| {
        let addressing = Addressing::program(bench, random)?;
        let port = bench.focus();
        let (id, mut is_lost) = (addressing.id(port), (0..4 * kept).map(|at| at == 0).cycle());
        // The chip hears of a loss only when it could have overwritten the flit.
        bench.lines[port].tamper_from_chip = Some(Box::new(move |word| {
            (KIND.get(word) == 0 || is_lost.next() == Some(false)).then_some(word)
        }));
        for input in bench.streams().filter(|input| input.port < 3) {
            for _ in 0..3 * kept / MAX_PACKET_FLITS {
                bench.send(input, packets::sized(random, input.class, id, MAX_PACKET_FLITS));
            }
        }
        Ok(())
    })
}

pub fn with_fec(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    // On a noisy cable, a link that never works could blame the noise.
    let cable = Cable { fec: true, ..Cable::default() };
    run(rig, random, cable, &[])?;
    let clean = Rig { cable, ..*rig };
    clean.check(random.random(), |bench| an_error_in_every_codeword(bench, random))?;
    for focus in set_bits(rig.tried_ports()) {
        Rig { focus, ..clean }.check(random.random(), |bench| a_slip_of_one_word(bench, random))?;
    }
    let delay = rig.config.cable_delay();
    let cable = Cable { delay, bit_error_rate: 1e-4, burst_rate: 2e-3, loss_rate: 2e-3, fec: true };
    run(rig, random, cable, &[FEC_CORRECTIONS, REPLAYS])
}

/// The bench holds each counter against the words alone, so a skip that counted as lost would show.
pub fn skips(rig: &Rig, random: &mut Random, _packets: u64) -> Checked {
    let codings = [false, true].into_iter().filter(|&fec| !fec || rig.config.has(Feature::Fec));
    for (fec, bit_error_rate) in codings.flat_map(|fec| [(fec, 0.0), (fec, 5e-5)]) {
        let cable = Cable { fec, bit_error_rate, ..Cable::default() };
        let packets = rig.meter.packets() + PACKETS_PER_PORT * rig.config.ports().max(4) as u64;
        Rig { cable, ..*rig }.check_fresh(random.random(), |bench| {
            bench.lines.iter_mut().for_each(|line| line.skip_rate = SKIP_RATE);
            random_traffic::run(bench, random, packets)
        })?;
    }
    Ok(())
}

/// Each byte of the word has an error of its own, at most once in a block. None may cost a replay.
fn an_error_in_every_codeword(bench: &mut Bench, random: &mut Random) -> Checked {
    // Fewer than make a decoder lose its lock.
    const CYCLES: usize = UNLOCKING_BLOCKS / 2 * BLOCK_WORDS;
    let mut chatter = Chatter::program(bench, random)?;
    for line in &mut bench.lines {
        let mut errors = Random::from_rng(random);
        let mut waits: [usize; FLIT_BYTES] = from_fn(|_| errors.random_range(0..BLOCK_WORDS));
        line.tamper_to_chip = Some(Box::new(move |word| {
            let mut bytes = word.to_le_bytes();
            for (byte, wait) in bytes.iter_mut().zip(&mut waits) {
                *wait = wait.checked_sub(1).unwrap_or_else(|| {
                    *byte ^= errors.random::<u8>();
                    errors.random_range(BLOCK_WORDS..BLOCK_WORDS + 8)
                });
            }
            Some(u128::from_le_bytes(bytes))
        }));
    }
    (0..CYCLES).try_for_each(|_| chatter.step(bench, random))?;
    bench.lines.iter_mut().for_each(|line| line.tamper_to_chip = None);
    chatter.finish(bench)?;
    bench.run(3 * BLOCK_WORDS as u64)?;
    bench.check_counters()
}

/// The cable grows by a word, and is then pulled. Each time the decoder must give up its lock and find the blocks again.
fn a_slip_of_one_word(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut chatter = Chatter::program(bench, random)?;
    let port = bench.focus();
    let (line, mut held) = (&mut bench.lines[port], None);
    line.tamper_to_chip = Some(Box::new(move |word| held.replace(word)));
    line.may_fail = true;
    bench.run(((UNLOCKING_BLOCKS + BLOCK_WORDS) * (BLOCK_WORDS + 1)) as u64)?;
    bench.await_links()?;
    // Lost words count as zeros, whose syndromes are those of a clean block.
    bench.lines[port].to_chip.is_pulled = true;
    bench.run(((UNLOCKING_BLOCKS + BLOCK_WORDS / 2) * BLOCK_WORDS) as u64)?;
    bench.lines[port].to_chip.is_pulled = false;
    (0..200).try_for_each(|_| chatter.step(bench, random))?;
    bench.await_links()?;
    bench.lines.iter_mut().for_each(|line| line.may_fail = false);
    (0..200).try_for_each(|_| chatter.step(bench, random))?;
    chatter.finish(bench)
}

/// The bench holds every counter against its own. These must also have counted something.
fn run(rig: &Rig, random: &mut Random, cable: Cable, counters: &[Register]) -> Checked {
    let rig = Rig { cable, ..*rig };
    let packets = rig.meter.packets() + PACKETS_PER_PORT * rig.config.ports().max(4) as u64;
    rig.check_fresh(random.random(), |bench| {
        random_traffic::run(bench, random, packets)?;
        bench.drain()?;
        bench.with_hushed_cables(|bench| {
            for &counter in counters {
                let counts: Checked<Vec<_>> =
                    (0..bench.ports()).map(|port| value_at(bench, port, counter)).collect();
                if counts?.iter().all(|&count| count == 0) {
                    return Err(Stop::Inconclusive("the cables did no harm"));
                }
            }
            Ok(())
        })
    })
}
