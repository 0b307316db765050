//! Errors in the entries that a packet looks up. Each class has its own copies of the tables.

use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::{
    Memory, PARTITION, PORT_LIST, ROUTE, TENANT, WORDS_PER_SET, Window,
};
use rand::Rng;

use super::counts::{counts, require};
use super::{ANY_PART, Upset, word_bits};
use crate::bench::Bench;
use crate::random::Random;
use crate::stimulus::{Addressing, packets};
use crate::stream::Stream;
use crate::verdict::Checked;

/// In a chip that admits everyone, one packet meets one damaged entry, which counts once.
pub fn each_counts(bench: &mut Bench, random: &mut Random, addressing: &Addressing) -> Checked {
    let port = random.random_range(0..bench.ports());
    let (next, window) = ((port + 1) % bench.ports(), Window::Port(port as u8));
    let (source, target) = (addressing.id(port), addressing.id(next));
    let mut entries = vec![(ROUTE, target..target + 1)];
    entries.push((PORT_LIST, addressing.entry(next)..addressing.entry(next) + 1));
    if bench.config.has(Feature::Isolation) {
        entries.extend([source, target].map(|id| (TENANT, id..id + 1)));
        entries.push((PARTITION, 0..WORDS_PER_SET));
    }

    for (table, words) in entries {
        let rewrite = |bench: &mut Bench| {
            words.clone().rev().try_for_each(|word| {
                let address = table.address(window, word);
                bench.write(address, bench.model().peek(address).expect("the chip has it"))
            })
        };
        for class in Class::ALL {
            let (before, memory) = (counts(bench, port)?, Memory::Tables);
            let bit = random.random_range(0..word_bits(memory)[0]);
            Upset { memory, part: ANY_PART, bits: [bit; 2], skip: 0 }.inject(bench, window)?;
            rewrite(bench)?;
            let packet = packets::sized(random, class, target, 1);
            bench.send(Stream { class, port }, packets::sent_by(source, packet));
            bench.drain()?;
            require(bench, port, before, [1, 0], &format!("the {} of a {class}", table.name))?;
        }
        // The copy that the last packet did not read still has its error.
        rewrite(bench)?;
    }
    Ok(())
}
