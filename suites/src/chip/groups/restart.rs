//! What a reset leaves of groups.

use flitforge_spec::packet::Kind;
use flitforge_spec::registers::{
    GROUP, GROUP_TIMEOUT, MEMBER, NEIGHBOUR, REDUCTION_LIMIT, WORDS_PER_SET, Window,
};
use flitforge_testbench::stimulus::group_packets::{self, spoiler};
use flitforge_testbench::stimulus::link_member;
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;

use super::replies::{Replies, answer_all, dutiful, take_copies};
use super::room::check_room;
use super::{Tables, send_requests, set_everywhere};

/// Once every member has a link, a group that was left uncleared at any port would be served.
pub fn probe_every_group(bench: &mut Bench, random: &mut Random) -> Checked {
    let (ports, groups) = (bench.ports(), bench.config.groups());
    if groups == 0 {
        return Ok(());
    }
    (0..ports).try_for_each(|member| link_member(bench, member, 0, &[0]))?;
    for input in (0..ports).map(Stream::request) {
        for group in 0..groups {
            bench.send(input, group_packets::sized(random, Kind::MulticastWrite, group, 0));
        }
    }
    bench.run_until(Bench::is_empty)
}

pub fn in_mid_traffic(bench: &mut Bench, random: &mut Random) -> Checked {
    let old = Tables::program(bench, random)?;
    let (ports, first_word) = (bench.ports(), old.groups.whole_chip() * WORDS_PER_SET);
    let words = first_word..first_word + WORDS_PER_SET;
    set_everywhere(bench, GROUP_TIMEOUT, 60)?;
    set_everywhere(bench, REDUCTION_LIMIT, 3)?;
    for held in words.clone().skip(1) {
        bench.write_at(GROUP.address(Window::AllPorts, held), u32::MAX)?;
    }
    // The reset finds requests at every step, and time-outs and strays in the counters.
    send_requests(bench, random, &old.groups, 24 * ports);
    let mut replies = Replies::default();
    for _ in 0..random.random_range(150..200) {
        replies.step(bench, dutiful(random, 50))?;
    }
    bench.run(20)?;
    let unanswered = take_copies(bench);
    bench.reset(1)?;
    bench.admit_everyone()?;

    send_requests(bench, random, &old.groups, 2 * ports);
    bench.drain()?;
    bench.check_counters()?;
    for port in 0..ports {
        let window = Window::Port(port as u8);
        for setting in [NEIGHBOUR, GROUP_TIMEOUT, REDUCTION_LIMIT] {
            bench.read_at(setting.address(window, 0))?;
        }
        bench.read_at(MEMBER.address(window, old.membership.member_at(port)))?;
        bench.write_at(GROUP.address(window, first_word), 0)?;
        words.clone().try_for_each(|word| bench.read_at(GROUP.address(window, word)))?;
    }

    // No slot waits for these any more.
    let new = Tables::program(bench, random)?;
    for (port, copy) in unanswered {
        bench.send(Stream::response(port), spoiler(random, copy.header()));
    }
    bench.drain()?;
    send_requests(bench, random, &new.groups, 8 * ports);
    answer_all(bench, random)?;
    let home = bench.focus();
    check_room(bench, random, &new, home)
}
