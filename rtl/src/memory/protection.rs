use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::registers::Memory;

/// Whether a RAM has ECC, and how `ECC_INJECT` then names it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Protection {
    pub(crate) memory: Option<Memory>,
    pub(super) part: u64,
}

impl Protection {
    pub const NONE: Self = Self { memory: None, part: 0 };

    /// For the first part of `memory`.
    pub fn new(ecc: bool, memory: Memory) -> Self {
        Self { memory: ecc.then_some(memory), part: 1 }
    }

    pub fn of(config: &Config, memory: Memory) -> Self {
        Self::new(config.has(Feature::Ecc), memory)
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
