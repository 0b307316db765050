//! What a full buffer or a stalled output may hold up, and what it may not.

use flitforge_spec::config::Feature;
use flitforge_spec::latency;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::Window;
use flitforge_testbench::FailureKind::Capacity;
use flitforge_testbench::drivers::Pace;
use flitforge_testbench::stimulus::{Addressing, packets, route};
use flitforge_testbench::{Bench, Checked, PerStream, Place, Random, Stream};
use rand::Rng;

pub fn full_buffers(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    // Lone headers make the most packets that a buffer can hold.
    fill_every_input(bench, random, &addressing, |_| 1)?;
    bench.drain()?;
    fill_every_input(bench, random, &addressing, |random| {
        random.random_range(1..=MAX_PACKET_FLITS)
    })?;

    // The inputs stay full while the outputs take flits at their own paces.
    bench.sinks.values_mut().for_each(|sink| sink.stalled = false);
    bench.sinks.values_mut().for_each(|sink| sink.pace = Pace::random(random));
    for _ in 0..400 {
        for input in bench.streams() {
            bench.top_up(input, || {
                let destination = addressing.any_id(random);
                packets::unicast(random, input.class, destination)
            });
        }
        bench.step()?;
    }
    Ok(())
}

/// Shows that the packets so far have left no room taken.
pub fn check_capacity(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    bench.drain()?;
    fill_every_input(bench, random, addressing, |_| MAX_PACKET_FLITS)
}

/// Stalls all outputs of a drained chip, and checks that each input then takes a bufferful.
fn fill_every_input(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    flits: impl Fn(&mut Random) -> usize,
) -> Checked {
    let before = PerStream::new(bench.ports(), |input| bench.sources[input].flits_taken());
    bench.sources.values_mut().for_each(|source| source.pace = Pace::Full);
    bench.sinks.values_mut().for_each(|sink| (sink.stalled, sink.pace) = (true, Pace::Full));
    bench.fill(&Vec::from_iter(bench.streams()), |input| {
        let (destination, flits) = (addressing.any_id(random), flits(random));
        packets::sized(random, input.class, destination, flits)
    })?;

    for input in bench.streams() {
        let taken = bench.sources[input].flits_taken() - before[input];
        let buffer =
            bench.config.input_buffer_flits(input.class) + bench.config.link_buffer_flits();
        // An input may refuse to begin a packet unless the longest would fit.
        if taken as usize + MAX_PACKET_FLITS <= buffer {
            let expected = format!("room for {buffer} flits while the outputs are stalled");
            let actual = format!("tready=0 after {taken}");
            return Err(bench.fail(Capacity, Place::Input(input), expected, actual));
        }
    }
    Ok(())
}

pub fn class_independence(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    let packet = |random: &mut Random, input: Stream| {
        let destination = addressing.any_id(random);
        packets::unicast(random, input.class, destination)
    };
    for (blocked, flowing) in [(Class::Request, Class::Response), (Class::Response, Class::Request)]
    {
        bench.stall_outputs(blocked, true);
        let inputs = Vec::from_iter(Stream::of_class(blocked, bench.ports()));
        bench.fill(&inputs, |input| packet(random, input))?;
        for input in Stream::of_class(flowing, bench.ports()) {
            (0..24).for_each(|_| bench.send(input, packet(random, input)));
        }
        bench.run_until(|bench| bench.is_clear_of(flowing))?;
        bench.drain()?;
    }
    Ok(())
}

pub fn stalled_output(bench: &mut Bench, random: &mut Random) -> Checked {
    const STALLED: usize = 0;
    const OPEN: usize = 1;
    let ports = bench.ports();
    let stalled = bench.focus();
    route(bench, Window::AllPorts, STALLED, stalled)?;
    for port in 0..ports {
        let open = (stalled + random.random_range(1..ports)) % ports;
        route(bench, Window::Port(port as u8), OPEN, open)?;
    }
    let filler = jam(bench, random, STALLED, stalled)?;

    let mut due = 0;
    bench.randomize_paces(random);
    for input in bench.streams().filter(|input| input.port != filler) {
        // The stuck packets take at most half of the buffer, and the others fit in the rest.
        let buffer = bench.config.input_buffer_flits(input.class);
        let mut room = buffer / 2;
        for _ in 0..16 {
            let stuck = random.random_range(1..=MAX_PACKET_FLITS).min(room);
            if stuck > 0 {
                bench.send(input, packets::sized(random, input.class, STALLED, stuck));
                room -= stuck;
            }
            let passing = random.random_range(1..=MAX_PACKET_FLITS.min(buffer - buffer / 2));
            bench.send(input, packets::sized(random, input.class, OPEN, passing));
            due += 1;
        }
    }
    bench.run_until(|bench| {
        due -= bench.deliveries().len();
        due == 0
    })
}

/// Stalls both classes at `output`, which `destination` leads to, and fills its buffers to the
/// last flit from one input. Returns that input, which is then full too.
pub fn jam(
    bench: &mut Bench,
    random: &mut Random,
    destination: usize,
    output: usize,
) -> Checked<usize> {
    let filler = random.random_range(0..bench.ports());
    let inputs = [Stream::request(filler), Stream::response(filler)];
    inputs.iter().for_each(|input| bench.sinks[input.at(output)].stalled = true);
    bench.fill(&inputs, |input| packets::sized(random, input.class, destination, 1))?;
    Ok(filler)
}

/// Another input fills an output first, so that none of its room can make up for what the input lacks.
pub fn exact_room(bench: &mut Bench, random: &mut Random) -> Checked {
    let (port, addressing) = (bench.focus(), Addressing::program(bench, random)?);
    let (config, other) = (bench.config, (port + 1) % bench.ports());
    for class in Class::ALL {
        let output = Stream { class, port: other };
        bench.sinks[output].stalled = true;
        // A link's peer holds one more, and the chip keeps credit for all but one flit of a packet.
        let at_input = config.input_buffer_flits(class)
            + config.link_buffer_flits()
            + usize::from(bench.has_links());
        let at_output = config.output_buffer_flits() - (MAX_PACKET_FLITS - 1);
        let beyond = bench.room_beyond_output().saturating_sub(MAX_PACKET_FLITS - 1);
        let stages = match class {
            Class::Request => {
                latency::TRANSLATION as usize * usize::from(config.has(Feature::Translation))
            }
            Class::Response => usize::from(bench.has_links()),
        };
        for (input, room) in
            [(output, at_input + at_output + stages + beyond), (output.at(port), at_input)]
        {
            let before = bench.sources[input].flits_taken();
            bench.fill(&[input], |_| packets::sized(random, class, addressing.id(other), 1))?;
            let taken = bench.sources[input].flits_taken() - before;
            if taken < room as u64 {
                let expected = format!("room for {room} lone headers on the way to port {other}");
                return Err(bench.fail(
                    Capacity,
                    Place::Input(input),
                    expected,
                    format!("room for {taken}"),
                ));
            }
        }
        bench.drain()?;
    }
    Ok(())
}
