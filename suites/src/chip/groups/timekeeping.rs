//! Which cycles count toward `GROUP_TIMEOUT`. Each rule has a case in which it holds, and near misses.
//!
//! A case is set up with no time-out, since filling a buffer takes long. The time-out is then written
//! such that the request has one period left, or none.

use flitforge_models::{Neighbour, program_neighbour, program_partition};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::{Class, GROUP_SLOTS, Kind, MAX_PACKET_FLITS, PATIENCE_FACTOR};
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF, SWITCH};
use flitforge_spec::registers::{GROUP_TIMEOUT, GROUP_TIMEOUTS, NEIGHBOUR, Window};
use flitforge_testbench::FailureKind::WrongTimeout;
use flitforge_testbench::stimulus::group_packets::{self, good_answer};
use flitforge_testbench::stimulus::{packets, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use self::Circumstance::*;
use self::Role::*;
use super::Tables;
use super::replies::{answer_another_home, await_copies, take_copies};
use super::suspects::reset_members;
use crate::allowance;
use crate::chip::access::{control, set};

const GROUP: usize = 0;
/// A time-out that must not come is awaited for so many periods.
const NEVER: u64 = 3;

/// Three ports in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Home,
    /// The member whose answer does not come.
    Silent,
    Bystander,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Circumstance {
    IsSwitch(Role),
    /// The home's `NEIGHBOUR` says `switch`, but is not `valid`.
    FacesNothing,
    /// The bystander is a member too, and has answered.
    BystanderIsAsked,
    /// Earlier requests hold all other slots, and wait for the home's own endpoint.
    IsLast,
    /// The request is older than its time-out, and its member has just been busy.
    IsOverdue,
    /// The chip refuses its responses.
    IsBlocked(Role),
    /// It takes no request.
    HoldsUp(Role),
    /// It keeps giving answers to another home.
    Answers(Role),
    HomeStalls,
    /// A later request's copy cannot leave the home.
    CopyWaits,
    BystanderIsCutOff,
    PartitionIsEmpty,
}

/// Each with the periods until its time-out.
const CASES: [(&[Circumstance], u64); 21] = [
    (&[HomeStalls], NEVER),
    (&[IsBlocked(Silent)], NEVER),
    (&[HoldsUp(Silent), Answers(Silent)], 1),
    (&[BystanderIsAsked, IsBlocked(Bystander)], NEVER),
    // It was asked only before the home last had no request.
    (&[IsBlocked(Bystander)], 1),
    (&[BystanderIsAsked, IsBlocked(Bystander), IsSwitch(Bystander)], 1),
    (&[IsSwitch(Home), IsBlocked(Silent)], 1),
    (&[FacesNothing, IsBlocked(Silent)], NEVER),
    (&[CopyWaits], 1),
    (&[CopyWaits, IsSwitch(Home)], NEVER),
    // Time stands still until the switch has been silent for too long, and then runs.
    (&[CopyWaits, IsSwitch(Silent)], 2),
    (&[IsSwitch(Silent), IsOverdue], 1),
    (&[IsSwitch(Silent), Answers(Silent)], NEVER),
    (&[IsSwitch(Silent), IsBlocked(Silent)], NEVER),
    (&[IsSwitch(Silent), HoldsUp(Silent)], NEVER),
    (&[IsSwitch(Silent), IsSwitch(Bystander), BystanderIsAsked, Answers(Bystander)], 1),
    (&[IsSwitch(Silent), IsOverdue, HomeStalls], NEVER),
    (&[IsSwitch(Silent), IsOverdue, PartitionIsEmpty], 0),
    (&[IsSwitch(Silent), IsOverdue, BystanderIsCutOff], 1),
    (&[IsSwitch(Silent), IsOverdue, BystanderIsCutOff, IsSwitch(Bystander)], 0),
    (&[IsSwitch(Silent), IsOverdue, IsLast, BystanderIsCutOff, IsSwitch(Bystander)], 0),
];

impl Circumstance {
    fn is_possible(self, bench: &Bench) -> bool {
        let (has, has_bystander) = (|feature| bench.config.has(feature), bench.ports() > 2);
        match self {
            IsBlocked(Silent) | PartitionIsEmpty => has(Feature::Isolation),
            IsBlocked(_) => has(Feature::Isolation) && has_bystander,
            CopyWaits => has(Feature::Isolation) && has_bystander && bench.config.groups() > 1,
            BystanderIsCutOff => has(Feature::Supervision) && has_bystander,
            BystanderIsAsked => has_bystander,
            _ => true,
        }
    }
}

pub fn every_rule(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = &Tables::program(bench, random)?;
    bench.hasten_links(16)?;
    // The scoreboard does not follow a time-out that changes under requests.
    bench.stop_judging();
    for (circumstances, periods) in CASES {
        if circumstances.iter().all(|it| it.is_possible(bench)) {
            let ports = [0, 1, 2].map(|step| (bench.focus() + step) % bench.ports());
            Case { tables, ports, circumstances }.run(bench, random, periods)?;
        }
    }
    Ok(())
}

struct Case<'a> {
    tables: &'a Tables,
    /// By role.
    ports: [usize; 3],
    circumstances: &'a [Circumstance],
}

