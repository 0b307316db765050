//! Errors in the running totals. Random traffic may leave a port of a large chip with few sums.

use flitforge_spec::packet::Kind;
use flitforge_spec::registers::{Memory, Window};
use flitforge_testbench::stimulus::{Addressing, Membership, group_packets, open_group, set_group};
use flitforge_testbench::{Bench, Checked, Random, Stream};

use super::counters::{counts, require};
use super::{Upset, describe};
use crate::chip::groups::replies::answer_all;

pub const NAME: &str = "totals";
const GROUP: usize = 0;
/// Of each of a total's words, with their check bits.
const BITS: usize = 72;

/// A sum of two members stores each total once, and reads it once.
pub fn each_port_counts(bench: &mut Bench, random: &mut Random, part: usize) -> Checked {
    bench.admit_everyone()?;
    let addressing = Addressing::program(bench, random)?;
    bench.copies = Some(Default::default());
    Membership::program_in_order(bench, &addressing)?;
    set_group(bench, GROUP, 0b11)?;
    open_group(bench, GROUP)?;
    let focus = bench.focus();
    for home in bench.tried_ports() {
        for bit in 0..if home == focus { BITS } else { 1 } {
            let before = counts(bench, home)?;
            Upset::single(Memory::Answers, part, bit).inject(bench, Window::Port(home as u8))?;
            let sum = group_packets::sized(random, Kind::LoadReduce, GROUP, 1);
            bench.send(Stream::request(home), sum);
            answer_all(bench, random)?;
            require(bench, home, before, [1, 0], &describe(Memory::Answers, part))?;
        }
    }
    Ok(())
}
