//! The management registers. `docs/registers.md` is generated from this description.

mod bus;
mod manual;

pub use bus::{BusError, RegisterBus};
pub use manual::manual;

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
    /// 1 in a chip with groups, and else 0.
    OneWithGroups,
    /// The ports of a chip with groups, and else 0.
    Members,
    /// [`WORDS_PER_GROUP`] for each group.
    GroupWords,
}

/// The entries of [`GROUP`] that hold one group's members.
pub const WORDS_PER_GROUP: usize = crate::config::MAX_PORTS / 32;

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
            Self::OneWithGroups => (config.groups() > 0).into(),
            Self::Members => Self::OneWithGroups.of(config) * config.ports() as u32,
            Self::GroupWords => (WORDS_PER_GROUP * config.groups()) as u32,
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
    /// How many entries it has. With 0, this chip lacks it.
    pub entries: Quantity,
    /// What software may do with it.
    pub access: Access,
    /// The value of each entry once the chip is ready.
    pub reset: Quantity,
    /// The bits that exist. The others read as zero and ignore writes.
    pub fields: &'static [Field],
    /// What it is for.
    pub about: &'static str,
}

impl Register {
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
}

/// The fields of registers that are more than one number.
pub mod fields {
    use super::Field;

    /// All of a register.
    pub const VALUE: Field = Field::new("value", 0, 32);
    /// In [`STATUS`](super::STATUS): the tables are cleared and the ports take packets.
    pub const READY: Field = Field::new("ready", 0, 1);
    /// In [`ROUTE`](super::ROUTE): where the route's ports start in the port list.
    pub const FIRST: Field = Field::new("first", 0, 10);
    /// In [`ROUTE`](super::ROUTE): how many ports the route has.
    pub const COUNT: Field = Field::new("count", 10, 8);
    /// In [`PORT_LIST`](super::PORT_LIST): an output port.
    pub const PORT: Field = Field::new("port", 0, 8);
    /// In [`PORT_LIST`](super::PORT_LIST) and [`NEIGHBOUR`](super::NEIGHBOUR): the rest counts.
    pub const VALID: Field = Field::new("valid", 8, 1);
    /// In [`NEIGHBOUR`](super::NEIGHBOUR): the member that the port leads to.
    pub const MEMBER: Field = Field::new("member", 0, 7);
    /// In [`NEIGHBOUR`](super::NEIGHBOUR): that member is a switch.
    pub const SWITCH: Field = Field::new("switch", 9, 1);
    /// In [`REDUCTION_LIMIT`](super::REDUCTION_LIMIT): the most load-reduces.
    pub const LIMIT: Field = Field::new("limit", 0, 5);
}

const PLAIN: Register = Register {
    name: "",
    scope: Scope::Chip,
    offset: 0,
    entries: Quantity::Fixed(1),
    access: Access::ReadOnly,
    reset: Quantity::Fixed(0),
    fields: &[fields::VALUE],
    about: "",
};

