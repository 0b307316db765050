//! Members that owe answers. The scoreboard knows their debts only within bounds, so these tests
//! say what each request must come to.

use std::collections::VecDeque;

use flitforge_models::{Packet, Reduction, answer_to};
use flitforge_spec::config::Feature;
use flitforge_spec::latency;
use flitforge_spec::packet::header::{LINE, STATUS, TAG};
use flitforge_spec::packet::{
    Class, DataType, Flit, GROUP_SLOTS, Header, Kind, MAX_PACKET_FLITS, Operation, Status,
};
use flitforge_spec::rate::Rates;
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};
use flitforge_spec::registers::{
    BOOT, GROUP_TIMEOUT, GROUP_TIMEOUTS, MEMBER_RESET, SUSPECTS, TRANSLATION, Window,
};
use flitforge_testbench::FailureKind::{Register, WrongResponse};
use flitforge_testbench::stimulus::group_packets::{self, good_answer, spoiler};
use flitforge_testbench::stimulus::{packets, set_group, start_translating};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::replies::{answer_all, await_copies, await_response, take_copies};
use super::{Tables, any_port, set_everywhere};
use crate::allowance;
use crate::chip::access::{control, set};

/// Requires `SUSPECTS` at `home` to be `members`, once all answers have arrived.
pub fn require_suspects(bench: &mut Bench, home: usize, members: u128) -> Checked {
    bench.settle()?;
    require_suspects_now(bench, home, members)
}

fn require_suspects_now(bench: &mut Bench, home: usize, members: u128) -> Checked {
    let mut actual = 0;
    for word in 0..SUSPECTS.entries(bench.config) as usize {
        let bits = bench.read_entry(Window::Port(home as u8), SUSPECTS, word)?;
        actual |= u128::from(bits) << (32 * word);
    }
    if actual == members {
        return Ok(());
    }
    let place = Place::Apb(Some(home));
    Err(bench.fail(Register, place, format!("{members:#x} in SUSPECTS"), format!("{actual:#x}")))
}

/// Runs until the next response, which must have `status`.
pub fn require_status(bench: &mut Bench, home: usize, status: Status) -> Checked {
    let response = await_response(bench)?;
    if response.header().get(STATUS) == status.code() {
        return Ok(());
    }
    let place = Place::Output(Stream::response(home));
    Err(bench.fail(WrongResponse, place, format!("`{status}`"), response))
}

/// Says at every port that every member was reset.
pub fn reset_members(bench: &mut Bench) -> Checked {
    (0..bench.ports() as u64).try_for_each(|member| set_everywhere(bench, MEMBER_RESET, member))
}

/// A member hangs until era and sequence number have both come round, and then answers all it holds.
pub fn late_answers(bench: &mut Bench, random: &mut Random) -> Checked {
    const UNDER_WAY: u64 = 24;
    const RECOVERY: u64 = 1_000;
    let tables = Tables::program(bench, random)?;
    let (home, late, group) = (bench.focus(), any_port(bench, random), tables.groups.whole_chip());
    set_group(bench, group, tables.members_from(bench, late, 2))?;
    // Small buffers pass answers slowly.
    let slowness = Rates::new(bench.config, bench.added_latency()).unicast(Class::Response, 2) - 2;
    let answers_queue = 2 * UNDER_WAY * slowness;
    set_everywhere(
        bench,
        GROUP_TIMEOUT,
        allowance::BUSY_TIME_OUT
            + 10 * latency::LINK * u64::from(bench.has_links())
            + answers_queue,
    )?;
    let sum = Reduction::new(Operation::Add, DataType::U64).expect("it exists");
    let own_data = |header: Header| vec![Flit::from(header.get(LINE))];
    let mut free_tags = Vec::from_iter(0..UNDER_WAY);
    let mut requests = [Header(0); UNDER_WAY as usize];
    for hang in [random.random_range(100..400), 7_350] {
        let (wakes, mut held) = (bench.cycle() + hang, VecDeque::new());
        while bench.cycle() < wakes + 2 * RECOVERY {
            for tag in free_tags.drain(..) {
                let header =
                    group_packets::load_reduce(random, sum, group, 1).header().with(TAG, tag);
                requests[tag as usize] = header;
                bench.send(Stream::request(home), Packet::new(header, Vec::new()));
            }
            for (port, copy) in take_copies(bench) {
                let answer = answer_to(copy.header(), Status::Ok, own_data(copy.header()));
                match port == late {
                    true => held.push_back(answer),
                    false => bench.send(Stream::response(port), answer),
                }
            }
            if bench.cycle() >= wakes {
                held.drain(..).for_each(|answer| bench.send(Stream::response(late), answer));
            }
            bench.step()?;
            for each in
                bench.deliveries().iter().filter(|each| each.output.class == Class::Response)
            {
                let (response, tag) = (&each.packet, each.packet.header().get(TAG));
                let right = 2 * own_data(requests[tag as usize])[0];
                let may_fail = bench.cycle() < wakes + RECOVERY;
                if response.body() != [right]
                    && !(may_fail && response.header().get(STATUS) == Status::Timeout.code())
                {
                    let place = Place::Output(each.output);
                    return Err(bench.fail(
                        WrongResponse,
                        place,
                        format!("the sum {right:#x}"),
                        response,
                    ));
                }
                free_tags.push(tag);
            }
        }
    }
    answer_all(bench, random)?;
    require_suspects(bench, home, 0)
}

