//! How large a module is.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How much hardware something is.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Size {
    /// Combinational cells. Enables and resets are among them.
    pub gates: usize,
    /// Flip-flops.
    pub flops: usize,
    /// The bits of RAM macros.
    pub ram_bits: usize,
    /// The gates on the longest path between flip-flops, ports and parts.
    pub depth: usize,
    /// With a library: of gates and flip-flops, in its unit.
    pub area: Option<f64>,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:>10}{:>9}{:>11}{:>7}", self.gates, self.flops, self.ram_bits, self.depth)?;
        self.area.iter().try_for_each(|area| write!(f, "{area:>13.0}"))
    }
}
