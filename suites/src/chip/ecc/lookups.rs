//! Errors in the entries that a packet looks up. Each class has its own copies of the tables.

use flitforge_models::{Identity, Rights, program_identity, program_range};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::header::STATUS;
use flitforge_spec::packet::{Class, Status};
use flitforge_spec::pages::ADDRESS_BITS;
use flitforge_spec::registers::{
    ECC_FAILURES, GROUP, GROUP_BASE, GROUP_LIMIT, Memory, PARTITION, PORT_LIST, RANGE_BASE,
    RANGE_LIMIT, REFUSED_RESPONSES, ROUTE, Register, TENANT, Window,
};
use flitforge_testbench::FailureKind::SilentError;
use flitforge_testbench::stimulus::{Addressing, group_packets, open_group, packets};
use flitforge_testbench::{Bench, Checked, Place, Random, Stream};

use super::counters::{counts, require};
use super::{ANY_PART, EMPTY_GROUP, Upset};
use crate::allowance;
use crate::chip::access::words_per_entry;

const GROUP_TABLES: [Register; 3] = [GROUP, GROUP_BASE, GROUP_LIMIT];
/// Those of a route, which is the widest entry that both classes have, with its check bits.
const COPIED_BITS: usize = 24;
/// The cycles over which a write is moved past a lookup.
const RACES: u64 = 10;

/// Packets from the endpoint `source`, at `port`, to `target`; or for a group's tables, to that group.
struct Flow {
    port: usize,
    source: usize,
    target: usize,
}

/// For a chip that admits everyone. It leaves one port facing an endpoint.
pub fn each_counts(
    bench: &mut Bench,
    random: &mut Random,
    addressing: &Addressing,
    errors: usize,
) -> Checked {
    let port = bench.focus();
    let next = (port + 1) % bench.ports();
    let flow @ Flow { source, target, .. } =
        Flow { port, source: addressing.id(port), target: addressing.id(next) };
    let mut entries = vec![(ROUTE, target), (PORT_LIST, addressing.entry(next))];
    if bench.config.has(Feature::Isolation) {
        bench.program(|bus| {
            program_identity(bus, flow.window(), Identity::Access(source))?;
            program_range(bus, flow.window(), target, 0..=(1 << ADDRESS_BITS) - 1, Rights::ALL)
        })?;
        entries.extend([(TENANT, source), (TENANT, target), (PARTITION, 0)]);
        entries.extend([(RANGE_BASE, target), (RANGE_LIMIT, target)]);
    }
    if bench.config.has(Feature::Groups) {
        open_group(bench, EMPTY_GROUP)?;
        let tables = GROUP_TABLES.into_iter().filter(|table| table.entries(bench.config) > 0);
        entries.extend(tables.map(|table| (table, EMPTY_GROUP)));
    }
    for (table, index) in entries {
        let for_requests =
            [RANGE_BASE, RANGE_LIMIT].contains(&table) || GROUP_TABLES.contains(&table);
        for class in
            Class::ALL.into_iter().filter(|&class| class == Class::Request || !for_requests)
        {
            flow.meet_errors(bench, random, class, (table, index), errors)?;
            if errors == 1 && !for_requests {
                flow.meet_every_bit(bench, random, class, (table, index))?;
            }
            // A member would get a copy, which nobody here answers.
            if errors == 2 && table != GROUP {
                flow.race_writes(bench, random, class, (table, index))?;
            }
        }
        // The copy that the last packets did not read still has its error.
        flow.rewrite(bench, table, index)?;
    }
    Ok(())
}

impl Flow {
    /// The first packet has one error mended, so the second finds none. Both find two.
    fn meet_errors(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        class: Class,
        (table, index): (Register, usize),
        errors: usize,
    ) -> Checked {
        let (before, memory) = (counts(bench, self.port)?, Memory::Tables);
        let upset = Upset::double(random, memory, ANY_PART, 1);
        Upset { bits: [upset.bits[0], upset.bits[errors - 1]], ..upset }
            .inject(bench, self.window())?;
        self.rewrite(bench, table, index)?;
        // The entry must be mended where it is, and not where software last pointed.
        bench.read_at(ECC_FAILURES.address(self.window(), 0))?;
        for _ in 0..2 {
            self.send(bench, random, class, table);
            if errors == 2 {
                self.expect_refusal(bench, class, table)?;
            }
            bench.drain()?;
        }
        require(
            bench,
            self.port,
            before,
            [[1, 0], [0, 2]][errors - 1],
            &format!("the {} of a {class}", table.name),
        )
    }

