//! The register file, and which accesses it refuses.

use std::mem;
use std::ops::Range;

use flitforge_spec::Config;
use flitforge_spec::registers::{
    ADDRESS_BITS, ALL, ALL_PORTS_WINDOW, Access, CHIP_WINDOW, FIRST_PORT_WINDOW, GROUP, NEIGHBOUR,
    OFFSET, Register, Scope, WINDOW, WORDS_PER_SET, Window,
};

use crate::Neighbour;

#[derive(Clone, Debug)]
pub(super) struct Registers {
    config: Config,
    chip: Bank,
    ports: Vec<Bank>,
    /// By port: the words of a group that wait for a write to its word 0.
    held: Vec<[u32; WORDS_PER_SET]>,
}

/// The words of one window, by byte offset ÷ 4.
type Bank = Vec<u32>;

impl Registers {
    pub fn new(config: &Config) -> Self {
        let bank = |scope| {
            let mut words = Bank::new();
            for register in ALL.iter().filter(|register| register.scope == scope) {
                let Range { start, end } = words_of(register, config);
                words.resize(end.max(words.len()), 0);
                words[start..end].fill(register.reset.of(config));
            }
            words
        };
        let ports = vec![bank(Scope::Port); config.ports()];
        let held = vec![Default::default(); config.ports()];
        Self { config: config.clone(), chip: bank(Scope::Chip), ports, held }
    }

    pub fn has_groups(&self) -> bool {
        self.config.groups() > 0
    }

    pub fn ports(&self) -> usize {
        self.ports.len()
    }

    pub fn chip(&self, register: &Register) -> u32 {
        self.chip[first_word(register)]
    }

    /// Entry `index` of one of `port`'s tables, unless that is beyond the table.
    pub fn entry(&self, port: usize, table: &Register, index: u64) -> Option<u32> {
        let exists = index < table.entries(&self.config).into();
        exists.then(|| self.ports[port][first_word(table) + index as usize])
    }

    /// The members of `group` in `port`'s table, unless it is beyond the table.
    pub fn group(&self, port: usize, group: u64) -> Option<u128> {
        let words = WORDS_PER_SET as u64;
        (0..words).try_fold(0, |members, word| {
            let bits = self.entry(port, &GROUP, group * words + word)?;
            Some(members | u128::from(bits) << (32 * word))
        })
    }

    pub fn neighbour(&self, port: usize) -> Option<Neighbour> {
        Neighbour::decode(self.entry(port, &NEIGHBOUR, 0)?)
    }

    pub fn count(&mut self, port: usize, counter: &Register) {
        let word = &mut self.ports[port][first_word(counter)];
        *word = word.wrapping_add(1);
    }

    /// `None` is a refusal.
    pub fn read(&self, address: u32) -> Option<u32> {
        match self.decode(address)? {
            (Window::Chip, _, word) => Some(self.chip[word]),
            (Window::Port(port), _, word) => Some(self.ports[usize::from(port)][word]),
            (Window::AllPorts, ..) => None,
        }
    }

    /// `None` is a refusal.
    pub fn write(&mut self, address: u32, value: u32) -> Option<()> {
        let (window, register, word) = self.decode(address)?;
        if register.access != Access::ReadWrite {
            return None;
        }
        let value = value & register.mask();
        match window {
            Window::Chip => self.chip[word] = value,
            Window::Port(port) => self.write_port(port.into(), word, value),
            Window::AllPorts => {
                (0..self.ports()).for_each(|port| self.write_port(port, word, value));
            }
        }
        Some(())
    }

    fn write_port(&mut self, port: usize, word: usize, value: u32) {
        if !words_of(&GROUP, &self.config).contains(&word) {
            self.ports[port][word] = value;
            return;
        }
        let part = (word - first_word(&GROUP)) % WORDS_PER_SET;
        let existing_members = u128::MAX >> (u128::BITS as usize - self.ports());
        self.held[port][part] = value & (existing_members >> (32 * part)) as u32;
        if part == 0 {
            let group = mem::take(&mut self.held[port]);
            self.ports[port][word..][..WORDS_PER_SET].copy_from_slice(&group);
        }
    }

    /// The window, register and word that `address` names in this chip.
    fn decode(&self, address: u32) -> Option<(Window, &'static Register, usize)> {
        if !address.is_multiple_of(4) || address >> ADDRESS_BITS != 0 {
            return None;
        }
        let (window, scope) = match WINDOW.get(address.into()) {
            CHIP_WINDOW => (Window::Chip, Scope::Chip),
            ALL_PORTS_WINDOW => (Window::AllPorts, Scope::Port),
            other => {
                let port = other.checked_sub(FIRST_PORT_WINDOW)?;
                (port < self.ports() as u64).then_some((Window::Port(port as u8), Scope::Port))?
            }
        };
        let word = OFFSET.get(address.into()) as usize / 4;
        let register = ALL.iter().find(|register| {
            register.scope == scope && words_of(register, &self.config).contains(&word)
        })?;
        Some((window, register, word))
    }
}

fn words_of(register: &Register, config: &Config) -> Range<usize> {
    first_word(register)..first_word(register) + register.entries(config) as usize
}

fn first_word(register: &Register) -> usize {
    register.offset as usize / 4
}
