//! Links that fail, beside others that do not.

use flitforge_models::link::sealed;
use flitforge_models::{Packet, Reduction};
use flitforge_spec::link::State;
use flitforge_spec::link::control::STATE;
use flitforge_spec::packet::header::KIND;
use flitforge_spec::packet::{Class, DataType, Flit, LINE_FLITS, MAX_PACKET_FLITS, Operation};
use flitforge_spec::registers::fields::{CONNECT, CUT_OFF};
use flitforge_spec::registers::{INTERRUPT_ENABLE, LINK_TRIES, REPLAYS};
use flitforge_testbench::FailureKind::{BrokenLink, Starved};
use flitforge_testbench::stimulus::{group_packets, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::value_at;
use crate::allowance;
use crate::chip::access::{control, set};
use crate::chip::traffic::Chatter;

/// A flit that the cable never lets through.
const CURSED: Flit = 0xbad;
const PULLS: usize = 3;

pub fn hopeless_packet(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut chatter = Chatter::program(bench, random)?;
    let (port, tries) = (bench.focus(), LINK_TRIES.reset.of(bench.config));
    let id = chatter.addressing.id(port);
    set(bench, port, INTERRUPT_ENABLE, u32::MAX)?;
    for is_outward in [true, false] {
        let line = &mut bench.lines[port];
        let tamper = if is_outward { &mut line.tamper_from_chip } else { &mut line.tamper_to_chip };
        *tamper = Some(Box::new(|word| Some(if word == CURSED { !word } else { word })));
        line.may_fail = true;
        let header = packets::sized(random, Class::Request, id, 2).header();
        chatter.send(bench, Stream::request(port), Packet::new(header, vec![CURSED]));
        others_go_on(bench, random, &mut chatter)?;

        (bench.lines[port].tamper_from_chip, bench.lines[port].tamper_to_chip) = (None, None);
        bench.await_links()?;
        chatter.finish(bench)?;
        // In the second round it is the peer that tries, so the count stays.
        let replays = value_at(bench, port, REPLAYS)?;
        if replays != tries {
            return Err(bench.fail(
                BrokenLink,
                Place::Link(port),
                format!("{tries} replays"),
                replays,
            ));
        }
        bench.check_counters()?;
    }
    Ok(())
}

/// The port whose link fails, and the next.
fn pair(bench: &Bench) -> (usize, usize) {
    (bench.focus(), (bench.focus() + 1) % bench.ports())
}

fn take_neighbour_down(bench: &mut Bench, port: usize) {
    (bench.lines[port].may_fail, bench.lines[port].peer.settings.cut_off) = (true, true);
}

/// From then on, an outage is a failure again.
fn await_recovery(bench: &mut Bench, port: usize) -> Checked {
    bench.await_links()?;
    bench.lines[port].may_fail = false;
    Ok(())
}

/// Runs until the chip has taken the link down. The next port sends to itself, and must keep getting that.
fn others_go_on(bench: &mut Bench, random: &mut Random, chatter: &mut Chatter) -> Checked {
    let (port, other) = pair(bench);
    let (input, id) = (Stream::request(other), chatter.addressing.id(other));
    let (start, mut latest) = (bench.cycle(), bench.cycle());
    // A small input fills with the packets that wait for the failing link.
    let has_room = bench.config.input_buffer_flits(input.class) >= 16 * MAX_PACKET_FLITS;
    let settings = &bench.lines[port].peer.settings;
    let limit = u64::from(settings.timeout) * u64::from(settings.tries + 3);
    while bench.lines[port].chip_state() == State::Up {
        if bench.cycle() - start > limit {
            return Err(bench.fail(
                BrokenLink,
                Place::Link(port),
                "the link to go down",
                format!("state=up after {limit} cycles"),
            ));
        } else if has_room && bench.cycle() - latest > allowance::BUSY_PASSAGE {
            let actual = format!("none for {} cycles", allowance::BUSY_PASSAGE);
            return Err(bench.fail(
                Starved,
                Place::Output(input),
                format!("packets, though link {port} fails"),
                actual,
            ));
        } else if bench.cycle().is_multiple_of(16) {
            chatter.send(bench, input, packets::sized(random, input.class, id, 2));
        }
        bench.step()?;
        if bench.deliveries().iter().any(|each| each.output == input) {
            latest = bench.cycle();
        }
    }
    Ok(())
}

/// The cable is pulled both ways or one way, in traffic, and with a load-reduce of all ports under way.
pub fn pulled_cable(bench: &mut Bench, random: &mut Random) -> Checked {
    let mut chatter = Chatter::program(bench, random)?;
    bench.hasten_links(2)?;
    let (port, other) = pair(bench);
    for pull in 0..PULLS {
        (0..100).try_for_each(|_| chatter.step(bench, random))?;
        if let Some(group) = chatter.groups.as_ref().map(|groups| groups.whole_chip()) {
            let sum = Reduction::new(Operation::Add, DataType::F32).expect("floats add");
            for home in [port, other] {
                chatter.send(
                    bench,
                    Stream::request(home),
                    group_packets::load_reduce(random, sum, group, LINE_FLITS),
                );
            }
        }
        (0..random.random_range(20..70)).try_for_each(|_| chatter.step(bench, random))?;

        let line = &mut bench.lines[port];
        line.pull(true);
        (line.to_chip.is_pulled, line.from_chip.is_pulled) = (pull % 3 != 1, pull % 3 != 2);
        others_go_on(bench, random, &mut chatter)?;
        // What is sent to it now is returned or dropped, and holds nothing up.
        let timeout = bench.lines[port].peer.settings.timeout;
        (0..300.max(timeout + 64)).try_for_each(|_| chatter.step(bench, random))?;
        if bench.lines[port].to_chip.is_pulled && bench.lines[port].chip_state() != State::Down {
            let expected = "state=down until it hears its neighbour";
            return Err(bench.fail(BrokenLink, Place::Link(port), expected, "it has restarted"));
        }
        bench.lines[port].pull(false);
        await_recovery(bench, port)?;
        (0..100).try_for_each(|_| chatter.step(bench, random))?;
        chatter.finish(bench)?;
    }
    neighbour_goes_down(bench, port)?;
    cut_off_on_the_way_up(bench, port)?;
    hears_nothing(bench, random, &mut chatter)?;
    never_hears_up(bench, random, &mut chatter)?;
    for input in Class::ALL.map(|class| Stream { class, port }) {
        let id = chatter.addressing.id(other);
        bench.sinks[input.at(other)].stalled = true;
        bench.fill(&[input], |_| packets::sized(random, input.class, id, MAX_PACKET_FLITS))?;
        stays_down_while_full(bench, port)?;
    }
    (0..100).try_for_each(|_| chatter.step(bench, random))?;
    chatter.finish(bench)
}

/// The chip must follow at once, and not only when its own tries have run out.
fn neighbour_goes_down(bench: &mut Bench, port: usize) -> Checked {
    bench.drain()?;
    take_neighbour_down(bench, port);
    bench.run(allowance::FOLLOWING)?;
    if bench.lines[port].chip_state() != State::Down {
        let actual = format!("state=up after {} cycles", allowance::FOLLOWING);
        return Err(bench.fail(BrokenLink, Place::Link(port), "state=down, as it hears", actual));
    }
    bench.lines[port].peer.settings.cut_off = false;
    await_recovery(bench, port)
}

/// The neighbour stays down, so the chip is ready until its cut-off.
fn cut_off_on_the_way_up(bench: &mut Bench, port: usize) -> Checked {
    let timeout = u64::from(bench.lines[port].peer.settings.timeout);
    take_neighbour_down(bench, port);
    bench.hold_up(allowance::FOLLOWING + 2 * timeout)?;
    let before = bench.lines[port].chip_state();
    control(bench, port, CUT_OFF)?;
    bench.hold_up(allowance::FOLLOWING)?;
    let states = [before, bench.lines[port].chip_state()];
    if states != [State::Ready, State::Down] {
        let expected = "state=ready as it hears `down`, and state=down once it is cut off";
        return Err(bench.fail(BrokenLink, Place::Link(port), expected, format!("{states:?}")));
    }
    bench.lines[port].peer.settings.cut_off = false;
    control(bench, port, CONNECT)?;
    await_recovery(bench, port)
}

/// The link is idle, and its neighbour never says that it has given up.
fn hears_nothing(bench: &mut Bench, random: &mut Random, chatter: &mut Chatter) -> Checked {
    let port = bench.focus();
    (bench.lines[port].may_fail, bench.lines[port].to_chip.is_pulled) = (true, true);
    others_go_on(bench, random, chatter)?;
    bench.lines[port].pull(false);
    await_recovery(bench, port)?;
    chatter.finish(bench)
}

/// The neighbour's words go on saying `ready`. So their credit is none, and the chip must give up.
fn never_hears_up(bench: &mut Bench, random: &mut Random, chatter: &mut Chatter) -> Checked {
    let (port, other) = pair(bench);
    take_neighbour_down(bench, port);
    bench.run(allowance::FOLLOWING)?;
    bench.lines[port].peer.settings.cut_off = false;
    bench.lines[port].tamper_to_chip = Some(Box::new(|word| {
        let says_up = KIND.get(word) == 0 && STATE.get(word) == State::Up.code();
        Some(if says_up { sealed(&[], STATE.set(word, State::Ready.code())) } else { word })
    }));
    bench.await_links()?;
    let id = chatter.addressing.id(port);
    chatter.send(bench, Stream::request(other), packets::sized(random, Class::Request, id, 1));
    let accepted = bench.lines[port].peer.packets_accepted();
    others_go_on(bench, random, chatter)?;
    if bench.lines[port].peer.packets_accepted() != accepted {
        let expected = "no packet, as no word that says `up` has given credit";
        return Err(bench.fail(BrokenLink, Place::Link(port), expected, "it has sent one"));
    }
    bench.lines[port].tamper_to_chip = None;
    await_recovery(bench, port)?;
    chatter.finish(bench)
}

/// A link that came up with packets in its buffers would give credit for room that it lacks.
fn stays_down_while_full(bench: &mut Bench, port: usize) -> Checked {
    let timeout = u64::from(bench.lines[port].peer.settings.timeout);
    take_neighbour_down(bench, port);
    bench.hold_up(timeout)?;
    bench.lines[port].peer.settings.cut_off = false;
    bench.hold_up(2 * timeout)?;
    if bench.lines[port].chip_state() != State::Down {
        let expected = "state=down until its buffers are empty";
        return Err(bench.fail(BrokenLink, Place::Link(port), expected, "it has restarted"));
    }
    bench.sinks.values_mut().for_each(|sink| sink.stalled = false);
    await_recovery(bench, port)?;
    bench.drain()
}
