//! What the chip's pipelines are cut for.

use crate::Config;

/// No partition needs more on ASAP7, without wires. `docs/timing.md` has the method.
pub const PERIOD_PS: f64 = 640.0;

/// The part of a cycle that the constraints keep free for jitter and skew.
pub const UNCERTAINTY: f64 = 0.05;

/// What `clock_ghz` asks for.
pub fn period_ps(config: &Config) -> f64 {
    1000.0 / config.clock_ghz()
}

/// How many chips at [`PERIOD_PS`] together have the rate of one at `clock_ghz`.
pub fn planes(config: &Config) -> u32 {
    (PERIOD_PS / period_ps(config)).ceil() as u32
}
