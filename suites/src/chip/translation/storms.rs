//! Invalidations that keep coming must not keep a request from its answer.

use std::fmt::Display;

use flitforge_spec::latency::WALK_STEP;
use flitforge_spec::packet::Class;
use flitforge_spec::pages::{CATCH_UP_CYCLES, PageSize, STARVED_TIMEOUT};
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PAGE, TENANT};
use flitforge_spec::registers::{INVALIDATE, TLB_MISSES, WALK_TIMEOUT, Window};
use flitforge_testbench::FailureKind::{Slow, Starved};
use flitforge_testbench::{Bench, Checked, Place, Random, Stop, Stream};
use rand::Rng;

use super::{Spaces, Spot, require};
use crate::allowance;

const TIMEOUT: u64 = 1_500;
/// The cycles that memory takes for a read.
const SLOW: u64 = 200;
const TOO_SLOW: u64 = CATCH_UP_CYCLES as u64 + 100;
const QUICK: u64 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Aim {
    /// The nearest page that is not the request's.
    NextPage,
    OtherTenant,
    ItsPage,
    Everything,
}

pub fn never_starve(bench: &mut Bench, random: &mut Random) -> Checked {
    use Aim::*;
    let mut spaces = Spaces::program(bench, random)?;
    bench.write(Window::Chip, WALK_TIMEOUT, TIMEOUT as u32)?;
    for size in PageSize::ALL {
        // A read that was under way comes first.
        let reads = if size == PageSize::Small { 3 } else { 2 };
        let just_in_time = CATCH_UP_CYCLES as u64 / reads - 2 * WALK_STEP - bench.added_latency();
        for (aim, latency, period) in [
            (NextPage, SLOW, 350),
            (NextPage, SLOW, 0),
            (OtherTenant, SLOW, 0),
            (OtherTenant, TOO_SLOW, 350),
            (ItsPage, QUICK, 0),
            (Everything, QUICK, 0),
            (ItsPage, just_in_time, 0),
            (Everything, just_in_time, 0),
            (ItsPage, SLOW, 350),
            (ItsPage, TOO_SLOW, 350),
            (Everything, TOO_SLOW, 0),
        ] {
            let port = bench.focus();
            let spot = spaces.fresh_page(bench, random, port, size);
            bench.memory().replies[port].latency = latency..=latency;
            let misses = bench.read(Window::Port(port as u8), TLB_MISSES)?;
            let is_unrelated = matches!(aim, NextPage | OtherTenant);
            let outcome = weather(bench, random, &spaces, spot, aim, period, TIMEOUT)?;
            let is_in_time = is_unrelated || latency == QUICK || latency == just_in_time;
            if is_in_time && !outcome.is_translated {
                let expected =
                    format!("a translation, under invalidations of {aim:?} every {period} cycles");
                return Err(starved(bench, port, expected, "a time-out"));
            }
            let head_start = bench.longest_pause() + CATCH_UP_CYCLES as u64 - bench.added_latency();
            if (aim, latency) == (Everything, TOO_SLOW) && outcome.longest_access < head_start {
                let expected = format!("invalidations to wait {head_start} cycles for a lookup");
                return Err(starved(bench, port, expected, outcome.longest_access));
            }
            bench.drain()?;
            if is_unrelated {
                require(bench, TLB_MISSES, port, misses + 1)?;
            }
        }
    }

    if !bench.is_first_round() {
        return Ok(());
    }
    // Not even "no limit" lets them hold it for ever.
    bench.write(Window::Chip, WALK_TIMEOUT, 0)?;
    let spot = spaces.fresh_page(bench, random, 0, PageSize::Small);
    bench.memory().replies[0].latency = TOO_SLOW..=TOO_SLOW;
    weather(bench, random, &spaces, spot, ItsPage, 350, STARVED_TIMEOUT.into()).map(drop)
}

struct Outcome {
    is_translated: bool,
    /// The cycles of the slowest write to `INVALIDATE`.
    longest_access: u64,
}

fn starved(bench: &Bench, port: usize, expected: impl Display, actual: impl Display) -> Stop {
    bench.fail(Starved, Place::Output(Stream::request(port)), expected, actual)
}

/// Sends a request to `spot`, and invalidates until it has left, or has been returned.
fn weather(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &Spaces,
    spot: Spot,
    aim: Aim,
    period: u64,
    timeout: u64,
) -> Checked<Outcome> {
    let page_of = |address: u64| address >> PageSize::Small.offset_bits();
    let (tenant, page) = (u64::from(spaces.tenant(spot.side)), page_of(spot.address));
    let command = match aim {
        Aim::NextPage => {
            TENANT.set(PAGE.set(0, page ^ page_of(1 << spot.size.offset_bits())), tenant)
        }
        Aim::OtherTenant => TENANT.set(ALL_PAGES.mask(), tenant ^ 1),
        Aim::ItsPage => TENANT.set(PAGE.set(0, page), tenant),
        Aim::Everything => ALL_PAGES.mask() | ALL_TENANTS.mask(),
    };
    let (give_up, mut next) = (bench.cycle() + 2 * timeout + 16 * bench.longest_pause(), 0);
    let input = random.random_range(0..bench.ports());
    spaces.send_header(bench, random, input, spot);
    let (sent, mut longest_access) = (bench.cycle(), 0);
    while bench.cycle() < give_up {
        if bench.cycle() >= next {
            let began = bench.cycle();
            bench.write(Window::Port(spot.port as u8), INVALIDATE, command as u32)?;
            (next, longest_access) = (began + period, longest_access.max(bench.cycle() - began));
        } else {
            bench.step()?;
        }
        if let Some(left) = bench.deliveries().first() {
            let is_translated = left.output.class == Class::Request;
            let overstay = (bench.cycle() - sent).saturating_sub(left.latency);
            if is_translated && overstay > bench.longest_pause() + allowance::BUSY_PASSAGE {
                let expected = "the end of an access to INVALIDATE once the lookup has its result";
                let actual = format!("one {overstay} cycles later");
                return Err(bench.fail(Slow, Place::Apb(Some(spot.port)), expected, actual));
            }
            return Ok(Outcome { is_translated, longest_access });
        }
    }
    let expected = format!("an end, under invalidations of {aim:?} every {period} cycles");
    Err(starved(bench, spot.port, expected, "none in twice the time-out"))
}
