use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::Memory;

/// Whether a RAM has ECC, how `ECC_INJECT` then names it, and what it is built of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Protection {
    pub(crate) memory: Option<Memory>,
    pub(super) part: u64,
    pub(super) smallest_ram_words: usize,
    pub(crate) has_self_test: bool,
}

impl Protection {
    pub const NONE: Self =
        Self { memory: None, part: 0, smallest_ram_words: 0, has_self_test: false };

    /// For the first part of `memory`.
    pub fn new(ecc: bool, memory: Memory) -> Self {
        Self { memory: ecc.then_some(memory), part: 1, ..Self::NONE }
    }

    pub fn of(config: &Config, memory: Memory) -> Self {
        Self {
            smallest_ram_words: config.smallest_ram_words(),
            has_self_test: config.has(Feature::SelfTest),
            ..Self::new(config.has(Feature::Ecc), memory)
        }
    }

    /// The same for the first part of another memory.
    pub fn like(self, memory: Memory) -> Self {
        Self { memory: self.memory.and(Some(memory)), part: 1, ..self }
    }

    /// For another of the same memory's [parts](Memory::parts).
    pub fn part(self, name: &str) -> Self {
        let Some(memory) = self.memory else { return self };
        Self { part: memory.part(name).expect("the specification lists the part") as u64, ..self }
    }

    pub fn is_on(self) -> bool {
        self.memory.is_some()
    }
}
