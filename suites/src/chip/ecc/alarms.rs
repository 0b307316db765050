//! A port whose partition reports a flipped flip-flop halts, says so, and holds up no other.

use std::cell::Cell;
use std::rc::Rc;

use flitforge_models::Packet;
use flitforge_spec::config::Feature;
use flitforge_spec::latency;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::{CUT_OFF, OWN_PARTITIONS};
use flitforge_spec::registers::{
    Cause, FAULT_CAUSES, INTERRUPT_ENABLE, PORT_STATUS, UPSET_INJECT, UPSETS, Window,
};
use flitforge_testbench::FailureKind::SilentError;
use flitforge_testbench::stimulus::{Addressing, packets, program_tenancy};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::halt;
use crate::allowance;

const PACKETS_PER_STREAM: usize = 12;
/// An engine and its folder come last.
const OF_GROUPS: usize = 2;

pub fn in_each_partition(bench: &mut Bench, random: &mut Random) -> Checked {
    let lacking = if bench.config.has(Feature::Groups) { 0 } else { OF_GROUPS };
    for partition in &OWN_PARTITIONS[..OWN_PARTITIONS.len() - lacking] {
        let addressing = Addressing::program(bench, random)?;
        program_tenancy(bench, &addressing, 0, bench.every_port(), 0)?;
        bench.write(Window::AllPorts, INTERRUPT_ENABLE, 1 << Cause::Upset.code())?;
        let halted = bench.focus();
        let other = (halted + random.random_range(1..bench.ports())) % bench.ports();
        let [window, others_window] = [halted, other].map(|port| Window::Port(port as u8));

        bench.read(window, UPSETS)?;
        let sent = exchange(bench, random, &addressing, [halted, other]);
        bench.run(latency::CROSSING + random.random_range(0..allowance::PASSAGE))?;
        bench.stop_judging();
        bench.write(window, UPSET_INJECT, partition.mask() as u32)?;
        watch(bench, &sent, allowance::FOLLOWING + latency::wires(bench.config))?;
        bench.expect_equal("irq", bench.interrupts(), true)?;

        let words = Rc::new(Cell::new(0));
        if let (Some(line), words) = (bench.lines.get_mut(halted), words.clone()) {
            line.tamper_from_chip = Some(Box::new(move |word| {
                words.set(words.get() + 1);
                Some(word)
            }));
        }
        watch(bench, &sent, 2 * allowance::CLEARANCE)?;
        bench.expect_register(window, UPSETS, partition.mask() as u32)?;
        bench.expect_register(others_window, UPSETS, 0)?;
        let causes = bench.read(window, FAULT_CAUSES)?;
        bench.expect_equal("the cause `upset`", causes >> Cause::Upset.code() & 1, 1)?;
        let status = bench.read(window, PORT_STATUS)?;
        bench.expect_equal("`cut_off`", CUT_OFF.get(status.into()), 1)?;
        halt::is_harmless(bench, random, &addressing, [halted, other])?;
        bench.expect_equal("the words that a halted port sends", words.get(), 0)?;

        bench.reset(1)?;
        bench.await_links()?;
    }
    Ok(())
}

/// Has two ports send to each other. Gives each packet with the output that is its due.
fn exchange(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    [a, b]: [usize; 2],
) -> Vec<(Stream, Packet)> {
    let mut sent = Vec::new();
    for class in Class::ALL.into_iter().cycle().take(2 * PACKETS_PER_STREAM) {
        for (from, to) in [(a, b), (b, a)] {
            let packet = packets::unicast(random, class, addressing.id(to)).with_poison(false);
            let packet = packets::sent_by(addressing.id(from), packet);
            sent.push((Stream { class, port: to }, packet.clone()));
            bench.send(Stream { class, port: from }, packet);
        }
    }
    sent
}

/// Whatever leaves with data is due there, or poisoned.
fn watch(bench: &mut Bench, sent: &[(Stream, Packet)], cycles: u64) -> Checked {
    for _ in 0..cycles {
        bench.step()?;
        let mut trusted = bench
            .deliveries()
            .iter()
            .filter(|it| !it.packet.is_poisoned() && it.packet.flits() > 1);
        if let Some(wrong) = trusted.find(|it| !sent.contains(&(it.output, it.packet.clone()))) {
            let expected = "a packet that is due here, or a poisoned one";
            return Err(bench.fail(
                SilentError,
                Place::Output(wrong.output),
                expected,
                &wrong.packet,
            ));
        }
    }
    Ok(())
}
