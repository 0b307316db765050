//! A route or a right is given or taken away in the middle of a burst.

use flitforge_models::{Outcome, Packet};
use flitforge_spec::packet::header::{LINE, TAG};
use flitforge_spec::packet::{Class, Header};
use flitforge_spec::rate::Rates;
use flitforge_spec::registers::{
    IDENTITY, PARTITION, PORT_LIST, RANGE_BASE, RANGE_LIMIT, REFUSED_REQUESTS, REFUSED_RESPONSES,
    ROUTE, Register, TENANT, WORDS_PER_SET, Window, fields,
};
use flitforge_testbench::FailureKind::Misrouted;
use flitforge_testbench::stimulus::{Addressing, packets, program_tenancy};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};
use rand::Rng;

use crate::allowance;

/// Of the packets around one write: those that have left before it, and those that are sent after it.
const SURE: usize = 2;
const BURST: usize = 40;

pub fn under_a_burst(bench: &mut Bench, random: &mut Random) -> Checked {
    let (port, addressing) = (bench.focus(), Addressing::program(bench, random)?);
    program_tenancy(bench, &addressing, 0, 1 << port, 0)?;
    bench.drain()?;
    bench.stop_judging();
    let (id, window) = (addressing.id(port), Window::Port(port as u8));
    let denials = [
        (ROUTE, id, 0),
        (PORT_LIST, addressing.entry(port), 0),
        (IDENTITY, 0, id as u32),
        (TENANT, id, 0),
        (PARTITION, 0, 0),
        (RANGE_BASE, id, fields::FRAME.mask() as u32),
        (RANGE_LIMIT, id, 0),
    ];
    for (table, index, denial) in denials.into_iter().filter(|it| it.0.entries(bench.config) > 0) {
        let words = if table == PARTITION { WORDS_PER_SET } else { 1 };
        let peek = |word| {
            bench.model().peek(table.address(window, index + word)).expect("the chip has it")
        };
        let allowed = Vec::from_iter((0..words).map(peek));
        // The last write changes nothing, so a packet that meets it has only one right fate.
        let writes = [vec![denial], allowed.clone(), allowed];
        for (class, values) in
            Class::ALL.into_iter().flat_map(|class| writes.clone().map(|values| (class, values)))
        {
            let change = Change { input: Stream { class, port }, id, table, index, values };
            change.check(bench, random)?;
        }
    }
    Ok(())
}

struct Change {
    input: Stream,
    id: usize,
    table: Register,
    index: usize,
    /// The words of the entry.
    values: Vec<u32>,
}

impl Change {
    /// Up to some packet all fare as before the write, and from there on as after it.
    fn check(&self, bench: &mut Bench, random: &mut Random) -> Checked {
        let (input, window) = (self.input, Window::Port(self.input.port as u8));
        let counter = [REFUSED_REQUESTS, REFUSED_RESPONSES][input.class as usize];
        let packet = |tag| {
            let packet = packets::sent_by(self.id, packets::sized(random, input.class, self.id, 1));
            let header = packet.header().with(TAG, tag as u64);
            packet.with_header(if input.class == Class::Request {
                header.with(LINE, 0)
            } else {
                header
            })
        };
        let sent = Vec::from_iter((0..BURST + 2 * SURE).map(packet));
        let (before, refused_before) = (self.fates(bench, &sent), bench.read(window, counter)?);

        let mut left = Vec::new();
        let mut run = |bench: &mut Bench, cycles| {
            for _ in 0..cycles {
                bench.step()?;
                left.extend(bench.deliveries().iter().map(|it| it.packet.header()));
            }
            Checked::Ok(())
        };
        sent[..SURE].iter().for_each(|packet| bench.send(input, packet.clone()));
        run(bench, allowance::PASSAGE)?;
        for (word, &value) in self.values.iter().enumerate().skip(1) {
            bench.write_entry(window, self.table, self.index + word, value)?;
        }
        sent[SURE..][..BURST].iter().for_each(|packet| bench.send(input, packet.clone()));
        run(bench, random.random_range(8..24))?;
        bench.write_entry(window, self.table, self.index, self.values[0])?;
        let meanwhile = Vec::from_iter(bench.deliveries().iter().map(|it| it.packet.header()));
        sent[SURE + BURST..].iter().for_each(|packet| bench.send(input, packet.clone()));
        let slowest = Rates::new(bench.config, bench.added_latency()).unicast(input.class, 1);
        run(bench, slowest * sent.len() as u64 + allowance::PASSAGE)?;
        left.extend(meanwhile);
        left.sort_by_key(|header| header.get(TAG));

        let (after, refused) =
            (self.fates(bench, &sent), bench.read(window, counter)? - refused_before);
        let fits = |first_new: usize| {
            let fates = before[..first_new].iter().chain(&after[first_new..]);
            fates.clone().filter(|fate| fate.1).count() == refused as usize
                && fates.flat_map(|fate| fate.0).eq(left.iter().copied())
        };
        if (SURE..=SURE + BURST).any(fits) {
            return Ok(());
        }
        let expected = format!(
            "each {} to follow the old {} or the new, and never the old after the new",
            input.class, self.table.name
        );
        Err(bench.fail(
            Misrouted,
            Place::Input(input),
            expected,
            format!("{refused} were refused, and these left: {left:?}"),
        ))
    }

    /// By the model's tables of now: what leaves for each packet, and whether it is refused.
    fn fates(&self, bench: &Bench, sent: &[Packet]) -> Vec<(Option<Header>, bool)> {
        let fate =
            |packet: &Packet| match bench.model().decide(self.input.port, self.input.class, packet)
            {
                Outcome::Forward(_) => (Some(packet.header()), false),
                Outcome::Refuse(refusal) => (Some(refusal), true),
                _ => (None, true),
            };
        sent.iter().map(fate).collect()
    }
}
