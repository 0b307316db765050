//! Members that answer late, or never.

use flitforge_models::program_member;
use flitforge_spec::packet::header::GROUP;
use flitforge_spec::packet::{GROUP_SLOTS, Header, Kind, Status};
use flitforge_spec::registers::{GROUP_TIMEOUT, REDUCTION_LIMIT, Window};
use flitforge_testbench::FailureKind::WrongTimeout;
use flitforge_testbench::stimulus::group_packets::{self, answer, good_answer, spoiler};
use flitforge_testbench::stimulus::set_group;
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::replies::{Replies, answer_all, await_copies};
use super::room::check_room;
use super::suspects::reset_members;
use super::{Tables, any_port, send_requests, set_everywhere};
use crate::allowance;

/// More than twice the eras of a stamp.
const TIMEOUTS_IN_A_ROW: u64 = 9;

pub fn silent_member(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (home, group) = (bench.focus(), tables.groups.whole_chip());
    let (silent, ports) = (any_port(bench, random), bench.ports());
    set_group(bench, group, tables.members_from(bench, silent, 2))?;
    let case = Case { home, group, silent };

    for round in 0..TIMEOUTS_IN_A_ROW {
        case.time_out_promptly(bench, random, 20 + 16 * round)?;
    }
    // Answers may have raced the shortest time-outs. Reading the counters makes them exact again.
    bench.drain()?;
    bench.check_counters()?;
    case.answer_when_slots_are_reused(bench, random)?;
    bench.drain()?;

    // A request's time runs from when it has its slot, not from when it came in.
    set_everywhere(bench, GROUP_TIMEOUT, 200)?;
    set_everywhere(bench, REDUCTION_LIMIT, 1)?;
    (0..3).for_each(|_| case.send(bench, random, Kind::LoadReduce));
    Replies::default().finish(bench, |replies, port, copy| {
        replies.send(port, 100, good_answer(random, copy.header()));
    })?;

    // Two members behind one port share a copy, so only one of them answers.
    set_everywhere(bench, GROUP_TIMEOUT, 160)?;
    let (moved, entry) = ((silent + 1) % ports, |port| tables.addressing.entry(port));
    let member = tables.membership.member_at(moved);
    for link in [silent, moved] {
        bench.program(|bus| program_member(bus, Window::AllPorts, member, entry(link), &[link]))?;
        case.send(bench, random, Kind::MulticastWrite);
        answer_all(bench, random)?;
        reset_members(bench)?;
    }
    check_room(bench, random, &tables, home)
}

/// A group of two, of which the member at port `silent` does not answer in time.
struct Case {
    home: usize,
    group: usize,
    silent: usize,
}

impl Case {
    fn send(&self, bench: &mut Bench, random: &mut Random, kind: Kind) {
        bench.send(Stream::request(self.home), group_packets::sized(random, kind, self.group, 1));
    }

    /// Lets the other member answer `count` requests, and returns the silent one's copies.
    fn half_answer(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        count: usize,
    ) -> Checked<Vec<Header>> {
        let mut unanswered = Vec::new();
        for (port, copy) in await_copies(bench, 2 * count)? {
            if port == self.silent {
                unanswered.push(copy);
            } else {
                bench.send(Stream::response(port), good_answer(random, copy));
            }
        }
        Ok(unanswered)
    }

    /// The scoreboard bounds a time-out from below, and this from above.
    fn time_out_promptly(&self, bench: &mut Bench, random: &mut Random, timeout: u64) -> Checked {
        set_everywhere(bench, GROUP_TIMEOUT, timeout)?;
        let kind = if random.random() { Kind::LoadReduce } else { Kind::MulticastAtomic };
        self.send(bench, random, kind);
        let late = self.half_answer(bench, random, 1)?[0];
        let limit = bench.cycle() + timeout + allowance::TIME_OUT + bench.ports() as u64;
        bench.run_until(|bench| bench.is_empty() || bench.cycle() > limit)?;
        if !bench.is_empty() {
            let place = Place::Output(Stream::response(self.home));
            let expected = format!("a time-out by cycle {limit}, as GROUP_TIMEOUT is {timeout}");
            return Err(bench.fail(WrongTimeout, place, expected, "none"));
        }
        bench.send(Stream::response(self.silent), good_answer(random, late));
        bench.drain()
    }

