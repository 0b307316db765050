//! What the chip asks of a RAM, as `docs/integration.md` has it.

use rustc_hash::FxHashMap;

use crate::logic::{Algebra, Lit, Words};
use crate::netlist::{Circuit, Module, Name, Register, TRACKED, constant};

/// By module.
pub type Rams = FxHashMap<String, Shape>;

#[derive(Clone, Copy)]
pub struct Shape {
    depth: usize,
    width: usize,
}

impl Shape {
    /// Of a module that has the name and the pins of a generated RAM.
    pub fn of(name: &str, module: &Module) -> Option<Self> {
        let (depth, width) = name.rsplit_once("ram_")?.1.split_once('x')?;
        let shape = Self { depth: depth.parse().ok()?, width: width.parse().ok()? };
        let pins = shape.inputs().map(|(name, width)| (name, true, width));
        let mut pins = pins.into_iter().chain([("read_data", false, shape.width)]);
        let has_pin = |(name, is_input, width): (&str, _, _)| {
            module
                .ports
                .get(name)
                .is_some_and(|it| it.is_input() == is_input && it.bits.len() == width)
        };
        (module.ports.len() == 7 && pins.all(has_pin)).then_some(shape)
    }

    pub fn address_bits(self) -> usize {
        self.depth.saturating_sub(1).max(1).ilog2() as usize + 1
    }

    fn inputs(self) -> [(&'static str, usize); 6] {
        let address = self.address_bits();
        [
            ("clk", 1),
            ("write", 1),
            ("write_address", address),
            ("write_data", self.width),
            ("read", 1),
            ("read_address", address),
        ]
    }

    /// A RAM whose output is X wherever nothing is promised.
    pub fn contract(self) -> Circuit {
        let mut circuit = Circuit::default();
        let gates = &mut circuit.gates;
        let inputs = self.inputs().map(|(name, width)| (name.to_owned(), gates.sources(width)));
        let [clock, write, write_address, data, read, read_address] =
            inputs.clone().map(|(_, bits)| bits);
        let mut registers = Register::held(gates, TRACKED, self.address_bits());
        let watched = Vec::from_iter(registers.iter().map(|register| register.value));
        let (word, shown, has_overrun) =
            (gates.sources(self.width), gates.sources(self.width), gates.sources(1)[0]);

        let last = constant(self.depth.max(1) - 1, self.address_bits());
        let is_beyond = gates.subtract(&last, &write_address).1;
        let overruns = gates.and(write[0], is_beyond);
        let [is_written, is_read] =
            [&write_address, &read_address].map(|it| gates.equal(it, &watched));
        let is_written = gates.and(write[0], is_written);
        let is_open = gates.any(&[!is_read, is_written, has_overrun, overruns]);
        let site = 1;
        let promised = Vec::from_iter(word.iter().map(|&bit| gates.spoilt(bit, is_open, site)));

        let mut add = |name: &str, values: &[Lit], nexts: Vec<Lit>, initial| {
            registers.extend(values.iter().zip(nexts).zip(0..).map(|((&value, next), index)| {
                let names = vec![Name { word: name.into(), index: Some(index) }];
                Register { names, value, next, clock: clock[0], initial, ..Register::default() }
            }));
        };
        add("tracked_word", &word, gates.choose(is_written, &data, &word), None);
        add("read_data", &shown, gates.choose(read[0], &promised, &shown), None);
        add("has_overrun", &[has_overrun], vec![gates.or(has_overrun, overruns)], Some(false));
        circuit.sites.resize(site as usize + 1, Default::default());
        circuit.outputs.insert("read_data".into(), shown);
        Circuit { inputs: inputs.into(), registers, ..circuit }
    }
}
