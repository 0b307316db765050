use flitforge_hdl::Word;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::Memory;

use crate::memory::Protection;

/// What a configuration says of one plane.
#[derive(Clone, Copy)]
pub struct PlaneSize {
    pub ports: usize,
    pub input_flits: usize,
    pub output_flits: usize,
    pub multicast: bool,
    pub ecc: bool,
}

impl PlaneSize {
    pub fn of(config: &Config, class: Class) -> Self {
        Self {
            ports: config.ports(),
            input_flits: config.input_buffer_flits(class),
            output_flits: config.output_buffer_flits(),
            multicast: class == Class::Request && config.groups() > 0,
            ecc: config.has(Feature::Ecc),
        }
    }

    pub fn protection(self, memory: Memory) -> Protection {
        Protection::new(self.ecc, memory)
    }

    pub fn port_width(self) -> usize {
        Word::index_width(self.ports)
    }
}
