//! The register file, and which accesses it refuses.

use std::mem;
use std::ops::Range;

use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::{
    ADDRESS_BITS, ALL, ALL_PORTS_WINDOW, Access, CHIP_WINDOW, FIRST_PORT_WINDOW, GROUP, Guard,
    IDENTITY, LOCK, NEIGHBOUR, OFFSET, PARTITION, REFUSED_ACCESSES, Register, SELF_TEST,
    SELF_TEST_STATUS, STALL_TIMEOUT, Scope, WINDOW, WORDS_PER_SET, Window, fields,
};

use crate::Neighbour;

/// The tables whose entries are sets of [`WORDS_PER_SET`] words, which change together.
const SETS: [&Register; 2] = [&GROUP, &PARTITION];

#[derive(Clone, Debug)]
pub(super) struct Registers {
    config: Config,
    chip: Bank,
    /// By byte offset ÷ 4.
    ports: Vec<PortWord>,
    /// By port, and then for each of [`SETS`]: the words that wait for a write to a word 0.
    held: Vec<[[u32; WORDS_PER_SET]; SETS.len()]>,
    /// The ports whose `STALL_TIMEOUT` has been written.
    own_stall_timeouts: u128,
}

/// The words of one window, by byte offset ÷ 4.
type Bank = Vec<u32>;

/// One word of every port. Most are alike in all, which lets a fabric of 432 switches fit in memory.
#[derive(Clone, Debug)]
enum PortWord {
    Alike(u32),
    ByPort(Box<[u32]>),
}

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
        let ports = bank(Scope::Port).into_iter().map(PortWord::Alike).collect();
        let held = vec![Default::default(); config.ports()];
        Self { config: config.clone(), chip: bank(Scope::Chip), ports, held, own_stall_timeouts: 0 }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.config.has(feature)
    }

    pub fn ports(&self) -> usize {
        self.config.ports()
    }

    pub fn chip(&self, register: &Register) -> u32 {
        self.chip[first_word(register)]
    }

    /// Entry `index` of one of `port`'s tables, unless that is beyond the table.
    pub fn entry(&self, port: usize, table: &Register, index: u64) -> Option<u32> {
        let exists = index < table.entries(&self.config).into();
        exists.then(|| self.word(port, first_word(table) + index as usize))
    }

    /// Set `index` of `port`'s `GROUP` or `PARTITION`, unless that is beyond the table.
    pub fn set(&self, port: usize, table: &Register, index: u64) -> Option<u128> {
        let words = WORDS_PER_SET as u64;
        (0..words).try_fold(0, |members, word| {
            let bits = self.entry(port, table, index * words + word)?;
            Some(members | u128::from(bits) << (32 * word))
        })
    }

    pub fn neighbour(&self, port: usize) -> Option<Neighbour> {
        Neighbour::decode(self.entry(port, &NEIGHBOUR, 0)?)
    }

    pub fn count(&mut self, port: usize, counter: &Register) {
        let word = first_word(counter);
        self.store(port, word, self.word(port, word).wrapping_add(1));
    }

    pub fn count_refused_access(&mut self) {
        if self.has(Feature::Isolation) {
            let word = &mut self.chip[first_word(&REFUSED_ACCESSES)];
            *word = word.wrapping_add(1);
        }
    }

    /// `None` is a refusal.
    pub fn read(&self, address: u32, secure: bool) -> Option<u32> {
        match self.decode(address, secure)? {
            (Window::Chip, _, word) => Some(self.chip[word]),
            (Window::Port(port), &STALL_TIMEOUT, _) if self.is_untimed_trunk(port.into()) => {
                Some(0)
            }
            (Window::Port(port), _, word) => Some(self.word(port.into(), word)),
            (Window::AllPorts, ..) => None,
        }
    }

    /// `None` is a refusal.
    pub fn write(&mut self, address: u32, value: u32, secure: bool) -> Option<()> {
        let (window, register, word) = self.decode(address, secure)?;
        let is_locked = self.has(Feature::Isolation) && self.chip(&LOCK) != 0;
        if register.access == Access::ReadOnly || register.guard == Guard::Lockable && is_locked {
            return None;
        }
        if *register == SELF_TEST && fields::START.get(value.into()) == 1 {
            *self = Self { chip: mem::take(&mut self.chip), ..Self::new(&self.config) };
            self.chip[first_word(&SELF_TEST_STATUS)] = fields::PASSED.mask() as u32;
        }
        // Commands and the fault log act in time, which the model does not have.
        if register.access != Access::ReadWrite {
            return Some(());
        }
        if *register == STALL_TIMEOUT {
            self.own_stall_timeouts |= if let Window::Port(port) = window { 1 << port } else { !0 };
        }
        let value = value & register.mask();
        match window {
            Window::Chip => self.chip[word] = value,
            Window::Port(port) => self.write_port(port.into(), word, value),
            Window::AllPorts if !SETS.contains(&register) => {
                self.ports[word] = PortWord::Alike(value);
            }
            Window::AllPorts => {
                (0..self.ports()).for_each(|port| self.write_port(port, word, value));
            }
        }
        Some(())
    }

    fn is_untimed_trunk(&self, port: usize) -> bool {
        let identity = self.entry(port, &IDENTITY, 0).unwrap_or(0);
        fields::TRUNK.get(identity.into()) == 1 && self.own_stall_timeouts >> port & 1 == 0
    }

    fn write_port(&mut self, port: usize, word: usize, value: u32) {
        let has_word = |table: &&Register| words_of(table, &self.config).contains(&word);
        let Some(table) = SETS.iter().position(has_word) else {
            return self.store(port, word, value);
        };
        let part = (word - first_word(SETS[table])) % WORDS_PER_SET;
        let existing = u128::MAX >> (u128::BITS as usize - self.ports());
        self.held[port][table][part] = value & (existing >> (32 * part)) as u32;
        if part == 0 {
            let set = mem::take(&mut self.held[port][table]);
            (word..).zip(set).for_each(|(word, value)| self.store(port, word, value));
        }
    }

    fn word(&self, port: usize, word: usize) -> u32 {
        assert!(port < self.ports(), "the switch has no port {port}");
        match &self.ports[word] {
            PortWord::Alike(value) => *value,
            PortWord::ByPort(values) => values[port],
        }
    }

    fn store(&mut self, port: usize, word: usize, value: u32) {
        match &mut self.ports[word] {
            PortWord::ByPort(values) => values[port] = value,
            PortWord::Alike(old) if *old == value => {}
            PortWord::Alike(old) => {
                let mut values = vec![*old; self.config.ports()];
                values[port] = value;
                self.ports[word] = PortWord::ByPort(values.into());
            }
        }
    }

    /// The window, register and word that `address` names in this chip, if the guard lets it by.
    fn decode(&self, address: u32, secure: bool) -> Option<(Window, &'static Register, usize)> {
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
        let is_allowed = secure || register.guard == Guard::Open || !self.has(Feature::Isolation);
        is_allowed.then_some((window, register, word))
    }
}

fn words_of(register: &Register, config: &Config) -> Range<usize> {
    first_word(register)..first_word(register) + register.entries(config) as usize
}

fn first_word(register: &Register) -> usize {
    register.offset as usize / 4
}
