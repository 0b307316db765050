//! All that a directed test needs: `use flitforge_testbench::prelude::*`.

pub use flitforge_models::Packet;
pub use flitforge_spec::packet::{DataType, Flit, Header, Kind, Operation, Status, header};
pub use flitforge_spec::registers::{self, Window};
pub use rand::Rng;

pub use crate::drivers::Pace;
pub use crate::{Bench, Checked, Need, Random, Request, Stream, Test};
