//! The register file, and which accesses it refuses.

use flitforge_spec::Config;
use flitforge_spec::registers::{
    ADDRESS_BITS, ALL, ALL_PORTS_WINDOW, Access, CHIP_WINDOW, FIRST_PORT_WINDOW, OFFSET, Register,
    Scope, WINDOW, Window,
};

#[derive(Clone, Debug)]
pub(super) struct Registers {
    config: Config,
    chip: Bank,
    ports: Vec<Bank>,
}

/// The words of one window, by byte offset ÷ 4.
type Bank = Vec<u32>;

impl Registers {
    pub fn new(config: &Config) -> Self {
        let bank = |scope| {
            let mut words = Bank::new();
            for register in ALL.iter().filter(|register| register.scope == scope) {
                let start = first_word(register);
                let end = start + register.entries.of(config) as usize;
                words.resize(end.max(words.len()), 0);
                words[start..end].fill(register.reset.of(config));
            }
            words
        };
        let ports = vec![bank(Scope::Port); config.ports()];
        Self { config: config.clone(), chip: bank(Scope::Chip), ports }
    }

    pub fn ports(&self) -> usize {
        self.ports.len()
    }

    pub fn chip(&self, register: &Register) -> u32 {
        self.chip[first_word(register)]
    }

    /// Entry `index` of one of `port`'s tables, unless that is beyond the table.
    pub fn entry(&self, port: usize, table: &Register, index: u64) -> Option<u32> {
        let exists = index < table.entries.of(&self.config).into();
        exists.then(|| self.ports[port][first_word(table) + index as usize])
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
            Window::Port(port) => self.ports[usize::from(port)][word] = value,
            Window::AllPorts => self.ports.iter_mut().for_each(|bank| bank[word] = value),
        }
        Some(())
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
            let (start, entries) = (first_word(register), register.entries.of(&self.config));
            register.scope == scope && (start..start + entries as usize).contains(&word)
        })?;
        Some((window, register, word))
    }
}

fn first_word(register: &Register) -> usize {
    register.offset as usize / 4
}
