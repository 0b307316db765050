//! The table entries that bear on what becomes of a packet, for a report.

use flitforge_spec::packet::header::{DESTINATION, GROUP, SOURCE, STAMPED};
use flitforge_spec::packet::{Header, Kind};
use flitforge_spec::registers::fields::TRUNK;
use flitforge_spec::registers::{
    self, GROUP_BASE, GROUP_LIMIT, IDENTITY, MEMBER, NEIGHBOUR, PARTITION, PORT_LIST, RANGE_BASE,
    RANGE_LIMIT, ROUTE, Register, TENANT, WORDS_PER_SET, Window,
};

use super::admission::Input;
use super::routing;
use crate::is_group_request;

struct Grounds<'a> {
    input: Input<'a>,
    header: Header,
    entries: Vec<(u32, u32)>,
}

/// The address and the value of each that the chip has, in the order of the rules. `header` is identified.
pub(super) fn of(input: Input, header: Header) -> Vec<(u32, u32)> {
    let mut grounds = Grounds { input, header, entries: Vec::with_capacity(8) };
    let is_access_port = grounds.add(&IDENTITY, 0).is_some_and(|it| TRUNK.get(it.into()) == 0);
    grounds.add(&TENANT, header.get(SOURCE));
    if let Some(tenant) = input.tenant(header.get(SOURCE)) {
        grounds.add_set(&PARTITION, tenant.into());
    }
    let is_response = header.kind() == Some(Kind::Response);
    let mut add_range = |tables: [&Register; 2], index| {
        for table in tables.into_iter().filter(|_| is_access_port && !is_response) {
            grounds.add(table, index);
        }
    };
    if is_group_request(header) {
        let group = header.get(GROUP);
        add_range([&GROUP_BASE, &GROUP_LIMIT], group);
        grounds.add(&NEIGHBOUR, 0);
        let members = grounds.add_set(&registers::GROUP, group);
        let members =
            (0..input.registers.ports() as u64).filter(|member| members >> member & 1 == 1);
        members.for_each(|member| grounds.add_way(&MEMBER, member));
    } else if is_response && header.get(STAMPED) == 1 {
        grounds.add(&NEIGHBOUR, 0);
    } else {
        let destination = header.get(DESTINATION);
        add_range([&RANGE_BASE, &RANGE_LIMIT], destination);
        grounds.add(&TENANT, destination);
        grounds.add_way(&ROUTE, destination);
    }
    grounds.entries
}

impl Grounds<'_> {
    fn add(&mut self, table: &Register, index: u64) -> Option<u32> {
        let Input { registers, port } = self.input;
        let value = registers.entry(port, table, index)?;
        self.entries.push((table.address(Window::Port(port as u8), index as usize), value));
        Some(value)
    }

    fn add_set(&mut self, table: &Register, index: u64) -> u128 {
        let words = 0..self.input.registers.ports().div_ceil(32) as u64;
        let word = |word| {
            self.add(table, index * WORDS_PER_SET as u64 + word)
                .map(|it| u128::from(it) << (32 * word))
        };
        words.filter_map(word).sum()
    }

    fn add_way(&mut self, table: &Register, index: u64) {
        let (registers, header) = (self.input.registers, self.header);
        if let Some(place) =
            self.add(table, index).and_then(|it| routing::place(registers, it, header))
        {
            self.add(&PORT_LIST, place);
        }
    }
}
