//! Once a port says that an invalidation is complete, no header leaves it by the old mapping.

use flitforge_models::Rights;
use flitforge_spec::pages::PageSize;
use flitforge_spec::registers::fields::{ALL_PAGES, ALL_TENANTS, INVALIDATING, PAGE, TENANT};
use flitforge_spec::registers::{INVALIDATE, PORT_STATUS, STATUS, TLB_MISSES, Window};
use flitforge_testbench::FailureKind::{Hang, Register};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Spaces, Spot, require};
use crate::allowance;

#[derive(Clone, Copy)]
pub(super) enum Reach {
    Page,
    Tenant,
    Everything,
}

const REACHES: [Reach; 3] = [Reach::Page, Reach::Tenant, Reach::Everything];

pub fn at_any_moment(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut spaces = Spaces::program(bench, random)?;
    let port = bench.focus();
    for size in PageSize::ALL {
        for reach in REACHES {
            at_every_cycle_of_a_miss(bench, random, &mut spaces, (port, size), reach)?;
            if !bench.has_links() {
                behind_a_stalled_output(bench, random, &mut spaces, (port, size), reach)?;
            }
            while_memory_is_silent(bench, random, &mut spaces, (port, size), reach)?;
        }
    }
    several_at_once_at_all_ports(bench, random, &mut spaces)?;
    under_random_traffic(bench, random, &mut spaces)
}

/// Maps `spot` to a new place, and then invalidates it through any address in it.
pub(super) fn invalidate(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &Spaces,
    window: Window,
    spot: Spot,
    reach: Reach,
) -> Checked {
    spaces.map(bench, random, spot, Rights::ALL);
    let (tenant, junk) = (spaces.tenant(spot.side).into(), u128::from(random.random::<u32>()));
    let page = spot.any_address(random) >> PageSize::Small.offset_bits();
    let command = match reach {
        Reach::Page => TENANT.set(PAGE.set(0, page), tenant),
        Reach::Tenant => TENANT.set(PAGE.mask() & junk, tenant) | ALL_PAGES.mask(),
        Reach::Everything => junk | ALL_PAGES.mask() | ALL_TENANTS.mask(),
    };
    bench.write(window, INVALIDATE, command as u32)
}

/// Whether the port that `window` reaches, or any if it reaches all, is still invalidating.
fn is_invalidating(bench: &mut Bench, window: Window) -> Checked<bool> {
    let status = match window {
        Window::Port(_) => bench.read(window, PORT_STATUS)?,
        _ => bench.read(Window::Chip, STATUS)?,
    };
    Ok(INVALIDATING.get(status.into()) == 1)
}

pub fn await_completion(bench: &mut Bench, window: Window) -> Checked {
    let (start, limit) = (bench.cycle(), bench.longest_pause() + allowance::INVALIDATION);
    while is_invalidating(bench, window)? {
        if bench.cycle() - start > limit {
            let actual = format!("invalidating=1 after {limit} cycles");
            return Err(bench.fail(Hang, Place::Apb(None), "the invalidation to complete", actual));
        }
    }
    Ok(())
}

fn any_window(random: &mut Random, port: usize) -> Window {
    if random.random() { Window::Port(port as u8) } else { Window::AllPorts }
}

fn at_every_cycle_of_a_miss(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
    (port, size): (usize, PageSize),
    reach: Reach,
) -> Checked {
    bench.memory().replies[port].latency = 2..=2;
    let input = random.random_range(0..bench.ports());
    // It ends a few cycles after the first offset at which the first request has already left.
    let (mut offset, mut past_the_fill) = (0, 0);
    while past_the_fill < 4 {
        let spot = spaces.fresh_page(bench, random, port, size);
        for spot in [spot, spot.twin(), spot] {
            spaces.send_header(bench, random, input, spot);
        }
        let before = bench.sinks[Stream::request(port)].flits_taken();
        bench.run(offset)?;
        past_the_fill += u32::from(bench.sinks[Stream::request(port)].flits_taken() > before);
        let window = any_window(random, port);
        invalidate(bench, random, spaces, window, spot, reach)?;
        await_completion(bench, window)?;
        for spot in [spot, spot.twin()] {
            spaces.send_header(bench, random, input, spot);
        }
        bench.run_until(Bench::is_empty)?;
        offset += 1;
    }
    Ok(())
}

