use flitforge_hdl::Word;
use flitforge_spec::Config;
use flitforge_spec::config::Feature;
use flitforge_spec::latency;
use flitforge_spec::packet::Class;
use flitforge_spec::registers::Memory;

use super::multicast_bundles::{MULTICAST_LEVEL_BITS, MULTICAST_LIMIT};
use crate::memory::Protection;
use crate::prelude::INGRESS_STAGES;

/// What a configuration says of one plane.
#[derive(Clone, Copy, Default)]
pub struct PlaneSize {
    pub ports: usize,
    pub input_flits: usize,
    pub output_flits: usize,
    pub multicast: bool,
    /// The cycles to the port and back.
    pub wires: usize,
    /// Of any of its memories.
    pub memories: Protection,
    /// Its outputs may be at the pins within the cycle.
    pub is_near_pins: bool,
    pub gates_clocks: bool,
}

impl PlaneSize {
    pub fn of(config: &Config, class: Class) -> Self {
        Self {
            ports: config.ports(),
            input_flits: config.input_buffer_flits(class),
            output_flits: config.output_buffer_flits(),
            multicast: class == Class::Request && config.groups() > 0,
            wires: latency::wires(config) as usize,
            memories: Protection::of(config, Memory::Inputs),
            is_near_pins: !config.has(Feature::Links),
            gates_clocks: config.has(Feature::ClockGating),
        }
    }

    pub fn protection(self, memory: Memory) -> Protection {
        self.memories.like(memory)
    }

    /// The most in one input's buffer.
    pub fn multicast_packets(self) -> usize {
        let packets = MULTICAST_LIMIT + INGRESS_STAGES + self.wires;
        assert!(packets < 1 << MULTICAST_LEVEL_BITS);
        packets
    }

    pub fn ecc(self) -> bool {
        self.memories.is_on()
    }

    pub fn port_width(self) -> usize {
        Word::index_width(self.ports)
    }
}
