//! Packets at and beyond the edges of the format.

use flitforge_models::{Packet, response_to};
use flitforge_spec::packet::header::SOURCE;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS, Status};
use flitforge_spec::registers::Window;
use flitforge_testbench::stimulus::{Addressing, malformed, packets, route};
use flitforge_testbench::{Bench, Checked, Random, Stream};
use rand::Rng;
use rand::seq::{IndexedRandom, index};

use super::blocking::check_capacity;

pub fn poison(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    bench.randomize_paces(random);
    for input in bench.streams() {
        for flits in 1..=MAX_PACKET_FLITS {
            let (routed, unrouted) = (addressing.any_id(random), addressing.unrouted_id(random));
            for (destination, poisoned) in [(routed, true), (routed, false), (unrouted, true)] {
                let packet = packets::sized(random, input.class, destination, flits);
                bench.send(input, packet.with_poison(poisoned));
            }
        }
    }
    Ok(())
}

pub fn malformed(bench: &mut Bench, random: &mut Random) -> Checked {
    let addressing = Addressing::program(bench, random)?;
    bench.randomize_paces(random);
    for input in bench.streams() {
        let (class, own) = (input.class, addressing.id(input.port));
        let mut bad = malformed::catalogue(random, class, own);
        // One that outgrows the whole buffer, and two that are due to be dropped and not refused.
        let unrouted = addressing.unrouted_id(random);
        bad.push(malformed::over_long(random, class, own, bench.config.input_buffer_flits(class)));
        bad.extend([1, 20].map(|surplus| malformed::over_long(random, class, unrouted, surplus)));
        for packet in bad {
            bench.send(input, packet.with_poison(random.random_ratio(1, 8)));
            if random.random_ratio(3, 4) {
                let destination = addressing.any_id(random);
                let flits = random.random_range(1..=3);
                bench.send(input, packets::sized(random, class, destination, flits));
            }
        }
    }
    check_capacity(bench, random, &addressing)
}

/// Few inputs and short runs, because the scoreboard must try every way to tell them apart.
pub fn identical_packets(bench: &mut Bench, random: &mut Random) -> Checked {
    for _ in 0..4 {
        let output = random.random_range(0..bench.ports());
        route(bench, Window::AllPorts, 0, output)?;
        bench.randomize_paces(random);

        // Destination 1 has no route, and this response equals the refusal of this request.
        let unroutable = packets::sized(random, Class::Request, 1, 1).header().with(SOURCE, 0);
        let look_alike = Packet::new(response_to(unroutable, Status::NoRoute), Vec::new());
        for _ in 0..3 {
            bench.send(Stream::request(output), Packet::new(unroutable, Vec::new()));
        }
        for class in Class::ALL {
            let mut alphabet = vec![packets::sized(random, class, 0, 3)];
            alphabet.push(packets::with_body(random, alphabet[0].header(), 2));
            alphabet.extend((class == Class::Response).then(|| look_alike.clone()));
            for port in index::sample(random, bench.ports(), bench.ports().min(3)) {
                for _ in 0..8 {
                    let packet = alphabet.choose(random).expect("it is not empty").clone();
                    bench.send(Stream { class, port }, packet);
                }
            }
        }
        bench.drain()?;
    }
    Ok(())
}
