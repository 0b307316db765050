//! Invalidations that keep coming must not keep a request from its answer.

use flitforge_spec::packet::Class;
use flitforge_spec::pages::{CATCH_UP_CYCLES, PageSize, STARVED_TIMEOUT};
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, PAGE, TENANT};
use flitforge_spec::registers::{INVALIDATE, TLB_MISSES, WALK_TIMEOUT, Window};
use flitforge_testbench::FailureKind::Starved;
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::{Spaces, Spot, require};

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
        for (aim, latency, period) in [
            (NextPage, SLOW, 350),
            (NextPage, SLOW, 0),
            (OtherTenant, SLOW, 0),
            (ItsPage, QUICK, 0),
            (Everything, QUICK, 0),
            (ItsPage, SLOW, 350),
            (ItsPage, TOO_SLOW, 350),
            (Everything, TOO_SLOW, 0),
        ] {
            let port = bench.focus();
            let spot = spaces.fresh_page(bench, random, port, size);
            bench.memory().replies[port].latency = latency..=latency;
            let misses = bench.read(Window::Port(port as u8), TLB_MISSES)?;
            let is_unrelated = matches!(aim, NextPage | OtherTenant);
            let passed = weather(bench, random, &spaces, spot, aim, period, TIMEOUT)?;
            if passed != Some(true) && (passed.is_none() || is_unrelated || latency == QUICK) {
                let expected =
                    format!("a translation, under invalidations of {aim:?} every {period} cycles");
                let actual = if passed.is_some() { "a time-out" } else { "no end" };
                return Err(bench.fail(
                    Starved,
                    Place::Output(Stream::request(port)),
                    expected,
                    actual,
                ));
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
    match weather(bench, random, &spaces, spot, ItsPage, 350, STARVED_TIMEOUT.into())? {
        Some(_) => Ok(()),
        None => Err(bench.fail(Starved, Place::Output(Stream::request(0)), "a time-out", "no end")),
    }
}

/// Sends a request to `spot`, and invalidates until it has left, or has been returned. Says which,
/// unless neither has happened in far more than its time-out.
fn weather(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &Spaces,
    spot: Spot,
    aim: Aim,
    period: u64,
    timeout: u64,
) -> Checked<Option<bool>> {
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
    while bench.cycle() < give_up {
        if bench.cycle() >= next {
            next = bench.cycle() + period;
            bench.write(Window::Port(spot.port as u8), INVALIDATE, command as u32)?;
        } else {
            bench.step()?;
        }
        if let Some(left) = bench.deliveries().first() {
            return Ok(Some(left.output.class == Class::Request));
        }
    }
    Ok(None)
}