const CASE_TIMEOUT: u64 = 300;

/// A group of the one member at `port`.
struct Case {
    home: usize,
    port: usize,
    member: usize,
    /// Its endpoint.
    target: usize,
    group: usize,
    /// The endpoint at the home, as a source and as a member.
    source: usize,
    own_member: usize,
}

impl Case {
    fn program(bench: &mut Bench, random: &mut Random, home: usize) -> Checked<Self> {
        let tables = Tables::program(bench, random)?;
        let (port, group) = ((home + 1) % bench.ports(), tables.groups.whole_chip());
        let member = tables.membership.member_at(port);
        set_group(bench, group, 1 << member)?;
        set_everywhere(bench, GROUP_TIMEOUT, CASE_TIMEOUT)?;
        let (source, own_member) = (tables.addressing.id(home), tables.membership.member_at(home));
        Ok(Self {
            home,
            port,
            member,
            target: tables.addressing.id(port),
            group,
            source,
            own_member,
        })
    }

    fn send(&self, bench: &mut Bench, random: &mut Random) {
        let request = group_packets::sized(random, Kind::LoadReduce, self.group, 1);
        bench.send(Stream::request(self.home), packets::sent_by(self.source, request));
    }

    fn ask(&self, bench: &mut Bench, random: &mut Random) -> Checked<Header> {
        self.send(bench, random);
        Ok(await_copies(bench, 1)?[0].1)
    }

    /// Returns the copies for which the member then owes.
    fn lapse(&self, bench: &mut Bench, random: &mut Random, count: usize) -> Checked<Vec<Header>> {
        let copies = (0..count).map(|_| self.ask(bench, random)).collect();
        (0..count).try_for_each(|_| require_status(bench, self.home, Status::Timeout))?;
        self.require_suspect(bench, random).and(copies)
    }

    /// Holds up later copies, behind one of another group's for the home's own stalled output.
    fn jam(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let group = usize::from(self.group == 0);
        set_group(bench, group, 1 << self.own_member)?;
        let own = Stream::request(self.home);
        bench.sinks[own].stalled = true;
        let room = bench.room_beyond_output() + bench.config.output_buffer_flits();
        self.write(bench, random, self.source, (room + 1).next_multiple_of(MAX_PACKET_FLITS))?;
        bench.send(own, group_packets::sized(random, Kind::MulticastWrite, group, 0));
        bench.settle()
    }

    /// Sends so many flits of unicast requests from the home.
    fn write(&self, bench: &mut Bench, random: &mut Random, to: usize, flits: usize) -> Checked {
        for sent in (0..flits).step_by(MAX_PACKET_FLITS) {
            let write =
                packets::sized(random, Class::Request, to, MAX_PACKET_FLITS.min(flits - sent));
            bench.send(Stream::request(self.home), packets::sent_by(self.source, write));
        }
        bench.settle()
    }

