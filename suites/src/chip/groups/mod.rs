//! The tests of a chip with groups. The scoreboard judges every copy, response and count, so most
//! of them only have to steer the chip into a case.

pub mod failed_answers;
pub mod faults;
pub mod members;
pub mod multicast;
pub mod patience;
pub mod rationing;
pub mod reduction;
pub mod replies;
pub mod restart;
pub mod room;
pub mod suspects;
pub mod timekeeping;
pub mod timeouts;

use flitforge_spec::registers::{Register, Window};
use flitforge_testbench::stimulus::{Addressing, Groups, Membership, group_packets};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

/// An endpoint at each port that is also a member, and some groups of them.
pub struct Tables {
    addressing: Addressing,
    membership: Membership,
    groups: Groups,
}

impl Tables {
    /// From now on the bench keeps the copies, for the test to answer.
    fn program(bench: &mut Bench, random: &mut Random) -> Checked<Self> {
        bench.copies = Some(Default::default());
        let addressing = Addressing::program(bench, random)?;
        let membership = Membership::program(bench, random, &addressing)?;
        let groups = Groups::program(bench, random, &membership)?;
        Ok(Self { addressing, membership, groups })
    }

    /// The members at `count` ports in a row from `first`, or at all if the chip has fewer.
    fn members_from(&self, bench: &Bench, first: usize, count: usize) -> u128 {
        let ports = (first..first + count).map(|port| port % bench.ports());
        ports.fold(0, |members, port| members | 1 << self.membership.member_at(port))
    }
}

/// Sends `count` requests of every sort to `groups`, from one port after another.
fn send_requests(bench: &mut Bench, random: &mut Random, groups: &Groups, count: usize) {
    for port in (0..bench.ports()).cycle().take(count) {
        let group = groups.any(random);
        bench.send(Stream::request(port), group_packets::any(random, group));
    }
}

fn any_port(bench: &Bench, random: &mut Random) -> usize {
    random.random_range(0..bench.ports())
}

fn set_everywhere(bench: &mut Bench, setting: Register, value: u64) -> Checked {
    bench.write(Window::AllPorts, setting, value as u32)
}
