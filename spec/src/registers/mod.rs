//! The management registers. `docs/registers.md` is generated from this description.

mod bus;
mod cause;
mod export;
pub mod fields;
mod manual;
mod map;
mod memory;

pub use bus::{BusError, RegisterBus};
pub use cause::Cause;
pub use export::exports;
pub use manual::manual;
pub use map::*;
pub use memory::Memory;

use crate::config::Feature;
use crate::{Config, Field};

/// Bits in a management address.
pub const ADDRESS_BITS: usize = 28;
/// The part of an address that picks a [`Window`].
pub const WINDOW: Field = Field::new("window", 20, 8);
/// The part of an address that picks a register in its window.
pub const OFFSET: Field = Field::new("offset", 0, 20);
/// The [`WINDOW`] of the chip's own registers.
pub const CHIP_WINDOW: u64 = 0x00;
/// The [`WINDOW`] that writes to every port.
pub const ALL_PORTS_WINDOW: u64 = 0x7f;
/// The [`WINDOW`] of port 0; the other ports follow.
pub const FIRST_PORT_WINDOW: u64 = 0x80;

/// Whose registers an access reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    /// The chip's own.
    Chip,
    /// Every port's at once, for writes only.
    AllPorts,
    /// One port's.
    Port(u8),
}

/// Whether a register exists once, or once in each port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// In [`Window::Chip`].
    Chip,
    /// In each [`Window::Port`].
    Port,
}

/// What software may do with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// A write is refused.
    ReadOnly,
    /// A read returns the fields as last written.
    ReadWrite,
    /// A write starts something, and a read returns zero.
    Command,
    /// Hardware sets its bits, and writing 1 to a bit clears it.
    ClearByOne,
}

/// Who may access a register, in a chip with isolation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guard {
    /// Anyone.
    Open,
    /// Only a secure access: one with bit 1 of `PPROT` low.
    Secure,
    /// Only a secure access, and no write once [`LOCK`] is set.
    Lockable,
}

/// A number that may depend on the configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// The same in every chip.
    Fixed(u32),
    /// [`Config::ports`].
    Ports,
    /// [`Config::endpoints`].
    Endpoints,
    /// [`Config::port_list_entries`].
    PortListEntries,
    /// [`Config::groups`].
    Groups,
    /// [`Config::reduction_lines`].
    ReductionLines,
    /// [`Config::fp8`], as 1 or 0.
    Fp8,
    /// [`WORDS_PER_SET`] for each group.
    GroupWords,
    /// [`Config::tenants`].
    Tenants,
    /// [`WORDS_PER_SET`] for each tenant.
    PartitionWords,
    /// [`Config::tlb_ways`].
    TlbWays,
    /// The bits of [`FEATURES`].
    Features,
    /// A little more than the round trip that [`Config::link_buffer_flits`] allows for.
    LinkTimeout,
}

/// The entries that hold one set of ports or members, as in [`GROUP`] and [`PARTITION`].
pub const WORDS_PER_SET: usize = crate::config::MAX_PORTS / 32;

/// The response flits that an endpoint may send while it takes no request, and still be excused.
pub const EXCUSED_FLITS: usize = 4 * crate::packet::MAX_PACKET_FLITS;

/// The entries that hold one count of a [`SNAPSHOT`], the low word first.
pub const WORDS_PER_COUNT: usize = 2;
/// The bits of such a count.
pub const COUNT_BITS: usize = 48;
/// The bins of [`LATENCY`]. Each ends at twice the latency of the one before, and the last never.
pub const LATENCY_BINS: usize = 8;
/// The lowest latency that is not in the first bin.
pub const FIRST_BIN_END: u64 = 16;

impl Quantity {
    /// The number in a chip of this configuration.
    pub fn of(self, config: &Config) -> u32 {
        match self {
            Self::Fixed(value) => value,
            Self::Ports => config.ports() as u32,
            Self::Endpoints => config.endpoints() as u32,
            Self::PortListEntries => config.port_list_entries() as u32,
            Self::Groups => config.groups() as u32,
            Self::ReductionLines => config.reduction_lines() as u32,
            Self::Fp8 => config.fp8().into(),
            Self::GroupWords => (WORDS_PER_SET * config.groups()) as u32,
            Self::Tenants => config.tenants() as u32,
            Self::PartitionWords => (WORDS_PER_SET * config.tenants()) as u32,
            Self::TlbWays => config.tlb_ways() as u32,
            Self::Features => {
                use {Feature::*, fields as f};
                let all = [
                    (Links, f::LINKS),
                    (Fec, f::HAS_FEC),
                    (Ecc, f::ECC),
                    (Telemetry, f::TELEMETRY),
                ];
                all.iter().filter(|each| config.has(each.0)).map(|each| each.1.mask() as u32).sum()
            }
            Self::LinkTimeout => config.link_buffer_flits() as u32 + 64,
        }
    }
}

/// A 32-bit register, or a table of them at consecutive addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Register {
    /// The name that the manual uses.
    pub name: &'static str,
    /// Where it exists.
    pub scope: Scope,
    /// The byte offset of its first entry in its window.
    pub offset: u32,
    /// What a chip must have for it to exist.
    pub needs: &'static [Feature],
    /// How many entries it has, where it exists.
    pub length: Quantity,
    /// What software may do with it.
    pub access: Access,
    /// Who may do that.
    pub guard: Guard,
    /// The value of each entry once the chip is ready.
    pub reset: Quantity,
    /// The bits that exist. The others read as zero and ignore writes.
    pub fields: &'static [Field],
    /// What it is for.
    pub about: &'static str,
}

impl Register {
    /// How many entries it has in a chip of this configuration. With 0, that chip lacks it.
    pub fn entries(&self, config: &Config) -> u32 {
        let exists = self.needs.iter().all(|&feature| config.has(feature));
        if exists { self.length.of(config) } else { 0 }
    }

    /// The address of entry `index` in `window`.
    pub const fn address(&self, window: Window, index: usize) -> u32 {
        let window = match window {
            Window::Chip => CHIP_WINDOW,
            Window::AllPorts => ALL_PORTS_WINDOW,
            Window::Port(port) => FIRST_PORT_WINDOW + port as u64,
        };
        WINDOW.set(self.offset as u128 + 4 * index as u128, window) as u32
    }

    /// The bits that exist.
    pub fn mask(&self) -> u32 {
        self.fields.iter().fold(0, |mask, field| mask | field.mask() as u32)
    }

    /// Whether it counts events: as they happen, or for a snapshot.
    pub fn is_count(&self) -> bool {
        let is_traffic =
            self.access == Access::ReadOnly && self.needs.contains(&Feature::Telemetry);
        is_traffic || self.is_running_count()
    }

    /// Whether it counts events as they happen.
    pub fn is_running_count(&self) -> bool {
        let of_ports = MALFORMED_REQUESTS.offset..=ECC_FAILURES.offset;
        *self == REFUSED_ACCESSES || (self.scope == Scope::Port && of_ports.contains(&self.offset))
    }
}