impl Case<'_> {
    fn run(&self, bench: &mut Bench, random: &mut Random, periods: u64) -> Checked {
        let (home, requests) = (self.port(Home), if self.has(IsLast) { GROUP_SLOTS } else { 1 });
        let margin = allowance::BUSY_TIME_OUT + (bench.ports() + 6 * requests) as u64;
        // Filling deep buffers must not use up all the periods that a switch is given.
        let room =
            bench.config.input_buffer_flits(Class::Response) + bench.config.output_buffer_flits();
        let period = (2 * margin).max(4 * room as u64 / PATIENCE_FACTOR);
        let before = self.time_outs(bench)?;
        set(bench, home, GROUP_TIMEOUT, 0)?;
        self.name_neighbours(bench)?;
        let began = self.ask(bench, random, requests)?;
        let is_overdue = self.has(IsOverdue);
        bench.hold_up(if is_overdue { period } else { 0 })?;
        self.circumstances.iter().try_for_each(|&it| self.bring_about(bench, random, it))?;
        if is_overdue {
            answer_another_home(bench, random, self.port(Silent));
            bench.hold_up(allowance::PASSAGE)?;
        }

        let start = bench.cycle();
        let timeout = if is_overdue { period } else { start - began + period };
        set(bench, home, GROUP_TIMEOUT, timeout as u32)?;
        let due = start + periods * period;
        let is_lost = periods < NEVER;
        for (cycle, count) in [(due - margin, 0), (due + margin, requests * usize::from(is_lost))] {
            if cycle < start {
                continue;
            }
            self.wait_until(bench, random, cycle)?;
            let actual = self.time_outs(bench)? - before;
            if actual != count {
                let expected = format!(
                    "{count} time-outs by now, of requests from cycle {began}, in the case {:?}",
                    self.circumstances
                );
                return Err(bench.fail(WrongTimeout, Place::Apb(Some(home)), expected, actual));
            }
        }
        self.restore(bench)
    }

    fn has(&self, circumstance: Circumstance) -> bool {
        self.circumstances.contains(&circumstance)
    }

    fn port(&self, role: Role) -> usize {
        self.ports[role as usize]
    }

    fn member(&self, role: Role) -> usize {
        self.tables.membership.member_at(self.port(role))
    }

    fn time_outs(&self, bench: &mut Bench) -> Checked<usize> {
        Ok(bench.read(Window::Port(self.port(Home) as u8), GROUP_TIMEOUTS)? as usize)
    }

    fn name_neighbours(&self, bench: &mut Bench) -> Checked {
        // In a chip of two ports, the home has the last word.
        for role in [Bystander, Silent, Home] {
            let kind =
                if self.has(IsSwitch(role)) { Neighbour::Switch } else { Neighbour::Endpoint };
            let neighbour = Some(kind(self.member(role)));
            bench.program(|bus| program_neighbour(bus, self.port(role), neighbour))?;
        }
        Ok(())
    }

    /// Returns the cycle in which the copies had left.
    fn ask(&self, bench: &mut Bench, random: &mut Random, requests: usize) -> Checked<u64> {
        if requests > 1 {
            set_group(bench, GROUP, 1 << self.member(Home))?;
            (1..requests).for_each(|_| self.send(bench, random, GROUP));
            await_copies(bench, requests - 1)?;
        }
        let members = 1 << self.member(Silent)
            | u128::from(self.has(BystanderIsAsked)) << self.member(Bystander);
        set_group(bench, GROUP, members)?;
        self.send(bench, random, GROUP);
        let copies = await_copies(bench, members.count_ones() as usize)?;
        let began = bench.cycle();
        for (port, copy) in copies.into_iter().filter(|it| it.0 != self.port(Silent)) {
            bench.send(Stream::response(port), good_answer(random, copy));
            bench.settle()?;
        }
        Ok(began)
    }

    fn send(&self, bench: &mut Bench, random: &mut Random, group: usize) {
        let request = group_packets::sized(random, Kind::MulticastWrite, group, 0);
        bench.send(Stream::request(self.port(Home)), request);
    }

    fn bring_about(&self, bench: &mut Bench, random: &mut Random, it: Circumstance) -> Checked {
        match it {
            FacesNothing => set(bench, self.port(Home), NEIGHBOUR, SWITCH.mask() as u32),
            IsBlocked(role) => self.jam(bench, random, Stream::response(self.port(role))),
            HoldsUp(role) => self.jam(bench, random, Stream::request(self.port(role))),
            HomeStalls => self.jam(bench, random, Stream::response(self.port(Home))),
            CopyWaits => {
                set_group(bench, GROUP + 1, 1 << self.member(Bystander))?;
                self.jam(bench, random, Stream::request(self.port(Bystander)))?;
                self.send(bench, random, GROUP + 1);
                bench.hold_up(allowance::PASSAGE)
            }
            BystanderIsCutOff => {
                control(bench, self.port(Bystander), CUT_OFF)?;
                bench.hold_up(allowance::CUT_OFF)
            }
            PartitionIsEmpty => bench.program(|bus| program_partition(bus, Window::AllPorts, 0, 0)),
            IsSwitch(_) | BystanderIsAsked | IsLast | IsOverdue | Answers(_) => Ok(()),
        }
    }

    /// A port sends to itself and takes nothing, until its output and its input are full.
    fn jam(&self, bench: &mut Bench, random: &mut Random, stream: Stream) -> Checked {
        let id = self.tables.addressing.id(stream.port);
        bench.sinks[stream].stalled = true;
        bench.fill(&[stream], |_| packets::sized(random, stream.class, id, MAX_PACKET_FLITS))
    }

    fn wait_until(&self, bench: &mut Bench, random: &mut Random, cycle: u64) -> Checked {
        while bench.cycle() < cycle {
            for role in [Silent, Bystander].into_iter().filter(|&role| self.has(Answers(role))) {
                answer_another_home(bench, random, self.port(role));
            }
            bench.hold_up(allowance::PASSAGE.min(cycle - bench.cycle()))?;
        }
        Ok(())
    }

    fn restore(&self, bench: &mut Bench) -> Checked {
        set(bench, self.port(Home), GROUP_TIMEOUT, 1)?;
        bench.drain()?;
        take_copies(bench);
        if self.has(BystanderIsCutOff) {
            control(bench, self.port(Bystander), CONNECT)?;
            bench.await_links()?;
        }
        if self.has(PartitionIsEmpty) {
            let ports = bench.every_port();
            bench.program(|bus| program_partition(bus, Window::AllPorts, 0, ports))?;
        }
        reset_members(bench)
    }
}
