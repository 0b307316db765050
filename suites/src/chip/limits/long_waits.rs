//! Time-outs run out at their values after reset. The ports wait side by side, and so do their timers.

use flitforge_models::{Neighbour, program_group, program_neighbour};
use flitforge_spec::config::Feature;
use flitforge_spec::link::State;
use flitforge_spec::packet::header::ADDRESS;
use flitforge_spec::packet::{Class, Kind};
use flitforge_spec::registers::fields::CONNECT;
use flitforge_spec::registers::{
    GROUP_TIMEOUT, GROUP_TIMEOUTS, Register, SNAPSHOT, STALL_TIMEOUT, STALLS, TRANSLATION,
    UNDELIVERED_REQUESTS, WALK_TIMEOUT, Window,
};
use flitforge_testbench::FailureKind::{self, BrokenLink, WrongTimeout};
use flitforge_testbench::stimulus::{
    AddressSpaces, Addressing, Membership, group_packets, packets, set_group,
};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use super::Stall;
use super::link_timers::{self, Errors};
use crate::allowance;
use crate::chip::access::control;
use crate::chip::groups::replies::await_copies;

/// The fabric manager's time-out, and the chip's after reset.
const LONG: u32 = 1 << 20;

pub fn run_out(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    if bench.has_links() {
        link_timers::run_out(bench, random, &addressing)?;
    }
    if bench.config.has(Feature::Supervision) {
        walks_and_responses(bench, random, &addressing)?;
    }
    groups_and_requests(bench, random, &addressing)
}

/// A time-out that each port shows in a counter.
struct Due {
    /// Not this one, which waits for a switch.
    patient: Option<usize>,
    limit: Register,
    value: u32,
    counter: Register,
    /// The cycles between which the waits began.
    began: [u64; 2],
}

impl Due {
    /// Runs until just before it, and then until just after.
    fn check(&self, bench: &mut Bench) -> Checked {
        let reads = 6 * bench.tried_ports().count() as u64;
        let late = allowance::TIME_OUT + allowance::MISS + bench.ports() as u64;
        for (count, cycle) in [(0, self.began[0] - reads), (1, self.began[1] + late)] {
            hold_until(bench, cycle + u64::from(self.value))?;
            for port in bench.tried_ports() {
                self.require(bench, port, if self.patient == Some(port) { 0 } else { count })?;
            }
        }
        bench.note_expiry(self.limit, self.value);
        Ok(())
    }

    fn require(&self, bench: &mut Bench, port: usize, count: u32) -> Checked {
        let actual = bench.read(Window::Port(port as u8), self.counter)?;
        if actual == count {
            return Ok(());
        }
        let (counter, limit) = (self.counter.name, self.limit.name);
        let expected = format!("{count} in {counter} by now, as {limit} is {}", self.value);
        Err(bench.fail(WrongTimeout, Place::Apb(Some(port)), expected, actual))
    }
}

fn hold_until(bench: &mut Bench, cycle: u64) -> Checked {
    bench.hold_up(cycle.saturating_sub(bench.cycle()))
}

/// A stalled response output would stop a group's clock, so its timer runs beside the walks'.
fn walks_and_responses(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    let value = WALK_TIMEOUT.reset.of(bench.config);
    let mut walks = None;
    if bench.config.has(Feature::Translation) {
        let spaces =
            AddressSpaces::program(bench, bench.tried_ports().map(|port| 1 << port).sum())?;
        let request = |random: &mut Random, port| {
            let id = addressing.id(port);
            packets::sent_by(id, packets::sized(random, Class::Request, id, 1))
        };
        let hits = Vec::from_iter(bench.tried_ports().map(|port| (port, request(random, port))));
        for (port, hit) in &hits {
            spaces.cover(bench, random, 0, 1 << port, hit.header());
            bench.send(Stream::request(*port), hit.clone());
        }
        bench.drain()?;
        let first = bench.cycle();
        // The hit waits behind the miss, and so has a latency of just over a power of two.
        for (port, hit) in hits {
            bench.memory().replies[port].silent = true;
            let elsewhere =
                hit.header().with(ADDRESS, hit.header().get(ADDRESS) ^ 1 << (ADDRESS.width - 1));
            bench.send(Stream::request(port), hit.clone().with_header(elsewhere));
            bench.send(Stream::request(port), hit);
        }
        let began = [first, first + bench.ports() as u64];
        walks = Some(Due {
            patient: None,
            limit: WALK_TIMEOUT,
            value,
            counter: UNDELIVERED_REQUESTS,
            began,
        });
    }
    let stalls = Vec::from_iter(bench.tried_ports().map(|port| Stall::all_at(bench, port)[1]));
    stall(bench, random, addressing, &stalls, value + margin(bench), |bench| {
        walks.map_or(Ok(()), |walks| walks.check(bench))
    })?;
    bench.drain()?;
    if bench.config.has(Feature::Translation) {
        bench.write(Window::AllPorts, TRANSLATION, 0)?;
    }
    bench.tried_ports().try_for_each(|port| control(bench, port, CONNECT))?;
    bench.await_links()
}

