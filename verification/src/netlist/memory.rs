//! A memory as a register for each bit, or as a box.

use super::circuit::PASSED_ON;
use super::draft::Draft;
use super::gates::{Gate, Gates};
use super::module::digit;
use super::operands::constant;
use super::{Cell, Name, Obstacle, Register, TRACKED};
use crate::logic::{Algebra, Lit, Words};

struct WritePort {
    address: Vec<Lit>,
    enables: Vec<Lit>,
    data: Vec<Lit>,
}

struct Ports {
    /// `None` for a ROM.
    clock: Option<Lit>,
    /// All addresses count from the first word.
    reads: Vec<Vec<Lit>>,
    writes: Vec<WritePort>,
}

impl<'a> Draft<'a> {
    pub fn add_memory(
        &mut self,
        scope: usize,
        path: String,
        cell: &'a Cell,
    ) -> Result<(), Obstacle> {
        let (size, width) = (cell.number("SIZE"), cell.number("WIDTH"));
        let ports = self.memory_ports(scope, &path, cell)?;
        let words = if let Some(label) = self.boxes.get(&path) {
            self.box_memory(label, &ports, width)
        } else if self.view.semantics.tracking.is_some() && ports.clock.is_some() {
            self.track_memory(scope, &path, cell, &ports)
        } else if size.saturating_mul(width) > self.most_gates / 8 {
            return Err(Obstacle::TooLarge);
        } else {
            self.open_memory(scope, path, cell, &ports)
        };

        let site = self.site(cell.source(), "an address is beyond the memory");
        let (gates, mut read) = (&mut self.circuit.gates, Vec::new());
        for (address, word) in ports.reads.iter().zip(words) {
            let is_beyond = match address.len() < usize::BITS as usize && size >> address.len() > 0
            {
                true => Lit::FALSE,
                false => !gates.subtract(address, &constant(size, address.len())).1,
            };
            self.circuit.hints.faults.push(is_beyond);
            let is_unknown = gates.any_unknown(address);
            for bit in word {
                let bit = gates.spoilt(bit, is_unknown, PASSED_ON);
                read.push(gates.spoilt(bit, is_beyond, site));
            }
        }
        self.drive(scope, cell.bits("RD_DATA"), &read)
    }

    fn memory_ports(&mut self, scope: usize, path: &str, cell: &Cell) -> Result<Ports, Obstacle> {
        let flags = |parameter: &str| cell.parameters.get(parameter).map_or("", String::as_str);
        let (clocks, rises) = (cell.bits("WR_CLK"), flags("WR_CLK_POLARITY").contains('1'));
        let is_plain = ["RD_CLK_ENABLE", "RD_WIDE_CONTINUATION", "WR_WIDE_CONTINUATION"]
            .iter()
            .all(|parameter| !flags(parameter).contains('1'));
        let has_one_edge = !(flags("WR_CLK_ENABLE").contains('0')
            || rises && flags("WR_CLK_POLARITY").contains('0'));
        let what = format!("the memory `{path}`, which is written on several clocks or none,");
        let refusal = self.refuse(&what, cell.source());
        if !is_plain || !(clocks.is_empty() || has_one_edge) {
            return Err(refusal);
        }

        let [clocks, reads, addresses, enables, data] =
            ["WR_CLK", "RD_ADDR", "WR_ADDR", "WR_EN", "WR_DATA"]
                .map(|it| self.pin(scope, cell, it));
        let (bits, width) = (cell.number("ABITS"), cell.number("WIDTH"));
        let first = cell.number("OFFSET");
        if (first as i32) < 0 {
            // Yosys forgets which addresses have a sign.
            return Err(self.refuse(
                &format!("the memory `{path}`, which has negative indices,"),
                cell.source(),
            ));
        }
        // With a spare bit, what is below the first word does not come round to the last.
        let spread = bits.max((first + cell.number("SIZE")).ilog2() as usize + 1) + 1;
        let mut address = |all: &[Lit], port: usize| {
            let mut address = all[port * bits..][..bits].to_vec();
            if first > 0 {
                address.resize(spread, Lit::FALSE);
                address = self.circuit.gates.subtract(&address, &constant(first, spread)).0;
            }
            address
        };
        let (reads, addresses, enables, data) = (reads?, addresses?, enables?, data?);
        let reads = (0..cell.number("RD_PORTS")).map(|port| address(&reads, port)).collect();
        let writes = (0..cell.number("WR_PORTS")).map(|port| WritePort {
            address: address(&addresses, port),
            enables: enables[port * width..][..width].to_vec(),
            data: data[port * width..][..width].to_vec(),
        });
        let (writes, clocks) = (writes.collect(), clocks?);
        let clock = clocks.first().map(|clock| clock.inverted_if(!rises));
        self.write_clocks.extend((clocks.len() > 1).then_some((clocks, refusal)));
        Ok(Ports { clock, reads, writes })
    }