    /// A copy waits in the output behind so many flits, and may outlast the shortest cut-off there.
    /// The member owes for it if it does.
    fn cut_off_briefly(&self, bench: &mut Bench, random: &mut Random, ahead: usize) -> Checked {
        bench.sinks[Stream::request(self.port)].stalled = true;
        self.write(bench, random, self.target, bench.room_beyond_output() + ahead)?;
        self.send(bench, random);
        bench.settle()?;
        [CUT_OFF, CONNECT].into_iter().try_for_each(|it| control(bench, self.port, it))?;
        bench.await_links()?;
        bench.drain()?;
        let owes = !take_copies(bench).is_empty();
        require_suspects(bench, self.home, u128::from(owes) << self.member)?;
        set(bench, self.home, MEMBER_RESET, self.member as u32)
    }

    /// The copy is still in the output, behind its own walk, all through a cut-off.
    fn cut_off_in_a_walk(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        start_translating(bench, self.port)?;
        bench.memory().replies[self.port].silent = true;
        self.send(bench, random);
        bench.hold_up(CASE_TIMEOUT)?;
        require_status(bench, self.home, Status::Timeout)?;
        self.reconnect(bench).and_then(|()| bench.await_links())?;
        require_suspects_now(bench, self.home, 1 << self.member)?;
        // No page is mapped, so the port answers for its member.
        bench.drain()?;
        set(bench, self.port, TRANSLATION, 0)?;
        self.require_trusted(bench, random)
    }

    fn reconnect(&self, bench: &mut Bench) -> Checked {
        control(bench, self.port, CUT_OFF)?;
        bench.run(allowance::CUT_OFF)?;
        control(bench, self.port, CONNECT)
    }

    fn require_suspect(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        require_suspects(bench, self.home, 1 << self.member)?;
        self.send(bench, random);
        require_status(bench, self.home, Status::Timeout)?;
        bench.drain()
    }

    fn require_trusted(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        require_suspects(bench, self.home, 0)?;
        let copy = self.ask(bench, random)?;
        bench.send(Stream::response(self.port), good_answer(random, copy));
        require_status(bench, self.home, Status::Ok)
    }
}

/// Debts and pardons for as many requests as a home can have under way.
pub fn deep_debts(bench: &mut Bench, random: &mut Random) -> Checked {
    let case = Case::program(bench, random, bench.focus())?;
    let (home, member) = (case.home, case.member as u32);
    set_everywhere(bench, GROUP_TIMEOUT, allowance::ALL_SLOTS_OPEN)?;
    let time_out = |bench: &mut Bench| {
        (0..GROUP_SLOTS).try_for_each(|_| require_status(bench, home, Status::Timeout))
    };
    for (pardoned, is_reset_again) in
        [(0, false), (GROUP_SLOTS - 1, false), (GROUP_SLOTS - 1, true)]
    {
        multicast(bench, random, home, case.source, case.group, pardoned)?;
        set(bench, home, MEMBER_RESET, member)?;
        let mut owed =
            multicast(bench, random, home, case.source, case.group, GROUP_SLOTS - pardoned)?;
        if is_reset_again {
            set(bench, home, MEMBER_RESET, member)?;
            time_out(bench)?;
            case.require_trusted(bench, random)?;
            owed = case.lapse(bench, random, 1)?;
        } else {
            time_out(bench)?;
        }
        for copy in owed {
            require_suspects(bench, home, 1 << member)?;
            bench.send(Stream::response(case.port), good_answer(random, copy));
        }
        case.require_trusted(bench, random)?;
    }
    // A pardon ends a debt of any size.
    for count in [GROUP_SLOTS - 1, GROUP_SLOTS] {
        multicast(bench, random, home, case.source, case.group, count)?;
        bench.drain()?;
        set(bench, home, MEMBER_RESET, member)?;
        case.require_trusted(bench, random)?;
    }
    Ok(())
}

/// Returns the copies of so many lone requests, for a group of one.
pub fn multicast(
    bench: &mut Bench,
    random: &mut Random,
    home: usize,
    source: usize,
    group: usize,
    count: usize,
) -> Checked<Vec<Header>> {
    for _ in 0..count {
        let request = group_packets::sized(random, Kind::MulticastWrite, group, 0);
        bench.send(Stream::request(home), packets::sent_by(source, request));
    }
    Ok(await_copies(bench, count)?.into_iter().map(|(_, copy)| copy).collect())
}

