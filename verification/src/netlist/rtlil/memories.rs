//! Gathers a memory's ports and first contents in one cell, as Yosys's `memory_collect` does.

use super::problem::Problem;
use super::process::{Lowering, Write, source};
use crate::netlist::module::{Settings, digit};
use crate::netlist::{Bit, Cell};

#[derive(Default)]
pub struct Memory {
    pub name: String,
    pub attributes: Settings,
    pub width: usize,
    pub size: usize,
    pub offset: i64,
}

/// The places of the ones in a priority mask.
pub fn ones(mask: Option<&String>) -> Vec<usize> {
    (0..mask.map_or(0, String::len)).filter(|&place| digit(mask, place) == Some(true)).collect()
}

impl Lowering {
    pub fn collect_memories(&mut self, memories: Vec<Memory>) -> Result<(), Problem> {
        if memories.is_empty() {
            return Ok(());
        }
        let is_port = |cell: &Cell| {
            ["$memrd", "$memwr", "$meminit"].iter().any(|it| cell.kind.starts_with(it))
        };
        let mut ports =
            Vec::from_iter(self.module.cells.values().filter(|it| is_port(it)).cloned());
        ports.sort_by_key(|cell| (cell.number("PRIORITY"), cell.number("PORTID")));
        self.module.cells.retain(|_, cell| !is_port(cell));
        let resolve = self.resolver();
        for memory in memories {
            let refuse = |what| Problem::Unsupported { what, source: source(&memory.attributes) };
            let of_kind = |kind| {
                let is_own = |cell: &&Cell| {
                    cell.parameters
                        .get("MEMID")
                        .is_some_and(|it| it.trim_start_matches('\\') == memory.name)
                };
                ports.iter().filter(is_own).filter(move |cell| cell.kind.starts_with(kind))
            };
            let own = Vec::from_iter(
                (0..self.writes.len()).filter(|&it| self.writes[it].memory == memory.name),
            );
            let renumbered = |&index: &usize| {
                let overruled =
                    self.writes[index].overruled.iter().filter_map(|it| own.binary_search(it).ok());
                Write { overruled: overruled.collect(), ..self.writes[index].clone() }
            };
            let mut writes = Vec::from_iter(own.iter().map(renumbered));
            writes.extend(of_kind("$memwr").map(write_of));
            let reads = Vec::from_iter(of_kind("$memrd"));
            if reads.iter().any(|read| read.number("CLK_ENABLE") != 0) {
                return Err(refuse("a clocked read port"));
            }
            let contents = memory.contents(of_kind("$meminit"), &resolve);
            let contents =
                contents.ok_or_else(|| refuse("a memory whose first contents are no constants"))?;
            let cell = memory
                .cell(&reads, &writes, contents)
                .ok_or_else(|| refuse("a write without a clock"))?;
            self.module.cells.insert(memory.name, cell);
        }
        Ok(())
    }
}

fn write_of(cell: &Cell) -> Write {
    let clock = cell.bits("CLK").first().filter(|_| cell.number("CLK_ENABLE") != 0);
    let [address, data, enables] = ["ADDR", "DATA", "EN"].map(|pin| cell.bits(pin).to_vec());
    let (clock, overruled) = (
        clock.map(|&it| (it, cell.number("CLK_POLARITY") != 0)),
        ones(cell.parameters.get("PRIORITY_MASK")),
    );
    Write { memory: String::new(), clock, address, data, enables, overruled }
}

impl Memory {
    /// As digits, with the last bit first. It is empty if nothing is given.
    fn contents<'a>(
        &self,
        inits: impl Iterator<Item = &'a Cell>,
        resolve: &impl Fn(Bit) -> Bit,
    ) -> Option<String> {
        let mut digits = Vec::new();
        for init in inits {
            digits.resize(self.size * self.width, 'x');
            let level = |&bit: &Bit| match resolve(bit) {
                Bit::Constant(level) => Some(level),
                _ => None,
            };
            let address =
                init.bits("ADDR").iter().rev().try_fold(0i64, |sum, bit| {
                    Some(sum.wrapping_mul(2) + i64::from(level(bit)?))
                })?;
            let first = (i64::from(address as i32) - self.offset) * self.width as i64;
            for (index, &bit) in init.bits("DATA").iter().enumerate() {
                let digit = match resolve(bit) {
                    Bit::Wire(_) => None,
                    Bit::Constant(level) => Some(if level { '1' } else { '0' }),
                    _ => Some('x'),
                };
                let place =
                    usize::try_from(first + index as i64).ok().and_then(|it| digits.get_mut(it));
                if let (true, Some(place)) =
                    (init.bits("EN").get(index % self.width).map_or(Some(true), level)?, place)
                {
                    *place = digit?;
                }
            }
        }
        Some(digits.iter().rev().collect())
    }

    fn cell(&self, reads: &[&Cell], writes: &[Write], contents: String) -> Option<Cell> {
        let addresses = [
            Vec::from_iter(reads.iter().map(|it| it.bits("ADDR"))),
            writes.iter().map(|it| &it.address[..]).collect(),
        ];
        let bits = addresses.iter().flatten().map(|address| address.len()).max().unwrap_or(0);
        let [read_addresses, write_addresses] = addresses.map(|addresses| {
            let widened = |address: &[Bit]| {
                [address, &vec![Bit::Constant(false); bits - address.len()]].concat()
            };
            addresses.into_iter().flat_map(widened).collect()
        });
        let clocks: Vec<(Bit, bool)> =
            writes.iter().map(|write| write.clock).collect::<Option<_>>()?;
        let flags = |flags: Vec<bool>| {
            String::from_iter(flags.into_iter().rev().map(|it| if it { '1' } else { '0' }))
        };
        let priorities = writes
            .iter()
            .flat_map(|write| (0..writes.len()).map(|it| write.overruled.contains(&it)));
        let numbers = [
            ("SIZE", self.size),
            ("WIDTH", self.width),
            ("OFFSET", self.offset as u32 as usize),
            ("ABITS", bits),
            ("RD_PORTS", reads.len()),
            ("WR_PORTS", writes.len()),
        ];
        let parameters =
            numbers.map(|(name, number)| (name, format!("{number:b}"))).into_iter().chain([
                ("WR_CLK_POLARITY", flags(clocks.iter().map(|clock| clock.1).collect())),
                ("WR_PRIORITY_MASK", flags(priorities.collect())),
                ("INIT", contents),
            ]);
        let connections = [
            ("RD_ADDR", read_addresses),
            ("RD_DATA", reads.iter().flat_map(|read| read.bits("DATA")).copied().collect()),
            ("WR_CLK", clocks.iter().map(|clock| clock.0).collect()),
            ("WR_ADDR", write_addresses),
            ("WR_DATA", writes.iter().flat_map(|write| write.data.clone()).collect()),
            ("WR_EN", writes.iter().flat_map(|write| write.enables.clone()).collect()),
        ];
        Some(Cell {
            kind: "$mem_v2".into(),
            parameters: parameters.map(|(name, value)| (name.to_owned(), value)).collect(),
            attributes: self.attributes.clone(),
            connections: connections
                .into_iter()
                .map(|(pin, bits)| (pin.to_owned(), bits))
                .collect(),
        })
    }
}