    fn expect_refusal(&self, bench: &mut Bench, class: Class, table: Register) -> Checked {
        let is_route = [ROUTE, PORT_LIST, GROUP].contains(&table);
        let status = if is_route { Status::NoRoute } else { Status::Denied };
        let mut left = Vec::new();
        for _ in 0..allowance::BUSY_PASSAGE + bench.ports() as u64 {
            bench.step()?;
            left.extend(bench.deliveries().iter().map(|it| (it.output, it.packet.clone())));
        }
        let output = Stream::response(self.port);
        let seen = Vec::from_iter(left.iter().map(|(at, it)| (*at, it.header().get(STATUS))));
        let (due, outcome) = match class {
            Class::Request => (vec![(output, status.code())], format!("`{status}`")),
            Class::Response => (Vec::new(), "nothing".to_owned()),
        };
        if seen == due {
            return Ok(());
        }
        let expected = format!("{outcome} for a {class} whose {} cannot be corrected", table.name);
        let actual = left.first().map_or("nothing".to_owned(), |(_, packet)| packet.to_string());
        Err(bench.fail(SilentError, Place::Output(output), expected, actual))
    }

    /// Software cannot read all copies of an entry, so the scoreboard judges by a packet.
    fn meet_every_bit(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        class: Class,
        (table, index): (Register, usize),
    ) -> Checked {
        for bit in 0..COPIED_BITS {
            Upset::single(Memory::Tables, ANY_PART, bit).inject(bench, self.window())?;
            self.rewrite(bench, table, index)?;
            self.send(bench, random, class, table);
            bench.run_until(Bench::is_empty)?;
        }
        Ok(())
    }

    /// Software's write comes before, with and after the one that mends the entry, and must outlast it.
    fn race_writes(
        &self,
        bench: &mut Bench,
        random: &mut Random,
        class: Class,
        (table, index): (Register, usize),
    ) -> Checked {
        let (window, input) = (self.window(), Stream { class, port: self.port });
        let address = table.address(window, index);
        let old = self.entry(bench, table, index);
        // Only a packet can read the response class's copy, and zero has it refused.
        let new = if class == Class::Request { !old[0].1 } else { 0 };
        let failures = counts(bench, self.port)?[1];
        for delay in 0..RACES + bench.added_latency() {
            Upset::single(Memory::Tables, ANY_PART, 0).inject(bench, window)?;
            write_entry(bench, &old)?;
            // On a stream, the lookup would always come before the write.
            if !bench.has_links() {
                let ahead = packets::sized(random, class, self.source, RACES as usize / 2);
                bench.send(input, packets::sent_by(self.source, ahead));
            }
            self.send(bench, random, class, table);
            bench.run(delay)?;
            bench.write_at(address, new)?;
            bench.drain()?;
            let refused = bench.read(window, REFUSED_RESPONSES)?;
            if class == Class::Response {
                self.send(bench, random, class, table);
                bench.drain()?;
                bench.expect_register(window, REFUSED_RESPONSES, refused + 1)?;
            }
            let (due, actual) = (bench.model().peek(address), bench.value_at(address)?);
            if Some(actual) != due {
                let expected = format!("the {} that was written as it was mended", table.name);
                let place = Place::Apb(Some(self.port));
                return Err(bench.fail(SilentError, place, expected, format!("{actual:#x}")));
            }
        }
        write_entry(bench, &old)?;
        bench.expect_register(window, ECC_FAILURES, failures)
    }

    fn send(&self, bench: &mut Bench, random: &mut Random, class: Class, table: Register) {
        let packet = match GROUP_TABLES.contains(&table) {
            true => group_packets::any(random, EMPTY_GROUP),
            false => packets::sized(random, class, self.target, 1),
        };
        bench.send(Stream { class, port: self.port }, packets::sent_by(self.source, packet));
    }

    fn rewrite(&self, bench: &mut Bench, table: Register, index: usize) -> Checked {
        write_entry(bench, &self.entry(bench, table, index))
    }

    /// The address and the value of each of its words.
    fn entry(&self, bench: &Bench, table: Register, index: usize) -> Vec<(u32, u32)> {
        (index..index + words_per_entry(table))
            .map(|word| table.address(self.window(), word))
            .map(|address| (address, bench.model().peek(address).expect("the chip has it")))
            .collect()
    }

    fn window(&self) -> Window {
        Window::Port(self.port as u8)
    }
}

/// The first word goes last, since it is the one that changes the entry.
fn write_entry(bench: &mut Bench, words: &[(u32, u32)]) -> Checked {
    words.iter().rev().try_for_each(|&(address, value)| bench.write_at(address, value))
}