    /// Every slot times out, and software wrongly says that the member was reset. The late answers
    /// come when later requests hold the slots and lines, and lack only this member's answer.
    fn answer_when_slots_are_reused(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let reductions = GROUP_SLOTS.min(bench.config.reduction_lines() / 2);
        let fill_slots = |bench: &mut Bench, random: &mut Random, timeout| {
            set_everywhere(bench, GROUP_TIMEOUT, timeout)?;
            for slot in 0..GROUP_SLOTS {
                let kind = if slot < reductions { Kind::LoadReduce } else { Kind::MulticastWrite };
                self.send(bench, random, kind);
            }
            self.half_answer(bench, random, GROUP_SLOTS)
        };
        let late = fill_slots(bench, random, 600)?;
        bench.run_until(Bench::is_empty)?;
        reset_members(bench)?;
        let due = fill_slots(bench, random, 0)?;

        let link = Stream::response(self.silent);
        late.into_iter().for_each(|copy| bench.send(link, spoiler(random, copy)));
        due.into_iter().for_each(|copy| bench.send(link, good_answer(random, copy)));
        bench.run_until(Bench::is_empty)
    }
}

/// Answers come just before, at and just after their time-outs, while outputs come and go.
pub fn races(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (ports, is_first) = (bench.ports(), bench.is_first_round());
    last_answer_in_each_cycle(bench, random, &tables)?;
    for timeout in [1, 40, 80 + 4 * ports as u64].into_iter().filter(|_| is_first) {
        set_everywhere(bench, GROUP_TIMEOUT, timeout)?;
        // A member that never answers soon stops its groups, so the requests come in several waves.
        for _ in 0..4 {
            send_requests(bench, random, &tables.groups, 5 + ports / 2);
            Replies::default().finish(bench, |replies, port, copy| {
                let copy = copy.header();
                let members = tables.groups.members_of(copy.get(GROUP) as usize).count_ones();
                let is_slow = random.random_ratio(1, members);
                let (answers, longest) =
                    if is_slow { (random.random_range(0..3), timeout) } else { (1, 0) };
                for _ in 0..answers {
                    replies.send(port, random.random_range(0..=longest), good_answer(random, copy));
                }
            })?;
            bench.drain()?;
            reset_members(bench)?;
        }
        bench.check_counters()?;
        bench.randomize_paces(random);
    }
    Ok(())
}

/// One request at a time, each answered a cycle later than the last, until that is past the time-out.
fn last_answer_in_each_cycle(bench: &mut Bench, random: &mut Random, tables: &Tables) -> Checked {
    const TIMEOUT: u64 = 64;
    let (home, group) = (bench.focus(), tables.groups.whole_chip());
    set_everywhere(bench, GROUP_TIMEOUT, TIMEOUT)?;
    set_group(bench, group, tables.members_from(bench, home + 1, 1))?;
    // Whichever side wins, an answer that says `timeout` gives the same response.
    let statuses = [Status::Ok, Status::Timeout];
    let statuses = &statuses[..1 + usize::from(bench.is_first_round())];
    for (status, delay) in statuses.iter().flat_map(|it| (0..=TIMEOUT).map(move |at| (it, at))) {
        let request = group_packets::sized(random, Kind::MulticastWrite, group, 1);
        bench.send(Stream::request(home), request);
        Replies::default().finish(bench, |replies, port, copy| {
            replies.send(port, delay, answer(random, copy.header(), status.code(), 0));
        })?;
        bench.drain()?;
    }
    set_group(bench, group, tables.groups.members_of(group))?;
    bench.check_counters()
}