macro_rules! registers {
    ($(#[doc = $about:literal] $name:ident { $($key:ident: $value:expr),* })*) => {
        $(
            #[doc = $about]
            pub const $name: Register = Register {
                name: stringify!($name),
                about: $about.trim_ascii(),
                $($key: $value,)*
                ..PLAIN
            };
        )*

        /// Every register, by scope and then by offset.
        pub const ALL: &[Register] = &[$($name),*];
    };
}

use Access::ReadWrite;
use Quantity::{Fixed, OneWithGroups};
use Scope::Port;

registers! {
    /// The ASCII letters `FLIT`, first letter in the top byte.
    ID { offset: 0x00, reset: Fixed(0x464c_4954) }
    /// The version of this register map.
    VERSION { offset: 0x04, reset: Fixed(1) }
    /// How many ports the chip has.
    PORTS { offset: 0x08, reset: Quantity::Ports }
    /// How many entries `ROUTE` has.
    ENDPOINTS { offset: 0x0c, reset: Quantity::Endpoints }
    /// How many entries `PORT_LIST` has.
    PORT_LIST_ENTRIES { offset: 0x10, reset: Quantity::PortListEntries }
    /// How many groups `GROUP` has.
    GROUPS { offset: 0x14, reset: Quantity::Groups }
    /// How many lines each port has for the answers to load-reduces.
    REDUCTION_LINES { offset: 0x18, reset: Quantity::ReductionLines }
    /// 1 if the chip reduces the FP8 types.
    FP8 { offset: 0x1c, reset: Quantity::Fp8 }
    /// `ready` is 0 while hardware clears the tables after reset, then 1.
    STATUS { offset: 0x20, reset: Fixed(1), fields: &[fields::READY] }
    /// Bits 31 to 0 of the routing hash's seed.
    HASH_SEED_LOW { offset: 0x30, access: ReadWrite, reset: Fixed(0x7f4a_7c15) }
    /// Bits 63 to 32 of the routing hash's seed.
    HASH_SEED_HIGH { offset: 0x34, access: ReadWrite, reset: Fixed(0x9e37_79b9) }

    /// Malformed packets that came in on the request stream. Wraps.
    MALFORMED_REQUESTS { scope: Port, offset: 0x100 }
    /// Malformed packets that came in on the response stream. Wraps.
    MALFORMED_RESPONSES { scope: Port, offset: 0x104 }
    /// Requests that came in here and were answered with an error status, not sent on. Wraps.
    REFUSED_REQUESTS { scope: Port, offset: 0x108 }
    /// Well-formed responses that came in here and were dropped. Wraps.
    REFUSED_RESPONSES { scope: Port, offset: 0x10c }
    /// Group requests that came in here and timed out. Wraps.
    GROUP_TIMEOUTS { scope: Port, offset: 0x110, entries: OneWithGroups }
    /// Answers that were stamped for this port and that no request waited for. Wraps.
    STRAY_ANSWERS { scope: Port, offset: 0x114, entries: OneWithGroups }
    /// The member that this port leads to, and whether that is a switch.
    NEIGHBOUR {
        scope: Port,
        offset: 0x200,
        entries: OneWithGroups,
        access: ReadWrite,
        fields: &[fields::MEMBER, fields::VALID, fields::SWITCH]
    }
    /// The cycles that a group request from this port waits for its answers; 0 for no limit.
    GROUP_TIMEOUT {
        scope: Port,
        offset: 0x204,
        entries: OneWithGroups,
        access: ReadWrite,
        reset: Fixed(1 << 20)
    }
    /// The most load-reduces from this port that are under way at once; 0 for no limit.
    REDUCTION_LIMIT {
        scope: Port,
        offset: 0x208,
        entries: OneWithGroups,
        access: ReadWrite,
        fields: &[fields::LIMIT]
    }
    /// By destination ID: the `count` entries of `PORT_LIST` from `first` on lead there.
    ROUTE {
        scope: Port,
        offset: 0x1000,
        entries: Quantity::Endpoints,
        access: ReadWrite,
        fields: &[fields::FIRST, fields::COUNT]
    }
    /// The output ports that routes choose from.
    PORT_LIST {
        scope: Port,
        offset: 0x2000,
        entries: Quantity::PortListEntries,
        access: ReadWrite,
        fields: &[fields::PORT, fields::VALID]
    }
    /// By member: the `count` entries of `PORT_LIST` from `first` on lead there.
    MEMBER {
        scope: Port,
        offset: 0x3000,
        entries: Quantity::Members,
        access: ReadWrite,
        fields: &[fields::FIRST, fields::COUNT]
    }
    /// Four words for each group, with a bit for each member. All four change with a write to the first.
    GROUP { scope: Port, offset: 0x4000, entries: Quantity::GroupWords, access: ReadWrite }
}
