//! What a measurement needs of a pattern of traffic.

use flitforge_testbench::{Bench, Checked, Random};

/// What keeps the chip busy.
pub(super) trait Workload {
    /// Runs one cycle.
    fn step(&mut self, bench: &mut Bench, random: &mut Random) -> Checked;

    fn tally(&self, bench: &Bench) -> Tally;

    /// Ends what it has begun, and makes its own checks.
    fn finish(&mut self, _: &mut Bench, _: &mut Random) -> Checked {
        Ok(())
    }
}

/// Flits a port so far, of those that count as throughput.
pub(super) struct Tally {
    pub offered: f64,
    /// By class, or all as requests.
    pub delivered: [f64; 2],
}
