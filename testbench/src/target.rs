//! What a management address names.

use std::fmt;

use flitforge_spec::Config;
use flitforge_spec::registers::{
    self, ALL_PORTS_WINDOW, CHIP_WINDOW, FIRST_PORT_WINDOW, OFFSET, Register, Scope, WINDOW,
};

/// An entry of a register that the chip has. The model says whether an access to it is allowed.
pub struct Target {
    /// The address itself.
    pub address: u32,
    /// The register.
    pub register: &'static Register,
    /// Its entry.
    pub index: usize,
    /// The ports that it reaches; none in the chip's window.
    pub ports: u128,
}

impl Target {
    /// What `address` names in a chip of this configuration, if anything.
    pub fn at(config: &Config, address: u32) -> Option<Self> {
        let every_port = u128::MAX >> (u128::BITS as usize - config.ports());
        let (scope, ports) = match WINDOW.get(address.into()) {
            CHIP_WINDOW => (Scope::Chip, 0),
            ALL_PORTS_WINDOW => (Scope::Port, every_port),
            window => (Scope::Port, 1 << window.checked_sub(FIRST_PORT_WINDOW)? & every_port),
        };
        registers::ALL.iter().filter(|register| register.scope == scope).find_map(|register| {
            let index = (OFFSET.get(address.into()) as u32).checked_sub(register.offset)? / 4;
            let exists = index < register.entries(config);
            exists.then_some(Self { address, register, index: index as usize, ports })
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.register.length {
            registers::Quantity::Fixed(1) => f.write_str(self.register.name),
            _ => write!(f, "{}[{}]", self.register.name, self.index),
        }
    }
}
