//! What is assumed in timing a partition alone.

use serde::Serialize;

use super::rams::RamTiming;

/// What lies around a partition's cells. The defaults fit ASAP7, and its placeholder RAMs.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Surroundings {
    /// The RAMs.
    pub ram: RamTiming,
    /// From the clock's edge to the output of the register that drives an input.
    pub input_delay_ps: f64,
}

impl Default for Surroundings {
    fn default() -> Self {
        let ram = RamTiming { access_ps: 218.0, setup_ps: 50.0, load_ff: 5.0 };
        Self { ram, input_delay_ps: 45.0 }
    }
}
