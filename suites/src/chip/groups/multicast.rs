//! Copies with data, and how they share the crossbar.

use flitforge_models::{Memory, is_group_request, program_group};
use flitforge_spec::packet::header::MASKED;
use flitforge_spec::packet::{Class, GROUP_SLOTS, Kind, LINE_FLITS, MAX_PACKET_FLITS};
use flitforge_spec::registers::Window;
use flitforge_testbench::FailureKind::Starved;
use flitforge_testbench::stimulus::{group_packets, packets, set_group};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use super::replies::{Replies, answer_all, dutiful};
use super::{Tables, any_port};
use crate::chip::blocking::jam;

/// Twice that of a unicast packet, since a copy may wait for two outputs in turn.
const PATIENCE_PER_PORT: u64 = 1280;
/// Few enough lone headers of each kind to fit the smallest buffer.
const TURNS: usize = 6;

pub fn every_shape(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    bench.randomize_paces(random);
    let mut inputs = Stream::of_class(Class::Request, bench.ports()).cycle();
    for kind in [Kind::MulticastWrite, Kind::MulticastAtomic] {
        for length in 0..=LINE_FLITS {
            for masked in 0..=u64::from(packets::is_maskable(kind, length)) {
                for (poisoned, input) in [false, true].into_iter().zip(&mut inputs) {
                    let group = tables.groups.any(random);
                    let header = group_packets::sized(random, kind, group, length).header();
                    let request = packets::announced_by(random, header.with(MASKED, masked));
                    bench.send(input, request.with_poison(poisoned));
                }
            }
        }
    }
    let mut memories = vec![Memory::default(); bench.ports()];
    Replies::default().finish(bench, |replies, port, copy| {
        replies.send(port, random.random_range(0..8), memories[port].serve(copy));
    })
}

/// A chip that held one output while it waited for the other would lock up here.
pub fn crossed(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    let (group, ports) = (tables.groups.whole_chip(), bench.ports());
    let first_output = bench.focus();
    set_group(bench, group, tables.members_from(bench, first_output, 2))?;
    for (round, (senders, each)) in [(2, 8), (2, 8), (ports, 3)].into_iter().enumerate() {
        let first = any_port(bench, random);
        for input in (first..first + senders).map(|port| Stream::request(port % ports)) {
            for _ in 0..each {
                let longest = group_packets::sized(random, Kind::MulticastWrite, group, LINE_FLITS);
                bench.send(input, longest);
            }
        }
        // The two outputs would grant in step. With one held back, a packet must be sent twice.
        let late = Stream::request((first_output + round % 2) % ports);
        bench.sinks[late].stalled = true;
        bench.run(8 * MAX_PACKET_FLITS as u64)?;
        bench.sinks[late].stalled = false;
        answer_all(bench, random)?;
        bench.randomize_paces(random);
    }
    Ok(())
}

pub fn beside_unicast(bench: &mut Bench, random: &mut Random) -> Checked {
    let tables = Tables::program(bench, random)?;
    // At each input, the group is the members at that port and at the next.
    let group = tables.groups.whole_chip();
    for port in 0..bench.ports() {
        let (window, members) = (Window::Port(port as u8), tables.members_from(bench, port, 2));
        bench.program(|bus| program_group(bus, window, group, members))?;
    }
    if bench.is_first_round() {
        get_past_floods(bench, random, &tables, Kind::Write)?;
        get_past_floods(bench, random, &tables, Kind::MulticastWrite)?;
    }
    take_turns(bench, random, &tables)?;
    get_past_refusals(bench, random, &tables)
}

/// An input that drops one refused request after another must still send a packet that it holds.
fn get_past_refusals(bench: &mut Bench, random: &mut Random, tables: &Tables) -> Checked {
    let (output, group) = (bench.focus(), tables.groups.whole_chip());
    let destination = tables.addressing.id(output);
    set_group(bench, group, 0)?;
    let input = Stream::request((jam(bench, random, destination, output)? + 1) % bench.ports());
    bench.sinks[Stream::response(output)].stalled = false;
    bench.send(input, packets::sized(random, Class::Request, destination, 1));

    let (began, limit) = (bench.cycle(), PATIENCE_PER_PORT * bench.ports() as u64);
    // On a link, the responses that were jammed take every other cycle.
    let limit = limit + 2 * bench.config.output_buffer_flits() as u64;
    let left = Stream::request(output);
    while !bench.deliveries().iter().any(|each| (each.input, each.output) == (input, left)) {
        if bench.cycle() - began > limit {
            let expected = format!("the packet from input {} within {limit} cycles", input.port);
            return Err(bench.fail(Starved, Place::Output(left), expected, "it still waits"));
        }
        bench.sinks[left].stalled = bench.cycle() - began < 100;
        bench.top_up(input, || group_packets::sized(random, Kind::MulticastWrite, group, 6));
        bench.step()?;
    }
    answer_all(bench, random)
}