/// The output stalls with a header on offer, or within a packet, and more wait behind it.
fn behind_a_stalled_output(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
    (port, size): (usize, PageSize),
    reach: Reach,
) -> Checked {
    let (output, input) = (Stream::request(port), random.random_range(0..bench.ports()));
    for flits_taken in 0..3 {
        let spot = spaces.fresh_page(bench, random, port, size);
        bench.sinks[output].stalled = true;
        let first = spaces.write(random, input, spot, 2);
        bench.send(Stream::request(input), first);
        (0..4).for_each(|_| spaces.send_header(bench, random, input, spot));
        bench.run(allowance::MISS)?;
        let goal = bench.sinks[output].flits_taken() + flits_taken;
        bench.sinks[output].stalled = false;
        bench.run_until(|bench| bench.sinks[output].flits_taken() == goal)?;
        bench.sinks[output].stalled = true;
        bench.run(4)?;

        invalidate(bench, random, spaces, Window::Port(port as u8), spot, reach)?;
        bench.run(bench.longest_pause() + 16)?;
        for window in [Window::Port(port as u8), Window::AllPorts] {
            if !is_invalidating(bench, window)? && flits_taken != 1 {
                let expected = "invalidating=1 while a header with the old mapping is on offer";
                return Err(bench.fail(
                    Register,
                    Place::Apb(Some(port)),
                    expected,
                    "invalidating=0",
                ));
            }
        }
        // One flit at a time, so that a completion between any two is seen.
        while !bench.is_empty() {
            bench.sinks[output].stalled = false;
            bench.step()?;
            bench.sinks[output].stalled = true;
            bench.run(2)?;
            is_invalidating(bench, any_window(random, port))?;
        }
        bench.sinks[output].stalled = false;
        await_completion(bench, Window::AllPorts)?;
    }
    Ok(())
}

/// Completion does not wait for the reply, which has the old mapping when it comes.
fn while_memory_is_silent(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
    (port, size): (usize, PageSize),
    reach: Reach,
) -> Checked {
    let spot = spaces.fresh_page(bench, random, port, size);
    spaces.send(bench, random, port, spot);
    // The last read of the walk.
    for _ in 0..if size == PageSize::Small { 2 } else { 1 } {
        for owes in [false, true] {
            while bench.memory().owes(port) != owes {
                bench.step()?;
            }
        }
    }
    bench.memory().replies[port].silent = true;
    let window = any_window(random, port);
    invalidate(bench, random, spaces, window, spot, reach)?;
    await_completion(bench, window)?;
    bench.memory().wake();
    bench.run_until(Bench::is_empty)
}

fn several_at_once_at_all_ports(
    bench: &mut Bench,
    random: &mut Random,
    spaces: &mut Spaces,
) -> Checked {
    let ports = bench.ports();
    let [small, large] = PageSize::ALL.map(|size| spaces.same_page_everywhere(bench, random, size));
    let at_all_ports = |spot: Spot| (0..ports).map(move |port| Spot { port, ..spot });
    let visit = |bench: &mut Bench, random: &mut Random, spots: &[Spot]| {
        for spot in spots.iter().flat_map(|&spot| at_all_ports(spot)) {
            spaces.send_header(bench, random, spot.port, spot);
        }
        bench.run_until(Bench::is_empty)
    };
    // Each write but the first comes while the TLBs still remove entries for the one before.
    for commands in [
        [(small.twin(), Reach::Tenant), (small, Reach::Page), (large, Reach::Page)],
        [(large, Reach::Page), (small, Reach::Page), (large.twin(), Reach::Page)],
        [(small, Reach::Page), (large, Reach::Tenant), (large.twin(), Reach::Tenant)],
    ] {
        let spots = commands.map(|(spot, _)| spot);
        visit(bench, random, &spots)?;
        for (spot, reach) in commands {
            at_all_ports(spot).for_each(|spot| spaces.map(bench, random, spot, Rights::ALL));
            invalidate(bench, random, spaces, Window::AllPorts, spot, reach)?;
        }
        await_completion(bench, Window::AllPorts)?;
        visit(bench, random, &[spots[2], spots[1], spots[0]])?;
    }

    // A write to one port's window leaves the others' entries in place.
    visit(bench, random, &[small])?;
    let misses = bench.read(Window::Port(1), TLB_MISSES)?;
    invalidate(
        bench,
        random,
        spaces,
        Window::Port(0),
        Spot { port: 0, ..small },
        Reach::Everything,
    )?;
    await_completion(bench, Window::Port(0))?;
    visit(bench, random, &[small])?;
    require(bench, TLB_MISSES, 1, misses)
}

fn under_random_traffic(bench: &mut Bench, random: &mut Random, spaces: &mut Spaces) -> Checked {
    let port = bench.focus();
    let pages = PageSize::ALL.map(|size| spaces.fresh_page(bench, random, port, size));
    let spots = Vec::from_iter(pages.into_iter().flat_map(|spot| [spot, spot.twin()]));
    let any = |random: &mut Random| *spots.choose(random).expect("there are pages");
    for _ in 0..4 {
        bench.randomize_paces(random);
        bench.memory().randomize_pace(20);
        for _ in 0..8 {
            for _ in 0..6 {
                let (input, spot) = (random.random_range(0..bench.ports()), any(random));
                if random.random() {
                    spaces.send(bench, random, input, spot);
                } else {
                    spaces.send_header(bench, random, input, spot);
                }
            }
            bench.run(random.random_range(0..60))?;
            let (window, spot) = (any_window(random, port), any(random));
            let reach = REACHES[random.random_range(0..3)];
            invalidate(bench, random, spaces, window, spot, reach)?;
            await_completion(bench, window)?;
        }
    }
    Ok(())
}
