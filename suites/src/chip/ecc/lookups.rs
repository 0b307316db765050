//! Errors in the entries that a packet looks up. Each class has its own copies of the tables.

use flitforge_models::{Identity, Rights, program_identity, program_range};
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::pages::ADDRESS_BITS;
use flitforge_spec::registers::{
    ECC_FAILURES, GROUP, GROUP_BASE, GROUP_LIMIT, Memory, PARTITION, PORT_LIST, RANGE_BASE,
    RANGE_LIMIT, ROUTE, Register, TENANT, Window,
};
use flitforge_testbench::stimulus::{Addressing, group_packets, open_group, packets};
use flitforge_testbench::{Bench, Checked, Random, Stream};

use super::counters::{counts, require};
use super::{ANY_PART, EMPTY_GROUP, Upset};
use crate::chip::access::words_per_entry;

const GROUP_TABLES: [Register; 3] = [GROUP, GROUP_BASE, GROUP_LIMIT];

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
            let packet = match GROUP_TABLES.contains(&table) {
                true => group_packets::any(random, EMPTY_GROUP),
                false => packets::sized(random, class, self.target, 1),
            };
            bench.send(Stream { class, port: self.port }, packets::sent_by(self.source, packet));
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

    fn rewrite(&self, bench: &mut Bench, table: Register, index: usize) -> Checked {
        let words = words_per_entry(table);
        (index..index + words).rev().try_for_each(|word| {
            let address = table.address(self.window(), word);
            bench.write_at(address, bench.model().peek(address).expect("the chip has it"))
        })
    }

    fn window(&self) -> Window {
        Window::Port(self.port as u8)
    }
}