/// Each port floods itself with the longest packets of one kind, at a phase of its own. A victim of
/// the other kind from each must still reach the next port.
fn get_past_floods(
    bench: &mut Bench,
    random: &mut Random,
    tables: &Tables,
    flood: Kind,
) -> Checked {
    let (ports, group) = (bench.ports(), tables.groups.whole_chip());
    let write = |random: &mut Random, kind, port: usize| match kind {
        Kind::Write => {
            packets::sized(random, Class::Request, tables.addressing.id(port), MAX_PACKET_FLITS)
        }
        _ => group_packets::sized(random, kind, group, LINE_FLITS),
    };
    let mut replies = Replies::default();
    let mut flood_for_a_cycle = |bench: &mut Bench, random: &mut Random| {
        for port in 0..ports {
            bench.top_up(Stream::request(port), || write(random, flood, port));
        }
        replies.step(bench, dutiful(random, 0))
    };
    let buffered = bench.config.output_buffer_flits() as u64;
    // Multicasts run out of slots before they fill a large output buffer.
    let filling = buffered.min((GROUP_SLOTS * MAX_PACKET_FLITS) as u64);
    let stalls = Vec::from_iter((0..ports).map(|_| filling + random.random_range(32..64)));
    for cycle in 0..=filling + 64 {
        for (port, &stall) in stalls.iter().enumerate() {
            bench.sinks[Stream::request(port)].stalled = cycle < stall;
        }
        flood_for_a_cycle(bench, random)?;
    }

    let victim = if flood == Kind::Write { Kind::MulticastWrite } else { Kind::Write };
    let mut waiting = Vec::from_iter(0..ports);
    for port in 0..ports {
        bench.send(Stream::request(port), write(random, victim, (port + 1) % ports));
    }
    let (sent, limit) = (bench.cycle(), PATIENCE_PER_PORT * ports as u64 + 2 * buffered);
    while let Some(&port) = waiting.first() {
        if bench.cycle() - sent > limit {
            let expected = format!("the {victim} from input {port} within {limit} cycles");
            let place = Place::Output(Stream::request((port + 1) % ports));
            return Err(bench.fail(Starved, place, expected, "it still waits"));
        }
        flood_for_a_cycle(bench, random)?;
        for each in bench.deliveries().iter().filter(|each| each.input != each.output) {
            if each.packet.header().kind() == Some(victim) {
                waiting.retain(|&port| port != each.input.port);
            }
        }
    }
    answer_all(bench, random)
}

/// One input has both kinds waiting for one output, which is jammed until they are all in.
fn take_turns(bench: &mut Bench, random: &mut Random, tables: &Tables) -> Checked {
    let (output, group) = (bench.focus(), tables.groups.whole_chip());
    let destination = tables.addressing.id(output);
    set_group(bench, group, tables.members_from(bench, output, 1))?;
    let input = Stream::request((jam(bench, random, destination, output)? + 1) % bench.ports());
    for turn in 0..2 * TURNS {
        let packet = match turn < TURNS {
            true => packets::sized(random, Class::Request, destination, 1),
            false => group_packets::sized(random, Kind::MulticastWrite, group, 0),
        };
        bench.send(input, packet);
    }
    bench.settle()?;
    bench.sinks.values_mut().for_each(|sink| sink.stalled = false);

    // The first of each kind may have been under way before the other came.
    let (mut unicasts, mut copies) = (0usize, 0);
    while unicasts + copies < 2 * TURNS {
        bench.step()?;
        let Some(next) = bench.deliveries().iter().find(|each| each.input == input) else {
            continue;
        };
        let header = next.packet.header();
        *(if is_group_request(header) { &mut copies } else { &mut unicasts }) += 1;
        if unicasts.abs_diff(copies) > 2 {
            let expected = format!("unicast and multicast from input {} in turn", input.port);
            let actual = format!("{unicasts} of one and {copies} of the other, up to {header}");
            return Err(bench.fail(Starved, Place::Output(next.output), expected, actual));
        }
    }
    answer_all(bench, random)
}
