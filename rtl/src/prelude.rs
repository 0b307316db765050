//! What most blocks need: the language, the configuration, a packet's fields, and the signals that
//! run through the whole chip.

pub use flitforge_hdl::prelude::*;
pub use flitforge_spec::Config;
pub use flitforge_spec::config::Feature;
pub use flitforge_spec::packet::{Class, FLIT_BITS, LINE_FLITS, MAX_PACKET_FLITS, header};
pub use flitforge_spec::registers::Memory;

pub use crate::common::{Beat, Lookout, StreamIn, StreamOut, count_width};
pub use crate::fields::*;
pub use crate::memory::{
    CORRECTED, FAILED, HALTED, HEALTH_BITS, Health, Injection, Protection, UPSET_BIT, Upset,
    WRITTEN,
};
pub use crate::registers::{Access, DONE, Reply, number};