/// Between two kinds of time-out, for the reads of the first.
fn margin(bench: &Bench) -> u32 {
    (400 + 16 * bench.ports()) as u32
}

fn groups_and_requests(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    let (mut groups, patient) = (None, bench.focus());
    let (switch, has_switch) = ((patient + 1) % bench.ports(), bench.config.has(Feature::Groups));
    if has_switch {
        Membership::program_in_order(bench, addressing)?;
        set_group(bench, 0, 1 << patient)?;
        // Until the time-out is written, a switch counts as busy.
        bench.program(|bus| {
            program_neighbour(bus, switch, Some(Neighbour::Switch(switch)))?;
            program_group(bus, Window::Port(patient as u8), 0, 1 << switch)
        })?;
        bench.copies = Some(Default::default());
        let first = bench.cycle();
        for port in bench.tried_ports() {
            bench.send(Stream::request(port), group_packets::sized(random, Kind::LoadReduce, 0, 1));
        }
        await_copies(bench, bench.tried_ports().count())?;
        groups = Some(Due {
            patient: Some(patient),
            limit: GROUP_TIMEOUT,
            value: LONG,
            counter: GROUP_TIMEOUTS,
            began: [first, bench.cycle()],
        });
        bench.settle()?;
    }
    let mut errors = None;
    let wait = |bench: &mut Bench| {
        if bench.has_links() {
            let end =
                groups.as_ref().map_or(bench.cycle(), |groups| groups.began[0]) + u64::from(LONG);
            errors = Some(Errors::begin(bench, end - 2 * u64::from(margin(bench)))?);
        }
        let Some(groups) = groups else { return Ok(()) };
        groups.check(bench)?;
        bench.program(|bus| program_neighbour(bus, switch, Some(Neighbour::Endpoint(switch))))?;
        bench.hold_up(allowance::TIME_OUT)?;
        groups.require(bench, patient, 1)
    };
    if !bench.config.has(Feature::Supervision) {
        return wait(bench);
    }
    // The ports take the other streams in turn.
    let kinds = |bench: &Bench, port| {
        Vec::from_iter(
            Stall::all_at(bench, port)
                .into_iter()
                .filter(|it| it.is_input || it.stream.class == Class::Request),
        )
    };
    let stalls = (bench.focus()..)
        .zip(bench.tried_ports())
        .map(|(turn, port)| kinds(bench, port).into_iter().cycle().nth(turn));
    // A switch that holds up a request is busy in any case.
    let is_hidden = |it: &Stall| has_switch && !it.is_input && it.stream.port == switch;
    let stalls = Vec::from_iter(stalls.flatten().filter(|it| !is_hidden(it)));
    stall(bench, random, addressing, &stalls, LONG + margin(bench), wait)?;
    // The causes are read next, and what a cut-off port drops adds one.
    bench.drain()?;
    errors.map_or(Ok(()), |errors| errors.finish(bench))?;
    count_stalls(bench, &stalls)
}

/// Runs `meanwhile`, and then until each port is cut off. On streams the bench knows the very cycle.
fn stall(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    stalls: &[Stall],
    limit: u32,
    meanwhile: impl FnOnce(&mut Bench) -> Checked,
) -> Checked {
    bench.write(Window::AllPorts, STALL_TIMEOUT, limit)?;
    Stall::begin_all(bench, random, addressing, stalls)?;
    let due = bench.cycle() + u64::from(limit);
    meanwhile(bench)?;
    hold_until(bench, due - allowance::CUT_OFF)?;
    let ports = stalls.iter().map(|stall| stall.stream.port);
    if bench.has_links() {
        ports.clone().try_for_each(|port| bench.expect_stall(port))?;
    }
    hold_until(bench, due + allowance::CUT_OFF)?;
    let is_connected = |&port: &usize| {
        bench.lines.get(port).map_or(!bench.is_cut_off(port), |it| it.chip_state() != State::Down)
    };
    if let Some(port) = ports.into_iter().find(is_connected) {
        return Err(bench.fail(
            BrokenLink,
            Place::Link(port),
            format!("a cut-off after {limit} cycles"),
            "none",
        ));
    }
    stalls.iter().for_each(|stall| stall.end(bench));
    bench.note_expiry(STALL_TIMEOUT, limit);
    Ok(())
}

/// On a link, the bench only bounds that count from above.
fn count_stalls(bench: &mut Bench, stalls: &[Stall]) -> Checked {
    if !bench.config.has(Feature::Telemetry) {
        return Ok(());
    }
    bench.write(Window::AllPorts, SNAPSHOT, 1)?;
    for port in stalls.iter().filter(|stall| !stall.is_input).map(|stall| stall.stream.port) {
        let counted = bench.read(Window::Port(port as u8), STALLS)?;
        if counted < LONG {
            return Err(bench.fail(
                FailureKind::Register,
                Place::Apb(Some(port)),
                format!("at least {LONG} in STALLS"),
                counted,
            ));
        }
    }
    Ok(())
}