    /// Only once all is connected does it show whether a RAM's two clock pins are one.
    pub fn check_write_clocks(&mut self) -> Result<(), Obstacle> {
        let driver = |&clock: &Lit| self.circuit.gates.driver(clock);
        let mut memories = std::mem::take(&mut self.write_clocks).into_iter();
        let mixed =
            memories.find(|(clocks, _)| clocks.iter().any(|it| driver(it) != driver(&clocks[0])));
        mixed.map_or(Ok(()), |(_, refusal)| Err(refusal))
    }

    /// What is not written does not count: Yosys leaves it X.
    fn box_memory(&mut self, label: &str, ports: &Ports, width: usize) -> Vec<Vec<Lit>> {
        let (gates, outputs) = (&mut self.circuit.gates, &mut self.circuit.outputs);
        outputs.insert(format!("{label}.clock"), Vec::from_iter(ports.clock));
        outputs.insert(format!("{label}.read_address"), ports.reads.concat());
        for (port, WritePort { address, enables, data }) in ports.writes.iter().enumerate() {
            let writes = vec![gates.any(enables); address.len()];
            outputs.extend([
                (format!("{label}.write_{port}"), enables.clone()),
                (format!("{label}.address_{port}"), gates.bitwise(address, &writes, Gates::and)),
                (format!("{label}.data_{port}"), gates.bitwise(data, enables, Gates::and)),
            ]);
        }
        let words = Vec::from_iter(ports.reads.iter().map(|_| gates.sources(width)));
        self.circuit.inputs.insert(format!("{label}.read_data"), words.concat());
        self.circuit.boxed_inputs.push(format!("{label}.read_data"));
        words
    }

    fn open_memory(
        &mut self,
        scope: usize,
        path: String,
        cell: &'a Cell,
        ports: &Ports,
    ) -> Vec<Vec<Lit>> {
        let (width, first) = (cell.number("WIDTH"), cell.number("OFFSET") as i32 as i64);
        let bits = ports.writes.first().map_or(0, |port| port.address.len());
        let empty = self.site(cell.source(), "a word of the ROM has no value");
        let words = Vec::from_iter((0..cell.number("SIZE")).map(|index| {
            let initial =
                (0..width).map(|bit| digit(cell.parameters.get("INIT"), index * width + bit));
            if ports.clock.is_none() {
                let gates = &mut self.circuit.gates;
                let bit = |it: Option<bool>| {
                    gates.spoilt(it.unwrap_or(false).into(), it.is_none().into(), empty)
                };
                return initial.map(bit).collect();
            }
            let is_in_reach = bits >= usize::BITS as usize || index >> bits == 0;
            let place = is_in_reach.then(|| constant(index, bits));
            let name = format!("{path}[{}]", first + index as i64);
            self.add_word(scope, cell, ports, (name, place), initial.collect())
        }));
        let read = ports.reads.iter().map(|address| pick(&mut self.circuit.gates, &words, address));
        let read = read.collect();
        self.memories.insert(path, words.concat());
        read
    }

