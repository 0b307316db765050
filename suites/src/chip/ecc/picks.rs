//! Errors in what a home notes only of a load-reduce that begins with too few lines.

use flitforge_spec::packet::{GROUP_SLOTS, Kind};
use flitforge_spec::registers::fields::CUT_OFF;
use flitforge_spec::registers::{Memory, PORT_STATUS, Window};
use flitforge_testbench::FailureKind::SilentError;
use flitforge_testbench::stimulus::{Addressing, Membership, group_packets, open_group, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use super::counters::{counts, require};
use super::{Upset, describe};
use crate::allowance;
use crate::chip::groups::replies::answer_all;

pub const NAME: &str = "picks";
const GROUP: usize = 0;
/// A member's number and a port's, with their check bits.
const BITS: usize = 20;

/// Gives the part's number, unless the slots run out before the lines do.
fn program(bench: &mut Bench, random: &mut Random) -> Checked<Option<usize>> {
    if bench.config.reduction_lines() >= GROUP_SLOTS * bench.ports() {
        return Ok(None);
    }
    bench.admit_everyone()?;
    let addressing = Addressing::program(bench, random)?;
    bench.copies = Some(Default::default());
    Membership::program_in_order(bench, &addressing)?;
    set_group(bench, GROUP, u128::MAX >> (u128::BITS as usize - bench.ports()))?;
    open_group(bench, GROUP)?;
    Ok(Some(Memory::Records.part(NAME).expect("it is listed")))
}

/// Sends one load-reduce more than there are lines for, and waits until all have begun.
fn overbook(bench: &mut Bench, random: &mut Random, home: usize) -> Checked {
    let requests = bench.config.reduction_lines() / bench.ports() + 1;
    for _ in 0..requests {
        bench.send(Stream::request(home), group_packets::sized(random, Kind::LoadReduce, GROUP, 1));
    }
    bench.hold_up(allowance::CLEARANCE + (requests * (bench.ports() + 8)) as u64)
}

pub fn each_port_counts(bench: &mut Bench, random: &mut Random) -> Checked {
    let Some(part) = program(bench, random)? else { return Ok(()) };
    let focus = bench.focus();
    for home in bench.tried_ports() {
        for bit in 0..if home == focus { BITS } else { 1 } {
            let before = counts(bench, home)?;
            Upset::single(Memory::Records, part, bit).inject(bench, Window::Port(home as u8))?;
            overbook(bench, random, home)?;
            answer_all(bench, random)?;
            require(bench, home, before, [1, 0], &describe(Memory::Records, part))?;
        }
    }
    Ok(())
}

pub fn two_errors_halt(bench: &mut Bench, random: &mut Random) -> Checked {
    let Some(part) = program(bench, random)? else { return Ok(()) };
    let home = bench.focus();
    let window = Window::Port(home as u8);
    bench.stop_judging();
    Upset::double(random, Memory::Records, part, 1).inject(bench, window)?;
    overbook(bench, random, home)?;
    if CUT_OFF.get(bench.read(window, PORT_STATUS)?.into()) == 1 {
        return Ok(());
    }
    let expected = format!("cut_off=1 after two errors in {}", describe(Memory::Records, part));
    Err(bench.fail(SilentError, Place::Apb(Some(home)), expected, "cut_off=0"))
}