/// Each way in which a debt ends, and the near misses that must not end it.
pub fn pardons(bench: &mut Bench, random: &mut Random) -> Checked {
    let home = bench.focus();
    let case = Case::program(bench, random, home)?;
    let (port, member) = (case.port, case.member as u32);
    for copy in case.lapse(bench, random, bench.config.reduction_lines().min(3))? {
        case.require_suspect(bench, random)?;
        bench.send(Stream::response(port), spoiler(random, copy));
    }
    case.require_trusted(bench, random)?;

    case.lapse(bench, random, 2)?;
    (0..7).try_for_each(|bit| set(bench, home, MEMBER_RESET, member ^ 1 << bit))?;
    set(bench, port, MEMBER_RESET, member)?;
    case.require_suspect(bench, random)?;
    set(bench, home, MEMBER_RESET, member)?;
    case.require_trusted(bench, random)?;

    // Of two requests, only the one after the member's reset leaves a debt.
    case.ask(bench, random)?;
    set(bench, home, MEMBER_RESET, member)?;
    let copy = case.ask(bench, random)?;
    (0..2).try_for_each(|_| require_status(bench, home, Status::Timeout))?;
    case.require_suspect(bench, random)?;
    bench.send(Stream::response(port), spoiler(random, copy));
    case.require_trusted(bench, random)?;

    if bench.config.has(Feature::Supervision) {
        bench.hasten_links(16)?;
        case.lapse(bench, random, 1)?;
        case.reconnect(bench).and_then(|()| bench.await_links())?;
        case.require_trusted(bench, random)?;
        case.ask(bench, random)?;
        case.reconnect(bench)?;
        require_status(bench, home, Status::Timeout).and_then(|()| bench.await_links())?;
        case.require_trusted(bench, random)?;
        let aheads = if bench.has_links() { 0..0 } else { 1..MAX_PACKET_FLITS };
        for ahead in aheads.chain([3 * MAX_PACKET_FLITS]) {
            case.cut_off_briefly(bench, random, ahead)?;
        }
        if bench.config.has(Feature::Translation) {
            case.cut_off_in_a_walk(bench, random)?;
        }
        if bench.config.groups() > 1 {
            let timeouts = bench.read(Window::Port(home as u8), GROUP_TIMEOUTS)?;
            case.jam(bench, random)?;
            // At a home that faces an endpoint, time runs while a copy waits. A small input is too full to take it.
            if bench.config.input_buffer_flits(Class::Request) >= 8 * MAX_PACKET_FLITS {
                bench.hold_up(CASE_TIMEOUT + allowance::BUSY_TIME_OUT)?;
                bench.expect_register(Window::Port(home as u8), GROUP_TIMEOUTS, timeouts + 1)?;
            }
            case.send(bench, random);
            bench.settle()?;
            case.reconnect(bench).and_then(|()| bench.await_links())?;
            // The copy comes after the member's reset, so it owes the answer.
            bench.drain()?;
            require_suspects(bench, home, 1 << member | 1 << case.own_member)?;
        }
    }
    Ok(())
}

/// The chip is reset alone, while a member keeps a copy. Its answer comes when the first request of
/// the next boot waits.
pub fn reboots(bench: &mut Bench, random: &mut Random) -> Checked {
    let (home, any) = (bench.focus(), random.random_range(0..=u8::MAX));
    let mut kept = None;
    for boot in [u8::MAX, 0, 1, any, any ^ 2, any ^ 4, any ^ 1 << random.random_range(3..8), any] {
        let case = Case::program(bench, random, home)?;
        set_everywhere(bench, BOOT, boot.into())?;
        let copy = case.ask(bench, random)?;
        // It is the same number only if `any` happens to be 1.
        if let Some((_, old)) = kept.filter(|&(last, _)| last != boot) {
            bench.send(Stream::response(case.port), spoiler(random, old));
        }
        bench.send(Stream::response(case.port), good_answer(random, copy));
        require_status(bench, home, Status::Ok)?;

        // Nor does an answer from the boot before pay a debt of this one.
        if let Some((_, old)) = kept.filter(|&(last, _): &(u8, _)| last % 2 != boot % 2) {
            case.lapse(bench, random, 1)?;
            bench.send(Stream::response(case.port), spoiler(random, old));
            case.require_suspect(bench, random)?;
        }
        kept = Some((boot, copy));
        bench.drain()?;
        bench.reset(1)?;
        bench.admit_everyone()?;
    }
    Ok(())
}
