//! Who gets an output, and how soon.

use flitforge_spec::packet::header::DESTINATION;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::Window;
use flitforge_testbench::FailureKind::Starved;
use flitforge_testbench::drivers::Pace;
use flitforge_testbench::stimulus::{packets, route};
use flitforge_testbench::{Bench, Checked, PerStream, Place, Random, Stream};
use rand::Rng;

use super::blocking::jam;

pub fn turns(bench: &mut Bench, random: &mut Random) -> Checked {
    let ports = bench.ports();
    let output = bench.focus();
    route(bench, Window::AllPorts, 0, output)?;
    // Behind a jammed output, all inputs load up before the first turn is given.
    let filler = jam(bench, random, 0, output)?;
    const ROUNDS: usize = 4;
    for input in bench.streams().filter(|input| input.port != filler) {
        let longest = MAX_PACKET_FLITS.min(bench.config.input_buffer_flits(input.class) / ROUNDS);
        for _ in 0..ROUNDS {
            let flits = random.random_range(1..=longest);
            bench.send(input, packets::sized(random, input.class, 0, flits));
        }
    }
    bench.settle()?;
    for class in Class::ALL {
        let sink = &mut bench.sinks[Stream { class, port: output }];
        (sink.stalled, sink.pace) = (false, Pace::random(random));
    }

    // By class: the inputs served, from the first that is not the filler.
    let mut served = [Vec::new(), Vec::new()];
    while served.iter().any(|served| served.len() < ROUNDS * ports) && !bench.is_empty() {
        bench.step()?;
        for delivery in bench.deliveries() {
            let (served, input) = (&mut served[delivery.input.class as usize], delivery.input.port);
            if served.len() == ROUNDS * ports || (served.is_empty() && input == filler) {
                continue;
            }
            let this_round = &served[served.len().saturating_sub(ports - 1)..];
            if this_round.contains(&input) {
                let expected = format!("a packet from each other input after {this_round:?}");
                let actual = format!("{}, from input {input} again", delivery.packet);
                return Err(bench.fail(Starved, Place::Output(delivery.output), expected, actual));
            }
            served.push(input);
        }
    }
    bench.sinks.values_mut().for_each(|sink| sink.pace = Pace::Full);
    Ok(())
}

/// The design's bound on a packet's wait at the head of its queue is about 512 cycles a port.
const PATIENCE_PER_PORT: u64 = 640;
const HOG: usize = 0;
const VICTIM: usize = 1;

/// Each port streams the longest packets back to itself, at a phase of its own. A victim that goes
/// to the next port then finds its input and its output free at different times.
pub fn starvation(bench: &mut Bench, random: &mut Random) -> Checked {
    let ports = bench.ports();
    for port in 0..ports {
        route(bench, Window::Port(port as u8), HOG, port)?;
        route(bench, Window::Port(port as u8), VICTIM, (port + 1) % ports)?;
    }
    let hog = |random: &mut Random, input: Stream| {
        packets::sized(random, input.class, HOG, MAX_PACKET_FLITS)
    };
    let hog_for_a_cycle = |bench: &mut Bench, random: &mut Random| {
        bench.streams().for_each(|input| bench.top_up(input, || hog(random, input)));
        bench.step()
    };

    // Stalls of different lengths give each input a backlog, and its phase.
    let buffered = bench.config.output_buffer_flits() as u64;
    let stalls = PerStream::new(ports, |_| buffered + random.random_range(64..128));
    for cycle in 0..buffered + 128 {
        stalls.iter().for_each(|(output, &stall)| bench.sinks[output].stalled = cycle < stall);
        hog_for_a_cycle(bench, random)?;
    }

    // First a lone victim of each class, which no other disturbs, and then one at every input.
    let lone = bench.focus();
    for mut waiting in
        [vec![Stream::request(lone), Stream::response(lone)], Vec::from_iter(bench.streams())]
    {
        for &input in &waiting {
            let flits = random.random_range(1..=MAX_PACKET_FLITS);
            bench.send(input, packets::sized(random, input.class, VICTIM, flits));
        }
        let (sent, limit) = (bench.cycle(), PATIENCE_PER_PORT * ports as u64 + buffered);
        while let Some(&input) = waiting.first() {
            if bench.cycle() - sent > limit {
                let expected =
                    format!("the packet from input {} within {limit} cycles", input.port);
                let place = Place::Output(input.at((input.port + 1) % ports));
                return Err(bench.fail(Starved, place, expected, "it still waits"));
            }
            hog_for_a_cycle(bench, random)?;
            for delivery in bench.deliveries() {
                if delivery.packet.header().get(DESTINATION) == VICTIM as u64 {
                    waiting.retain(|&input| input != delivery.input);
                }
            }
        }
    }
    Ok(())
}
