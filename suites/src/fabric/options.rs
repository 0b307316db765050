//! What a fabric's co-simulation is asked to do.

use flitforge_testbench::run::Setup;

/// What to run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How to simulate. Its cable is on every link, and it cannot have waves or coverage.
    pub setup: Setup,
    /// Runs only the tests whose names contain this.
    pub filter: Option<String>,
    /// Each test goes on until it has checked this many packets. By default it has one round.
    pub packets: Option<u64>,
    /// Leaves the RTL out, which checks the tables alone, at any size.
    pub is_golden_only: bool,
}
