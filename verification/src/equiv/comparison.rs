//! The two designs that are compared, and the terms on which they are.

use std::time::Duration;

use flitforge_eda::Deadline;

use super::contract::Rams;
use super::model::Reset;
use super::runs::PowerUp;
use crate::netlist::View;
use crate::solve::Abc;

#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub views: [View<'a>; 2],
    pub abc: &'a Abc,
    /// It is active in the first cycle.
    pub reset: Option<&'a Reset>,
    pub counts_reset_cycle: bool,
    pub power_up: PowerUp,
    /// Whether they are two readings of one design. Outputs may then be X throughout, but no X may be
    /// taken for 0 or 1.
    pub is_of_readings: bool,
    pub rams: &'a Rams,
    /// For each module whose parts are opened. Once a difference is known, the unchanged ones share it.
    pub effort: Duration,
    /// No larger circuit is flattened.
    pub most_gates: usize,
    pub deadline: Deadline,
}