    fn track_memory(
        &mut self,
        scope: usize,
        path: &str,
        cell: &'a Cell,
        ports: &Ports,
    ) -> Vec<Vec<Lit>> {
        let tracking = self.view.semantics.tracking.expect("the caller has looked");
        if self.tracked.is_empty() {
            for register in Register::held(&mut self.circuit.gates, TRACKED, tracking.address_bits)
            {
                self.tracked.push(register.value);
                self.keep(register, scope, cell);
            }
        }
        let needed = cell.number("SIZE").next_power_of_two().ilog2().max(1) as usize;
        let spare = tracking.address_bits.saturating_sub(needed);
        let part = self.tracked.iter().skip(if tracking.is_interleaved { spare } else { 0 });
        let mut place = Vec::from_iter(part.take(needed).copied());
        place.resize(ports.writes[0].address.len(), Lit::FALSE);

        let blank = vec![None; cell.number("WIDTH")];
        let word = self.add_word(scope, cell, ports, (path.to_owned(), Some(place.clone())), blank);
        let (site, gates) =
            (self.site(cell.source(), "another word is read"), &mut self.circuit.gates);
        let read = |address: &Vec<Lit>| {
            let is_other = !gates.equal(address, &place);
            word.iter().map(|&bit| gates.spoilt(bit, is_other, site)).collect()
        };
        ports.reads.iter().map(read).collect()
    }

    /// Without a place, no address leads to it.
    fn add_word(
        &mut self,
        scope: usize,
        cell: &'a Cell,
        ports: &Ports,
        (name, place): (String, Option<Vec<Lit>>),
        initial: Vec<Option<bool>>,
    ) -> Vec<Lit> {
        let doubts = self.view.semantics.doubts_writes && cell.has_racing_writes();
        let race = doubts.then(|| self.site(cell.source(), "two blocks write one word at once"));
        let is_addressed = |port: &WritePort| {
            place
                .as_ref()
                .map_or(Lit::FALSE, |place| self.circuit.gates.equal(&port.address, place))
        };
        let are_addressed = Vec::from_iter(ports.writes.iter().map(is_addressed));
        let are_addressed = self.as_written_to(are_addressed);
        let (word, width) = (name.into(), initial.len());
        let add_bit = |(bit, initial)| {
            let gates = &mut self.circuit.gates;
            let value = gates.push(Gate::Source);
            let writes = ports.writes.iter().zip(&are_addressed);
            let writes = Vec::from_iter(
                writes.map(|(port, &it)| (gates.and(it, port.enables[bit]), port.data[bit])),
            );
            let mut next =
                writes.iter().fold(value, |next, &(does, data)| gates.mux(does, data, next));
            for (later, earlier) in
                (0..writes.len()).flat_map(|it| (0..it).map(move |other| (it, other)))
            {
                if let Some(site) = race.filter(|_| !cell.overrules(later, earlier)) {
                    let differs = gates.xor(writes[later].1, writes[earlier].1);
                    let overruling = (later + 1..writes.len()).filter(|&last| {
                        cell.overrules(last, later) && cell.overrules(last, earlier)
                    });
                    let mut terms = vec![writes[later].0, writes[earlier].0, differs];
                    terms.extend(overruling.map(|last| !writes[last].0));
                    let races = gates.all(&terms);
                    next = gates.spoilt(next, races, site);
                }
            }
            let names =
                vec![Name { word: Clone::clone(&word), index: (width > 1).then_some(bit as i64) }];
            let clock = ports.clock.unwrap_or_default();
            self.keep(
                Register { names, value, clock, next, initial, ..Register::default() },
                scope,
                cell,
            );
            value
        };
        initial.into_iter().enumerate().map(add_bit).collect()
    }
}

/// A tree of multiplexers, as synthesis builds it. An address beyond the words picks any.
fn pick(gates: &mut Gates, words: &[Vec<Lit>], address: &[Lit]) -> Vec<Lit> {
    let Some((&highest, lower)) = address.split_last() else { return words[0].clone() };
    match 1usize.checked_shl(lower.len() as u32).filter(|&half| half < words.len()) {
        Some(half) => {
            let (low, high) =
                (pick(gates, &words[..half], lower), pick(gates, &words[half..], lower));
            gates.choose(highest, &high, &low)
        }
        None => pick(gates, words, lower),
    }
}
