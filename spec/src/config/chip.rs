//! A finished configuration.

use serde::Serialize;

use crate::link;
use crate::packet::Class;
use crate::pages::PageSize;

/// The lines that a unit of `reduction_room` adds to one for each port.
const LINES_PER_ROOM: usize = 6;

/// What a port looks like at the chip's pins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PortInterface {
    /// AXI4-Stream in and out, for each class.
    Stream,
    /// One word a cycle each way, with CRC, replay and credits inside the words.
    Link,
}

/// A part of the chip that a configuration may leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// Multicast and reduction.
    Groups,
    /// Admission, and the guard on management.
    Isolation,
    /// The TLBs and their walker. A chip that has them also has isolation.
    Translation,
    /// A link layer at every port.
    Links,
    /// Forward error correction, which each link can turn on.
    Fec,
    /// An error-correcting code on the memories, and check bits on the flip-flops.
    Ecc,
    /// Counters of traffic, and a histogram of latency.
    Telemetry,
    /// Cut-off, draining, the fault log and the interrupt. Isolation, links, ECC, telemetry and the self-test each bring it.
    Supervision,
    /// A March test of every RAM.
    SelfTest,
    /// Gates that stop the clocks of idle parts.
    ClockGating,
    /// Cycles without a word on the links, which a clock crossing may drop or add.
    Skips,
}

/// A complete and valid description of a chip. It serialises to the keys of a configuration file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Config {
    pub(super) format: u32,
    pub(super) ports: usize,
    pub(super) port_interface: PortInterface,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cable_delay: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fec: Option<bool>,
    pub(super) clock_ghz: f64,
    pub(super) request_buffer_flits: usize,
    pub(super) response_buffer_flits: usize,
    pub(super) output_buffer_flits: usize,
    pub(super) endpoints: usize,
    pub(super) port_list_entries: usize,
    pub(super) groups: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reduction_room: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fp8: Option<bool>,
    pub(super) tenants: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tlb_ways: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tlb_sets: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tlb_large_sets: Option<usize>,
    pub(super) ecc: bool,
    pub(super) telemetry: bool,
    #[serde(skip_serializing_if = "is_off")]
    pub(super) wire_stages: usize,
    #[serde(skip_serializing_if = "is_off")]
    pub(super) smallest_ram_words: usize,
    #[serde(skip_serializing_if = "is_off")]
    pub(super) self_test: bool,
    #[serde(skip_serializing_if = "is_off")]
    pub(super) clock_gating: bool,
    #[serde(skip_serializing_if = "is_off")]
    pub(super) link_skips: bool,
}

/// Such a key is left out, so that a configuration which does not use it is stored as it always was.
fn is_off<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Config {
    /// How many ports the chip has.
    pub fn ports(&self) -> usize {
        self.ports
    }

    /// What a port looks like at the pins.
    pub fn port_interface(&self) -> PortInterface {
        self.port_interface
    }

    /// The longest cable on which a link keeps its full rate, in cycles each way; 0 on streams.
    pub fn cable_delay(&self) -> usize {
        self.cable_delay.unwrap_or(0)
    }

    /// Flits in a link's replay buffer, and in its buffer for each class; 0 on streams.
    pub fn link_buffer_flits(&self) -> usize {
        let decoders = if self.has(Feature::Fec) { 2 * link::BLOCK_WORDS } else { 0 };
        self.cable_delay.map_or(0, |delay| 2 * delay + link::TURNAROUND_CYCLES + decoders)
    }

    /// The flit clock, which only converts cycles to bytes a second.
    pub fn clock_ghz(&self) -> f64 {
        self.clock_ghz
    }

    /// Flits that each input of `class` shares among its queues.
    pub fn input_buffer_flits(&self, class: Class) -> usize {
        match class {
            Class::Request => self.request_buffer_flits,
            Class::Response => self.response_buffer_flits,
        }
    }

    /// Flits that each output holds, for each class.
    pub fn output_buffer_flits(&self) -> usize {
        self.output_buffer_flits
    }

    /// Entries in a route table: destinations from this ID up have no route.
    pub fn endpoints(&self) -> usize {
        self.endpoints
    }

    /// Entries in a port list.
    pub fn port_list_entries(&self) -> usize {
        self.port_list_entries
    }

    /// Entries in a group table. With 0, the chip has no multicast and no reduction.
    pub fn groups(&self) -> usize {
        self.groups
    }

    /// The 256-byte lines that each port has for answers to load-reduces; 0 without groups.
    pub fn reduction_lines(&self) -> usize {
        self.reduction_room.map_or(0, |room| self.ports + LINES_PER_ROOM * room)
    }

    /// Whether the chip reduces the two FP8 types.
    pub fn fp8(&self) -> bool {
        self.fp8 == Some(true)
    }

    /// How many tenants the chip keeps apart. With 0, it admits every packet.
    pub fn tenants(&self) -> usize {
        self.tenants
    }

    /// The entries in each set of a port's TLB. With 0, the chip translates no address.
    pub fn tlb_ways(&self) -> usize {
        self.tlb_ways.unwrap_or(0)
    }

    /// The sets that a port's TLB has for pages of this size; 0 without a TLB.
    pub fn tlb_sets(&self, size: PageSize) -> usize {
        match size {
            PageSize::Small => self.tlb_sets.unwrap_or(0),
            PageSize::Large => self.tlb_large_sets.unwrap_or(0),
        }
    }

    /// The registers on each wire between a port and the crossbar.
    pub fn wire_stages(&self) -> usize {
        self.wire_stages
    }

    /// A memory of fewer words is built of flip-flops.
    pub fn smallest_ram_words(&self) -> usize {
        self.smallest_ram_words
    }

    /// The same without what only the whole chip can have, for a block that is generated alone.
    #[must_use]
    pub fn for_block(&self) -> Self {
        Self {
            wire_stages: 0,
            smallest_ram_words: 0,
            self_test: false,
            clock_gating: false,
            ..self.clone()
        }
    }

    /// Every key that counts for this chip, with its value: also those that are not stored while they are off.
    pub fn keys(&self) -> toml::Table {
        let mut keys = toml::Table::try_from(self).expect("a configuration is a flat table");
        keys.insert("wire_stages".into(), (self.wire_stages as u32).into());
        keys.insert("smallest_ram_words".into(), (self.smallest_ram_words as u32).into());
        keys.insert("self_test".into(), self.self_test.into());
        keys.insert("clock_gating".into(), self.clock_gating.into());
        if self.has(Feature::Links) {
            keys.insert("link_skips".into(), self.link_skips.into());
        }
        keys
    }

    /// Whether the chip has this feature.
    pub fn has(&self, feature: Feature) -> bool {
        match feature {
            Feature::Groups => self.groups > 0,
            Feature::Isolation => self.tenants > 0,
            Feature::Translation => self.tlb_ways() > 0,
            Feature::Links => self.port_interface == PortInterface::Link,
            Feature::Fec => self.fec == Some(true),
            Feature::Ecc => self.ecc,
            Feature::Telemetry => self.telemetry,
            Feature::Supervision => {
                self.has(Feature::Isolation)
                    || self.has(Feature::Links)
                    || self.ecc
                    || self.telemetry
                    || self.self_test
            }
            Feature::SelfTest => self.self_test,
            Feature::ClockGating => self.clock_gating,
            Feature::Skips => self.link_skips,
        }
    }
}
