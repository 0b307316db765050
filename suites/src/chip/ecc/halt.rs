//! A port that a double error has halted holds nothing up.

use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::TAG;
use flitforge_spec::packet::{Class, MAX_PACKET_FLITS};
use flitforge_spec::registers::fields::{DRAIN, DRAINING};
use flitforge_spec::registers::{CONTROL, PORT_STATUS, TRANSLATION, Window};
use flitforge_testbench::FailureKind::Hang;
use flitforge_testbench::stimulus::{Addressing, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use crate::chip::tenants::drain::longest_idle_drain;

const LAST_TAG: u64 = 1023;

/// `other` sends more to `halted` than the chip could hold, and is heard after that. Then a drain ends.
pub fn is_harmless(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    [halted, other]: [usize; 2],
) -> Checked {
    let (config, window) = (bench.config, Window::Port(halted as u8));
    if config.has(Feature::Translation) {
        // Or each request would wait for a walk before it is returned.
        bench.write(window, TRANSLATION, 0)?;
    }
    let inputs = Class::ALL.map(|class| config.input_buffer_flits(class));
    let flood = inputs[0] + inputs[1] + 4 * (config.output_buffer_flits() + MAX_PACKET_FLITS);
    let (own_id, output) = (addressing.id(other), Stream::response(other));
    for class in Class::ALL {
        // The last comes back, as itself or as its refusal.
        let last_id = if class == Class::Request { addressing.unrouted_id(random) } else { own_id };
        let targets = std::iter::repeat_n((addressing.id(halted), 0), flood);
        for (id, tag) in targets.chain([(last_id, LAST_TAG)]) {
            let packet = packets::sent_by(own_id, packets::sized(random, class, id, 1));
            let header = packet.header().with(TAG, tag);
            bench.send(Stream { class, port: other }, packet.with_header(header));
        }
        // A link with a small buffer carries a few flits in each round trip.
        let give_up = bench.cycle() + 8 * flood as u64 + 1000;
        let has_last = |bench: &Bench| {
            let mut own = bench.deliveries().iter().filter(|each| each.output == output);
            own.any(|each| each.packet.header().get(TAG) == LAST_TAG)
        };
        bench.step()?;
        bench.run_until(|bench| has_last(bench) || bench.cycle() > give_up)?;
        if !has_last(bench) {
            let expected = format!("{class}s to flow, though port {halted} has halted");
            return Err(bench.fail(
                Hang,
                Place::Input(Stream { class, port: other }),
                expected,
                "they stop",
            ));
        }
    }

    bench.write(window, CONTROL, DRAIN.mask() as u32)?;
    bench.run(longest_idle_drain(bench) + flood as u64)?;
    match DRAINING.get(bench.read(window, PORT_STATUS)?.into()) {
        0 => Ok(()),
        _ => Err(bench.fail(
            Hang,
            Place::Apb(Some(halted)),
            "a halted port's drain to end",
            "draining=1",
        )),
    }
}
