//! A change to the ports of a design's top module.

use crate::netlist::{Bit, Direction, Module, Port};

/// A change to the ports of a top module.
pub enum Edit {
    /// Makes a bus of one-bit ports, given with the lowest first.
    Join(String, Vec<String>),
    /// Ties an input to a value. Its missing high bits are 0.
    Hold(String, Vec<bool>),
    Drop(String),
}

impl Edit {
    pub fn apply(&self, module: &mut Module) {
        match self {
            Self::Join(name, parts) => {
                let parts =
                    Vec::from_iter(parts.iter().filter_map(|it| module.ports.shift_remove(it)));
                let bits = parts.iter().flat_map(|part| part.bits.clone()).collect();
                let direction = parts.first().map_or(Direction::Input, |part| part.direction);
                module.ports.insert(name.clone(), Port { direction, bits });
            }
            Self::Hold(name, value) => {
                let bits =
                    module.ports.shift_remove(name).map(|port| port.bits).unwrap_or_default();
                let value = (0..bits.len()).map(|bit| Bit::Constant(value.get(bit) == Some(&true)));
                module.connections.push([bits.clone(), value.collect()]);
            }
            Self::Drop(name) => _ = module.ports.shift_remove(name),
        }
    }
}
