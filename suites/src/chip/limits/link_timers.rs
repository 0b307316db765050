//! A link's time-out, tries and errors, each with every bit set.

use std::cell::Cell;
use std::rc::Rc;

use flitforge_spec::link::{ALIGNING_WORDS, State};
use flitforge_spec::packet::Class;
use flitforge_spec::registers::fields::{ERRORS, SPAN};
use flitforge_spec::registers::{
    CRC_ERRORS, FAULT_CAUSES, LINK_ERROR_LIMIT, LINK_TIMEOUT, LINK_TRIES, REPLAYS, Window,
};
use flitforge_testbench::FailureKind::BrokenLink;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use crate::allowance;
use crate::chip::access::set;

/// Longer than a run and a packet.
const SHORT_TIMEOUT: u32 = 40;
/// From one error to the next, for which the receiver must have aligned again.
const ERROR_CYCLES: u64 = ALIGNING_WORDS as u64 + 1;

pub fn run_out(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    let (timeout, tries) = (LINK_TIMEOUT.mask(), LINK_TRIES.mask());
    let patience = bench.lines[0].peer.settings.timeout;
    for port in bench.tried_ports() {
        set(bench, port, LINK_TIMEOUT, timeout)?;
        set(bench, port, LINK_TRIES, tries)?;
        // Only the chip is to give up.
        bench.lines[port].peer.settings.timeout = u32::MAX;
        bench.lines[port].from_chip.is_pulled = true;
    }
    // The neighbour's error asks for a try, which has nothing to send again.
    bench.run(allowance::PASSAGE)?;
    for port in bench.tried_ports() {
        let id = addressing.id(port);
        bench.send(Stream::request(port), packets::sized(random, Class::Request, id, 1));
    }
    let slack = allowance::PASSAGE + 6 * bench.tried_ports().count() as u64;
    for (cycles, replays) in [(u64::from(timeout) - slack, 0), (2 * slack, 1)] {
        bench.hold_up(cycles)?;
        require_replays(bench, replays)?;
    }
    bench.tried_ports().try_for_each(|port| set(bench, port, LINK_TIMEOUT, SHORT_TIMEOUT))?;
    bench.hold_up(u64::from((tries + 2) * (SHORT_TIMEOUT + 2)))?;
    require_state(bench, State::Down, "after its last try")?;
    require_replays(bench, tries)?;
    bench.note_expiry(LINK_TRIES, tries);

    for port in bench.tried_ports() {
        (bench.lines[port].peer.settings.timeout, bench.lines[port].from_chip.is_pulled) =
            (patience, false);
        set(bench, port, LINK_TIMEOUT, patience)?;
    }
    bench.await_links()?;
    bench.drain()?;
    stays_down(bench, timeout)?;
    bench.write(Window::AllPorts, LINK_TIMEOUT, patience)?;
    bench.write(Window::AllPorts, LINK_TRIES, LINK_TRIES.reset.of(bench.config))?;
    bench.lines.iter_mut().for_each(|line| line.may_fail = false);
    Ok(())
}

fn stays_down(bench: &mut Bench, timeout: u32) -> Checked {
    bench.tried_ports().try_for_each(|port| set(bench, port, LINK_TIMEOUT, timeout))?;
    for (is_cut_off, cycles) in
        [(true, allowance::FOLLOWING), (false, u64::from(timeout) - allowance::FOLLOWING)]
    {
        bench.tried_ports().for_each(|port| bench.lines[port].peer.settings.cut_off = is_cut_off);
        bench.hold_up(cycles)?;
    }
    require_state(bench, State::Down, "for LINK_TIMEOUT")?;
    bench.hold_up(2 * allowance::FOLLOWING)?;
    require_state(bench, State::Up, "after LINK_TIMEOUT")?;
    bench.note_expiry(LINK_TIMEOUT, timeout);
    bench.await_links()
}

fn require_replays(bench: &mut Bench, replays: u32) -> Checked {
    bench
        .tried_ports()
        .try_for_each(|port| bench.expect_register(Window::Port(port as u8), REPLAYS, replays))
}

fn require_state(bench: &Bench, state: State, when: &str) -> Checked {
    let other = bench.tried_ports().find(|&port| bench.lines[port].chip_state() != state);
    other.map_or(Ok(()), |port| {
        let actual = format!("state={}", bench.lines[port].chip_state());
        Err(bench.fail(BrokenLink, Place::Link(port), format!("state={state} {when}"), actual))
    })
}

/// As many errors as `LINK_ERROR_LIMIT` can ask for, as fast as they can come, in one window.
pub struct Errors {
    /// By port: how many its cable has still to make.
    budgets: Vec<(usize, Rc<Cell<u64>>)>,
}

impl Errors {
    /// The first of them come from now until about the cycle `pause`.
    pub fn begin(bench: &mut Bench, pause: u64) -> Checked<Self> {
        let span = (ERRORS.max() * ERROR_CYCLES).ilog2() + 1;
        bench.write(
            Window::AllPorts,
            LINK_ERROR_LIMIT,
            SPAN.set(ERRORS.mask(), span.into()) as u32,
        )?;
        let count = (pause - bench.cycle()) / ERROR_CYCLES;
        let budgets =
            Vec::from_iter(bench.tried_ports().map(|port| (port, Rc::new(Cell::new(count)))));
        for (port, budget) in budgets.clone() {
            let mut phases = (0..ERROR_CYCLES).cycle();
            bench.lines[port].tamper_to_chip = Some(Box::new(move |word| {
                let errs = phases.next() == Some(0) && budget.get() > 0;
                budget.set(budget.get() - u64::from(errs));
                Some(word ^ u128::from(errs))
            }));
        }
        Ok(Self { budgets })
    }

    /// The bench knows which error must log the fault, and holds each read against that.
    pub fn finish(self, bench: &mut Bench) -> Checked {
        bench.hold_up(allowance::REALIGNMENT)?;
        for errors in [ERRORS.max() - 2, 1, 1, 1, 1] {
            let mut most = 0;
            for (port, budget) in &self.budgets {
                let window = Window::Port(*port as u8);
                bench.read(window, FAULT_CAUSES)?;
                let counted = u64::from(bench.read(window, CRC_ERRORS)?);
                budget.set(if errors > 1 { errors.saturating_sub(counted) } else { errors });
                most = most.max(budget.get());
            }
            bench.hold_up((most + 1) * ERROR_CYCLES + allowance::REALIGNMENT)?;
        }
        Ok(())
    }
}
