//! The flitforge switch chip, in rust-hdl.
//!
//! ```
//! use flitforge_rtl::{Block, generate};
//!
//! let config = flitforge_spec::Config::from_preset("mini", &["ports=6"])?;
//! let design = generate(&config, Block::Switch, "sw_")?;
//! assert_eq!(design.top, "sw_switch");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each block's struct states its contract, and its `impl Logic` says how it keeps it.

// Open to this workspace's tests only: the blocks inside the chip change between releases.
#[doc(hidden)]
pub mod alu;
#[doc(hidden)]
pub mod common;
#[doc(hidden)]
pub mod crossbar;
mod fields;
#[doc(hidden)]
pub mod groups;
mod isolation;
#[doc(hidden)]
pub mod link;
mod management;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod port;
mod prelude;
mod registers;
mod routing;
mod switch;
mod telemetry;
#[doc(hidden)]
pub mod translation;
mod wires;

pub use switch::Switch;

use flitforge_hdl::{Design, ExportError, export};
use flitforge_spec::Config;
use flitforge_spec::config::Feature;

use crate::alu::{Alu, FloatAdder, Format};
use crate::translation::TranslationUnit;

/// The chip, or a part of it that is of use alone. `docs/integration.md` has their ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Block {
    /// The whole chip.
    Switch,
    /// A round-robin arbiter with a requester for each port.
    Arbiter,
    /// One crossbar plane with its queues, between plain streams.
    Crossbar,
    /// One port's TLB, with a walker of its own.
    Tlb,
    /// One end of a link, between plain streams.
    Link,
    /// The clock crossing between one end of a link and its PHY.
    Crossing,
    /// The arithmetic unit of a reduction engine.
    Alu,
    /// A combinational `f16` adder.
    AddF16,
    /// A combinational `bf16` adder.
    AddBf16,
    /// A combinational `f32` adder.
    AddF32,
    /// A combinational `f64` adder.
    AddF64,
}

impl Block {
    /// Every block.
    pub const ALL: &[Self] = &[
        Self::Switch,
        Self::Arbiter,
        Self::Crossbar,
        Self::Tlb,
        Self::Link,
        Self::Crossing,
        Self::Alu,
        Self::AddF16,
        Self::AddBf16,
        Self::AddF32,
        Self::AddF64,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Switch => "switch",
            Self::Arbiter => "arbiter",
            Self::Crossbar => "crossbar",
            Self::Tlb => "tlb",
            Self::Link => "link",
            Self::Crossing => "crossing",
            Self::Alu => "alu",
            Self::AddF16 => "fp-add-f16",
            Self::AddBf16 => "fp-add-bf16",
            Self::AddF32 => "fp-add-f32",
            Self::AddF64 => "fp-add-f64",
        }
    }

    /// The configuration keys that affect it, unless all do.
    pub fn keys(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Switch => None,
            Self::Arbiter => Some(&["ports"]),
            Self::Crossbar => Some(&["ports", "request_buffer_flits", "output_buffer_flits"]),
            Self::Tlb => Some(&["tenants", "tlb_ways", "tlb_sets", "tlb_large_sets", "ecc"]),
            Self::Link => Some(&["port_interface", "cable_delay", "fec", "ecc", "link_skips"]),
            Self::Alu => Some(&["fp8"]),
            Self::Crossing | Self::AddF16 | Self::AddBf16 | Self::AddF32 | Self::AddF64 => {
                Some(&[])
            }
        }
    }
}

/// The block as Verilog, with `prefix` before each module's name.
pub fn generate(config: &Config, block: Block, prefix: &str) -> Result<Design, ExportError> {
    let config = if block == Block::Switch { config } else { &config.for_block() };
    export_block(config, block, prefix).map(memory::describe_memories)
}

fn export_block(config: &Config, block: Block, prefix: &str) -> Result<Design, ExportError> {
    match block {
        Block::Switch => export(&Switch::new(config), prefix),
        Block::Arbiter => export(&common::Arbiter::new(config.ports()), prefix),
        Block::Crossbar => export(&crossbar::Crossbar::new(config), prefix),
        Block::Tlb if !config.has(Feature::Translation) => Err(ExportError::new(
            "this design has no TLB; set `tenants` and `tlb_ways`, or take a preset that has one",
        )),
        Block::Tlb => export(&TranslationUnit::new(config), prefix),
        Block::Link if !config.has(Feature::Links) => {
            Err(ExportError::new("this design has no links; set `port_interface` to \"link\""))
        }
        Block::Link => export(&link::Link::new(config), prefix),
        Block::Crossing => export(&link::Crossing::new(), prefix),
        Block::Alu => export(&Alu::new(config.fp8()), prefix),
        Block::AddF16 => export(&FloatAdder::new(Format::F16), prefix),
        Block::AddBf16 => export(&FloatAdder::new(Format::BF16), prefix),
        Block::AddF32 => export(&FloatAdder::new(Format::F32), prefix),
        Block::AddF64 => export(&FloatAdder::new(Format::F64), prefix),
    }
}
